"""A back-off n-gram model in arrays."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from smt_postedit.lm_adapt.trie import Array, Trie, contexts_of, spell, suffix_rows, trie_of
from smt_postedit.text.tokens import fold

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
        from smt_postedit.compiled.hashing import word_hashes
        from smt_postedit.lm_adapt.table import ngram_table

        hashes = word_hashes(self.vocabulary)
        ngrams = (hashes[block] for block in self.ngrams())
        return ngram_table(zip(ngrams, self.probabilities, self.backoffs, strict=True))

    def truncated(self, order: int) -> "BackoffModel":
        """The model without its n-grams of more than `order` words, and without orders that have no n-gram."""
        order = max(2, min(order, sum(map(bool, self.sizes))))
        backoffs = [*self.backoffs[: order - 1], np.zeros_like(self.backoffs[order - 1])]
        return BackoffModel(self.vocabulary, self.trie[:order], self.probabilities[:order], backoffs)

    def renamed(self, rename: Callable[[str], str]) -> "BackoffModel":
        """With words respelt. Where several would be spelt alike, the likeliest is and the others stay as they are."""
        vocabulary = self.vocabulary.copy()
        taken = set(vocabulary)
        for number in np.argsort(-self.probabilities[0], kind="stable").tolist():
            if number >= len(SYMBOLS) and (word := rename(vocabulary[number])) and word not in taken:
                vocabulary[number] = word
                taken.add(word)
        return replace(self, vocabulary=vocabulary)

    @property
    def in_capitals(self) -> bool:
        """Whether its words are written LIKE THIS, as in many models for Kaldi."""
        words = self.vocabulary[len(SYMBOLS) :]
        return sum(map(str.isupper, words)) > 0.9 * len(words)

    def speller(self) -> Callable[[str], str]:
        """From a word's key to the way that this model writes it, or would."""
        spellings = dict(zip(self.renamed(fold).vocabulary, self.vocabulary, strict=True))
        capitals = self.in_capitals
        return lambda key: spellings.get(key) or (key.upper() if capitals else key)

    def with_rare_unknown(self) -> "BackoffModel":
        """With an unknown word scoring as the rarest known one, so that it is never preferred to a word."""
        unigrams = self.probabilities[0].copy()
        unigrams[UNKNOWN_ID] = unigrams[END_ID:].min(initial=0, where=unigrams[END_ID:] > IMPOSSIBLE)
        return replace(self, probabilities=[unigrams, *self.probabilities[1:]])


def log10(probabilities: Array) -> Array:
    return np.log10(np.maximum(probabilities, 10**IMPOSSIBLE)).astype(np.float32)


def spread(
    trie: Trie,
    suffixes: Sequence[Array],
    rows: Sequence[Array],
    probabilities: Sequence[Array],
    backoffs: Sequence[Array],
) -> tuple[list[Array], list[Array]]:
    """Scores for a whole trie from those at some of its rows. The others get what backing off would give them."""
    full_probabilities: list[Array] = []
    full_backoffs: list[Array] = []
    for depth, keys in enumerate(trie):
        if depth:
            scores = np.minimum(full_backoffs[-1][contexts_of(keys)] + full_probabilities[-1][suffixes[depth]], 0)
        else:
            scores = np.full(len(keys), IMPOSSIBLE, np.float32)
        weights = np.zeros(len(keys), np.float32)
        if depth < len(probabilities):
            scores[rows[depth]] = probabilities[depth]
        if depth < len(probabilities) - 1:
            weights[rows[depth]] = backoffs[depth]
        full_probabilities.append(scores)
        full_backoffs.append(weights)
    return full_probabilities, full_backoffs


def from_ngrams(
    words: Sequence[str], ngrams: Sequence[Array], probabilities: Sequence[Array], backoffs: Sequence[Array]
) -> BackoffModel:
    """A model from unigrams `words` and, from order 2 up, arrays that index them. Pruned models are completed."""
    numbers = {word: number for number, word in enumerate(dict.fromkeys([*SYMBOLS, *words]))}
    renumbered = np.array([numbers[word] for word in words], np.int32)
    trie, rows = trie_of([renumbered[block] for block in ngrams], len(numbers))
    scores = spread(trie, suffix_rows(trie), [renumbered, *rows], probabilities, backoffs)
    scores[0][0][START_ID] = IMPOSSIBLE
    return BackoffModel(list(numbers), trie, *scores)
