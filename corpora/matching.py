"""Matching two long sequences of words, in time that grows with their length and not its square."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

_ANCHOR_WORDS = 4
_SHORT = 64  # words, below which anchors save nothing


class Run(NamedTuple):
    """`length` equal words, from index `first` of one sequence and `second` of the other."""

    first: int
    second: int
    length: int


def matching_runs(first: Sequence[str], second: Sequence[str]) -> list[Run]:
    """The equal stretches of an alignment, in order. Shared phrases anchor it, and edit distance fills the gaps."""
    runs: list[Run] = []
    i = j = 0
    anchors = _anchors(first, second) if min(len(first), len(second)) > _SHORT else []
    for anchor in [*anchors, Run(len(first), len(second), 0)]:
        gap = Levenshtein.opcodes(first[i : anchor.first], second[j : anchor.second], score_hint=_SHORT)
        found = [Run(i + op.src_start, j + op.dest_start, op.src_end - op.src_start) for op in gap if op.tag == "equal"]
        for run in [*found, anchor]:
            _extend(runs, run)
        i, j = anchor.first + anchor.length, anchor.second + anchor.length
    return runs


def differences(runs: Sequence[Run], first: int, second: int) -> Iterator[tuple[range, range]]:
    """The stretches between the runs of two sequences of these lengths. One side may be empty."""
    i = j = 0
    for run in [*runs, Run(first, second, 0)]:
        if run.first > i or run.second > j:
            yield range(i, run.first), range(j, run.second)
        i, j = run.first + run.length, run.second + run.length


def _extend(runs: list[Run], run: Run) -> None:
    if runs and (last := runs[-1]).first + last.length == run.first and last.second + last.length == run.second:
        runs[-1] = last._replace(length=last.length + run.length)
    elif run.length:
        runs.append(run)


def _places(keys: Sequence[str]) -> dict[tuple[str, ...], list[int]]:
    places = defaultdict(list)
    for index, phrase in enumerate(zip(*(keys[offset:] for offset in range(_ANCHOR_WORDS)), strict=False)):
        places[phrase].append(index)
    return places


def _anchors(first: Sequence[str], second: Sequence[str]) -> list[Run]:
    """The middles of the phrases that both sides have equally often, as many as stand in the same order."""
    theirs = _places(second)
    shared = sorted(
        point
        for phrase, places in _places(first).items()
        if len(places) == len(theirs.get(phrase, ()))
        for point in zip(places, theirs[phrase], strict=True)
    )
    anchors: list[Run] = []
    for i, j in _longest_rising(shared):
        _extend(anchors, Run(i + _ANCHOR_WORDS // 2, j + _ANCHOR_WORDS // 2, 1))
    return anchors


def _longest_rising(points: Sequence[tuple[int, int]]) -> list[tuple[int, int]]:
    tops: list[int] = []
    heights = []
    for _, value in points:
        heights.append(height := bisect_left(tops, value))
        tops[height : height + 1] = [value]
    chosen: list[tuple[int, int]] = []
    for point, height in zip(reversed(points), reversed(heights), strict=True):
        if height == len(tops) - len(chosen) - 1:
            chosen.append(point)
    return chosen[::-1]
