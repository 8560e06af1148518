"""Correcting one transcript, in whatever format it comes."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple
from weakref import WeakKeyDictionary

from smt_postedit.batch.edit_rows import EditRow, edit_row
from smt_postedit.corpora.decoding import Encoding, refuse_large
from smt_postedit.corpora.formats.detection import detect_format, format_named, parse_text
from smt_postedit.corpora.inventions import Phrase, deleted_phrases, find_inventions
from smt_postedit.corpora.office import is_office_file
from smt_postedit.corpora.transcript import Edits, Layout, Place, Transcript
from smt_postedit.editor.document import Document
from smt_postedit.editor.editor import Editor
from smt_postedit.editor.policy import DEFAULT_POLICY, Policy
from smt_postedit.text.edits import Edit, EditedPassage, in_order
from smt_postedit.text.errors import InputError

if TYPE_CHECKING:
    from smt_postedit.corpora.nbest import NBestLists

_deleted_by_editors: WeakKeyDictionary[Editor, frozenset[Phrase]] = WeakKeyDictionary()


class Result(NamedTuple):
    """A corrected file, or a part of one: its content, the number of edits made, and messages for the user.

    If the job asks for them, `rows` describes each edit, and `passages` has each passage for a page.
    """

    data: bytes
    made: int = 0
    notes: Sequence[str] = ()
    rows: Sequence[EditRow] = ()
    passages: Sequence[EditedPassage] = ()


@dataclass(frozen=True)
class Job:
    """An editor, and how to read and write the files that it corrects. With `policy.suggest`, no text changes."""

    editor: Editor
    policy: Policy = DEFAULT_POLICY
    format: str | None = None
    encoding: str | None = None
    layout: Layout = field(default_factory=Layout)
    nbest: "NBestLists | None" = None
    rows: bool = False
    passages: bool = False
    threads: int = 1

    def __post_init__(self) -> None:
        check_names(self.format, self.encoding)

    def correct_bytes(self, data: bytes, name: str) -> Result:
        """Correct the content of a file. Its name helps to tell the format, and goes into messages and rows."""
        text, encoding = decode_writable(data, name, self.encoding)
        if not text.strip():
            return Result(data)
        transcript = parse_text(text, name, detect_format(text, name, self.format))
        result = self.correct_transcript(transcript, self.document(), encoding)
        return result._replace(data=encoding.mark + result.data if result.made and not self.policy.suggest else data)

    def document(self) -> Document:
        return self.editor.document(self.policy, self.threads)

    def correct_transcript(
        self, transcript: Transcript, document: Document, encoding: Encoding, first: int = 0
    ) -> Result:
        """Correct a transcript, or the part of one that starts at passage `first`."""
        passages = transcript.passages
        if self.nbest:
            passages = self.nbest.attach(passages, transcript.ids, transcript.name)
        corrections = document.correct(passages)
        edits = {i: list(correction.edits) for i, correction in enumerate(corrections) if correction.edits}
        left = [(i, edit) for i, correction in enumerate(corrections) for edit in correction.suggestions]
        notes = self._handle_inventions(transcript, edits, left)
        if transcript.has_cues and not passages:
            notes.append(f"{transcript.name}: found no speech in it, so it stays as it is.")
        text, refused = transcript.rewrite(edits, self.layout)
        if refused:
            edits = {i: [edit for edit in found if (i, edit) not in refused] for i, found in edits.items()}
            notes.append(refusal_note(transcript, refused))
        rows = []
        if self.rows or self.policy.suggest:
            rows = [edit_row(transcript, i, edit, True, first) for i, found in edits.items() for edit in found]
            rows += [edit_row(transcript, i, edit, False, first) for i, edit in left if self.policy.suggest]
            rows.sort(key=lambda row: (row.passage, row.start, row.end))
        if self.policy.suggest:
            text = transcript.rewrite({}, self.layout).text
            left += [(i, edit) for i, found in edits.items() for edit in found]
        shown = _shown(transcript, {} if self.policy.suggest else edits, left) if self.passages else ()
        return Result(encoding.encode(text, transcript.name), sum(map(len, edits.values())), notes, rows, shown)

    def _handle_inventions(
        self, transcript: Transcript, edits: dict[int, list[Edit]], left: list[tuple[int, Edit]]
    ) -> list[str]:
        """Add the removal of loops and invented cues to `edits`, or else to the suggestions that are `left`."""
        drop = self.layout.drop_cues
        if not transcript.has_cues and (not drop or transcript.ids):
            return []
        if self.editor not in _deleted_by_editors:
            _deleted_by_editors[self.editor] = deleted_phrases(self.editor.pairs) if self.editor.engine else frozenset()
        removals: dict[int, list[Edit]] = {}
        notes = []
        for passage, edit in find_inventions(transcript, _deleted_by_editors[self.editor]):
            removals.setdefault(passage, []).append(edit)
            outcome = "Removed." if drop and not self.policy.suggest else "--drop-cues removes it."
            where = describe(transcript.name, transcript.place(passage, edit.start))
            notes.append(f"{where}: {edit.old.strip(' .,')[:60]!r} looks invented: {edit.reason}. {outcome}")
        for passage, found in removals.items():
            inside = {offset for edit in found for offset in range(edit.start, edit.end)}
            kept = [
                edit
                for edit in edits.get(passage, ())
                if inside.isdisjoint(range(edit.start, max(edit.end, edit.start + 1)))
                or (not drop and (edit.new or edit.source == "replacement"))
            ]
            edits[passage] = in_order(kept + found) if drop else kept
            left += [] if drop else [(passage, edit) for edit in found]
        return notes


def _shown(transcript: Transcript, edits: Edits, left: Sequence[tuple[int, Edit]]) -> list[EditedPassage]:
    suggestions: dict[int, list[Edit]] = {}
    for i, edit in left:
        suggestions.setdefault(i, []).append(edit)
    shown: list[EditedPassage] = []
    for i, passage in enumerate(transcript.passages):
        if passage.text.strip():
            made, offered = edits.get(i, ()), suggestions.get(i, ())
            starts = (0, *(edit.start for edit in (*made, *offered)))
            places = {start: describe(transcript.name, transcript.place(i, start)) for start in starts}
            shown.append((places, passage.text, made, offered))
    return shown


def check_names(format: str | None, encoding: str | None) -> None:
    """Refuse an unknown format or encoding once, and not for each file."""
    Encoding.of(b"", encoding)
    if format:
        format_named(format)


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def decode_writable(data: bytes, name: str, requested: str | None) -> tuple[str, Encoding]:
    """The text of a file that is to be written back, and its encoding."""
    refuse_large(len(data), name)
    refuse_office_file(data, name)
    encoding = Encoding.of(data, requested)
    return encoding.decode(data, name), encoding


def refuse_office_file(data: bytes, name: str) -> None:
    if is_office_file(data, name):
        raise InputError(f"{name}: Word, Excel and zip files cannot be corrected. Save the transcript as text.")


def describe(name: str, place: Place) -> str:
    if place.line or place.seconds is None:
        return f"{name}:{place.line}" if place.line else name
    return f"{name} at {place.seconds:.1f} s"


def refusal_note(transcript: Transcript, refused: frozenset[tuple[int, Edit]]) -> str:
    passage, edit = min(refused, key=lambda entry: (entry[0], entry[1].start))
    others = f", nor were {len(refused) - 1} more such edits" if len(refused) > 1 else ""
    return (
        f"{describe(transcript.name, transcript.place(passage, edit.start))}: {edit.old!r:.60} was not changed to "
        f"{edit.new!r:.60}, since that would leave a cue empty or break the mark-up{others}."
    )
