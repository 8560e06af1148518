"""The five ways in which a decoder layer attends to the text and the phonemes."""

import torch
from torch import Tensor, nn

from smt_postedit.neural.layers import CrossAttention, Encoding, Memory, normalize
from smt_postedit.neural.settings import Settings


class Sequential(nn.Module):
    """Attend to the text, then use the result as the query on the phonemes."""

    reads_phonemes = True
    sources = 2

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self.attentions = nn.ModuleList(CrossAttention(settings) for _ in range(self.sources))
        self.dropout = nn.Dropout(settings.dropout)

    @staticmethod
    def arrange(encodings: list[Encoding]) -> list[Encoding]:
        """The sources to attend to, given the encoders' outputs."""
        return encodings

    def forward(self, states: Tensor, memories: list[Memory]) -> Tensor:
        for attention, memory in zip(self.attentions, memories, strict=True):
            states = states + self.dropout(attention(normalize(states), memory))
        return states

    def side_by_side(self, states: Tensor, memories: list[Memory]) -> list[Tensor]:
        query = normalize(states)
        return [attention(query, memory) for attention, memory in zip(self.attentions, memories, strict=True)]


class TextOnly(Sequential):
    """The ordinary Transformer."""

    reads_phonemes = False
    sources = 1


class Joint(Sequential):
    """Attend once, over the two encodings joined end to end."""

    sources = 1

    @staticmethod
    def arrange(encodings: list[Encoding]) -> list[Encoding]:
        return [Encoding(*(torch.cat(parts, 1) for parts in zip(*encodings, strict=True)))]


class Concatenated(Sequential):
    """Attend to each with the same query, concatenate, and project back to the model's width."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.merge = nn.Linear(2 * settings.width, settings.width, bias=False)

    def forward(self, states: Tensor, memories: list[Memory]) -> Tensor:
        return states + self.dropout(self.merge(torch.cat(self.side_by_side(states, memories), -1)))


class Pooled(Sequential):
    """Attend to each with the same query, and take the element-wise maximum."""

    def forward(self, states: Tensor, memories: list[Memory]) -> Tensor:
        return states + self.dropout(torch.maximum(*self.side_by_side(states, memories)))


VARIANTS: dict[str, type[Sequential]] = {
    "text": TextOnly,
    "sequential": Sequential,
    "concatenated": Concatenated,
    "pooled": Pooled,
    "joint": Joint,
}
