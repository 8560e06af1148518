"""How often something occurred in each context, and how often it was a hit."""

from collections.abc import Sequence
from enum import IntEnum

import numpy as np

from smt_postedit.compiled.hashing import claim, empty_table, expect_later, extend, make_table, slot_of
from smt_postedit.compiled.jit import Array, inner, jit

COUNT = np.dtype([("key", np.int64), ("seen", np.int32), ("hits", np.int32)])


class Context(IntEnum):
    """The words around a span that go into a key."""

    ANY = 0
    LEFT = 1
    RIGHT = 2
    BOTH = 3
    TWO_LEFT = 4
    TWO_RIGHT = 5
    TWO_EACH = 6


CONTEXTS = 6  # those that are counted
_REACH = np.array([(0, 0), (1, 0), (0, 1), (1, 1), (2, 0), (0, 2), (2, 2)])
_NARROWS = np.array([0, 0, 0, 1, 1, 2])  # a wider context, which must have been seen too

Spans = tuple[Array, Array, Array, Array]  # a key for each span; word hashes; the spans' starts and ends in them


@inner
def _context_key(key: int, words: Array, start: int, end: int, context: int) -> int:
    # Beyond a marker there is always the other marker, so wrapping round the array's ends is right.
    key = extend(key, context)
    for step in range(_REACH[context, 0]):
        key = extend(key, words[start - 1 - step])
    for step in range(_REACH[context, 1]):
        key = extend(key, words[end + step - len(words)])
    return key


@jit
def context_keys(keys: Array, words: Array, starts: Array, ends: Array, context: int) -> Array:
    found = np.empty(len(keys), np.int64)
    for span in range(len(keys)):
        found[span] = _context_key(keys[span], words, starts[span], ends[span], context)
    return found


@jit
def _tally(table: Array, keys: Array, hits: Array) -> None:
    for index in range(len(keys)):
        expect_later(table, keys, index)
        row = table[claim(table, keys[index])]
        row["seen"] += 1
        row["hits"] += hits[index]


def tally(groups: Sequence[tuple[Spans, Array]]) -> Array:
    """A table of counts, from groups of spans and whether each span was a hit.

    Most two-word contexts occur once and without a hit. They tell little, and are left out.
    """
    hits, parts = np.concatenate([hits for _, hits in groups]), []
    for context in range(CONTEXTS):
        table = empty_table(COUNT, len(hits))
        _tally(table, np.concatenate([context_keys(*spans, context) for spans, _ in groups]), hits)
        parts.append(table[np.flatnonzero(table["seen"] + table["hits"] > (context >= Context.BOTH))])
    rows = np.concatenate(parts)
    return make_table(COUNT, rows["key"], seen=rows["seen"], hits=rows["hits"])


@jit
def read_counts(table: Array, keys: Array, words: Array, starts: Array, ends: Array) -> tuple[Array, Array]:
    """Times seen and hits, each [contexts, spans]."""
    seen, hits = np.zeros((CONTEXTS, len(keys)), np.float32), np.zeros((CONTEXTS, len(keys)), np.float32)
    spans, wanted = np.empty(len(keys), np.int64), np.empty(len(keys), np.int64)
    for context in range(CONTEXTS):
        count = 0
        for span in range(len(keys)):
            spans[count] = span
            count += (context == 0) | (seen[_NARROWS[context], span] > 0)
        for index, span in enumerate(spans[:count]):
            wanted[index] = _context_key(keys[span], words, starts[span], ends[span], context)
        for index, span in enumerate(spans[:count]):
            expect_later(table, wanted[:count], index)
            row = table[slot_of(table, wanted[index])]
            seen[context, span], hits[context, span] = row["seen"], row["hits"]
    return seen, hits


def chance(seen: Array, hits: Array, prior: float | Array) -> Array:
    """The rate of hits in a span's own context: each context smoothed toward the wider ones."""
    rate = (hits[Context.ANY] + prior) / (seen[Context.ANY] + 1)
    for level in ((Context.LEFT, Context.RIGHT), (Context.BOTH, Context.TWO_LEFT, Context.TWO_RIGHT)):
        rate = sum((hits[context] + 2 * rate) / (seen[context] + 2) for context in level) / len(level)
    return rate
