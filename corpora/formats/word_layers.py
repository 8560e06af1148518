"""Carrying edits out on a list of timed words. Merged words cover both times, and split words share theirs."""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby, pairwise
from operator import itemgetter
from typing import NamedTuple

from smt_postedit.corpora.formats.layers import Cluster, Layer, Splice, clusters, spliced
from smt_postedit.corpora.formats.room import Room
from smt_postedit.corpora.matching import differences, matching_runs
from smt_postedit.text.tokens import words

_MARKS = ",.;:!?…。，、；：！？"
_WORD_AND_MARKS = re.compile(rf"(.*[^{_MARKS}])([{_MARKS}]+)")


class NewWord(NamedTuple):
    """A word that stands for the old slots `sources`, and takes the `share` (from, to) of the time that they cover."""

    text: str
    glued: bool
    sources: range
    share: tuple[float, float] = (0.0, 1.0)


Placed = list[tuple[int, NewWord]]


def is_mark(text: str) -> bool:
    """Whether a stored word is only punctuation, which follows the word before it with no space."""
    return not text.strip(_MARKS)


class WordChanges(NamedTuple):
    """The words that take the place of each changed slot, and the edits that leave a cue empty.

    A slot that is deleted, or merged into another, has no words.
    """

    words: dict[int, list[NewWord]]
    emptying: set[int]


def change_words(layer: Layer, splices: Sequence[Splice], room: Room) -> WordChanges:
    changes = WordChanges({}, set())
    for cluster in clusters(splices, lambda splice: _reach(layer, splice), touching=False):
        covered = layer.overlapping(cluster.start, cluster.end)
        placed, fits = (
            _rewritten(layer, cluster, covered, room) if covered else ([], not cluster.result(layer.text).strip())
        )
        changes.words.update({index: [] for index in covered})
        for host, word in placed:
            changes.words[host].append(word)
        changes.emptying.update(() if fits else cluster.edits)
    return changes


def _reach(layer: Layer, splice: Splice) -> tuple[int, int]:
    """The span of the whole words that a splice changes, or joins to one another."""
    covered = layer.overlapping(splice.start, splice.end)
    before, after = covered.start - 1, max(covered.stop, covered.start)
    start = min(splice.start, layer.starts[covered[0]]) if covered else splice.start
    end = max(splice.end, layer.ends[covered[-1]]) if covered else splice.end
    new = spliced(layer.text, [splice], start, end)
    left = before >= 0 and layer.ends[before] == start
    right = after < len(layer.slots) and layer.starts[after] == end
    if covered:
        left, right = left and start < layer.starts[covered[0]], right and end > layer.ends[covered[-1]]
        if not new and left != right:
            left = right = False
    elif start == end and left:  # an insertion needs one neighbour
        right = right and new[-1:].isspace()
    return layer.starts[before] if left else start, layer.ends[after] if right else end


def _rewritten(layer: Layer, cluster: Cluster, covered: range, room: Room) -> tuple[Placed, bool]:
    old = [layer.slots[index].text for index in covered]
    result = cluster.result(layer.text)
    first = layer.slots[covered[0]]
    glued = first.glued and cluster.start == layer.starts[covered[0]] and not result[:1].isspace()
    pieces = result.split()
    if len(old) == 1 and len(pieces) == len(old[0].split()) > 1:
        pieces = [result.strip()]
    elif any(map(is_mark, old)):
        pieces = [part for piece in pieces for part in _with_marks_apart(piece)]
    placed: Placed = []
    fits = True
    for was, now in _paired(old, pieces):
        sources = range(covered.start + was.start, covered.start + was.stop)
        texts = pieces[now.start : now.stop]
        if len(sources) != 1 or len(texts) != 1 or is_mark(old[was.start]) != is_mark(texts[0]):
            texts = _marks_joined(texts, placed)
            spoken = [index for index in sources if not is_mark(layer.slots[index].text)]
            sources = range(spoken[0], spoken[-1] + 1) if spoken else range(sources.start, sources.start)
        if not sources:
            placed += _inserted(layer, sources.start, texts, covered, room)
            continue
        spoken = [index for index in sources if not is_mark(layer.slots[index].text)] or list(sources)
        hosts = room.share([(layer.slots[index].cue, layer.slots[index].text) for index in spoken], texts)
        fits &= hosts is not None
        placed += _shared(layer, sources, [spoken[host] for host in hosts or [0] * len(texts)], texts)
    for position, (host, word) in enumerate(placed):
        joined = layer.slots[host].glued if is_mark(word.text) else glued and position == 0
        placed[position] = host, word._replace(glued=joined)
    return placed, fits


def _paired(old: Sequence[str], new: Sequence[str]) -> Iterator[tuple[range, range]]:
    """Stretches of old and new pieces that correspond, in order. Pieces with the same words go one to one."""
    if len(old) == len(new) == 1:
        yield range(1), range(1)
        return
    old_keys, new_keys = (["".join(words(piece)) or piece for piece in side] for side in (old, new))
    end = range(len(old), len(old)), range(len(new), len(new))
    i = j = 0
    for was, now in [*differences(matching_runs(old_keys, new_keys), len(old), len(new)), end]:
        yield from ((range(i + k, i + k + 1), range(j + k, j + k + 1)) for k in range(was.start - i))
        if was or now:
            yield was, now
        i, j = was.stop, now.stop


def _with_marks_apart(piece: str) -> Sequence[str]:
    return match.groups() if (match := _WORD_AND_MARKS.fullmatch(piece)) else [piece]


def _marks_joined(texts: Sequence[str], placed: Placed) -> list[str]:
    """New punctuation has no slot of its own, so it joins the word before it."""
    joined: list[str] = []
    for text in texts:
        if is_mark(text) and joined:
            joined[-1] += text
        elif is_mark(text) and placed:
            host, word = placed[-1]
            placed[-1] = host, word._replace(text=word.text + text)
        else:
            joined.append(text)
    return joined


def _inserted(layer: Layer, before: int, texts: list[str], covered: range, room: Room) -> Placed:
    """An inserted word takes no time from its neighbour."""
    follows = before > covered.start
    host = range(before - follows, before - follows + 1)
    room.take([], [(layer.slots[host[0]].cue, text) for text in texts])
    share = _clipped(layer, host, (1.0, 1.0)) if follows else (0.0, 0.0)
    return [(host[0], NewWord(text, False, host, share)) for text in texts]


def _shared(layer: Layer, sources: range, hosts: list[int], texts: list[str]) -> Placed:
    """Each host stands for the old words up to the next host, and its new words share that time by their length."""
    runs = [(host, [text for _, text in run]) for host, run in groupby(zip(hosts, texts, strict=True), itemgetter(0))]
    bounds = [sources.start, *(host for host, _ in runs[1:]), sources.stop]
    placed = []
    for (host, run), bound in zip(runs, pairwise(bounds), strict=False):
        marks = [0, *accumulate(map(len, run))]
        for text, (start, end) in zip(run, pairwise(marks), strict=True):
            share = _clipped(layer, range(*bound), (start / marks[-1], end / marks[-1]))
            placed.append((host, NewWord(text, False, range(*bound), share)))
    return placed


def _clipped(layer: Layer, sources: range, share: tuple[float, float]) -> tuple[float, float]:
    """Where a recogniser's times overlap, a new word still starts no later than the next."""
    begins, ends = layer.slots[sources[0]].begins, layer.slots[sources[-1]].ends
    following = layer.slots[sources.stop].begins if sources.stop < len(layer.slots) else None
    if begins is None or ends is None or following is None or not begins <= following < ends:
        return share
    return min(share[0], (following - begins) / (ends - begins)), share[1]


def lowest_confidence(layer: Layer, word: NewWord) -> int | None:
    """The source whose confidence a merged word keeps."""
    spoken = [i for i in word.sources if layer.slots[i].confidence is not None and not is_mark(layer.slots[i].text)]
    return min(spoken, key=lambda index: layer.slots[index].confidence or 0.0, default=None)
