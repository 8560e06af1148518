"""Edits on character spans, and splicing them into text."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import Literal, get_args

from smt_postedit.text.errors import InputError

Kind = Literal["word", "name", "number", "spelling", "filler", "case", "punctuation"]
KINDS: tuple[Kind, ...] = get_args(Kind)

_PAUSES = ",;:，、"
_STOPS = ".!?…。！？"
_OPENERS = '"“‘«([{-–—¿¡♪♫\u200e\u200f\u202a\u202b'  # with the marks of song and of direction in subtitles
_CLOSERS = '"”»)]}'


@dataclass(frozen=True, slots=True)
class Edit:
    """Replace `old`, at characters [start, end) of the input, with `new`.

    `source` names the stage that proposed it, `confidence` is the chance that it is right,
    and `entry_id` is the id of the listed term that it writes, if any.
    """

    start: int
    end: int
    old: str
    new: str
    source: str = ""
    confidence: float = 1.0
    kind: Kind = "word"
    reason: str = ""
    entry_id: str | None = None

    def moved(self, offset: int) -> "Edit":
        return replace(self, start=self.start + offset, end=self.end + offset)

    def overlaps(self, other: "Edit") -> bool:
        """Whether both cannot apply. Two insertions at one place cannot."""
        return (self.start < other.end and other.start < self.end) or (
            self.start == self.end == other.start == other.end
        )


@dataclass(frozen=True, slots=True)
class Correction:
    """A corrected text, the edits that made it, and near misses that were left for a person to judge."""

    text: str
    edits: tuple[Edit, ...] = ()
    suggestions: tuple[Edit, ...] = ()


EditedPassage = tuple[dict[int, str], str, Sequence[Edit], Sequence[Edit]]
"""The places of offset 0 and of each edit's start, a passage's text before editing, its edits and its suggestions."""


def in_order(edits: Iterable[Edit]) -> list[Edit]:
    return sorted(edits, key=lambda edit: (edit.start, edit.end))


def clear_of(edits: Iterable[Edit], spans: Sequence[tuple[int, int]]) -> list[Edit]:
    """The edits that reach into none of the sorted spans."""
    starts, reach = [start for start, _ in spans], [0, *accumulate((end for _, end in spans), max)]
    return [edit for edit in edits if reach[bisect_left(starts, edit.end)] <= edit.start]


def outside(edits: Iterable[Edit], others: Iterable[Edit]) -> list[Edit]:
    """The edits that overlap none of the others, which are in order."""
    return clear_of(edits, [(other.start, other.end) for other in others])


def apply_edits(text: str, edits: Iterable[Edit]) -> str:
    """Splice edits into `text`. Everything outside their spans comes back as it was."""
    parts: list[str] = []
    position = 0
    for edit in in_order(edits):
        if edit.start < position:
            raise InputError(f"Two edits overlap at character {edit.start}. Keep only one of them.")
        if edit.end > len(text) or text[edit.start : edit.end] != edit.old:
            raise InputError(
                f"Expected {edit.old!r} at character {edit.start}, found {text[edit.start : edit.end]!r}. "
                "The text has changed since the edit was made; correct it again."
            )
        parts += text[position : edit.start], edit.new
        position = edit.end
    parts.append(text[position:])
    return "".join(parts)


def _skip(text: str, position: int, characters: str, step: int) -> int:
    """Move over a run of `characters`, rightwards (step 1) or leftwards (step -1)."""
    ahead = min(step, 0)
    while 0 <= position + ahead < len(text) and text[position + ahead] in characters:
        position += step
    return position


def starts_sentence(text: str, position: int) -> bool:
    before = _skip(text, position, " \t\u00a0" + _OPENERS + _CLOSERS, -1)
    return before == 0 or text[before - 1] in _STOPS + "\r\n"


def deletion(text: str, start: int, end: int) -> tuple[int, int, str]:
    """The (start, end, new) that removes the words at [start, end) and tidies up after them.

    One space goes too, as does a comma that only set the words off. A sentence's capital passes to the next word.
    """
    blank = " \u00a0"
    left = _skip(text, start, blank, -1)
    opens = starts_sentence(text, start)
    if text[start - 1 : start] + text[end : end + 1] in ("()", "[]"):
        return deletion(text, start - 1, end + 1)
    if text[end : end + 1] == "-" and text[end + 1 : end + 2].isalnum():
        return start, end + 1, ""
    if left == start >= 2 and text[start - 1] == "-" and text[start - 2].isalnum():
        return start - 1, end, ""
    if opens:
        end = _skip(text, end, _PAUSES + _STOPS, 1)
    elif text[left - 1] in _PAUSES:
        end = _skip(text, end, _PAUSES, 1)
        if text[end : end + 1] in _STOPS + _CLOSERS:
            return left - 1, end, ""
    right = _skip(text, end, blank, 1)
    if right == len(text) or text[right] in "\t\r\n" + _PAUSES + _STOPS or (right == end and text[right] in _CLOSERS):
        return left, end, ""
    following = text[right : _word_end(text, right)]
    if opens and text[start].isupper() and following.islower():
        return start, right + 1, text[right].upper()
    return start, right, ""


def _word_end(text: str, position: int) -> int:
    while position < len(text) and text[position].isalpha():
        position += 1
    return position
