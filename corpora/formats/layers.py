"""A layer is one whole copy of the speech in a file, made of the strings that store it: lines, segments or words."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from smt_postedit.corpora.matching import differences, matching_runs
from smt_postedit.text.tokens import separator, words


@dataclass(slots=True)
class Slot:
    """One stored string, without the space around it. Only the format knows what `home` means.

    The slots of one `cue` may not all become empty. A `glued` slot follows the one before it with no space.
    `turns` are the offsets in `text` at which another speaker starts.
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
    parts = []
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

    def overlapping(self, start: int, end: int) -> range:
        """The slots that have a character in [start, end), or have an empty span strictly inside them."""
        return range(bisect_right(self.ends, start), bisect_left(self.starts, end))

    def slot_at(self, offset: int) -> int:
        """The slot that holds a character, or else the one after it, or else the last."""
        return min(bisect_right(self.ends, offset), len(self.slots) - 1)


def paired(old: Sequence[str], new: Sequence[str]) -> Iterator[tuple[range, range]]:
    """Stretches of old and new pieces that correspond, in order. Pieces with the same words go one to one."""
    old_keys, new_keys = (["".join(words(piece)) or piece for piece in side] for side in (old, new))
    i = j = 0
    end = range(len(old), len(old)), range(len(new), len(new))
    for was, now in [*differences(matching_runs(old_keys, new_keys), len(old), len(new)), end]:
        yield from ((range(i + k, i + k + 1), range(j + k, j + k + 1)) for k in range(was.start - i))
        if was or now:
            yield was, now
        i, j = was.stop, now.stop


def _weight(text: str) -> int:
    return sum(map(str.isalnum, text))


class Room:
    """Decides which cue gets each new word, and keeps count of what is left in every cue."""

    def __init__(self, slots: Sequence[Slot]) -> None:
        self._slots = slots
        self._left: Counter[Hashable] = Counter()
        for slot in slots:
            self._left[slot.cue] += _weight(slot.text)
        self._spoken = {cue for cue, left in self._left.items() if left and cue is not None}

    @property
    def emptied(self) -> set[Hashable]:
        return {cue for cue in self._spoken if not self._left[cue]}

    def take(self, old: Sequence[tuple[int, str]], new: Sequence[tuple[int, str]], *, may_empty: bool = False) -> bool:
        """Replace some (slot, text) with others, unless that leaves a cue with no word."""
        change: Counter[Hashable] = Counter()
        for sign, pieces in ((-1, old), (1, new)):
            for slot, text in pieces:
                change[self._slots[slot].cue] += sign * _weight(text)
        if not may_empty and any(by and cue in self._spoken and not self._left[cue] + by for cue, by in change.items()):
            return False
        self._left.update(change)
        return True

    def share(self, old: Sequence[tuple[int, str]], new: Sequence[str], *, in_step: bool) -> list[int] | None:
        """For each new word, the index of the old piece whose place it takes. None if no way leaves every cue a word.

        All go to the first, unless that would empty a later cue. `in_step` tries word for word before that.
        """
        last = len(old) - 1
        spread = [min(index, last) for index in range(len(new) - 1)] + [last]
        ways = [[0] * len(new), spread, [last] * len(new)]
        for hosts in [spread, *ways] if in_step and len(old) == len(new) else ways:
            if self.take(old, [(old[host][0], word) for host, word in zip(hosts, new, strict=True)]):
                return hosts
        return None
