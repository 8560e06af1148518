"""The chooser: which of the proposed edits to make.

A detector scores each word, and a scout tells for which suspects a guess by sound is likely to pay. A screen drops
most candidates and sketches a path. Each survivor is then judged with its neighbours corrected as on that path.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from smt_postedit.compiled.forest import Forest
from smt_postedit.compiled.jit import Array
from smt_postedit.compiled.ragged import grouped
from smt_postedit.editor.candidates import Candidates
from smt_postedit.editor.counts import Context
from smt_postedit.editor.evidence import context_features, screening_features
from smt_postedit.editor.familiarity import holds_anywhere, strangeness
from smt_postedit.editor.paths import Path, best_rivals, best_set
from smt_postedit.editor.proposing import SUSPECT, propose
from smt_postedit.editor.reading import Features, Reading, as_rows
from smt_postedit.text.kinds import Risk, risk_of

FORESTS = ("detector", "scout", "screen", "value", "confidence")
LEAST_CONFIDENCE = 0.25  # whatever its expected gain, a less likely edit is left to a person
_TELLING_WORDS = 40
_SCREEN_ODDS, _SCREEN_LEAD = -3.0, -2.5


@dataclass(frozen=True)
class Judged:
    """The candidates that passed the screen."""

    reading: Reading
    edits: Candidates
    features: Features
    value: Array  # expected word errors removed for each word changed, from -1 to 1
    confidence: Array  # the chance that every word it changes is then right
    gates: Array | None = None  # while fitting, the highest gate under which each would still be proposed

    def phrases(self, rows: Array) -> list[tuple[tuple[str, ...], tuple[str, ...]]]:
        """The old and new keys of these edits."""
        edits = self.edits
        hashes, offsets = edits.target.take(rows)
        new = grouped(self.reading.spell(hashes), offsets)
        return list(zip(self.reading.words.phrases(edits.start[rows], edits.end[rows]), new, strict=True))

    def risks(self, rows: Array) -> list[Risk | None]:
        lang = self.reading.knowledge.lang
        respelt = ((self.edits.evidence["class"] != 0) & ~self.is_foreign_style)[rows].tolist()
        risks = [risk_of(*sides, lang, form) for sides, form in zip(self.phrases(rows), respelt, strict=True)]
        # Mending the spelling of something that is no word, such as "eightth", adds no number.
        garbled = (self.features["old zipf"][rows] == 0) & (self.features["letter distance"][rows] <= 0.25)
        return [
            None if risk == "number" and mended else risk for risk, mended in zip(risks, garbled.tolist(), strict=True)
        ]

    def trusting_rules(self) -> "Judged":
        """With a correction that was made every time taken at its word.

        The forests learn from recognisers' noise to doubt small counts. In a few clean pairs those are all there is.
        """
        features = self.features
        rates = np.array(
            [features[f"rule rate {context.name}"] for context in (Context.ANY, Context.LEFT, Context.RIGHT)]
        )
        rate = rates.max(axis=0)  # n / (n + 1) for an edit made n times of n
        is_steady = (rate > 0.74) | (rate > 0.66) & (features["distance"] < 0.4)
        is_steady &= (features["rule rate BOTH"] != 0) & (features["old words"] > 0)
        floor = np.where(is_steady, np.minimum(rate, 0.85), 0)
        return replace(self, value=np.maximum(self.value, 2 * floor - 1), confidence=np.maximum(self.confidence, floor))

    @cached_property
    def is_foreign_style(self) -> Array:
        """Whether each edit writes a number in a style that no correction shows, and so may change its value."""
        features = self.features
        return (features["broad class made"] == 0) & (features["made"] == 0) & (features["votes"] == 0)

    def is_attested(self, rows: Array) -> Array:
        """Whether each edit rests on more than one correction, or on the recogniser's own doubt."""
        return (
            (self.features["made"][rows] > 1)
            | (self.features["class made"][rows] > 1)
            | (self.features["votes"][rows] > 0)
        )


@dataclass(frozen=True)
class Bars:
    """What an edit must clear."""

    gate: float = 0  # the promise from which guesses are made for a word
    margins: Sequence[float] = (0.1, 0.1)  # of value, with and without earlier text; at 1 nothing changes
    attested_only: bool = False
    trusts_rules: bool = True  # unless held-out text shows that the forests know better
    risks: dict[str, float] = field(default_factory=dict)  # the confidence for each class of risk; else never
    unknown_rate: float = 1  # the most that is usual in the domain; at 1 no text is strange
    strangest: float = 0  # beyond this, a sentence gets only the edits that hold in any domain

    @property
    def is_silent(self) -> bool:
        return min(self.margins) >= 1

    def review(self, judged: Judged) -> Judged:
        return judged.trusting_rules() if self.trusts_rules else judged

    def margin_of(self, judged: Judged) -> Array:
        return np.array(self.margins)[stands_alone(judged.reading)[judged.edits.start]]

    def strangeness_of(self, judged: Judged) -> Array:
        """That of each edit's sentence; at most 0 for an edit that does not depend on the domain."""
        reading, edits = judged.reading, judged.edits
        odds = strangeness(reading, self.unknown_rate)[reading.words.sentence[edits.start]]
        if (odds <= 0).all():
            return odds
        return np.where(holds_anywhere(reading, edits, judged.features), 0, odds)

    def worth(self, judged: Judged, least_confidence: float | None = None) -> Array:
        """What each edit is expected to gain beyond the margin; at most 0 if it should not be made."""
        size, margin = judged.features["size"], self.margin_of(judged)
        if least_confidence is None or self.is_silent:
            worth = size * (judged.value - margin) * (np.maximum(judged.confidence, judged.value) >= LEAST_CONFIDENCE)
        else:
            worth = size * np.maximum(judged.value - margin, 0.01 * judged.confidence)
            worth *= judged.confidence >= least_confidence
        worth *= self.strangeness_of(judged) <= self.strangest
        may_join_two_numbers = judged.is_foreign_style & (judged.features["old words"] > 1)
        worth *= ~may_join_two_numbers | (judged.confidence >= LEAST_CONFIDENCE)
        worth *= 1 + judged.confidence  # of two edits that gain about as much, prefer the one that is wholly right
        rows = np.flatnonzero(worth > 0)
        risks = judged.risks(rows)
        needed = np.array([self.risks.get(risk, np.inf) if risk else 0 for risk in risks])
        unattested = ~judged.is_attested(rows) & ((needed > 0) | self.attested_only)
        worth[rows[(judged.confidence[rows] < needed) | unattested]] = 0
        return worth

    def choose(self, judged: Judged, least_confidence: float | None = None) -> Array:
        return best_set(judged.edits, self.worth(judged, least_confidence))


@dataclass(frozen=True)
class Chooser:
    detector: Forest
    scout: Forest
    screen: Forest
    value: Forest
    confidence: Forest

    def judge(self, reading: Reading, gate: float) -> Judged:
        suspicion = suspicion_of(self.detector, reading)
        suspects, features = suspect_features(reading, suspicion)
        edits = propose(reading, suspicion, suspects[self.scout.predict(as_rows(features)) >= gate])
        features = screening_features(reading, suspicion, edits)
        edits, features, _ = survivors(reading, edits, features, self.screen.log_odds(as_rows(features)))
        rows = as_rows(features)
        return Judged(reading, edits, features, 2 * self.value.predict(rows) - 1, self.confidence.predict(rows))

    def arrays(self) -> dict[str, Array]:
        return {key: array for name in FORESTS for key, array in getattr(self, name).arrays(f"{name} ").items()}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any]) -> "Chooser":
        return cls(*(Forest.from_arrays(arrays, f"{name} ") for name in FORESTS))


def stands_alone(reading: Reading) -> Array:
    """At each position, 1 if too little text precedes its sentence to tell raw text from corrected, else 0."""
    return (reading.features["window length"] < _TELLING_WORDS).astype(np.int64)


def suspicion_of(detector: Forest, reading: Reading) -> Array:
    """At each position, the chance that the word is wrong."""
    return detector.predict(as_rows(reading.features)) * reading.words.is_word


def suspect_features(reading: Reading, suspicion: Array) -> tuple[Array, Features]:
    """The positions for which guesses might be made, and the scout's features of each."""
    suspects = np.flatnonzero(suspicion > SUSPECT)
    nearby = {f"suspicion {step}": suspicion[suspects + step] for step in (-1, 0, 1)}
    return suspects, {name: values[suspects] for name, values in reading.features.items()} | nearby


def survivors(
    reading: Reading, edits: Candidates, features: Features, odds: Array
) -> tuple[Candidates, Features, Path]:
    """The edits that the screen's log-odds leave, with all their features, and the path that those assume."""
    lead = odds - best_rivals(*edits.cells, odds, -9.0)
    rows = np.flatnonzero((odds > _SCREEN_ODDS) & (lead > _SCREEN_LEAD))
    edits, features = edits.take(rows), {name: values[rows] for name, values in features.items()}
    added, path = context_features(reading, edits, features, odds[rows])
    return edits, features | added, path
