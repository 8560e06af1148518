"""Fitting the chooser's forests, each as a correction of the shipped default."""

from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path as FilePath
from typing import Any

import numpy as np

from smt_postedit.compiled.forest import Forest, averaged, fit_forest
from smt_postedit.compiled.jit import Array
from smt_postedit.compiled.ragged import ranges, span_statistics
from smt_postedit.editor.candidates import Candidates
from smt_postedit.editor.chooser import Chooser, Judged, survivors, suspect_features, suspicion_of
from smt_postedit.editor.evidence import screening_features
from smt_postedit.editor.paths import Path
from smt_postedit.editor.proposing import is_guess, propose
from smt_postedit.editor.reading import Features
from smt_postedit.editor.samples import Sample
from smt_postedit.text.passages import Progress

DEFAULTS = FilePath(__file__).with_name("default_chooser.npz")
_AMPLE_HITS = 8000  # right edits from which a forest adds its full number of trees to the default's
_PAYING_ODDS = 0.1  # of the value forest: a value of 0.05
_SETTINGS: dict[str, dict[str, Any]] = {
    "detector": {"trees": 30, "learning_rate": 0.25, "feature_fraction": 0.7},
    "scout": {"trees": 30, "learning_rate": 0.25, "feature_fraction": 0.7, "min_sum_hessian_in_leaf": 2},
    "screen": {"trees": 50, "learning_rate": 0.2, "feature_fraction": 0.5, "min_sum_hessian_in_leaf": 2},
    "value": {"trees": 100, "learning_rate": 0.1, "feature_fraction": 0.4, "min_data_in_leaf": 40},
    "confidence": {"trees": 50, "learning_rate": 0.15, "feature_fraction": 0.4, "min_data_in_leaf": 40},
}


@dataclass(frozen=True)
class Examples:
    rows: Array
    targets: Array  # word errors removed for each word changed
    halves: Array
    sizes: list[int]  # the rows of each sample

    @classmethod
    def of_edits(
        cls, samples: Sequence[Sample], edits: Sequence[Candidates], features: Sequence[Features], paths: Sequence[Path]
    ) -> "Examples":
        parts = list(zip(samples, edits, paths, strict=True))
        targets = np.concatenate([np.divide(*path.error_gains(own, sample.corpus)) for sample, own, path in parts])
        halves = np.concatenate([sample.half(own.start) for sample, own, _ in parts])
        return cls(stacked_rows(features), targets.astype(np.float32), halves, list(map(len, edits)))


def stacked_rows(features: Sequence[Features]) -> Array:
    rows = np.empty((len(features[0]), sum(len(next(iter(part.values()))) for part in features)), np.float32)
    for row, name in zip(rows, features[0], strict=True):
        np.concatenate([part[name] for part in features], out=row, casting="unsafe")
    return rows.T


@cache
def default_chooser() -> Chooser:
    with np.load(DEFAULTS) as arrays:
        return Chooser.from_arrays(arrays)


@dataclass(frozen=True)
class Fitter:
    base: Chooser | None
    seed: int
    pool: Executor
    most_rows: int = 120_000
    overrides: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)  # of each forest's settings

    def fit_chooser(self, samples: Sequence[Sample], progress: Progress) -> tuple[Chooser, list[Judged]]:
        """The chooser, and each sample as judged by forests that never saw it."""
        if self.base is not None and not samples:
            return self.base, []
        each, readings = self.pool.map, [sample.reading for sample in samples]
        step = partial(progress, "Fitting the chooser")
        step(0, 4)
        detector = self._detector(samples)
        suspicions = list(each(partial(suspicion_of, detector), readings))

        step(1, 4)
        suspects = list(each(suspect_features, readings, suspicions))
        candidates = list(each(propose, readings, suspicions, (positions for positions, _ in suspects)))
        features = list(each(screening_features, readings, suspicions, candidates))
        examples = Examples.of_edits(samples, candidates, features, [Path(reading.words) for reading in readings])
        screen, odds = self._cross_fit("screen", examples, np.maximum(examples.targets, 0))

        step(2, 4)
        candidates, features, paths = map(
            list, zip(*each(survivors, readings, candidates, features, odds), strict=True)
        )
        examples = Examples.of_edits(samples, candidates, features, paths)
        value, values = self._cross_fit("value", examples, (1 + examples.targets) / 2)
        step(3, 4)
        confidence, chances = self._cross_fit("confidence", examples, np.floor(np.maximum(examples.targets, 0)))
        scout, gates = self._scout(samples, suspects, candidates, values)
        step(4, 4)
        judged = [
            Judged(reading, edits, known, np.tanh(worth / 2), 1 / (1 + np.exp(-sure)), gate)
            for reading, edits, known, worth, sure, gate in zip(
                readings, candidates, features, values, chances, gates, strict=True
            )
        ]
        return Chooser(detector, scout, screen, value, confidence), judged

    def _detector(self, samples: Sequence[Sample]) -> Forest:
        rows = stacked_rows(list(self.pool.map(lambda sample: sample.reading.features, samples)))
        wrong = np.concatenate([sample.corpus.raw_changed for sample in samples]).astype(np.float32)
        return self._fit("detector", rows, wrong, np.concatenate([sample.corpus.raw.is_word for sample in samples]))

    def _scout(
        self,
        samples: Sequence[Sample],
        suspects: Sequence[tuple[Array, Features]],
        candidates: Sequence[Candidates],
        values: Sequence[Array],
    ) -> tuple[Forest, list[Array]]:
        """A forest of where guesses were worth making; and for each candidate, the gate that it would have passed."""
        spans = [
            (edits.start - (edits.start == edits.end), np.maximum(edits.end, edits.start + 1)) for edits in candidates
        ]
        paid = []
        for (positions, _), edits, value, (starts, ends) in zip(suspects, candidates, values, spans, strict=True):
            good = is_guess(edits) & (value > _PAYING_ODDS)
            paid.append(np.isin(positions, ranges(starts[good], ends[good]).values))
        halves = np.concatenate([sample.half(at) for sample, (at, _) in zip(samples, suspects, strict=True)])
        rows = stacked_rows([features for _, features in suspects])
        examples = Examples(rows, np.concatenate(paid).astype(np.float32), halves, list(map(len, paid)))
        scout, odds = self._cross_fit("scout", examples, examples.targets)
        gates = []
        for sample, (positions, _), edits, span, own in zip(samples, suspects, candidates, spans, odds, strict=True):
            promise = np.zeros(len(sample.corpus.raw))
            promise[positions] = 1 / (1 + np.exp(-own))
            gates.append(np.where(is_guess(edits), span_statistics(promise, *span)[2], 1))
        return scout, gates

    def _cross_fit(self, name: str, examples: Examples, targets: Array) -> tuple[Forest, list[Array]]:
        """A forest of all examples; and for each sample, the log-odds that forests of the other half give."""
        rows, halves = examples.rows, examples.halves
        whole, second, first = self.pool.map(partial(self._fit, name, rows, targets), (halves | True, halves, ~halves))
        odds = np.where(halves, first.log_odds(rows), second.log_odds(rows))
        if name == "value" and self.base is not None:  # near ties are settled by this one, so steady it
            whole = averaged([whole, first, second], [0.5, 0.25, 0.25], shared=len(self.base.value.leaves))
        return whole, np.split(odds, np.cumsum(examples.sizes)[:-1])

    def _fit(self, name: str, rows: Array, targets: Array, chosen: Array) -> Forest:
        """Where there are too many rows, those with a target of 0 are thinned out and weighted up."""
        used = np.flatnonzero(chosen)
        targets, weights = targets[used], np.ones(len(used), np.float32)
        if len(used) > self.most_rows:
            common = targets == 0 if name != "value" else np.ones(len(used), bool)
            weights[common] = max(1, common.sum() / max(self.most_rows - (~common).sum(), self.most_rows // 2))
            kept = np.random.default_rng(self.seed).random(len(used)) * weights < 1
            used, targets, weights = used[kept], targets[kept], weights[kept]
        settings = {**_SETTINGS[name], **self.overrides.get(name, {})}
        if self.base is not None:
            evidence = min(1, np.count_nonzero(targets > 0.5) / _AMPLE_HITS)
            settings["trees"] = round(settings["trees"] * evidence**0.5) if evidence > 0.004 else 0
        base = getattr(self.base, name, None)
        return fit_forest(rows.T[:, used].T, targets, weights, base=base, seed=self.seed, **settings)
