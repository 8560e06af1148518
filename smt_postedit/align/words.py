"""Monotone word alignment: equal runs are anchors, and what lies between them is aligned by sound."""

from collections.abc import Iterator, Sequence
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein

from smt_postedit.compiled.jit import Array, inner, jit
from smt_postedit.compiled.ragged import Ragged, offsets_of, ragged_bytes
from smt_postedit.compiled.words import numbered
from smt_postedit.phonetics.distance import alignment_cost, default_costs
from smt_postedit.phonetics.pronouncer import pronouncer

_ANCHOR = 2  # equal words in a row that need no second look
_MAX_STRETCH = 40  # words; a longer stretch without an anchor is cut evenly
_MAX_SPLIT = 7  # words that one word can become
_CHANGE_COST, _EXTRA_WORD_COST, _UNMATCHED_SHARE = 0.4, 0.35, 0.7


class Block(NamedTuple):
    """Raw words [raw_start, raw_end) became corrected words [start, end). Either side may be empty."""

    raw_start: int
    raw_end: int
    start: int
    end: int


def align_words(
    raw: Sequence[Sequence[str]], corrected: Sequence[Sequence[str]], lang: str = "en"
) -> list[list[Block]]:
    """For each pair of key sequences, its smallest differing stretches, in order."""
    keys, numbers = numbered(chain(chain.from_iterable(raw), chain.from_iterable(corrected)))
    raw_offsets, offsets = offsets_of(list(map(len, raw))), offsets_of(list(map(len, corrected)))
    sides = Ragged(numbers[: raw_offsets[-1]], raw_offsets), Ragged(numbers[raw_offsets[-1] :], offsets)
    aligned: list[list[Block]] = [[] for _ in raw]
    for pair, *block in align_numbered(*sides, keys, lang).tolist():
        aligned[pair].append(Block(*block))
    return aligned


def align_numbered(raw: Ragged, corrected: Ragged, keys: Sequence[str], lang: str) -> Array:
    """As `align_words`, on indices into `keys`. Each row is a pair's index and then a block."""
    heard, meant = raw.values.tolist(), corrected.values.tolist()
    limits = zip(pairwise(raw.offsets.tolist()), pairwise(corrected.offsets.tolist()), strict=True)
    stretches = [
        (pair, raw_first + raw_start, raw_first + raw_end, first + start, first + end)
        for pair, ((raw_first, raw_last), (first, last)) in enumerate(limits)
        for raw_start, raw_end, start, end in _stretches(heard[raw_first:raw_last], meant[first:last])
    ]
    sounds = ragged_bytes(pronouncer(lang).pronounce(keys))
    blocks = _align_stretches(
        np.array(stretches, np.int64).reshape(-1, 5),
        raw.values,
        corrected.values,
        *sounds.take(raw.values),
        *sounds.take(corrected.values),
        default_costs(lang),
    )
    blocks[:, 1:3] -= raw.offsets[blocks[:, :1]]
    blocks[:, 3:] -= corrected.offsets[blocks[:, :1]]
    return blocks


def _stretches(raw: list[int], corrected: list[int]) -> Iterator[tuple[int, int, int, int]]:
    if raw == corrected:
        return
    raw_start = start = 0
    for raw_end, end, size in Levenshtein.editops(raw, corrected).as_matching_blocks():
        if 0 < size < _ANCHOR and raw_end - raw_start < _MAX_STRETCH // 4:
            continue
        parts = -(-max(raw_end - raw_start, end - start) // _MAX_STRETCH)
        for part in range(parts):
            raw_cuts = (raw_start + (raw_end - raw_start) * cut // parts for cut in (part, part + 1))
            cuts = (start + (end - start) * cut // parts for cut in (part, part + 1))
            yield next(raw_cuts), next(raw_cuts), next(cuts), next(cuts)
        raw_start, start = raw_end + size, end + size


@inner
def _block_cost(heard: Array, meant: Array, raw_words: int, words: int, costs: Array, scratch: Array) -> float:
    if raw_words + words > 2 and (len(heard) > 2 * len(meant) + 2 or len(meant) > 2 * len(heard) + 2):
        return np.inf
    cost = alignment_cost(heard, meant, costs, scratch)
    if raw_words == 0 or words == 0:
        return _CHANGE_COST + _UNMATCHED_SHARE * cost
    return _CHANGE_COST + _EXTRA_WORD_COST * (raw_words + words - 2) + cost


@jit
def _align_stretches(
    stretches: Array,
    raw: Array,
    corrected: Array,
    heard: Array,
    heard_at: Array,
    meant: Array,
    meant_at: Array,
    costs: Array,
) -> Array:
    """The cheapest sequence of matches, insertions, deletions, one-to-many and many-to-one blocks in each stretch."""
    blocks = np.empty((len(raw) + len(corrected), 5), np.int64)
    best = np.empty((_MAX_STRETCH + 1, _MAX_STRETCH + 1))
    steps = np.empty((_MAX_STRETCH + 1, _MAX_STRETCH + 1, 2), np.int64)
    scratch = np.empty(len(meant) + 1, np.float32)
    free = len(blocks)  # paths are traced backwards, so blocks are filled from the end
    for index in range(len(stretches) - 1, -1, -1):
        raw_first, first = stretches[index, 1], stretches[index, 3]
        rows, columns = stretches[index, 2] - raw_first, stretches[index, 4] - first
        for row in range(rows + 1):
            for column in range(columns + 1):
                best[row, column] = np.inf if row + column else 0.0
                i, j = raw_first + row, first + column
                for down in range(min(row, _MAX_SPLIT) + 1):
                    for across in range(min(column, _MAX_SPLIT if down == 1 else 1) + 1):
                        if down + across == 0 or (down > 1 and across == 0):
                            continue
                        cost = best[row - down, column - across]
                        if not (down == across and raw[i - 1] == corrected[j - 1]):
                            if cost + _CHANGE_COST >= best[row, column]:
                                continue
                            said = heard[heard_at[i - down] : heard_at[i]]
                            cost += _block_cost(
                                said, meant[meant_at[j - across] : meant_at[j]], down, across, costs, scratch
                            )
                        if cost < best[row, column] - 1e-4:
                            best[row, column] = cost
                            steps[row, column, 0], steps[row, column, 1] = down, across
        while rows + columns:
            down, across = steps[rows, columns, 0], steps[rows, columns, 1]
            i, j = raw_first + rows, first + columns
            if not (down == across and raw[i - 1] == corrected[j - 1]):
                free -= 1
                blocks[free, 0], blocks[free, 1], blocks[free, 2] = stretches[index, 0], i - down, i
                blocks[free, 3], blocks[free, 4] = j - across, j
            rows, columns = rows - down, columns - across
    return blocks[free:]
