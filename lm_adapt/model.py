"""A back-off n-gram model in arrays."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from smt_postedit.compiled.hashing import word_hashes
from smt_postedit.compiled.jit import Array
from smt_postedit.lm_adapt.table import ngram_table
from smt_postedit.lm_adapt.trie import Trie, contexts_of, spell, suffix_rows, trie_of

SYMBOLS = ("<unk>", "<s>", "</s>")
UNKNOWN_ID, START_ID, END_ID = range(len(SYMBOLS))
IMPOSSIBLE = -99.0  # ARPA's stand-in for log10(0)
MAX_ORDER = 6  # the most that KenLM's Python module queries


@dataclass(frozen=True, eq=False)
class BackoffModel:
    """The vocabulary starts with SYMBOLS. The other fields hold one array for each order; scores are float32 log10.

    The prefixes and suffixes of every n-gram are in the model.
    """

    vocabulary: list[str]
    trie: Trie
    probabilities: Sequence[Array]
    backoffs: Sequence[Array]

    @property
    def order(self) -> int:
        return len(self.trie)

    @property
    def sizes(self) -> list[int]:
        return [len(keys) for keys in self.trie]

    def ngrams(self) -> list[Array]:
        """Each order's int32 [n-grams, order] word numbers."""
        return spell(self.trie)

    def table(self) -> Array:
        """The model as compiled loops query it."""
        hashes = word_hashes(self.vocabulary)
        ngrams = (hashes[block] for block in self.ngrams())
        return ngram_table(zip(ngrams, self.probabilities, self.backoffs, strict=True))


def log10(probabilities: Array) -> Array:
    return np.log10(np.maximum(probabilities, 10**IMPOSSIBLE)).astype(np.float32)


def spread(
    vocabulary: list[str], trie: Trie, rows: Sequence[Array], probabilities: Sequence[Array], backoffs: Sequence[Array]
) -> BackoffModel:
    """A model with these scores at these rows of the trie. Its other n-grams get what backing off would give them."""
    full_probabilities: list[Array] = []
    full_backoffs: list[Array] = []
    for depth, (keys, suffixes) in enumerate(zip(trie, suffix_rows(trie), strict=True)):
        if depth:
            scores = np.minimum(full_backoffs[-1][contexts_of(keys)] + full_probabilities[-1][suffixes], 0)
        else:
            scores = np.full(len(keys), IMPOSSIBLE, np.float32)
        weights = np.zeros(len(keys), np.float32)
        if depth < len(probabilities):
            scores[rows[depth]] = probabilities[depth]
        if depth < len(probabilities) - 1:
            weights[rows[depth]] = backoffs[depth]
        full_probabilities.append(scores)
        full_backoffs.append(weights)
    return BackoffModel(vocabulary, trie, full_probabilities, full_backoffs)


def from_ngrams(
    words: Sequence[str], ngrams: Sequence[Array], probabilities: Sequence[Array], backoffs: Sequence[Array]
) -> BackoffModel:
    """A model from unigrams `words` and, from order 2 up, arrays that index them. Pruned models are completed."""
    numbers = {word: number for number, word in enumerate(dict.fromkeys([*SYMBOLS, *words]))}
    renumbered = np.array([numbers[word] for word in words], np.int32)
    trie, rows = trie_of([renumbered[block] for block in ngrams], len(numbers))
    return spread(list(numbers), trie, [renumbered, *rows], probabilities, backoffs)
