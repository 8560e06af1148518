"""Words and phrases as 64-bit numbers, and open-addressing tables keyed by them.

A table is a structured array with a `key` field, so it loads from disk with no parsing. Key 0 marks a free slot.
"""

from collections.abc import Iterable
from operator import methodcaller

import numpy as np
from xxhash import xxh3_64_intdigest

from smt_postedit.compiled.jit import Array, inner, jit, prefetch

SEED = 0x243F6A8885A308D3  # the key of the empty phrase
_AHEAD = 16  # look-ups by which `expect_later` comes early
_utf8 = methodcaller("encode", "utf-8", "surrogatepass")


def word_hash(word: str) -> int:
    """A positive number that is the same in every process and release."""
    return xxh3_64_intdigest(_utf8(word)) >> 1 | 1


def word_hashes(words: Iterable[str]) -> Array:
    """`word_hash` of each, with no Python call for a word."""
    digests = np.fromiter(map(xxh3_64_intdigest, map(_utf8, words)), np.uint64)
    return (digests >> 1 | 1).view(np.int64)


@inner
def extend(key: int, word: int) -> int:
    """The key of a phrase with one more word, or of any key with one more number."""
    mixed = (np.uint64(key) * np.uint64(0x9E3779B97F4A7C15)) ^ (np.uint64(word) * np.uint64(0xC2B2AE3D27D4EB4F))
    return int(np.int64((mixed ^ (mixed >> np.uint64(29))) >> np.uint64(1))) | 1


@inner
def phrase_key(words: Array, start: int, end: int) -> int:
    key = SEED
    for position in range(start, end):
        key = extend(key, words[position])
    return key


@inner
def _home(table: Array, key: int) -> int:
    return (((key >> 20) & 0x7FFFFFFF) * len(table)) >> 31


@inner
def expect(table: Array, key: int) -> None:
    """Start to load the slot of a key that will soon be looked up."""
    prefetch(table, _home(table, key))


@inner
def expect_later(table: Array, keys: Array, index: int) -> None:
    """For a loop that is at keys[index]: expect a key that it will reach soon."""
    expect(table, keys[min(index + _AHEAD, len(keys) - 1)])


@inner
def slot_of(table: Array, key: int) -> int:
    """The slot that holds `key`, or the free one where it belongs."""
    size, slot = len(table), _home(table, key)
    while table[slot]["key"] != key and table[slot]["key"] != 0:
        slot = slot + 1 if slot + 1 < size else 0
    return slot


@inner
def claim(table: Array, key: int) -> int:
    """The slot of `key`, which is added if it is new. The table must have room."""
    slot = slot_of(table, key)
    table[slot]["key"] = key
    return slot


@jit
def _claim_all(table: Array, keys: Array, slots: Array) -> None:
    for index in range(len(keys)):
        expect_later(table, keys, index)
        slots[index] = claim(table, keys[index])


@jit
def _find_all(table: Array, keys: Array, slots: Array) -> None:
    for index in range(len(keys)):
        expect_later(table, keys, index)
        slots[index] = slot_of(table, keys[index])


def empty_table(dtype: np.dtype, entries: int) -> Array:
    """Room for `entries` keys. A free slot's fields are zero, so a missing key reads as zero counts."""
    return np.zeros(entries * 8 // 5 + 2, dtype)


def make_table(dtype: np.dtype, keys: Array, **fields: Array) -> Array:
    table = empty_table(dtype, len(keys))
    slots = np.empty(len(keys), np.int64)
    _claim_all(table, np.ascontiguousarray(keys), slots)
    for name, values in fields.items():
        table[name][slots] = values
    return table


def look_up(table: Array, keys: Array) -> Array:
    """The row of each key; all zeros where it is missing."""
    slots = np.empty(len(keys), np.int64)
    _find_all(table, np.ascontiguousarray(keys), slots)
    return table[slots]


RANGE = np.dtype([("key", np.int64), ("start", np.int32), ("end", np.int32)])


def range_table(sorted_keys: Array) -> Array:
    """A table from each key to the rows [start, end) that hold it. Equal keys must be adjacent."""
    starts = np.flatnonzero(np.diff(sorted_keys, prepend=0))
    return make_table(RANGE, sorted_keys[starts], start=starts, end=np.append(starts, len(sorted_keys))[1:])


@jit
def span_keys(words: Array, starts: Array, ends: Array) -> Array:
    """The key of each phrase words[starts[i]:ends[i]]."""
    keys = np.empty(len(starts), np.int64)
    for index in range(len(starts)):
        keys[index] = phrase_key(words, starts[index], ends[index])
    return keys


@jit
def combine(keys: Array, numbers: Array) -> Array:
    """`extend`, element by element."""
    combined = np.empty(len(keys), np.int64)
    for index in range(len(keys)):
        combined[index] = extend(keys[index], numbers[index])
    return combined
