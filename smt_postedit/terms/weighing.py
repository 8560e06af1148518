"""From a batch of words to candidates with all their evidence."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from smt_postedit.compiled.jit import Array
from smt_postedit.compiled.ragged import offsets_of, ranges
from smt_postedit.terms.chooser import LEAST_ODDS, TermChooser
from smt_postedit.terms.company import UNIT, Events, Mentions, rivals
from smt_postedit.terms.evidence import Change, change_of, evidence, list_size, name_fit
from smt_postedit.terms.heard import Heard
from smt_postedit.terms.spans import Candidates, search, spans_of
from smt_postedit.terms.targets import Targets, span_keys

Occurrence = tuple[int, int, list[int]]
"""Heard words [first, end) read as these rows of `Targets`."""

BLOCK = 8192  # words whose spans are in memory at once


class Weighed(NamedTuple):
    candidates: Candidates
    change: Change
    features: Array  # [candidates, ALL_FEATURES]
    keys: Array  # the same for the same heard letters and term, in any list


def candidates_of(
    heard: Heard, targets: Targets, listed_before: Array, limits: Callable[[Array, float], Array], start: int
) -> tuple[Candidates, Array]:
    """The candidates in the block of words from `start` that alter no listed term, with their `evidence`."""
    firsts, ends, features = spans_of(heard, targets, start, min(start + BLOCK, len(heard.words)))
    found = search(heard, targets, firsts, ends, features, limits(features, list_size(targets)))
    change = change_of(heard, targets, found)
    # A word is never only added or only dropped: that is no mishearing.
    alters = (change.firsts < change.ends) & (change.starts < change.stops)
    rows = np.flatnonzero(alters & (listed_before[change.ends] == listed_before[change.firsts]))
    found = found.take(rows)
    return found, evidence(heard, targets, found, Change(*(column[rows] for column in change)))


def count_listed(length: int, exact: Sequence[Occurrence]) -> Array:
    """How many words before each of `length` words, and before their end, are part of a listed term."""
    listed = np.zeros(length, np.int64)
    listed[ranges(*np.array([occurrence[:2] for occurrence in exact], np.int64).reshape(-1, 2).T).values] = 1
    return offsets_of(listed)


def weigh(
    heard: Heard,
    targets: Targets,
    exact: Sequence[Occurrence],
    chooser: TermChooser,
    mentions: Mentions,
    positions: Array,
    threads: int = 1,
) -> Weighed:
    """The candidates that pass the screen, in order. `positions` are from `Mentions.advance`, and not empty."""
    listed_before, starts = count_listed(len(heard.words), exact), range(0, len(heard.words), BLOCK)

    def screened(start: int) -> tuple[Array, ...]:
        found, features = candidates_of(heard, targets, listed_before, chooser.limits, start)
        odds = chooser.screen.log_odds(features)
        rows = np.flatnonzero(odds >= LEAST_ODDS)
        found = found.take(rows)
        return *found, np.column_stack([features[rows], name_fit(heard, found.firsts, found.ends)]), odds[rows]

    with ThreadPoolExecutor(threads) as pool:
        blocks = list((pool.map if min(threads, len(starts)) > 1 else map)(screened, starts))
    *columns, features, odds = map(np.concatenate, zip(*blocks, strict=True))
    found, letters = Candidates(*columns), heard.letters
    spellings = targets.spellings[found.targets]
    heard_keys = span_keys(letters.values, letters.offsets[found.firsts], letters.offsets[found.ends])
    rivalry = rivals(found, spellings, odds)
    exact_rows, exact_ends = np.array([(rows[-1], end) for _, end, rows in exact], np.int64).reshape(-1, 2).T
    said = Events(targets.spellings[exact_rows], positions[exact_ends - 1] + 1, np.full(len(exact), UNIT))
    earlier = mentions.read(
        said, positions[found.firsts], positions[found.ends - 1] + 1, spellings, heard_keys, rivalry
    )
    all_features = np.column_stack([features, rivalry, earlier]).astype(np.float32)
    return Weighed(found, change_of(heard, targets, found), all_features, spellings * 31 + heard_keys)
