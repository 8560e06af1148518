"""A layer is one whole copy of the speech in a file, made of the strings that store it: lines, segments or words."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from smt_postedit.text.tokens import separator

_PIECE = re.compile(r"\S+")


@dataclass(slots=True)
class Slot:
    """One stored string, without the space around it. Only the format knows what `home` means.

    The slots of one `cue` may not all become empty. A `glued` slot follows the one before it with no space.
    `turns` are the offsets in `text` at which another speaker starts; `speaker` is then the last.
    """

    text: str
    home: Any
    cue: Hashable = None
    speaker: Hashable = None
    line: int = 0
    begins: float | None = None
    ends: float | None = None
    confidence: float | None = None
    glued: bool = False
    alternatives: Sequence[str] = ()
    turns: Sequence[int] = ()
    channel: str | None = None


class Splice(NamedTuple):
    """Put `new` at characters [start, end). `edits` numbers the edits that it carries out."""

    start: int
    end: int
    new: str
    edits: tuple[int, ...] = ()


class Cluster(NamedTuple):
    """Splices that are handled together, and the span that holds them."""

    start: int
    end: int
    members: list[Splice]

    @property
    def edits(self) -> list[int]:
        return [number for splice in self.members for number in splice.edits]

    def result(self, text: str) -> str:
        return spliced(text, self.members, self.start, self.end)


def spliced(text: str, splices: Iterable[Splice], start: int, end: int) -> str:
    """What text[start:end] becomes."""
    parts: list[str] = []
    for splice in splices:
        parts += text[start : splice.start], splice.new
        start = splice.end
    return "".join(parts) + text[start:end]


def clusters(splices: Iterable[Splice], reach: Callable[[Splice], tuple[int, int]], *, touching: bool) -> list[Cluster]:
    """Group the splices whose reaches overlap or, if `touching`, meet."""
    found: list[Cluster] = []
    for splice in splices:
        (start, end), members = reach(splice), [splice]
        while found and start < found[-1].end + touching:
            last = found.pop()
            last.members.extend(members)
            start, end, members = min(start, last.start), max(end, last.end), last.members
        found.append(Cluster(start, end, members))
    return found


class Layer:
    """Slots joined into running text. A `lexical` layer is in lower case, with no punctuation."""

    def __init__(self, slots: Iterable[Slot], *, lexical: bool = False) -> None:
        self.slots = [slot for slot in slots if slot.text]
        self.lexical = lexical
        self.starts: list[int] = []
        self.ends: list[int] = []
        parts, length, previous = [], 0, ""
        for slot in self.slots:
            gap = "" if slot.glued or not previous else " " if slot.text.isascii() else separator(previous, slot.text)
            self.starts.append(length + len(gap))
            self.ends.append(length := length + len(gap) + len(slot.text))
            parts.append(gap + slot.text)
            previous = slot.text
        self.text = "".join(parts)

    def pieces(self, start: int, end: int) -> "Layer":
        """A layer over the same text, with a slot for each piece between spaces in a span. Its home is its old slot."""
        layer = Layer([])
        layer.text = self.text
        for index in self.overlapping(start, end):
            for match in _PIECE.finditer(self.text, max(start, self.starts[index]), min(end, self.ends[index])):
                layer.slots.append(Slot(match[0], index, self.slots[index].cue))
                layer.starts.append(match.start())
                layer.ends.append(match.end())
        return layer

    def overlapping(self, start: int, end: int) -> range:
        """The slots that have a character in [start, end), or have an empty span strictly inside them."""
        return range(bisect_right(self.ends, start), bisect_left(self.starts, end))

    def slot_at(self, offset: int) -> int:
        """The slot that holds a character, or else the one after it, or else the last."""
        return min(bisect_right(self.ends, offset), len(self.slots) - 1)
