"""Which of a rewrite's changes to trust. A Transformer can drop or invent text, and is sure of itself when it does."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein

from smt_postedit.align.rewrites import differences
from smt_postedit.compiled.hashing import word_hashes
from smt_postedit.compiled.jit import Array
from smt_postedit.corpora.mishearing import phrase_sounds
from smt_postedit.corpora.simulator import Example
from smt_postedit.neural.rewriter import Rewriter
from smt_postedit.phonetics.distance import default_costs, distances
from smt_postedit.retrieval.lexicon import lexicon
from smt_postedit.text.kinds import risk_of

_FURTHEST = 0.55  # by sound, for a change that no pair shows
_MOST_PHONEMES_LOST = 8
_MOST_WORDS_LOST = 3  # by a change that the pairs do show
_PRIOR = {
    "constant": -1.0,
    "margin over leaving it": 1.0,
    "doubt in the whole rewrite": -1.0,
    "times seen in the pairs": 1.0,
    "distance by sound": -2.0,
    "commonness of the old words": -0.3,
    "changes a value, unit or negation": -2.0,
}
_PRIOR_STRENGTH = 2.0


class Proposal(NamedTuple):
    """Write `new` in place of words [start, end) of one window."""

    window: int
    start: int
    end: int
    new: tuple[str, ...]

    def applied_to(self, keys: list[str]) -> list[str]:
        return [*keys[: self.start], *self.new, *keys[self.end :]]


@dataclass(frozen=True)
class Guard:
    """`seen` counts the changes in the training pairs, as "old\\tnew". `known` holds the words that may be written.

    `weights` are those of a logistic model of whether a change is right.
    """

    seen: dict[str, int]
    known: frozenset[str]
    weights: tuple[float, ...] = tuple(_PRIOR.values())

    @classmethod
    def learn(cls, windows: Sequence[Example], names: Sequence[str]) -> "Guard":
        seen: dict[str, int] = {}
        for heard, meant in windows:
            keys = heard.split()
            for start, end, new in differences(keys, meant.split()):
                name = f"{' '.join(keys[start:end])}\t{' '.join(new)}"
                seen[name] = seen.get(name, 0) + 1
        return cls(seen, frozenset(key for text in (*names, *(meant for _, meant in windows)) for key in text.split()))

    def save(self, path: Path) -> None:
        path.write_text(json.dumps(vars(self), ensure_ascii=False, default=sorted), "utf-8")

    @classmethod
    def load(cls, path: Path) -> "Guard":
        fields = json.loads(path.read_text("utf-8"))
        return cls(fields["seen"], frozenset(fields["known"]), tuple(fields["weights"]))

    def judge(self, rewriter: Rewriter, windows: Sequence[str]) -> list[tuple[Proposal, float]]:
        """The changes that pass the guards, each with its chance of being right."""
        proposals, features = self._propose(rewriter, windows)
        return list(zip(proposals, _chances(features, np.array(self.weights)).tolist(), strict=True))

    def calibrated(self, rewriter: Rewriter, dev: Sequence[Example]) -> "Guard":
        """Fit the weights by Newton's method, on dev's raw text and on its correct text."""
        dev = [*dev, *((meant, meant) for _, meant in dev)]
        proposals, features = self._propose(rewriter, [heard for heard, _ in dev])
        right = np.array([_lowers_errors(proposal, dev[proposal.window]) for proposal in proposals])
        weights = prior = np.array(list(_PRIOR.values()))
        for _ in range(40):
            chances = _chances(features, weights)
            slope = features.T @ (chances - right) + _PRIOR_STRENGTH * (weights - prior)
            curvature = (features.T * (chances * (1 - chances))) @ features + _PRIOR_STRENGTH * np.eye(len(prior))
            step = np.linalg.solve(curvature, slope)
            weights = weights - step / max(1.0, 2 * np.abs(step).max())
        return replace(self, weights=tuple(weights.tolist()))

    def _propose(self, rewriter: Rewriter, windows: Sequence[str]) -> tuple[list[Proposal], Array]:
        """The changes that pass the guards, and their features in the order of `_PRIOR`."""
        lang = rewriter.codec.lang
        proposals, olds, scores, undone = [], [], [], []
        for number, (window, found) in enumerate(zip(windows, rewriter.search(windows), strict=True)):
            keys, rewritten, growth = window.split(), (found[0].text if found else window).split(), 0
            for start, end, new in differences(keys, rewritten):
                proposals.append(Proposal(number, start, end, new))
                olds.append(tuple(keys[start:end]))
                scores.append(found[0].log_probability)
                undoing = Proposal(number, start + growth, start + growth + len(new), olds[-1])
                undone.append((window, " ".join(undoing.applied_to(rewritten))))
                growth += len(new) - (end - start)
        changes = [(old, proposal.new) for old, proposal in zip(olds, proposals, strict=True)]
        old_texts, new_texts = [" ".join(old) for old, _ in changes], [" ".join(new) for _, new in changes]
        heard, meant = phrase_sounds(old_texts, lang), phrase_sounds(new_texts, lang)
        apart = distances(heard, meant, default_costs(lang))
        seen = np.array([self.seen.get(f"{old}\t{new}", 0) for old, new in zip(old_texts, new_texts, strict=True)])
        alike = (apart <= _FURTHEST) & (abs(heard.lengths - meant.lengths) <= _MOST_PHONEMES_LOST)
        known = np.array([self.known.issuperset({*new} - {*old}) for old, new in changes], bool)
        short = np.array([abs(len(old) - len(new)) <= _MOST_WORDS_LOST for old, new in changes], bool)
        passed = np.flatnonzero((alike & known) | (short & (seen > 0))).tolist()

        score = np.array(scores)[passed]
        margin = score - rewriter.log_probabilities([undone[index] for index in passed])
        columns = (
            np.ones(len(passed)),
            np.log1p(margin.clip(0)),
            np.log(0.05 - score.clip(max=0)),
            np.log1p(seen[passed]),
            apart[passed],
            [min(lexicon(lang).zipf(word_hashes(olds[index])), default=7) for index in passed],
            [risk_of(*changes[index], lang) is not None for index in passed],
        )
        return [proposals[index] for index in passed], np.column_stack(columns)


def _chances(features: Array, weights: Array) -> Array:
    return 1 / (1 + np.exp(-(features @ weights).clip(-30, 30)))


def _lowers_errors(proposal: Proposal, example: Example) -> bool:
    heard, meant = (text.split() for text in example)
    return Levenshtein.distance(proposal.applied_to(heard), meant) < Levenshtein.distance(heard, meant)
