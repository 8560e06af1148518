"""A text encoder, a phoneme encoder and one decoder. Shapes are written as in layers.py, with V pieces."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from smt_postedit.neural.codec import LONGEST, PAD, PHONEMES, START
from smt_postedit.neural.layers import Encoding, FeedForward, Memory, SelfAttention, attention_bias, normalize
from smt_postedit.neural.settings import Settings
from smt_postedit.neural.variants import VARIANTS


class Embedding(nn.Module):
    """Symbols plus sinusoidal positions."""

    positions: Tensor

    def __init__(self, symbols: int, settings: Settings) -> None:
        super().__init__()
        self.scale = settings.width**0.5
        self.weight = nn.Parameter(torch.randn(symbols, settings.width) / self.scale)
        self.dropout = nn.Dropout(settings.dropout)
        angles = torch.arange(LONGEST + 1)[:, None] * 1e4 ** (-torch.arange(0, settings.width, 2) / settings.width)
        self.register_buffer("positions", torch.cat((angles.sin(), angles.cos()), 1), persistent=False)

    def forward(self, symbols: Tensor, first: int = 0) -> Tensor:
        positions = self.positions[first : first + symbols.shape[1]]
        return self.dropout(torch.add(positions, functional.embedding(symbols, self.weight), alpha=self.scale))


class Encoder(nn.Module):
    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self.attentions = nn.ModuleList(SelfAttention(settings) for _ in range(settings.layers))
        self.feed_forwards = nn.ModuleList(FeedForward(settings) for _ in range(settings.layers))

    def forward(self, states: Tensor, present: Tensor, packed: bool) -> Encoding:
        bias = attention_bias(present[:, None], states.shape[1], states.dtype, packed)
        for attention, feed_forward in zip(self.attentions, self.feed_forwards, strict=True):
            states = feed_forward(attention(states, bias))
        return Encoding(normalize(states), present)


class DecoderLayer(nn.Module):
    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self.attention = SelfAttention(settings)
        self.variant = VARIANTS[settings.variant](settings)
        self.feed_forward = FeedForward(settings)

    def forward(self, states: Tensor, bias: Tensor | None, memories: list[Memory], cache: Tensor | None) -> Tensor:
        return self.feed_forward(self.variant(self.attention(states, bias, cache), memories))


class Transformer(nn.Module):
    """The text encoder, the decoder and the output share one embedding of the pieces."""

    def __init__(self, pieces: int, settings: Settings) -> None:
        super().__init__()
        self.variant = VARIANTS[settings.variant]
        self.pieces = Embedding(pieces, settings)
        self.text_encoder = Encoder(settings)
        if self.variant.reads_phonemes:
            self.phonemes = Embedding(PHONEMES, settings)
            self.phoneme_encoder = Encoder(settings)
        self.layers = nn.ModuleList(DecoderLayer(settings) for _ in range(settings.layers))
        self.norm = nn.LayerNorm(settings.width)
        nn.init.constant_(self.norm.weight, 0.5)  # with a shared embedding, more starts out repeating the last piece

    def encode(self, text: Tensor, phonemes: Tensor, packed: bool = False) -> list[Encoding]:
        encodings = [self.text_encoder(self.pieces(text), text != PAD, packed)]
        if self.variant.reads_phonemes:
            encodings.append(self.phoneme_encoder(self.phonemes(phonemes), phonemes != PAD, packed))
        return self.variant.arrange(encodings)

    def remember(self, encodings: list[Encoding], queries: int, packed: bool = False) -> list[list[Memory]]:
        """For each decoder layer, its view of each source."""
        biases = [attention_bias(present[:, None], queries, states.dtype, packed) for states, present in encodings]
        return [
            [
                Memory(attention.key_value(encoding.states), bias)
                for attention, encoding, bias in zip(layer.variant.attentions, encodings, biases, strict=True)  # type: ignore[union-attr, arg-type]
            ]
            for layer in self.layers
        ]

    def decode(self, encodings: list[Encoding], target: Tensor, packed: bool = False) -> Tensor:
        """The states [B, L, D] from which each piece of `target` [B, L] is predicted, given those before it."""
        examples, length = target.shape
        states = self.pieces(functional.pad(target[:, :-1], (1, 0), value=START))
        earlier = torch.ones(length, length, dtype=torch.bool, device=target.device).tril()
        bias = attention_bias(earlier.expand(examples, -1, -1), length, states.dtype, packed)
        for layer, memories in zip(self.layers, self.remember(encodings, length, packed), strict=True):
            states = layer(states, bias, memories, None)
        return states

    def predict(self, states: Tensor) -> Tensor:
        """Log probabilities [..., V] of the next piece."""
        return functional.linear(self.norm(states), self.pieces.weight).log_softmax(-1)

    def forward(self, text: Tensor, phonemes: Tensor, target: Tensor) -> Tensor:
        """Logits [B, L, V] of the target's pieces. At its padding they are zero, and pass no gradient back."""
        states = self.decode(self.encode(text, phonemes, text.is_cuda), target, text.is_cuda)
        return functional.linear(self.norm(states) * (target != PAD)[..., None], self.pieces.weight)


class CachedDecoder:
    """Decodes one position at a time, keeping every layer's keys and values."""

    def __init__(self, model: Transformer, encodings: list[Encoding]) -> None:
        self.model = model
        self.memories = model.remember(encodings, 1)
        states = encodings[0].states
        self.cache = states.new_empty(len(model.layers), len(states), 1, 2 * states.shape[-1])

    def step(self, pieces: Tensor) -> Tensor:
        """Log probabilities [hypotheses, V] of what follows each hypothesis's latest piece."""
        states = self.model.pieces(pieces[:, None], self.cache.shape[2] - 1)
        for layer, memories, cache in zip(self.model.layers, self.memories, self.cache, strict=True):
            states = layer(states, None, memories, cache)
        return self.model.predict(states[:, 0])

    def keep(self, hypotheses: Tensor, examples: Tensor | None) -> None:
        """Go on with these hypotheses, and, unless None, only these examples."""
        layers, _, length, width = self.cache.shape
        grown = self.cache.new_empty(layers, len(hypotheses), length + 1, width)
        grown[:, :, :length] = self.cache.index_select(1, hypotheses)
        self.cache = grown
        if examples is not None:
            biases = [memory.bias.index_select(0, examples) for memory in self.memories[0]]
            self.memories = [
                [Memory(m.keys_values.index_select(0, examples), bias) for m, bias in zip(layer, biases, strict=True)]
                for layer in self.memories
            ]
