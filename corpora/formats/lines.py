"""Formats with one utterance a line: plain text, Kaldi text and trn."""

import re

from smt_postedit.corpora.decoding import LINE_END, MAX_LINE_CHARACTERS, refuse_long_line
from smt_postedit.corpora.transcript import Cue, Edits, Layout, Place, Rewritten, Transcript, single_line
from smt_postedit.text.edits import Edit, apply_edits
from smt_postedit.text.errors import InputError
from smt_postedit.text.passages import Passage

# What recognisers print before the text of a line: "[00:01.000 --> 00:04.000]" or "[SPEAKER_00]:".
_PREFIX = re.compile(r"(?:(?:\[\d+:\d\d[\d:.,> -]*\]|\[?(?:Speaker|SPEAKER)[ _]\w{1,3}\]?:)\s*)*")
_KALDI_ID = re.compile(r"\s*(\S*)\s*")
TRN_ID = re.compile(r"\(([^\s()]+)(?:\s+-?[\d.]+)?\)\s*$")
_TRN_MARKUP = re.compile(r"[{}()]|(?<!\S)[/@](?!\S)")


class PlainText(Transcript):
    """Each line is a passage. `first_line` numbers the lines of a later part of a stream."""

    def __init__(self, text: str, name: str, first_line: int = 1) -> None:
        self.name = name
        self.first_line = first_line
        if "\r" in text:
            parts = LINE_END.split(text)
            self.lines, self._ends = parts[::2], [*parts[1::2], ""]
        else:
            self.lines = text.split("\n")
            self._ends = ["\n"] * (len(self.lines) - 1) + [""]
        if not self.lines[-1]:
            del self.lines[-1], self._ends[-1]
        if len(text) > MAX_LINE_CHARACTERS:
            for number, line in enumerate(self.lines, first_line):
                refuse_long_line(len(line), name, number)
        self._spans = self._spoken_spans()
        self.passages = list(map(Passage, self.lines))
        for index, (start, end) in self._spans.items():
            self.passages[index] = Passage(self.lines[index][start:end])

    def _spoken_spans(self) -> dict[int, tuple[int, int]]:
        """The span of the speech in each line that holds something else too."""
        marked = ((i, line) for i, line in enumerate(self.lines) if line.startswith(("[", "Speaker", "SPEAKER")))
        return {i: (match.end(), len(line)) for i, line in marked if (match := _PREFIX.match(line))}

    def _breaks_markup(self, edit: Edit) -> bool:
        return False

    def cues(self) -> list[Cue]:
        return [Cue(i, 0, len(passage.text)) for i, passage in enumerate(self.passages) if passage.text.strip()]

    def place(self, passage: int, offset: int) -> Place:
        return Place(self.first_line + passage)

    def rewrite(self, edits: Edits, layout: Layout) -> Rewritten:
        parts = [line + end for line, end in zip(self.lines, self._ends, strict=True)]
        refused = frozenset((i, edit) for i, found in edits.items() for edit in found if self._breaks_markup(edit))
        for index, found in edits.items():
            kept = [edit for edit in found if (index, edit) not in refused] if refused else found
            spoken = single_line(apply_edits(self.passages[index].text, kept))
            start, end = self._spans.get(index) or (0, len(self.lines[index]))
            before, after = parts[index][:start], parts[index][end:]
            if start == end and spoken and self.ids:  # the line was an id alone
                spoken = " " * bool(before[-1:].strip()) + spoken + " " * bool(after[:1].strip())
            dropped = layout.drop_cues and not self.ids and not spoken.strip()
            parts[index] = "" if dropped else before + spoken + after
        return Rewritten("".join(parts), refused)


class KaldiText(PlainText):
    """An id, white space, then the utterance."""

    def _spoken_spans(self) -> dict[int, tuple[int, int]]:
        matches = [match for line in self.lines if (match := _KALDI_ID.match(line))]
        self.ids = [match[1] for match in matches]
        return {i: (match.end(), len(match.string)) for i, match in enumerate(matches)}


class Trn(PlainText):
    """The utterance, then its id in parentheses. Sentence marks, alternations and optional words are mark-up."""

    def _spoken_spans(self) -> dict[int, tuple[int, int]]:
        spans, ids = {}, []
        for index, line in enumerate(self.lines):
            if not line.strip() or line.startswith(";;"):
                spans[index] = (0, 0)
                ids.append("")
                continue
            if not (match := TRN_ID.match(line, max(line.rfind("("), 0))):
                raise InputError(
                    f"{self.name}:{self.first_line + index}: a trn line ends with its id in parentheses, and this one "
                    "does not. Add the id, or name another --format."
                )
            end = len(line[: match.start()].rstrip().removesuffix("</s>").rstrip())
            spans[index] = (end - len(line[:end].lstrip().removeprefix("<s>").lstrip()), end)
            ids.append(match[1])
        self.ids = ids
        return spans

    def _breaks_markup(self, edit: Edit) -> bool:
        return _TRN_MARKUP.findall(edit.old) != _TRN_MARKUP.findall(edit.new)
