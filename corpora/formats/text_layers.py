"""Sharing edits out among the cues, segments or lines that they touch."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Hashable, Sequence
from typing import NamedTuple

from smt_postedit.corpora.formats.layers import Cluster, Layer, Room, Splice, clusters, paired
from smt_postedit.text.tokens import is_unspaced

_PIECE = re.compile(r"\S+")
_LONGEST_PIECE = 80


class TextChanges(NamedTuple):
    """The splices in each slot's own text, the cues left with no word, and the edits that could not be made."""

    splices: dict[int, list[Splice]]
    emptied: set[Hashable]
    refused: set[int]


def change_texts(layer: Layer, splices: Sequence[Splice], *, drop_cues: bool, in_step: bool) -> TextChanges:
    """An edit across two slots goes into the first, unless that would empty the second's cue."""
    changes = TextChanges(defaultdict(list), set(), set())
    room = Room(layer.slots)
    for cluster in clusters(splices, lambda splice: _whole_pieces(layer.text, splice), touching=True):
        tight = cluster._replace(start=cluster.members[0].start, end=cluster.members[-1].end)
        index = max(bisect_right(layer.starts, tight.start) - 1, 0)
        if tight.end <= layer.ends[index]:
            placed = [(index, splice) for splice in cluster.members]
            old, new = layer.text[tight.start : tight.end], tight.result(layer.text)
            if not room.take([(index, old)], [(index, new)], may_empty=drop_cues):
                changes.refused.update(cluster.members[-1].edits)
        else:
            placed = _across(layer, cluster, room, changes.refused, drop_cues, in_step)
        for index, splice in placed:
            origin = layer.starts[index]
            changes.splices[index].append(Splice(splice.start - origin, splice.end - origin, splice.new))
    changes.emptied.update(room.emptied)
    return changes


def _whole_pieces(text: str, splice: Splice) -> tuple[int, int]:
    """Reach out to the spaces on both sides, so that a word takes its punctuation along."""

    def joins(index: int) -> bool:
        return 0 <= index < len(text) and not text[index].isspace() and not is_unspaced(text[index])

    start, end = splice.start, splice.end
    while splice.start - start < _LONGEST_PIECE and joins(start - 1):
        start -= 1
    while end - splice.end < _LONGEST_PIECE and joins(end):
        end += 1
    return start, end


def _across(
    layer: Layer, cluster: Cluster, room: Room, refused: set[int], drop_cues: bool, in_step: bool
) -> list[tuple[int, Splice]]:
    spans = {
        index: (max(cluster.start, layer.starts[index]), min(cluster.end, layer.ends[index]))
        for index in layer.overlapping(cluster.start, cluster.end)
    }
    found = [(index, match) for index, span in spans.items() for match in _PIECE.finditer(layer.text, *span)]
    if not (old := [(index, match[0]) for index, match in found]):
        refused.update(cluster.edits)
        return []
    new = cluster.result(layer.text).split()
    pieces: dict[int, list[str]] = defaultdict(list)
    stuck: list[int] = []  # old pieces that cannot go
    for was, now in paired([piece for _, piece in old], new):
        replaced = old[was.start : was.stop] or [(old[max(was.start - 1, 0)][0], "")]
        if not (words := new[now.start : now.stop]):
            stuck += (piece for piece in was if not room.take([old[piece]], [], may_empty=drop_cues))
        elif (hosts := room.share(replaced, words, in_step=in_step)) is None:
            stuck += was
        else:
            for host, word in zip(hosts, words, strict=True):
                pieces[replaced[host][0]].append(word)
    for piece in stuck:
        member = bisect_left(cluster.members, found[piece][1].end(), key=lambda splice: splice.start) - 1
        refused.update(cluster.members[max(member, 0)].edits)
    return [(index, _replacing(layer, index, *span, " ".join(pieces[index]))) for index, span in spans.items()]


def _replacing(layer: Layer, index: int, start: int, end: int, new: str) -> Splice:
    """The smallest splice that writes `new` there. Words that leave a slot take a space with them."""
    text = layer.text
    if not new and end < layer.ends[index] and text[end] == " ":
        end += 1
    elif not new and start > layer.starts[index] and text[start - 1] == " ":
        start -= 1
    return narrowed(text[start:end], new, start)


def narrowed(old: str, new: str, start: int = 0) -> Splice:
    """The splice from `old`, which stands at `start`, to `new`, less the pieces between spaces that they share."""
    before, after = re.split(r"(\s+)", old), re.split(r"(\s+)", new)
    head = next((i for i, pair in enumerate(zip(before, after, strict=False)) if pair[0] != pair[1]), None)
    head = min(len(before), len(after)) if head is None else head
    before, after, start = before[head:], after[head:], start + len("".join(before[:head]))
    while before and after and before[-1] == after[-1]:
        del before[-1], after[-1]
    return Splice(start, start + len("".join(before)), "".join(after))
