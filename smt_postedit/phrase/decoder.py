"""A monotone log-linear decoder with Moses's features and its handling of unknown words."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from smt_postedit.compiled.hashing import range_table, span_keys, word_hashes
from smt_postedit.compiled.jit import Array
from smt_postedit.compiled.ragged import Ragged, slices
from smt_postedit.compiled.words import Words
from smt_postedit.phrase.search import HISTORY, HYPOTHESIS, INSIDE, UNKNOWN_WORD, search
from smt_postedit.phrase.table import PhraseTable

UNKNOWN_WORD_SCORE = -100.0
_LN_10 = math.log(10)


class Weights(NamedTuple):
    """Named after Moses's features. Each word written scores -1, each rule +1, and the LM its natural logarithm."""

    translation: tuple[float, ...]
    lm: float
    word_penalty: float
    phrase_penalty: float
    unknown_word: float = 1.0

    def vector(self) -> Array:
        """The weights that tuning sets, in the order of `Decoder.features`."""
        return np.array([*self.translation, self.word_penalty, self.phrase_penalty, self.lm])

    @classmethod
    def from_vector(cls, vector: Array) -> "Weights":
        *translation, word_penalty, phrase_penalty, lm = vector.tolist()
        return cls(tuple(translation), lm, word_penalty, phrase_penalty)


class Paths(NamedTuple):
    """The n best outputs of each sentence, best first."""

    rules: Array  # [n, positions]: the rule that starts there, UNKNOWN_WORD or INSIDE
    scores: Array  # [n, sentences]; -inf where a sentence has fewer outputs
    lm: Array  # [n, sentences], natural logarithms


@dataclass(frozen=True)
class Beam:
    size: int = 50  # hypotheses kept at each position
    width: float = 11.5  # how far behind the best one they may fall; Moses's threshold of 1e-5


class Decoder:
    """`lm` is an n-gram table of the given order."""

    def __init__(self, table: PhraseTable, lm: Array, order: int) -> None:
        self.table, self.lm, self.order = table, lm, order
        hashes = word_hashes(table.vocabulary)
        self.targets = Ragged(hashes[table.targets.values], table.targets.offsets)
        keys = span_keys(hashes[table.sources.values], table.sources.offsets[:-1], table.sources.offsets[1:])
        self.rules = np.argsort(keys, kind="stable")
        self.index = range_table(keys[self.rules])
        self.longest_source = int(table.sources.lengths.max(initial=1))
        self.longest_target = int(table.targets.lengths.max(initial=1))
        # The last row, where UNKNOWN_WORD indexes, is for a word that has no rule.
        self.rule_features = np.column_stack([table.scores, -table.targets.lengths, np.ones(len(table))])
        self.rule_features = np.vstack([self.rule_features, [0] * table.scores.shape[1] + [-1, 1]])

    def rule_scores(self, weights: Weights) -> Array:
        scores = self.rule_features @ weights.vector()[:-1]
        scores[UNKNOWN_WORD] += weights.unknown_word * UNKNOWN_WORD_SCORE
        return scores

    def decode(self, words: Words, rule_scores: Array, lm_weight: float, n: int = 1, beam: Beam | None = None) -> Paths:
        beam = beam or Beam()
        rules = np.full((n, len(words)), INSIDE, np.int32)
        totals = np.full((n, len(words.bounds) - 1, 2), -np.inf)
        stacks = np.empty((np.diff(words.bounds).max(initial=0), beam.size + 2 * n), HYPOTHESIS)
        scratch = np.empty(HISTORY + self.longest_target, np.int64)
        table = self.index, self.rules, self.longest_source, *self.targets, rule_scores, rule_scores[UNKNOWN_WORD]
        model = self.lm, self.order, lm_weight * _LN_10
        search(words.hashes, words.bounds, *table, *model, beam.width, stacks, scratch, rules, totals)
        return Paths(rules, totals[:, :, 0], totals[:, :, 1] * _LN_10)

    def outputs(self, words: Words, rules: Array) -> Ragged:
        """The word hashes of each sentence, on one row of `Paths.rules`."""
        positions = np.flatnonzero(rules != INSIDE)
        used, offsets = rules[positions], self.targets.offsets
        starts = np.where(used == UNKNOWN_WORD, offsets[-1] + positions, offsets[used])
        ends = np.where(used == UNKNOWN_WORD, starts + 1, offsets[used + 1])
        written = slices(np.append(self.targets.values, words.hashes), starts, ends)
        return Ragged(written.values, written.offsets[np.searchsorted(positions, words.bounds)])

    def features(self, words: Words, rules: Array, lm: Array) -> Array:
        """The [sentences, features] totals on one row of `Paths`, without the unknown words' penalty."""
        positions = np.flatnonzero(rules != INSIDE)
        running = np.zeros((len(positions) + 1, self.rule_features.shape[1]))
        np.cumsum(self.rule_features[rules[positions]], axis=0, out=running[1:])
        return np.column_stack([np.diff(running[np.searchsorted(positions, words.bounds)], axis=0), lm])
