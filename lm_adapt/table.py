"""A back-off n-gram model as one hash table, for compiled loops, which cannot call KenLM.

Words are `word_hash` numbers and scores are log10. An n-gram's key runs from its last word back to its first.
"""

from collections.abc import Iterable

import numpy as np

from smt_postedit.compiled.hashing import SEED, expect, extend, make_table, slot_of, word_hash
from smt_postedit.compiled.jit import Array, inner, jit

NGRAM = np.dtype([("key", np.int64), ("probability", np.float32), ("backoff", np.float32)])
START, END, UNKNOWN = word_hash("<s>"), word_hash("</s>"), word_hash("<unk>")


@jit
def ngram_keys(ngrams: Array) -> Array:
    """The key of each row of an [n-grams, order] array of word hashes."""
    keys = np.empty(len(ngrams), np.int64)
    for row in range(len(ngrams)):
        key = SEED
        for position in range(ngrams.shape[1] - 1, -1, -1):
            key = extend(key, ngrams[row, position])
        keys[row] = key
    return keys


def ngram_table(orders: Iterable[tuple[Array, Array, Array]]) -> Array:
    """From each order's ([n-grams, order] word hashes, probabilities, back-off weights). It needs a unigram <unk>."""
    columns = [(ngram_keys(np.ascontiguousarray(ngrams)), *scores) for ngrams, *scores in orders]
    keys, probabilities, backoffs = map(np.concatenate, zip(*columns, strict=True))
    return make_table(NGRAM, keys, probability=probabilities, backoff=backoffs)


@inner
def expect_ngrams(table: Array, words: Array, first: int, position: int) -> None:
    """Start to load what `score_word` will need."""
    key = SEED
    for earlier in range(position, first - 1, -1):
        key = extend(key, words[earlier])
        expect(table, key)


@inner
def score_word(table: Array, words: Array, first: int, position: int) -> tuple[float, int]:
    """The score of words[position] after words[first:position], and the length of the n-gram that matched.

    An unknown word scores as <unk>, with length 0. Every n-gram's suffixes must be in the table.
    """
    key = extend(SEED, words[position])
    slot = slot_of(table, key)
    matched = 0
    score = table[slot]["probability"]
    if table[slot]["key"] == 0:
        score = table[slot_of(table, extend(SEED, UNKNOWN))]["probability"]
    else:
        matched = 1
        while position - matched >= first:
            key = extend(key, words[position - matched])
            slot = slot_of(table, key)
            if table[slot]["key"] == 0:
                break
            score = table[slot]["probability"]
            matched += 1
    if position - matched >= first:
        key = SEED
        for length in range(1, position - first + 1):
            key = extend(key, words[position - length])
            if length >= matched:
                slot = slot_of(table, key)
                if table[slot]["key"] == 0:
                    break
                score += table[slot]["backoff"]
    return score, matched


@inner
def score_span(table: Array, order: int, words: Array, start: int, end: int) -> float:
    """The summed scores of words[start:end], each after what precedes it in `words`."""
    total = 0.0
    for position in range(start, end):
        total += score_word(table, words, max(0, position - order + 1), position)[0]
    return total
