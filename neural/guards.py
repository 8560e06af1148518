"""Which of a rewrite's changes to trust. A Transformer can drop or invent text, and is sure of itself when it does."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from pathlib import Path
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein

from smt_postedit.align.rewrites import differences
from smt_postedit.compiled.hashing import word_hashes
from smt_postedit.compiled.jit import Array
from smt_postedit.corpora.mishearing import phrase_sounds
from smt_postedit.corpora.simulator import Example
from smt_postedit.neural.rewriter import Rewrite, Rewriter
from smt_postedit.phonetics.distance import default_costs, distances
from smt_postedit.retrieval.lexicon import lexicon
from smt_postedit.text.kinds import risk_of

_FURTHEST = 0.5  # by sound, for a change that no pair shows, and for the rewrite that it is part of
_MOST_PHONEMES_LOST = 8
_MOST_WORDS_LOST = 3  # by a change that the pairs do show
_PRIOR = {
    "constant": -1.0,
    "margin over leaving it": 1.0,
    "doubt in the whole rewrite": -1.0,
    "times seen in the pairs": 1.0,
    "distance by sound": -2.0,
    "distance of the whole rewrite": -2.0,
    "commonness of the old words": -0.3,
    "changes a value, unit or negation": -2.0,
}
_PRIOR_STRENGTH = 2.0


class Proposal(NamedTuple):
    """Write `new` in place of `old`, from word `start` of a window. `undone` is its rewrite without this change."""

    window: int
    start: int
    old: tuple[str, ...]
    new: tuple[str, ...]
    undone: str

    @property
    def end(self) -> int:
        return self.start + len(self.old)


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
        best = [(*found, Rewrite(text, 0))[0] for text, found in zip(windows, rewriter.search(windows), strict=True)]
        proposals = [p for number, text in enumerate(windows) for p in _proposals(number, text, best[number].text)]
        olds, news = [" ".join(p.old) for p in proposals], [" ".join(p.new) for p in proposals]
        apart, lost = _compare_sounds(olds, news, lang)
        whole, _ = _compare_sounds(
            [windows[p.window] for p in proposals], [best[p.window].text for p in proposals], lang
        )
        seen = np.array([self.seen.get(f"{old}\t{new}", 0) for old, new in zip(olds, news, strict=True)])
        alike = (apart <= _FURTHEST) & (whole <= _FURTHEST) & (lost <= _MOST_PHONEMES_LOST)
        known = np.array([self.known.issuperset({*p.new} - {*p.old}) for p in proposals], bool)
        short = np.array([abs(len(p.old) - len(p.new)) <= _MOST_WORDS_LOST for p in proposals], bool)
        passed = (alike & known) | (short & (seen > 0))

        proposals = list(compress(proposals, passed))
        score = np.array([best[p.window].log_probability for p in proposals])
        margin = score - rewriter.log_probabilities([(windows[p.window], p.undone) for p in proposals])
        columns = (
            np.ones(len(proposals)),
            np.log1p(margin.clip(0)),
            np.log(0.05 - score.clip(max=0)),
            np.log1p(seen[passed]),
            apart[passed],
            whole[passed],
            np.array([min(lexicon(lang).zipf(word_hashes(p.old)), default=7) for p in proposals]),
            np.array([risk_of(p.old, p.new, lang) is not None for p in proposals]),
        )
        return proposals, np.column_stack(columns)


def _proposals(number: int, window: str, rewritten: str) -> Iterator[Proposal]:
    keys, new_keys, growth = window.split(), rewritten.split(), 0
    for start, end, new in differences(keys, new_keys):
        undone = [*new_keys[: start + growth], *keys[start:end], *new_keys[start + growth + len(new) :]]
        yield Proposal(number, start, tuple(keys[start:end]), new, " ".join(undone))
        growth += len(new) - (end - start)


def _compare_sounds(olds: Sequence[str], news: Sequence[str], lang: str) -> tuple[Array, Array]:
    """Row by row, the distance and the difference in length."""
    heard, meant = phrase_sounds(olds, lang), phrase_sounds(news, lang)
    return distances(heard, meant, default_costs(lang)), abs(heard.lengths - meant.lengths)


def _chances(features: Array, weights: Array) -> Array:
    return 1 / (1 + np.exp(-(features @ weights).clip(-30, 30)))


def _lowers_errors(proposal: Proposal, example: Example) -> bool:
    heard, meant = (text.split() for text in example)
    changed = [*heard[: proposal.start], *proposal.new, *heard[proposal.end :]]
    return Levenshtein.distance(changed, meant) < Levenshtein.distance(heard, meant)
