"""Cutting a whole raw transcript and its corrected document into pairs of about a sentence."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, chain, pairwise
from typing import NamedTuple

from smt_postedit.corpora.annotations import blank_annotations
from smt_postedit.corpora.departures import Wording, departures
from smt_postedit.corpora.matching import Run, differences, matching_runs
from smt_postedit.corpora.transcript import Cue
from smt_postedit.text.kinds import FILLERS
from smt_postedit.text.passages import Pair, Passage
from smt_postedit.text.sentences import sentence_starts
from smt_postedit.text.tokens import is_unspaced, tokenize

_LONG, _TOO_LONG = 25, 60  # words, past which one side's sentence end is enough to cut at, and then any place

Point = tuple[int, int]
"""A place between words on both sides: the indices of the raw and the corrected word that follow it."""


class Aligned(NamedTuple):
    """`deleted` has a pair for each cue that the editor removed whole. `counts` is in words, but for "annotations"."""

    pairs: list[Pair]
    deleted: list[Pair]
    counts: Counter[str]


class _Side:
    """A document's words, and where its lines and sentences start."""

    def __init__(self, texts: Iterable[str], other: "_Side | None" = None) -> None:
        texts = list(texts)
        self.origins = list(accumulate((len(text) + 1 for text in texts), initial=0))
        heard = set(pairwise(other.keys)) if other else None
        self.text, self.annotations = blank_annotations("\n".join(texts), heard)
        tokens = tokenize(self.text)
        self.keys: list[str] = [token.key for token in tokens]
        self.starts, self.ends = [token.start for token in tokens], [token.end for token in tokens]
        self.lines = set(map(self.word_at, self.origins))
        self.sentences = {len(tokens), *map(self.word_at, sentence_starts(self.text.replace("\n", " ")))}

    def word_at(self, offset: int) -> int:
        return bisect_left(self.starts, offset)

    def _boundary(self, word: int) -> int:
        """Where to cut before a word: closing punctuation stays behind, and opening punctuation goes with it."""
        if word in (0, len(self.keys)):
            return len(self.text) if word else 0
        gap = self.text[self.ends[word - 1] : self.starts[word]]
        space = max(gap.rfind(" "), gap.rfind("\n"))
        return self.starts[word] if space < 0 else self.ends[word - 1] + space

    def apart(self, word: int) -> bool:
        """Whether a word is not the second half of a compound."""
        if word in (0, len(self.keys)) or is_unspaced(self.keys[word]):
            return True
        return self._boundary(word) < self.starts[word]

    def slice(self, first: int, last: int) -> str:
        text = self.text[self._boundary(first) : self._boundary(last)] if first < last else ""
        return " ".join(re.sub(r"(?<=\S) {2,}(?=[,.;:!?](?!\w))", "", text).split())


def align_document(
    raw: Sequence[Passage], cues: Sequence[Cue], corrected: Sequence[str], name: str, keep_all: bool
) -> Aligned:
    """Pairs in order. Unless `keep_all`, passages that were cut, added or rewritten are left out."""
    ours = _Side(passage.text for passage in raw)
    theirs = _Side(corrected, ours)
    runs = matching_runs(ours.keys, theirs.keys)
    differing = list(differences(runs, len(ours.keys), len(theirs.keys)))
    counts = Counter(annotations=ours.annotations + theirs.annotations, raw=len(ours.keys), corrected=len(theirs.keys))
    left_out: list[tuple[range, range]] = []
    deleted: list[Pair] = []
    if not keep_all:
        wordings = (Wording(side.keys, sorted(side.sentences)) for side in (ours, theirs))
        removed = list(_deleted_cues(ours, cues, differing))
        left_out = _merged([*departures(next(wordings), next(wordings), differing), *(gap for gap, _ in removed)])
        deleted = [Pair(text, "", document=name) for _, texts in removed for text in texts]
    for gone, added in left_out:
        kind = "cut" if len(added) * 4 <= len(gone) else "added" if len(gone) * 4 <= len(added) else "rewritten"
        counts[kind] += len(added) if kind == "added" else len(gone)
    evidence = _Evidence(raw, ours)
    pairs = []
    for number, ((i, j), (k, m)) in enumerate(_pieces(ours, theirs, runs, left_out)):
        text = ours.slice(i, k)
        confidences, alternatives = evidence.confidences(text, i, k), evidence.alternatives(text, i, k)
        pairs.append(Pair(text, theirs.slice(j, m), f"{name}-{number:04}", name, confidences, alternatives))
    return Aligned(pairs, deleted, counts)


def _deleted_cues(
    side: _Side, cues: Sequence[Cue], differing: Sequence[tuple[range, range]]
) -> Iterator[tuple[tuple[range, range], list[str]]]:
    """Each deletion that takes in whole cues, with their distinct texts."""
    firsts = [side.word_at(side.origins[cue.passage] + cue.start) for cue in cues]
    lasts = [side.word_at(side.origins[cue.passage] + cue.end) for cue in cues]
    for gone, added in differing:
        inside = () if added else range(bisect_left(firsts, gone.start), bisect_right(lasts, gone.stop))
        spoken = (i for i in inside if not FILLERS.issuperset(side.keys[firsts[i] : lasts[i]]))
        if texts := list(dict.fromkeys(side.slice(firsts[i], lasts[i]) for i in spoken)):
            yield (gone, added), texts


def _merged(stretches: list[tuple[range, range]]) -> list[tuple[range, range]]:
    """In order, less those that lie inside another."""
    kept: list[tuple[range, range]] = []
    for gone, added in sorted(stretches, key=lambda pair: (pair[0].start, -pair[0].stop)):
        if not kept or gone.stop > kept[-1][0].stop:
            kept.append((gone, added))
    return kept


def _pieces(
    ours: _Side, theirs: _Side, runs: Sequence[Run], left_out: Sequence[tuple[range, range]]
) -> Iterator[tuple[Point, Point]]:
    """Where each pair starts and ends. Cuts are only made beside a word that both sides share."""
    points = ((run.first + step, run.second + step) for run in runs for step in range(run.length + 1))
    gaps = {(gone.start, added.start): (gone.stop, added.stop) for gone, added in left_out}
    end = len(ours.keys), len(theirs.keys)
    unpunctuated = len(theirs.sentences) * _TOO_LONG < len(theirs.keys)
    start = (0, 0)
    for point in chain([start], points, [end]):
        if point < start:
            continue
        i, j = point
        length, stops = i - start[0], (i in ours.sentences) + (j in theirs.sentences)
        natural = (
            stops == 2
            or (unpunctuated and stops)
            or (i in ours.lines and j in theirs.lines)
            or (stops and length >= _LONG)
        )
        if point in gaps or point == end or ((natural or length >= _TOO_LONG) and ours.apart(i) and theirs.apart(j)):
            if point != start:
                yield start, point
            start = gaps.get(point, point)


class _Evidence:
    """The recogniser's confidences and alternatives for any stretch of the raw words."""

    def __init__(self, passages: Sequence[Passage], side: _Side) -> None:
        self._rated: dict[int, float] = {}
        for origin, passage in zip(side.origins, passages, strict=False):
            for start, end, value in passage.confidences:
                for word in range(bisect_right(side.ends, origin + start), side.word_at(origin + end)):
                    self._rated[word] = min(value, self._rated.get(word, value))
        self._others: list[tuple[_Side, list[Run]]] = []
        for rank in range(1, max((len(passage.alternatives) for passage in passages), default=0)):
            other = _Side(p.alternatives[rank] if rank < len(p.alternatives) else p.text for p in passages)
            self._others.append((other, matching_runs(side.keys, other.keys)))
        self._length = len(side.keys)

    def confidences(self, text: str, first: int, last: int) -> tuple[tuple[int, int, float], ...]:
        tokens = zip(range(first, last), tokenize(text), strict=False) if self._rated else ()
        return tuple((token.start, token.end, self._rated[word]) for word, token in tokens if word in self._rated)

    def alternatives(self, text: str, first: int, last: int) -> tuple[str, ...]:
        texts = [
            other.slice(*(self._across(word, other, runs) for word in (first, last))) for other, runs in self._others
        ]
        return distinct if len(distinct := tuple(dict.fromkeys([text, *texts]))) > 1 else ()

    def _across(self, word: int, other: _Side, runs: Sequence[Run]) -> int:
        if word == self._length:
            return len(other.keys)
        index = bisect_right(runs, word, key=lambda run: run.first) - 1
        return runs[index].second + min(word - runs[index].first, runs[index].length) if index >= 0 and word else 0
