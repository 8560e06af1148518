"""The lines of a subtitle as characters among tags: editing them, joining them and wrapping them again."""

import html
import re
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from smt_postedit.corpora.formats.layers import Splice
from smt_postedit.text.tokens import is_unspaced, separator


class Cell(NamedTuple):
    """A piece of a line's source, and the character that it shows: none for a tag."""

    source: str
    shown: str


Line = list[Cell]

_TAIL = 50  # cells, enough to hold a line's last letter


class Markup(NamedTuple):
    """A format's tags, the codes that show as a character, and how new text is escaped."""

    pattern: re.Pattern[str]
    escape: Callable[[str], str]

    def shown(self, line: str) -> str:
        return self.pattern.sub(_shown, line)

    def cells(self, line: str) -> Line:
        cells: Line = []
        position = 0
        for match in self.pattern.finditer(line):
            cells += (Cell(character, character) for character in line[position : match.start()])
            shown = _shown(match)
            cells += [Cell(match[0], shown[:1]), *(Cell("", character) for character in shown[1:])]
            position = match.end()
        return cells + [Cell(character, character) for character in line[position:]]

    def edited(self, line: str, origin: int, splices: Iterable[Splice]) -> Line:
        """Splice a line's shown text, counting from its character `origin`. Tags inside an edit stay, after it."""
        cells = self.cells(line)
        places = [index for index, cell in enumerate(cells) if cell.shown]
        result: Line = []
        position = 0
        for splice in splices:
            start, end = origin + splice.start, origin + splice.end
            if start < end:
                first, last = places[start], places[end - 1] + 1
            else:  # an insertion stays inside the tags of the word that it follows
                follows = start > origin and (cells[places[start - 1]].shown.strip() or start == len(places))
                first = last = max(places[start - 1] + 1 if follows else places[start], position)
            result += cells[position:first]
            result += (Cell(self.escape(character), character) for character in splice.new)
            result += (cell for cell in cells[first:last] if not cell.shown)
            position = last
        return result + cells[position:]


def _shown(match: re.Match[str]) -> str:
    if match.lastgroup == "entity":
        return html.unescape(match[0]).replace("\n", " ").replace("\r", " ")
    return " " if match.lastgroup == "space" else ""


SRT_MARKUP = Markup(
    re.compile(r"(?P<space>\\[Nnh]|<br */?>)|</?[A-Za-z][^<>]*>|\{(?:\\|[A-Za-z]:)[^{}]*\}"),
    lambda character: character,
)
VTT_MARKUP = Markup(
    re.compile(r"(?P<entity>&#?\w{1,32};)|<rt[^<>]*>[^<]*|<[^<>\s][^<>]*>"), lambda text: html.escape(text, quote=False)
)


def shown_text(line: Line) -> str:
    return "".join(cell.shown for cell in line)


def tags_of(line: Line) -> Line:
    return [cell for cell in line if not cell.shown]


def _stripped(line: Line) -> Line:
    visible = [index for index, cell in enumerate(line) if cell.shown.strip()]
    first, last = (visible[0], visible[-1] + 1) if visible else (0, 0)
    return tags_of(line[:first]) + line[first:last] + tags_of(line[last:])


def rewrapped(lines: Sequence[Line], limit: int) -> list[Line]:
    """The same text in the fewest lines that fit, and as even as they can be."""
    cells: Line = []
    for line in map(_stripped, lines):
        gap = separator(shown_text(cells[-_TAIL:]), shown_text(line))
        cells += [Cell(gap, gap), *line] if gap else line
    places = [index for index, cell in enumerate(cells) if cell.shown]
    text = shown_text(cells)
    fewest = _breaks(text, limit)
    narrower = (_breaks(text, width) for width in range(len(text) // (len(fewest) + 1), limit))
    breaks = next((found for found in narrower if len(found) == len(fewest)), fewest)
    bounds = [0, *(places[offset] for offset in breaks), len(cells)]
    return [_stripped(cells[start:end]) for start, end in pairwise(bounds)]


def _breaks(text: str, width: int) -> list[int]:
    """Where greedy wrapping breaks the text: at a space, or between the characters of an unspaced script."""
    breaks: list[int] = []
    start, candidate = 0, None
    for index, character in enumerate(text):
        if index > start and (character == " " or (character.isalpha() and is_unspaced(character))):
            candidate = index
        if character != " " and index - start >= width and candidate is not None:
            breaks.append(candidate)
            start, candidate = candidate + (text[candidate] == " "), None
    return breaks
