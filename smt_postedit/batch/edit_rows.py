"""An edit as a row of the table that people review."""

from typing import NamedTuple

from smt_postedit.corpora.transcript import Transcript
from smt_postedit.text.edits import Edit, Kind

CONTEXT_CHARACTERS = 40


class EditRow(NamedTuple):
    """`start` and `end` count characters in the file's `passage`, which counts from 1. `keep` is "yes" or empty."""

    keep: str
    file: str
    line: int | None
    seconds: float | None
    before: str
    old: str
    new: str
    after: str
    kind: Kind
    confidence: float
    source: str
    reason: str
    entry_id: str
    passage: int
    start: int
    end: int

    @property
    def edit(self) -> Edit:
        described = (self.source, self.confidence, self.kind, self.reason, self.entry_id or None)
        return Edit(self.start, self.end, self.old, self.new, *described)


def edit_row(transcript: Transcript, passage: int, edit: Edit, keep: bool, first: int = 0) -> EditRow:
    text = transcript.passages[passage].text
    line, seconds = transcript.place(passage, edit.start)
    return EditRow(
        keep="yes" if keep else "",
        file=transcript.name,
        line=line or None,
        seconds=seconds if seconds is None else round(seconds, 3),
        before=text[max(edit.start - CONTEXT_CHARACTERS, 0) : edit.start],
        old=edit.old,
        new=edit.new,
        after=text[edit.end : edit.end + CONTEXT_CHARACTERS],
        kind=edit.kind,
        confidence=round(float(edit.confidence), 3),
        source=edit.source,
        reason=edit.reason,
        entry_id=edit.entry_id or "",
        passage=first + passage + 1,
        start=int(edit.start),
        end=int(edit.end),
    )
