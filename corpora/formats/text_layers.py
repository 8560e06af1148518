"""Sharing edits out among the cues, segments or lines that they touch."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from smt_postedit.corpora.formats.layers import Cluster, Layer, Splice, clusters
from smt_postedit.corpora.formats.room import Room
from smt_postedit.corpora.formats.word_layers import change_words
from smt_postedit.text.tokens import is_unspaced

_LONGEST_PIECE = 80


class TextChanges(NamedTuple):
    """The splices in each slot's own text, the cues left with no word, and the edits that could not be made."""

    splices: dict[int, list[Splice]]
    emptied: set[Hashable]
    refused: set[int]


def change_texts(layer: Layer, splices: Sequence[Splice], *, drop_cues: bool, in_step: bool) -> TextChanges:
    """An edit across two slots goes into the first, unless that would empty the second's cue."""
    changes = TextChanges(defaultdict(list), set(), set())
    room = Room(layer.slots, in_step=in_step, drop_cues=drop_cues)
    for cluster in clusters(splices, lambda splice: _whole_pieces(layer.text, splice), touching=True):
        tight = cluster._replace(start=cluster.members[0].start, end=cluster.members[-1].end)
        index = max(bisect_right(layer.starts, tight.start) - 1, 0)
        if tight.end <= layer.ends[index]:
            placed = [(index, splice) for splice in cluster.members]
            old, new = layer.text[tight.start : tight.end], tight.result(layer.text)
            if not room.take([(layer.slots[index].cue, old)], [(layer.slots[index].cue, new)]):
                changes.refused.update(cluster.members[-1].edits)
        else:
            placed = list(_across(layer, cluster, room, changes.refused))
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


def _across(layer: Layer, cluster: Cluster, room: Room, refused: set[int]) -> Iterator[tuple[int, Splice]]:
    """Treat the pieces between spaces as a list of words, so that a cue and its own words agree."""
    pieces = layer.pieces(cluster.start, cluster.end)
    changed, emptying = change_words(pieces, cluster.members, room)
    refused.update(emptying)
    for index, group in groupby(range(len(pieces.slots)), lambda piece: pieces.slots[piece].home):
        own = list(group)
        new = (text for p in own for text in ([w.text for w in changed[p]] if p in changed else [pieces.slots[p].text]))
        if not changed.keys().isdisjoint(own):
            yield index, _replacing(layer, index, pieces.starts[own[0]], pieces.ends[own[-1]], " ".join(new))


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
