"""A batch of recognised text, with each word's sounds, letters and fit to its context."""

import numpy as np

from smt_postedit.compiled.hashing import empty_table, word_hash
from smt_postedit.compiled.jit import Array, jit
from smt_postedit.compiled.ragged import offsets_of
from smt_postedit.lm_adapt.general import general_table
from smt_postedit.lm_adapt.table import NGRAM, score_word
from smt_postedit.terms.facts import facts_of
from smt_postedit.terms.scan import BREAK, LOWER, START, Words
from smt_postedit.terms.targets import differing

CONTEXT = 2  # words on either side that the language model sees
_ARTICLES = tuple(map(word_hash, ("the", "a", "an")))
_NO_MODEL = empty_table(NGRAM, 0)


class Heard:
    """Arrays with a row for each word of `words`. Scores are log10 probabilities."""

    def __init__(self, words: Words, lang: str) -> None:
        self.words, self.facts = words, facts_of(words.vocabulary, lang)
        facts, ids = self.facts, words.ids
        self.hashes, self.stems, self.zipfs, self.kin = (
            facts.hashes[ids],
            facts.stems[ids],
            facts.zipfs[ids],
            facts.kin[ids],
        )
        self.sounds, self.other_sounds = facts.sounds.take(ids), facts.other_sounds.take(ids)
        self.letters = facts.letters.take(ids)
        self.differing_before = offsets_of(differing(facts)[ids])

        # No span, and no context, reaches across a BREAK.
        opens = words.gaps >= BREAK
        firsts, clause = np.flatnonzero(opens), np.cumsum(opens) - 1
        self.clause_starts, self.clause_ends = firsts[clause], np.append(firsts[1:], len(words))[clause]
        table = general_table(lang)
        self.has_model, self.table = table is not None, _NO_MODEL if table is None else table
        self.scores, self.orders = word_scores(self.table, self.hashes, self.zipfs, self.clause_starts)
        self.capitals = _telling_capitals(words)

    def common_nouns(self, first: int, end: int) -> Array:
        """Which of these words often follow an English article, as a person's name does not."""
        pairs = [(article, word) for word in self.hashes[first:end].tolist() for article in _ARTICLES]
        hashes, zipfs = np.array(pairs).ravel(), np.zeros(2 * len(pairs), np.float32)
        alone, after = (word_scores(self.table, hashes, zipfs, np.arange(len(hashes)) // n * n)[0] for n in (1, 2))
        return (after - alone)[1::2].reshape(-1, len(_ARTICLES)).max(axis=1) >= 0.5


def _telling_capitals(words: Words) -> Array:
    """0 for lower case, 2 for a capital and 3 for all capitals, but 1 where the case of a word says nothing."""
    mixed = np.array([text != text.lower() and text != text.upper() for text in words.texts], bool)[words.text_of]
    opening = (words.gaps == START) | (words.gaps == BREAK)
    return np.where(~mixed | (opening & (words.cases == 1)), 1, np.where(words.cases == LOWER, 0, words.cases + 1))


@jit
def word_scores(table: Array, hashes: Array, zipfs: Array, firsts: Array) -> tuple[Array, Array]:
    """Each word's score after the words from `firsts`, and the length of the n-gram that matched.

    A word that the model lacks is scored by its frequency.
    """
    scores, orders = np.empty(len(hashes), np.float32), np.empty(len(hashes), np.float32)
    for position in range(len(hashes)):
        score, order = score_word(table, hashes, max(firsts[position], position - CONTEXT), position)
        scores[position], orders[position] = score if order else zipfs[position] - 9, order
    return scores, orders
