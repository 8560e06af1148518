"""Tables as people save them: TSV, CSV with commas or semicolons, JSON lines and xlsx."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from smt_postedit.corpora.decoding import MAX_LINE_CHARACTERS, decode, display_name, read_bytes, split_lines
from smt_postedit.corpora.json_values import json_records
from smt_postedit.corpora.office import is_office_file, workbook_sheets
from smt_postedit.text.errors import InputError

Columns = Mapping[str, Sequence[str]]
"""For each column that the caller wants, the headings it may have, the preferred first."""
Rows = Iterable[tuple[int, list[str]]]

TABLE_SUFFIXES = (".tsv", ".tab", ".csv", ".xlsx", ".xlsm", ".jsonl", ".ndjson", ".json")
_HEADER_SEARCH_ROWS = 30
_DELIMITERS = {"\t": "tab", ",": "comma", ";": "semicolon", "|": "bar"}


@dataclass(frozen=True)
class Table:
    """The rows under a header, all as wide as it is, less the empty ones. `lines` says where each row starts."""

    name: str
    header: list[str]
    positions: dict[str, int]
    rows: list[list[str]]
    lines: list[int]

    def __contains__(self, column: str) -> bool:
        return column in self.positions

    def column(self, column: str, *, strip: bool = True) -> list[str]:
        """The cells of one of the wanted columns: empty strings if the table does not have it."""
        if column not in self.positions:
            return [""] * len(self.rows)
        position = self.positions[column]
        return [row[position].strip() if strip else row[position] for row in self.rows]

    def heading(self, column: str) -> str:
        """What the file calls one of the wanted columns."""
        return self.header[self.positions[column]].strip() if column in self.positions else ""

    def is_headed(self, column: str, names: Iterable[str]) -> bool:
        return _heading(self.heading(column)) in map(_heading, names)

    def unused(self, names: Iterable[str]) -> list[int]:
        """The positions of the columns that have one of these headings, and were passed over."""
        wanted, taken = set(map(_heading, names)), self.positions.values()
        return [at for at, cell in enumerate(self.header) if _heading(cell) in wanted and at not in taken]

    def place(self, row: int) -> str:
        """The file and line of a row, for a message."""
        return f"{self.name}:{self.lines[row]}"


class NoHeaderError(InputError):
    """No row names the required columns."""


def read_table(
    path: Path | str,
    columns: Columns,
    required: Sequence[str],
    encoding: str | None = None,
    *,
    headerless: Sequence[str] = (),
    quoted: bool = False,
) -> Table:
    """Find the header that names the `required` columns, below any title, and read the rows under it.

    With no such header, the columns are `headerless`, in that order, or else it is an error.
    A quote mark in a TSV field is text, unless the header is in quotes or the caller says `quoted`.
    """
    return parse_table(
        read_bytes(path), display_name(path), columns, required, encoding, headerless=headerless, quoted=quoted
    )


def parse_table(
    data: bytes,
    name: str,
    columns: Columns,
    required: Sequence[str],
    encoding: str | None = None,
    *,
    headerless: Sequence[str] = (),
    quoted: bool = False,
) -> Table:
    """`read_table` for a file's content."""
    if is_office_file(data, name):
        return _from_sheets(workbook_sheets(data, name), name, columns, required, headerless)
    text = decode(data, name, encoding)
    if not text.strip():
        return Table(name, [], {}, [], [])
    if re.match(r'\s*(\[\s*)?\{\s*["}]', text) or name.lower().endswith((".json", ".jsonl", ".ndjson")):
        return _from_sheets([_record_rows(text, name, columns, required)], name, columns, required, ())
    head = split_lines(text[:100_000])[:_HEADER_SEARCH_ROWS]
    # With one wanted column every delimiter finds the header, so the one that splits it most wins.
    headers = [
        (number, -len(cells), delimiter != _usual_delimiter(name), delimiter)
        for number, line in enumerate(head)
        for delimiter in _DELIMITERS
        if _positions(cells := next(csv.reader([line], delimiter=delimiter, skipinitialspace=True)), columns, required)
    ]
    if headers:
        number, _, _, delimiter = min(headers)
        quoted = quoted or delimiter != "\t" or head[number].lstrip().startswith('"')
        rows = _delimited_rows(text, name, delimiter, quoted, number)
    else:
        usual = _usual_delimiter(name)
        delimiter = next((d for d in (usual, "\t", ";") if all(d in line for line in head if line.strip())), usual)
        rows = _delimited_rows(text, name, delimiter, quoted or delimiter != "\t", 0)
    return _from_sheets([list(rows)], name, columns, required, headerless, delimiter)


def _usual_delimiter(name: str) -> str:
    return "," if name.lower().endswith(".csv") else "\t"


def _heading(cell: str) -> str:
    return re.sub(r"[\W_]+", "", cell).casefold()


def _positions(cells: Sequence[str], columns: Columns, required: Sequence[str]) -> dict[str, int]:
    """Where each wanted column is, if `cells` is the header."""
    headings = [_heading(cell) if len(cell) < 80 else "" for cell in cells]
    positions: dict[str, int] = {}
    for column, names in columns.items():
        found = (headings.index(name) for name in map(_heading, names) if name in headings)
        if (position := next((p for p in found if p not in positions.values()), None)) is not None:
            positions[column] = position
    return positions if all(column in positions for column in required) else {}


def _delimited_rows(text: str, name: str, delimiter: str, quoted: bool, skip: int) -> Rows:
    if not quoted or '"' not in text:
        for number, line in enumerate(split_lines(text)[skip:], skip + 1):
            yield number, line.split(delimiter)
        return
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_CHARACTERS))
    padded = f"{delimiter} " in next(islice(io.StringIO(text[:100_000], newline=""), skip, None), "")
    lines = islice(io.StringIO(text, newline=""), skip, None)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=padded, strict=True)
    number = skip + 1
    try:
        for cells in reader:
            yield number, cells
            number = skip + reader.line_num + 1
    except csv.Error:
        raise InputError(
            f"{name}:{number}: a quoted field is not closed where it should be. Double each quote mark inside a "
            "field, or save the table as TSV or xlsx."
        ) from None


def _record_rows(text: str, name: str, columns: Columns, required: Sequence[str]) -> list[tuple[int, list[str]]]:
    records = list(json_records(text, name))
    keys = list(dict.fromkeys(key for _, record in records for key in record))
    for key in (keys[at] for column, at in _positions(keys, columns, required).items() if column in required):
        if line := next((line for line, record in records if _is_nested(record.get(key))), 0):
            raise NoHeaderError(
                f"{name}:{line}: {key!r} holds a list or an object, where one text is expected. "
                "Write an object for each row."
            )
    return [(1, keys), *((line, [_cell(record.get(key)) for key in keys]) for line, record in records)]


def _is_nested(value: Any) -> bool:
    return isinstance(value, dict) or (isinstance(value, list) and (len(value) > 1 or any(map(_is_nested, value))))


def _cell(value: Any) -> str:
    """A list becomes one item a line. Half of a surrogate pair, which JSON can spell, becomes a question mark."""
    if isinstance(value, list):
        return "\n".join(map(_cell, value))
    text = "" if value is None else str(value)
    return text if text.isascii() else text.encode(errors="replace").decode()


def _from_sheets(
    sheets: Sequence[Sequence[tuple[int, list[str]]]],
    name: str,
    columns: Columns,
    required: Sequence[str],
    headerless: Sequence[str],
    delimiter: str = "",
) -> Table:
    tables = [table for rows in sheets if (table := _under_header(rows, name, columns, required, delimiter))]
    if len(filled := [table for table in tables if table.rows]) > 1:
        raise InputError(f"{name}: {len(filled)} sheets have these columns. Put the rows on one sheet.")
    if tables:
        return (filled or tables)[0]
    rows = next((kept for rows in sheets if (kept := list(_filled(rows)))), [])
    if rows and not headerless:
        wanted = " and ".join(f"{column} (or {', '.join(columns[column][1:4])})" for column in required)
        raise NoHeaderError(
            f"{name}:{rows[0][0]}: found no header that names the columns {wanted.replace(' (or )', '')}. "
            f"The first row is {' | '.join(rows[0][1])!r:.100}. Add a header, or rename the columns."
        )
    width = max([len(headerless), *(len(cells) for _, cells in rows)])
    header = [*headerless, *[""] * (width - len(headerless))]
    padded = [cells + [""] * (width - len(cells)) for _, cells in rows]
    return Table(name, header, {column: i for i, column in enumerate(headerless)}, padded, [line for line, _ in rows])


def _filled(rows: Rows) -> Iterator[tuple[int, list[str]]]:
    return ((line, cells) for line, cells in rows if "".join(cells).strip() not in ("", "```"))


def _under_header(
    rows: Sequence[tuple[int, list[str]]], name: str, columns: Columns, required: Sequence[str], delimiter: str
) -> Table | None:
    headers = (i for i, (_, cells) in enumerate(rows[:_HEADER_SEARCH_ROWS]) if _positions(cells, columns, required))
    if (index := next(headers, None)) is None:
        return None
    line, header = rows[index]
    positions = _positions(header, columns, required)
    headings = [_heading(cell) for cell in header]
    if twice := [header[position] for position in positions.values() if headings.count(headings[position]) > 1]:
        raise InputError(f"{name}:{line}: two columns are named {twice[0]!r}. Rename the one that is not meant.")
    table = Table(name, header, positions, [], [])
    width = max(i for i, heading in enumerate(header) if heading.strip()) + 1
    needed = max(positions[column] for column in required) + 1
    for line, cells in _filled(rows[index + 1 :]):
        if delimiter and (len(cells) < needed or "".join(cells[len(header) :]).strip()):
            mark = _DELIMITERS[delimiter]
            raise InputError(
                f"{name}:{line}: expected {width} {mark}-separated fields, as in the header, found {len(cells)}. "
                f"Look for a missing {mark}, or for a line break or a {mark} inside a field."
            )
        if cells != header:  # tables that were joined end to end repeat it
            table.rows.append(cells if len(cells) == len(header) else (cells + [""] * len(header))[: len(header)])
            table.lines.append(line)
    return table
