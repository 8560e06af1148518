"""Writing tables in which text stays text when a spreadsheet opens them."""

import codecs
import csv
import io
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path

from smt_postedit.storage.files import atomic_write

Cell = str | int | float | None

# What a spreadsheet would run as a formula, or rewrite as a number, a date or a truth value.
_NOT_KEPT = re.compile(
    r"'*(?:\s*[=+\-@].*|[\t\r].*|(?![1-9]\d{0,10}$|0$)\s*[$€£(]?[\d.,][\d\s.,:/%eE)-]*(?:[ap]m)?|true|false"
    r"|(?:\d+[ -])?(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*(?:(?<=[a-z])[ ,-]+\d+)+"
    r"|\d+[ -](?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*)",
    re.DOTALL | re.IGNORECASE,
)


def guard(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would not keep as it is."""
    return "'" + text if _NOT_KEPT.fullmatch(text) else text


def unguard(text: str) -> str:
    return text[1:] if text.startswith("'") and _NOT_KEPT.fullmatch(text) else text


def is_guarded(path: Path | str) -> bool:
    """Whether `write_table` guards the cells of this file. Workbooks and JSON know text from numbers without."""
    return Path(path).suffix.lower() not in (".xlsx", ".json", ".jsonl", ".ndjson")


def _lines(header: Sequence[str], rows: Iterable[Sequence[Cell]], delimiter: str) -> Iterator[str]:
    line = io.StringIO()
    writer = csv.writer(line, delimiter=delimiter)  # its CRLF line end makes it quote both characters
    for row in chain([header] if header else [], rows):
        writer.writerow([guard(cell) if isinstance(cell, str) else cell for cell in row])
        yield line.getvalue()[:-2] + "\n"
        line.seek(0)
        line.truncate()


def format_table(header: Sequence[str], rows: Iterable[Sequence[Cell]], delimiter: str = "\t") -> str:
    """TSV or CSV, with no header line if `header` is empty. Pass numbers as numbers, since strings are guarded."""
    return "".join(_lines(header, rows, delimiter))


def write_table(path: Path | str, header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> None:
    """Write xlsx, CSV, JSON or JSON lines if the file's name says so, else TSV."""
    suffix = Path(path).suffix.lower()
    records = (json.dumps(dict(zip(header, row, strict=True)), ensure_ascii=False) for row in rows)
    with atomic_write(path) as file:
        if suffix == ".xlsx":
            file.write(_workbook(header, rows))
        elif suffix == ".json":
            file.write(("[\n" + ",\n".join(records) + "\n]\n").encode())
        elif suffix in (".jsonl", ".ndjson"):
            file.writelines(f"{record}\n".encode() for record in records)
        else:
            file.write(codecs.BOM_UTF8 if suffix == ".csv" else b"")  # Excel needs the mark to read UTF-8
            file.writelines(line.encode() for line in _lines(header, rows, "," if suffix == ".csv" else "\t"))


def _workbook(header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> bytes:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

    book = Workbook(write_only=True)
    sheet = book.create_sheet()
    sheet.freeze_panes = "A2"

    def stored(value: Cell) -> object:
        if not isinstance(value, str):
            return value
        cell = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub("\ufffd", value))
        cell.data_type, cell.number_format = "s", "@"
        return cell

    sheet.append(list(header))
    for row in rows:
        sheet.append([stored(value) for value in row])
    output = io.BytesIO()
    book.save(output)
    return output.getvalue()
