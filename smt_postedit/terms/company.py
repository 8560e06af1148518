"""What other candidates say about a candidate: its rivals for the same words, and earlier mentions in the document."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from smt_postedit.compiled.jit import Array
from smt_postedit.compiled.ragged import ranges
from smt_postedit.terms.evidence import over_rows
from smt_postedit.terms.scan import Words
from smt_postedit.terms.spans import MOST_WORDS, Candidates

RIVAL_FEATURES = ("own_odds", "lead_over_other_term", "lead_over_other_span", "lead_over_any")
MENTION_FEATURES = ("exact_mentions", "other_mishearings", "same_mishearings", "same_words")
WINDOW = 12_000  # earlier words that count: more than an hour of speech
NO_RIVAL = -10.0
UNIT = 1024  # weights are whole numbers, so that their sums do not depend on where a batch ends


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
        origin = self.positions.min(initial=positions.min(initial=1 << 62)) - WINDOW
        places = (numbers[: len(self.keys)] << 40) + self.positions - origin
        order = np.argsort(places)
        totals = np.append(0, np.cumsum(self.weights[order]))
        ends = (numbers[len(self.keys) :] << 40) + positions - origin
        last, first = (np.searchsorted(places[order], at, "right") for at in (ends, ends - WINDOW))
        return (totals[last] - totals[first]) / UNIT


class Mentions:
    """The terms and likely mishearings in a document's last `WINDOW` words."""

    def __init__(self) -> None:
        self._events = Events(*np.zeros((3, 0), np.int64))
        self._position = 0

    def advance(self, words: Words, openings: Sequence[bool]) -> Array:
        """Move over these words, and return the position of each. A text that opens a document starts a window on."""
        jumps = WINDOW * np.cumsum(openings or np.zeros(len(words.texts), bool))
        start, self._position = self._position, self._position + len(words) + int(jumps.max(initial=0))
        return start + np.arange(len(words)) + jumps[words.text_of]

    def read(self, exact: Events, starts: Array, ends: Array, spellings: Array, heard: Array, rivalry: Array) -> Array:
        """A row of `MENTION_FEATURES` for each candidate among the words last advanced over.

        Candidates lie at positions [starts, ends), and `heard` has a key of each one's letters.
        """
        is_best = rivalry[:, RIVAL_FEATURES.index("lead_over_other_span")] > 0
        chances = is_best * UNIT / (1 + np.exp(-rivalry[:, RIVAL_FEATURES.index("own_odds")]))
        pairs = spellings * 31 + heard
        keys = np.concatenate([spellings, spellings + 1, pairs, pairs + 1])  # one kind for each feature
        weights = np.concatenate([chances, chances, np.full(len(chances), UNIT)]).astype(np.int64)
        added = Events(keys[len(spellings) :], np.tile(ends, 3), weights)
        events = Events(*map(np.concatenate, zip(self._events, exact, added, strict=True)))
        self._events = Events(*(column[events.positions > self._position - WINDOW] for column in events))
        features = events.weight_before(keys, np.tile(starts, 4)).reshape(4, -1)
        features[1] -= features[2]
        return features.T
