"""Making the edits that a person kept. A row whose text has changed since is refused."""

import errno
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from smt_postedit.batch.edit_rows import CONTEXT_CHARACTERS, EditRow
from smt_postedit.batch.files import target_of, write_changed, write_parts
from smt_postedit.batch.folders import plan_folder
from smt_postedit.batch.job import Result, check_names, decode_writable
from smt_postedit.corpora.decoding import display_name, read_bytes
from smt_postedit.corpora.formats.detection import detect_format, parse_text
from smt_postedit.corpora.formats.lines import PlainText
from smt_postedit.corpora.transcript import Layout
from smt_postedit.text.edits import Edit
from smt_postedit.text.errors import InputError

PlacedRow = tuple[str, EditRow]
"""A row, after its place in the table."""


def rows_by_file(rows: Iterable[PlacedRow], names: Sequence[str]) -> tuple[dict[str, list[PlacedRow]], list[PlacedRow]]:
    """The rows of each of these files, and the rest. A table may name a file by a longer or a shorter path."""
    by_base: dict[str, list[str]] = defaultdict(list)
    for name in names:
        by_base[PurePosixPath(name).name].append(name)
    grouped: dict[str, list[PlacedRow]] = defaultdict(list)
    for placed in rows:
        grouped[placed[1].file.replace("\\", "/")].append(placed)
    found: dict[str, list[PlacedRow]] = {}
    rest: list[PlacedRow] = []
    for file in sorted(grouped, key=len, reverse=True):
        same_base = by_base[PurePosixPath(file).name]
        fitting = [name for name in same_base if f"/{file}".endswith(f"/{name}") or f"/{name}".endswith(f"/{file}")]
        name = file if file in same_base else max(fitting, key=len, default="")
        if not name or name in found or (name != file and name in grouped):
            rest += grouped[file]
        else:
            found[name] = grouped[file]
    return found, rest


@dataclass(frozen=True)
class Applier:
    """How to read and write the files that edits are applied to."""

    format: str | None = None
    encoding: str | None = None
    max_line_length: int | None = None

    def __post_init__(self) -> None:
        check_names(self.format, self.encoding)

    def apply_to_path(
        self,
        source: Path,
        rows: Sequence[PlacedRow],
        output: Path | str | None,
        *,
        in_place: bool = False,
        ignore: Sequence[Path] = (),
    ) -> tuple[int, list[str]]:
        """Apply rows to a file or a folder. Returns the number of edits made, and a message for each refusal."""
        target = target_of(source, output, in_place)
        if not source.is_dir():
            # The rows of a table about one file are for this one, whatever it is called now.
            name = source.absolute().as_posix()
            own = rows if len({row.file for _, row in rows}) < 2 else rows_by_file(rows, [name])[0].get(name)
            if own is None:
                raise InputError(f"The table has no kept row for {source}. Name the folder that it was written for.")
            result = self.apply(read_bytes(source), display_name(source), own)
            return sum(part.made for part in write_parts([result], target)), list(result.notes)
        if target is None:
            raise InputError(f"{source} is a folder. Name an output folder with -o, or add --in-place.")
        names = [
            path.as_posix()
            for path in plan_folder(source, target, in_place, self.format is not None, ignore).transcripts
        ]
        by_file, rest = rows_by_file(rows, names)
        made, refusals = 0, [f"{place}: refused, since {source} has no file {row.file!r}." for place, row in rest]
        for name in names:
            try:
                result = self.apply(read_bytes(source / name), name, by_file.get(name, ()))
                write_changed(target / name, result.data)
            except InputError as error:
                refusals.append(str(error))
                continue
            except OSError as error:
                if error.errno == errno.ENOSPC:
                    raise
                refusals.append(f"{name}: not done, since {error.filename} gave the error: {error.strerror}.")
                continue
            made += result.made
            refusals += result.notes
        return made, refusals

    def apply(self, data: bytes, name: str, rows: Sequence[PlacedRow]) -> Result:
        """Apply rows to a file's content. The result's notes are the refusals, one for each row."""
        if not rows:
            return Result(data)
        text, encoding = decode_writable(data, name, self.encoding)
        transcript = parse_text(text, name, detect_format(text, name, self.format)) if text else PlainText(text, name)
        edits: dict[int, list[Edit]] = defaultdict(list)
        places: dict[tuple[int, Edit], str] = {}
        notes = []
        for place, row in rows:
            passage = row.passage - 1
            edit = _located(row, transcript.passages[passage].text) if 0 <= passage < len(transcript.passages) else None
            if edit is None:
                notes.append(
                    f"{place}: refused, since {name} no longer has {row.old!r:.60} there. Suggest edits again."
                )
                continue
            taken = edits[passage]
            index = bisect_left(taken, (edit.start, edit.end), key=lambda other: (other.start, other.end))
            if rival := next((other for other in taken[max(index - 1, 0) : index + 1] if other.overlaps(edit)), None):
                notes.append(f"{place}: refused, since it overlaps {places[passage, rival]}. Keep only one of them.")
                continue
            taken.insert(index, edit)
            places[passage, edit] = place
        # To keep the deletion of all of a cue's words is to ask for the cue's removal.
        drop_cues = transcript.has_cues or any(edit.source in ("loop", "invented") for _, edit in places)
        made = {passage: found for passage, found in edits.items() if found}
        text, refused = transcript.rewrite(made, Layout(drop_cues, self.max_line_length))
        notes += sorted(
            f"{places[key]}: refused, since it would leave a cue empty or break the mark-up." for key in refused
        )
        return Result(encoding.mark + encoding.encode(text, name), len(places) - len(refused), notes)


def _located(row: EditRow, text: str) -> Edit | None:
    """The row's edit, if its text and the words beside it are where they were, or have moved together."""
    before, after = (
        text[max(row.start - CONTEXT_CHARACTERS, 0) : row.start],
        text[row.end : row.end + CONTEXT_CHARACTERS],
    )
    neighbours = (before.split()[-1:], after.split()[:1]) == (row.before.split()[-1:], row.after.split()[:1])
    if row.start <= row.end <= len(text) and text[row.start : row.end] == row.old and neighbours:
        return row.edit
    context = row.before + row.old + row.after
    if row.before.strip() and row.after.strip() and text.count(context) == 1:
        start = text.index(context) + len(row.before)
        return replace(row.edit, start=start, end=start + len(row.old))
    return None
