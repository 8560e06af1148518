"""Reading the table of edits back, after a person has been through it in a spreadsheet."""

from pathlib import Path
from typing import cast

from smt_postedit.batch.edit_rows import EditRow
from smt_postedit.corpora.decoding import companion_encoding
from smt_postedit.corpora.json_values import as_number
from smt_postedit.corpora.spreadsheets import is_guarded, unguard
from smt_postedit.corpora.tables import Table, read_table
from smt_postedit.text.edits import Kind
from smt_postedit.text.errors import InputError

_COLUMNS = {name: (name,) for name in EditRow._fields}
_REQUIRED = ("keep", "old", "new", "passage", "start", "end")
# Spreadsheets save a tick box as "true" in their own language.
_KEPT = {
    "yes",
    "y",
    "x",
    "1",
    "true",
    "ok",
    "keep",
    "✓",
    "✔",
    "☑",
    "ja",
    "oui",
    "si",
    "sí",
    "wahr",
    "vrai",
    "verdadero",
}
_NOT_KEPT = {"", "no", "n", "0", "false", "-", "☐", "nein", "non", "falsch", "faux", "falso"}


def read_kept_edits(path: Path | str, encoding: str | None = None) -> list[tuple[str, EditRow]]:
    """The rows that are marked to be kept, each with its place in the table."""
    table = read_table(path, _COLUMNS, _REQUIRED, companion_encoding(path, encoding), quoted=True)
    plain = unguard if is_guarded(path) else str
    columns = {name: list(map(plain, table.column(name, strip=False))) for name in _COLUMNS}
    rows = []
    for index, mark in enumerate(cell.strip().lower() for cell in columns["keep"]):
        if mark in _KEPT:
            rows.append(
                (table.place(index), _row({name: cells[index] for name, cells in columns.items()}, table, index))
            )
        elif mark not in _NOT_KEPT:
            raise InputError(f"{table.place(index)}: keep is {mark!r:.30}. Write yes, or leave it empty.")
    return rows


def _row(cells: dict[str, str], table: Table, index: int) -> EditRow:
    def whole(name: str) -> int:
        if (number := as_number(cells[name])) is None or number < 0 or number % 1:
            raise InputError(f"{table.place(index)}: {name} is {cells[name]!r:.30}. Restore the whole number it had.")
        return int(number)

    return EditRow(
        keep="yes",
        file=cells["file"].strip(),
        line=int(as_number(cells["line"]) or 0) or None,
        seconds=as_number(cells["seconds"]),
        before=cells["before"],
        old=cells["old"],
        new=cells["new"],
        after=cells["after"],
        kind=cast(Kind, cells["kind"] or "word"),
        confidence=as_number(cells["confidence"]) or 0.0,
        source=cells["source"],
        reason=cells["reason"],
        entry_id=cells["entry_id"],
        passage=whole("passage"),
        start=whole("start"),
        end=whole("end"),
    )
