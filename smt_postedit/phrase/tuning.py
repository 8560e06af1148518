"""Weights and the filter's threshold, tuned for word errors on held-out pairs."""

import numpy as np

from smt_postedit.align.corpus import Corpus
from smt_postedit.align.errors import row_errors
from smt_postedit.compiled.jit import Array
from smt_postedit.phrase.decoder import Beam, Decoder, Weights
from smt_postedit.phrase.filter import DEFAULT_THRESHOLD, NO_FILTER
from smt_postedit.phrase.table import SCORES
from smt_postedit.text.passages import Progress

DEFAULT_WEIGHTS = Weights((0.1, 0.05, 0.6, 0.1, 0.5, 0.3, 0.3), lm=0.35, word_penalty=-0.7, phrase_penalty=0.0)
_ROUNDS, _LIST_SIZE, _STEPS = 4, 10, 120
_PULL = 1.0  # word errors that moving a weight by 1 from its default must save
_ENOUGH_WORDS = 2000  # with less dev text, no threshold below the default is tried
_THRESHOLDS = (0.1, 0.2, 0.3, 0.4, DEFAULT_THRESHOLD, 0.5, 0.6, 0.7, 0.8, 0.9, NO_FILTER)


class Tuner:
    def __init__(self, decoder: Decoder, dev: Corpus) -> None:
        self.decoder, self.dev = decoder, dev

    def errors(self, weights: Weights, removed: Array | None = None) -> int:
        """Word errors on dev, without the `removed` rules."""
        scores = self.decoder.rule_scores(weights)
        if removed is not None:
            scores[:-1][removed] = -1e6
        return int(self._errors(self.decoder.decode(self.dev.raw, scores, weights.lm).rules[0]).sum())

    def _errors(self, rules: Array) -> Array:
        references = self.dev.corrected
        outputs = self.decoder.outputs(self.dev.raw, rules)
        return row_errors(*outputs, references.hashes, references.bounds[:-1] + 1, references.bounds[1:] - 1)

    def weights(self, progress: Progress) -> Weights:
        """Minimum-risk training on growing n-best lists, then a line search on the cost of an edit."""
        raw, tried = self.dev.raw, [DEFAULT_WEIGHTS]
        features, errors = [], []
        for done in range(_ROUNDS):
            progress("Tuning", done, _ROUNDS + 1)
            weights = tried[-1]
            paths = self.decoder.decode(raw, self.decoder.rule_scores(weights), weights.lm, _LIST_SIZE, Beam(10))
            for rules, scores, lm in zip(*paths, strict=True):
                features.append(self.decoder.features(raw, rules, np.where(np.isfinite(scores), lm, 0)))
                errors.append(np.where(np.isfinite(scores), self._errors(rules), np.nan))
            tried.append(Weights.from_vector(_minimise_risk(np.array(features), np.array(errors), weights.vector())))
        best = min(tried[-2:], key=self.errors).vector()
        nudge = np.eye(len(best))[SCORES.index("edit")] * np.abs(best).mean()
        shifts = (0, 0.5, -0.5, 1, -1, 2, 4, 100)
        result = min((Weights.from_vector(best + shift * nudge) for shift in shifts), key=self.errors)
        progress("Tuning", _ROUNDS + 1, _ROUNDS + 1)
        return result

    def threshold(self, weights: Weights, distances: Array) -> float:
        """The strictest threshold that costs no word errors."""
        unfiltered = self.errors(weights)
        lowest = 0 if self.dev.raw.is_word.sum() >= _ENOUGH_WORDS else DEFAULT_THRESHOLD
        return next(t for t in _THRESHOLDS if t >= lowest and self.errors(weights, distances > t) <= unfiltered)


def _minimise_risk(features: Array, errors: Array, vector: Array) -> Array:
    """Adam on the expected errors of [hypotheses, sentences] lists, in which NaN marks a gap."""
    telling = np.nanmax(errors, axis=0) > np.nanmin(errors, axis=0)
    features, errors = (features - features[0])[:, telling].astype(np.float32), errors[:, telling]
    # Rounds find the same hypotheses again, which must not count twice.
    signature = np.where(np.isnan(errors), np.inf, features @ np.linspace(1, 2, features.shape[2]))
    order = np.argsort(signature, axis=0)
    repeated = np.zeros(errors.shape, bool)
    with np.errstate(invalid="ignore"):
        np.put_along_axis(repeated, order[1:], np.diff(np.take_along_axis(signature, order, 0), axis=0) < 1e-4, 0)
    sentence, hypothesis = np.nonzero(~(repeated | np.isnan(errors)).T)
    if not len(sentence):
        return vector
    rows, costs = features[hypothesis, sentence], errors[hypothesis, sentence]
    starts = np.flatnonzero(np.diff(sentence, prepend=-1))

    mean, square = np.zeros_like(vector), np.zeros_like(vector)
    for step in range(1, _STEPS + 1):
        scores = rows @ vector.astype(np.float32)
        odds = np.exp(scores - np.maximum.reduceat(scores, starts)[sentence])
        chances = odds / np.add.reduceat(odds, starts)[sentence]
        regret = chances * (costs - np.add.reduceat(chances * costs, starts)[sentence])
        gradient = regret.astype(np.float32) @ rows + 2 * _PULL * (vector - DEFAULT_WEIGHTS.vector())
        mean, square = 0.9 * mean + 0.1 * gradient, 0.99 * square + 0.01 * gradient**2
        vector = vector - 0.03 * (mean / (1 - 0.9**step)) / (np.sqrt(square / (1 - 0.99**step)) + 1e-8)
    return vector
