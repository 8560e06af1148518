"""What other candidates say about a candidate: its rivals for the same words, and earlier mentions in the document."""

from typing import NamedTuple

import numpy as np

from smt_postedit.compiled.jit import Array
from smt_postedit.compiled.ragged import ranges
from smt_postedit.terms.evidence import over_rows
from smt_postedit.terms.spans import MOST_WORDS, Candidates

RIVAL_FEATURES = ("own_odds", "lead_over_other_term", "lead_over_other_span", "lead_over_any")
MENTION_FEATURES = ("exact_mentions", "other_mishearings", "same_mishearings", "same_words")
WINDOW = 12_000  # earlier words that count: more than an hour of speech
NO_RIVAL = -10.0
_UNIT = 1024  # weights are whole numbers, so that their sums do not depend on where a batch ends


def rivals(candidates: Candidates, spellings: Array, odds: Array) -> Array:
    """A row of `RIVAL_FEATURES` for each candidate. They are in order of their first word.

    `spellings` are the same for targets that differ only in case, spacing or the way they are said.
    """
    firsts, ends = candidates.firsts, candidates.ends
    own, others, offsets, overlaps = _nearby(firsts, ends)
    same_span = (firsts[others] == firsts[own]) & (ends[others] == ends[own])
    same_term = spellings[others] == spellings[own]
    kinds = same_span & ~same_term, overlaps & same_term & ~same_span, overlaps & ~(same_term & same_span)
    best = [over_rows(np.maximum, np.where(kind, odds[others], NO_RIVAL), offsets, NO_RIVAL) for kind in kinds]
    return np.column_stack([odds, *(odds - rival for rival in best)])


def outdone(candidates: Candidates, spellings: Array, costs: Array, letter_costs: Array) -> Array:
    """Which candidates take in words that only make the match worse, or leave out words that make it exact."""
    firsts, ends = candidates.firsts, candidates.ends
    own, others, offsets, overlaps = _nearby(firsts, ends)
    inside = (firsts[others] >= firsts[own]) & (ends[others] <= ends[own])
    better = (costs[others] < costs[own] - 0.5) & (inside | (letter_costs[others] == 0))
    return over_rows(np.logical_or, overlaps & better & (spellings[others] == spellings[own]), offsets, False)


def _nearby(firsts: Array, ends: Array) -> tuple[Array, Array, Array, Array]:
    """Pairs of spans that start near one another: (own, others, offsets by own, whether the two overlap)."""
    others, offsets = ranges(np.searchsorted(firsts, firsts - MOST_WORDS), np.searchsorted(firsts, ends))
    own = np.repeat(np.arange(len(firsts)), np.diff(offsets))
    return own, others, offsets, (ends[others] > firsts[own]) & (others != own)


class Events(NamedTuple):
    """Things that happened in a document, each with a key, the position of the word after it and a weight."""

    keys: Array
    positions: Array
    weights: Array

    def weight_before(self, keys: Array, positions: Array) -> Array:
        """For each key, the weight of its events in the window that ends at its position."""
        _, numbers = np.unique(np.concatenate([self.keys, keys]), return_inverse=True)
        places = (numbers[: len(self.keys)] << 40) + self.positions
        order = np.argsort(places)
        totals = np.append(0, np.cumsum(self.weights[order]))
        ends = (numbers[len(self.keys) :] << 40) + positions
        last, first = (np.searchsorted(places[order], at, "right") for at in (ends, ends - WINDOW))
        return (totals[last] - totals[first]) / _UNIT


class Mentions:
    """The terms and likely mishearings in a document's last `WINDOW` words."""

    def __init__(self) -> None:
        self._events = Events(*np.zeros((3, 0), np.int64))
        self._position = 0

    def read(
        self,
        length: int,
        exact: tuple[Array, Array],
        candidates: Candidates,
        spellings: Array,
        heard: Array,
        rivalry: Array,
    ) -> Array:
        """Move over `length` more words, and return a row of `MENTION_FEATURES` for each of their candidates.

        `exact` has the spelling and end of each term that stands there as listed. `heard` is a key of each span.
        """
        pairs = spellings * 31 + heard
        chances = np.where(
            rivalry[:, RIVAL_FEATURES.index("lead_over_other_span")] > 0, 1 / (1 + np.exp(-rivalry[:, 0])), 0
        )
        keys = [spellings, spellings + 1, pairs, pairs + 1]
        added = Events(
            np.concatenate([exact[0], *keys[1:]]),
            np.concatenate([exact[1], *[candidates.ends] * 3]) + self._position,
            np.concatenate([np.ones(len(exact[0])), chances, chances, np.ones(len(chances))]) * _UNIT // 1,
        )
        events = Events(
            *(np.concatenate([old, new.astype(np.int64)]) for old, new in zip(self._events, added, strict=True))
        )
        weights = events.weight_before(np.concatenate(keys), np.tile(candidates.firsts + self._position, 4)).reshape(
            4, -1
        )
        weights[1] -= weights[2]
        self._position += length
        self._events = Events(*(column[events.positions > self._position - WINDOW] for column in events))
        return weights.T
