"""Attention and feed-forward blocks. Shapes are written with B examples, L positions and width D."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from smt_postedit.neural.settings import Settings

_TILE = 64  # the positions that a GPU's attention kernel handles at once, however few there are
_FEW_KEYS = 6  # up to which plain products beat a CPU's attention kernel


class Encoding(NamedTuple):
    states: Tensor  # [B, L, D]
    present: Tensor  # [B, L], False at padding


class Memory(NamedTuple):
    """An encoding as one decoder layer reads it."""

    keys_values: Tensor  # [B, L, 2D]
    bias: Tensor


def normalize(states: Tensor) -> Tensor:
    """Layer normalisation without a gain, since the linear map that follows can learn one."""
    return functional.layer_norm(states, states.shape[-1:])


def attention_bias(visible: Tensor, queries: int, dtype: torch.dtype, packed: bool) -> Tensor:
    """Turn `visible` [B, queries or 1, keys] into the term that is added to attention scores.

    If `packed`, neighbouring examples share a row of the bias, each blind to the others, and so fill a tile.
    """
    examples, _, keys = visible.shape
    room = _TILE // max(queries, keys) if packed else 1
    group = next((size for size in range(room, 1, -1) if examples % size == 0), 1)
    if group > 1:
        own = torch.eye(group, dtype=torch.bool, device=visible.device)[:, None, :, None]
        blocks = visible.expand(-1, queries, -1).reshape(-1, group, queries, 1, keys) & own
        visible = blocks.reshape(-1, group * queries, group * keys)
    return torch.zeros(visible.shape, dtype=dtype, device=visible.device).masked_fill_(~visible, -torch.inf)[:, None]


def attend(queries: Tensor, keys: Tensor, values: Tensor, bias: Tensor | None, heads: int) -> Tensor:
    """Multi-head attention. Examples are regrouped to the rows of `bias`, so beams share one copy of their source."""
    if queries.shape[1] == 1 and (queries.is_cuda or keys.shape[1] <= _FEW_KEYS):
        return _attend_from_one_position(queries, keys, values, bias, heads)
    shape = (len(keys if bias is None else bias), -1, heads, queries.shape[-1] // heads)
    query, key, value = (part.reshape(shape).transpose(1, 2) for part in (queries, keys, values))
    return functional.scaled_dot_product_attention(query, key, value, bias).transpose(1, 2).reshape(queries.shape)


def _attend_from_one_position(queries: Tensor, keys: Tensor, values: Tensor, bias: Tensor | None, heads: int) -> Tensor:
    """Laid out as [B, beams, keys, heads, D / heads]. An attention kernel would spend a whole tile on each query."""
    query = queries.reshape(len(keys), -1, 1, heads, queries.shape[-1] // heads)
    key, value = (part.unflatten(-1, (heads, -1))[:, None] for part in (keys, values))
    scores, scale = (query * key).sum(-1), query.shape[-1] ** -0.5
    scores = scores * scale if bias is None else torch.add(bias.mT, scores, alpha=scale)
    return (scores.softmax(2)[..., None] * value).sum(2).view(queries.shape)


class SelfAttention(nn.Module):
    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self.heads = settings.heads
        self.project = nn.Linear(settings.width, 3 * settings.width, bias=False)
        self.output = nn.Linear(settings.width, settings.width, bias=False)
        self.dropout = nn.Dropout(settings.dropout)

    def forward(self, states: Tensor, bias: Tensor | None, cache: Tensor | None = None) -> Tensor:
        """With `cache` [B, L, 2D], `states` is position L - 1 alone, and its key and value are written there."""
        queries, keys, values = self.project(normalize(states)).chunk(3, -1)
        if cache is not None:
            cache[:, -1:] = torch.cat((keys, values), -1)
            keys, values = cache.chunk(2, -1)
        return states + self.dropout(self.output(attend(queries, keys, values, bias, self.heads)))


class CrossAttention(nn.Module):
    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self.heads = settings.heads
        self.query = nn.Linear(settings.width, settings.width, bias=False)
        self.key_value = nn.Linear(settings.width, 2 * settings.width, bias=False)
        self.output = nn.Linear(settings.width, settings.width, bias=False)

    def forward(self, normalized: Tensor, memory: Memory) -> Tensor:
        keys, values = memory.keys_values.chunk(2, -1)
        return self.output(attend(self.query(normalized), keys, values, memory.bias, self.heads))


class FeedForward(nn.Module):
    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self.widen = nn.Linear(settings.width, settings.feed_forward, bias=False)
        self.narrow = nn.Linear(settings.feed_forward, settings.width, bias=False)
        self.dropout = nn.Dropout(settings.dropout)

    def forward(self, states: Tensor) -> Tensor:
        return states + self.dropout(self.narrow(self.widen(normalize(states)).relu()))
