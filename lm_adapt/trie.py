"""Sets of n-grams as sorted arrays, one for each order.

An n-gram's key packs its context's row, one order down, with its last word. Unigram rows are word numbers.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import numpy.typing as npt

Array = npt.NDArray[Any]  # not the one of compiled/jit.py: starting numba takes longer than most work here
Trie = Sequence[Array]


def pack(contexts: Array, words: Array) -> Array:
    return contexts.astype(np.int64, copy=False) << 32 | words


def contexts_of(keys: Array) -> Array:
    return keys >> 32


def words_of(keys: Array) -> Array:
    return keys & 0xFFFFFFFF


def find(keys: Array, wanted: Array) -> Array:
    """The row of each wanted key, or -1. A key packed from a row or word of -1 is never found."""
    if len(keys) == 0:
        return np.full(len(wanted), -1)
    rows = np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)
    return np.where(keys[rows] == wanted, rows, -1)


def distinct(contexts: Array, words: Array) -> tuple[Array, Array]:
    """The sorted keys of these n-grams, and the row of each."""
    word_bits, place_bits = int(words.max(initial=0)).bit_length(), len(words).bit_length()
    if int(contexts.max(initial=0)).bit_length() + word_bits + place_bits > 63:
        return np.unique(pack(contexts, words), return_inverse=True)
    # Sorting numbers that carry their own place is several times quicker than argsort.
    tagged = np.sort((contexts.astype(np.int64, copy=False) << word_bits | words) << place_bits | np.arange(len(words)))
    ngrams = tagged >> place_bits
    is_first = np.diff(ngrams, prepend=-1) != 0
    rows = np.empty(len(words), np.int64)
    rows[tagged & (1 << place_bits) - 1] = np.cumsum(is_first) - 1
    ngrams = ngrams[is_first]
    return pack(ngrams >> word_bits, ngrams & (1 << word_bits) - 1), rows


def _distinct_keys(parts: Sequence[Array]) -> tuple[Array, list[Array]]:
    joined = np.concatenate(parts)
    keys, rows = distinct(contexts_of(joined), words_of(joined))
    return keys, np.split(rows, np.cumsum([len(part) for part in parts])[:-1])


def suffix_rows(trie: Trie) -> list[Array]:
    """For each n-gram, the row one order down of the same words without the first; -1 where that is missing."""
    suffixes = [np.zeros(len(trie[0]), np.int64)]
    for depth in range(1, len(trie)):
        words = words_of(trie[depth])
        if depth > 1:
            words = find(trie[depth - 1], pack(suffixes[-1][contexts_of(trie[depth])], words))
        suffixes.append(words)
    return suffixes


def spell(trie: Trie) -> list[Array]:
    """Each order's n-grams as an int32 [n-grams, order] array of word numbers."""
    ngrams = [trie[0].astype(np.int32)[:, None]]
    for keys in trie[1:]:
        ngrams.append(np.column_stack([ngrams[-1].take(contexts_of(keys), axis=0), words_of(keys).astype(np.int32)]))
    return ngrams


def union(tries: Sequence[Trie], word_maps: Sequence[Array], words: int) -> tuple[Trie, list[list[Array]]]:
    """The n-grams of all tries, and rows[order - 1][i]: where those of trie i went.

    word_maps[i] takes the word numbers of trie i into a shared vocabulary of `words` words.
    """
    merged, rows = [np.arange(words)], [list(word_maps)]
    for depth in range(1, max(map(len, tries))):
        parts = [trie[depth] if depth < len(trie) else np.empty(0, np.int64) for trie in tries]
        moved = [
            pack(lower[contexts_of(keys)], word_map[words_of(keys)])
            for keys, lower, word_map in zip(parts, rows[-1], word_maps, strict=True)
        ]
        keys, places = _distinct_keys(moved)
        merged.append(keys)
        rows.append(places)
    return merged, rows


def trie_of(ngrams: Sequence[Array], words: int) -> tuple[Trie, list[Array]]:
    """The trie of [n-grams, order] arrays of orders 2 and up, with all their prefixes and suffixes, and their rows."""
    trie: list[Array] = [np.arange(words)]
    # spans[i][s] is the row of the words of ngrams[i] that start at s and are as many as the trie is deep.
    spans = [list(block.T) for block in ngrams]
    rows = []
    for depth in range(1, len(ngrams) + 1):
        blocks = range(depth - 1, len(ngrams))
        wanted = [
            pack(contexts, ngrams[i][:, start + depth]) for i in blocks for start, contexts in enumerate(spans[i][:-1])
        ]
        keys, places = _distinct_keys(wanted)
        pieces = iter(places)
        for i in blocks:
            spans[i] = [next(pieces) for _ in spans[i][:-1]]
        trie.append(keys)
        rows.append(spans[depth - 1][0])
    return trie, rows
