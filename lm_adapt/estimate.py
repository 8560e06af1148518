"""Interpolated modified Kneser-Ney estimation (Chen and Goodman 1998), with the conventions of KenLM's lmplz."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from smt_postedit.lm_adapt.model import END_ID, IMPOSSIBLE, START_ID, SYMBOLS, UNKNOWN_ID, BackoffModel, log10
from smt_postedit.lm_adapt.trie import Array, Trie, contexts_of, distinct, suffix_rows, union

if TYPE_CHECKING:
    from smt_postedit.compiled.ragged import Ragged

FALLBACK_DISCOUNTS = (0.0, 0.5, 1.0, 1.5)  # for counts of 0, 1, 2 and more, where a text is too small to tell
BATCH_WORDS = 2_000_000


class Counts(NamedTuple):
    trie: Trie
    counts: Sequence[Array]


def estimate(sentences: Iterable[Sequence[str]], order: int, batch_words: int = BATCH_WORDS) -> BackoffModel:
    """Text is counted a batch at a time, so memory depends on the size of the model and not on that of the text."""
    numbers: dict[str, int] = defaultdict(count(len(SYMBOLS)).__next__, dict.fromkeys(SYMBOLS, UNKNOWN_ID))
    total = None
    for batch in _numbered_batches(sentences, numbers, batch_words):
        counts = _count(batch, len(numbers), order)
        total = counts if total is None else _add(total, counts)
    assert total is not None
    return _smooth(list(numbers), total)


def estimate_ids(ids: "Ragged", vocabulary: Sequence[str], order: int) -> BackoffModel:
    """The same for sentences that index `vocabulary`. Words that never occur stay out of the model."""
    used = [i for i in np.flatnonzero(np.bincount(ids.values)).tolist() if vocabulary[i] not in SYMBOLS]
    renumbered = np.full(len(vocabulary), UNKNOWN_ID)
    renumbered[used] = np.arange(len(used)) + len(SYMBOLS)
    words = [*SYMBOLS, *(vocabulary[i] for i in used)]
    return _smooth(words, _count(bracketed(renumbered[ids.values], ids.lengths), len(words), order))


def _numbered_batches(sentences: Iterable[Sequence[str]], numbers: dict[str, int], size: int) -> Iterator[Array]:
    """At least one batch, even of no sentences."""
    values: list[int] = []
    lengths: list[int] = []
    number = numbers.__getitem__
    for sentence in sentences:
        if len(values) + len(lengths) >= size:
            yield bracketed(values, lengths)
            values, lengths = [], []
        values += map(number, sentence)
        lengths.append(len(sentence))
    yield bracketed(values, lengths)


def bracketed(words: Sequence[int] | Array, lengths: Sequence[int] | Array) -> Array:
    """The word numbers of sentences of these lengths in one array, each sentence between <s> and </s>."""
    sizes = np.asarray(lengths, np.int64)
    text = np.full(len(words) + 2 * len(sizes), END_ID)
    text[np.cumsum(sizes + 2) - sizes - 2] = START_ID
    text[np.arange(len(words)) + np.repeat(2 * np.arange(len(sizes)) + 1, sizes)] = np.asarray(words, np.int64)
    return text


def _count(text: Array, words: int, order: int) -> Counts:
    trie, counts = [np.arange(words)], [np.bincount(text, minlength=words)]
    ends, rows = np.arange(len(text)), text  # where each n-gram of the current order ends, and its row
    for _ in range(1, order):
        continues = text[ends] != END_ID
        ends = ends[continues] + 1
        keys, rows = distinct(rows[continues], text[ends])
        trie.append(keys)
        counts.append(np.bincount(rows))
    return Counts(trie, counts)


def _add(earlier: Counts, later: Counts) -> Counts:
    trie, rows = union([earlier.trie, later.trie], [earlier.trie[0], later.trie[0]], len(later.trie[0]))
    totals = [np.zeros(len(keys), np.int64) for keys in trie]
    for depth, total in enumerate(totals):
        total[rows[depth][0]] = earlier.counts[depth]
        total[rows[depth][1]] += later.counts[depth]
    return Counts(trie, totals)


def _discounts(capped_counts: Array) -> Array:
    """From counts capped at 5."""
    having = np.bincount(capped_counts, minlength=5)
    if having[1:4].all():
        ratio = having[1] / (having[1] + 2 * having[2])
        discounts = np.array([0, *(k - (k + 1) * ratio * having[k + 1] / having[k] for k in (1, 2, 3))])
        if (discounts[1:] > 0).all():
            return discounts
    return np.array(FALLBACK_DISCOUNTS)


def _smooth(vocabulary: list[str], raw: Counts) -> BackoffModel:
    suffixes = suffix_rows(raw.trie)
    probabilities, backoffs = [], []
    lower = np.array([1 / (len(vocabulary) - 1)])  # <s> is never predicted
    for depth, (keys, counts) in enumerate(zip(raw.trie, raw.counts, strict=True)):
        if depth + 1 < len(raw.trie):
            # Count the distinct words that precede an n-gram. Only those that start with <s> have none.
            preceding = np.bincount(suffixes[depth + 1], minlength=len(keys))
            counts = np.where(preceding, preceding, counts)
        if depth == 0:
            counts = np.where(keys == START_ID, 0, counts)
        contexts = contexts_of(keys)
        taken = _discounts(np.minimum(counts, 5))[np.minimum(counts, 3)]
        totals = np.bincount(contexts, counts, len(lower))
        left_over = np.where(totals, np.bincount(contexts, taken, len(lower)) / np.maximum(totals, 1), 1)
        lower = (counts - taken) / np.maximum(totals, 1)[contexts] + left_over[contexts] * lower[suffixes[depth]]
        probabilities.append(log10(lower))
        backoffs.append(log10(left_over))
    probabilities[0][START_ID] = IMPOSSIBLE
    return BackoffModel(vocabulary, raw.trie, probabilities, [*backoffs[1:], np.zeros(len(lower), np.float32)])
