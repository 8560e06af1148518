"""SRT and WebVTT. Only the spoken text of cues changes: not their tags, dashes, speakers' names or times."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from itertools import accumulate
from typing import NamedTuple

from smt_postedit.corpora.decoding import LINE_END, refuse_long_line
from smt_postedit.corpora.formats.cue_text import SRT_MARKUP, VTT_MARKUP, Line, rewrapped, shown_text, tags_of
from smt_postedit.corpora.formats.layers import Layer, Slot, Splice, spliced
from smt_postedit.corpora.formats.text_layers import TextChanges
from smt_postedit.corpora.formats.times import in_seconds
from smt_postedit.corpora.formats.tracks import Changes, Track, TrackedTranscript
from smt_postedit.corpora.transcript import Layout
from smt_postedit.text.errors import InputError

_TIMING = re.compile(r"\s*(-?\d+:[\d:.,]+)\s*--?>\s*(-?\d+:[\d:.,]+)")
_BROKEN_TIMING = re.compile(r"\s*\d+:\S*\s*-->|.{0,30}-->\s*\d+:\d\d")
_DASH = re.compile(r"\s*(?:>>+|[-–—‐](?![-\d]))\s*")
_LABEL = re.compile(r"\s*([\[(]?[^\W\d_][^:.!?,]{0,39}(?:[.,] ?\w[^:.!?,]{0,30})?)[:：](?:\s+|$)")
_VOICE = re.compile(r"<v(?:\.[^\s<>]*)?\s([^<>]*)>")
_INNER_TURN = re.compile(r"(?<=[.!?] )[-–—] |(?<= )>> ")
_INLINE_TIME = re.compile(r"<\d+:\d\d")


class _Block(NamedTuple):
    """A cue's lines in the file: its first (an id, if it has one), its times, and its text."""

    first: int
    timing: int
    text: range


class _Home(NamedTuple):
    """A line of the file, and the shown character at which its speech starts."""

    line: int
    origin: int
    block: int


class Srt(TrackedTranscript):
    """Each line of a cue is a slot. Each speaker's lines in a cue must keep a word."""

    _markup = SRT_MARKUP
    _in_step = False

    def __init__(self, text: str, name: str, first_line: int = 1) -> None:
        self._parts = LINE_END.split(text)
        self._lines = self._parts[::2]
        longest = max(self._lines, key=len)
        refuse_long_line(len(longest), name, first_line + self._lines.index(longest))
        timings = [index for index, line in enumerate(self._lines) if ">" in line and _TIMING.match(line)]
        if not timings and not text.lstrip().startswith("WEBVTT"):
            raise InputError(
                f"{name}:{first_line}: found no line of times, such as 00:00:01,000 --> 00:00:02,000. "
                "If this is not a subtitle file, name its --format."
            )
        firsts = [self._first_line(timing) for timing in timings]
        limits = [*firsts[1:], len(self._lines)]
        self._blocks = [
            _Block(a, b, self._text_lines(b + 1, c)) for a, b, c in zip(firsts, timings, limits, strict=False)
        ]
        self._rolling = _INLINE_TIME.search(text) is not None
        super().__init__(text, name, [Track([Layer(self._slots(name, first_line))])])

    def _first_line(self, timing: int) -> int:
        return timing - (timing > 0 and self._lines[timing - 1].strip().lstrip("\ufeff").isdigit())

    def _text_lines(self, start: int, limit: int) -> range:
        while limit > start and not self._lines[limit - 1].strip():
            limit -= 1
        return range(start, limit)

    def _labels(self, shown: dict[int, str]) -> set[str]:
        """What stands before a colon is a speaker's name if it is in capitals, or is a name that recurs.

        Where most cues have one, as in a meeting, anything that recurs is: "Jan van Dijk", "Smith, Jo", "iPad".
        """
        matches = (_LABEL.match(line, dash.end() if (dash := _DASH.match(line)) else 0) for line in shown.values())
        counts = Counter(match[1] for match in matches if match and len(match[1].split()) <= 6)
        short = (label for label in counts if len(label.split()) <= 4 and "," not in label)
        named = {label for label in short if not any(word[0].islower() for word in label.split())}
        likely = named | {label for label, count in counts.items() if count > 1}
        if sum(counts[label] for label in likely) >= max(2, len(self._blocks) / 2):
            return likely
        return {label for label in named if label.isupper() or counts[label] > 1 or label[-1].isdigit()}

    def _slots(self, name: str, first_line: int) -> Iterator[Slot]:
        shown = {index: self._markup.shown(self._lines[index]) for block in self._blocks for index in block.text}
        labels = self._labels(shown)
        speaker: Hashable = ""
        previous: Slot | None = None
        for number, block in enumerate(self._blocks):
            times = _TIMING.match(self._lines[block.timing])
            begins, ends = map(in_seconds, times.groups()) if times else (None, None)
            for index in block.text:
                line = shown[index]
                if "-->" in line and _BROKEN_TIMING.match(line):
                    raise InputError(
                        f"{name}:{first_line + index}: cannot read the times {line.strip()!r:.50}. "
                        "Write them as hours:minutes:seconds, with thousandths."
                    )
                origin = len(line) - len(line.lstrip())
                if dash := _DASH.match(line):
                    origin, speaker = dash.end(), index
                if (label := _LABEL.match(line, origin)) and label[1] in labels:
                    origin, speaker = label.end(), label[1]
                voices = self._voices(self._lines[index])
                speaker = next((voice for offset, voice in reversed(voices) if offset <= origin), speaker)
                text, home = line[origin:].rstrip(), _Home(index, origin, number)
                if self._rolling and previous and text == previous.text and previous.home[-1].block == number - 1:
                    previous.home.append(home)  # rolling captions show each line again in the next cue
                elif text:
                    turns = [m.start() for m in _INNER_TURN.finditer(text)]
                    turns += [offset - origin for offset, _ in voices if 0 < offset - origin < len(text)]
                    cue = index if self._rolling else (number, speaker)
                    turns += [0] if previous and previous.speaker != speaker else []
                    speaker = voices[-1][1] if voices else speaker
                    yield (previous := Slot(text, [home], cue, speaker, first_line + index, begins, ends, turns=turns))

    def _voices(self, line: str) -> list[tuple[int, str]]:
        """Each voice tag's name, with the number of characters shown before it."""
        pieces = _VOICE.split(line)
        offsets = accumulate(len(self._markup.shown(piece)) for piece in pieces[:-1:2])
        return list(zip(offsets, (" ".join(name.split()) for name in pieces[1::2]), strict=True))

    def _write(self, changes: Changes, layout: Layout) -> str:
        ((layer, changed),) = changes.items()
        assert isinstance(changed, TextChanges)
        edited = {layer.slots[index].cue for index in changed.splices}
        turns: dict[Hashable, list[tuple[Slot, _Home, list[Splice]]]] = defaultdict(list)
        for index, slot in enumerate(layer.slots):
            for home in slot.home if slot.cue in edited else ():
                turns[slot.cue, home.block].append((slot, home, changed.splices.get(index, [])))
        written: dict[int, list[str]] = {}
        for members in turns.values():
            dropped = members[0][0].cue in changed.emptied
            lines = [] if dropped else self._turn_lines(members, layout.max_line_length)
            sources = [_without_arrows("".join(cell.source for cell in line)) for line in lines]
            for position, (_, home, _) in enumerate(members):
                written[home.line] = sources[position : None if position == len(members) - 1 else position + 1]
        return self._joined(written)

    def _turn_lines(self, members: list[tuple[Slot, _Home, list[Splice]]], limit: int | None) -> list[Line]:
        """A line that loses all its words hands its tags, and its speaker's name, to a neighbour."""
        lines: list[Line] = []
        carried: Line = []
        grew = False
        for slot, home, splices in members:
            line = self._markup.edited(self._lines[home.line], home.origin, splices)
            text = spliced(slot.text, splices, 0, len(slot.text))
            grew |= len(text) > len(slot.text) and len(shown_text(line).strip()) > (limit or float("inf"))
            if text.strip():
                lines.append(carried + line)
                carried = []
            elif lines:
                lines[-1] += tags_of(line)
            else:
                carried += line
        return rewrapped(lines, limit) if grew and limit else lines or [carried]

    def _joined(self, written: dict[int, list[str]]) -> str:
        parts = [*self._parts, ""]
        newline = parts[1] or "\n"
        for index, lines in written.items():
            parts[2 * index] = (parts[2 * index + 1] or newline).join(lines)
            if not lines:
                parts[2 * index - 1] = ""
        kept = []
        for block in self._blocks:
            left = (written.get(index, self._markup.shown(self._lines[index]).strip()) for index in block.text)
            if any(index in written for index in block.text) and not any(left):
                end = next(
                    (i for i in range(block.text.stop, len(self._lines)) if self._lines[i].strip()), len(self._lines)
                )
                parts[2 * block.first : 2 * end] = [""] * (2 * (end - block.first))
            else:
                kept.append(block)
        numbers = [self._lines[block.first].strip() for block in self._blocks]
        if len(kept) < len(numbers) and numbers == [str(n) for n in range(1, len(numbers) + 1)]:
            for number, block in enumerate(kept, 1):
                parts[2 * block.first] = str(number)
        return "".join(parts)


def _without_arrows(line: str) -> str:
    """An edited line must not read as a line of times."""
    return line.replace("-->", "→") if _BROKEN_TIMING.match(line) else line


class WebVtt(Srt):
    """A cue may have any id, and ends at an empty line. Headers, notes, styles and regions are not cues."""

    _markup = VTT_MARKUP

    def _first_line(self, timing: int) -> int:
        before = [line.strip() for line in self._lines[max(timing - 2, 0) : timing]]
        return timing - 1 if len(before) == 2 and before[1] and not before[0] else timing

    def _text_lines(self, start: int, limit: int) -> range:
        def ends_cue(index: int) -> bool:
            line = self._lines[index]
            return not line or (not self._lines[index - 1].strip() and re.match(r"NOTE(?:\s|$)", line) is not None)

        return super()._text_lines(start, next((index for index in range(start, limit) if ends_cue(index)), limit))
