"""Writing tables in which text stays text when a spreadsheet opens them."""

import csv
import io
import json
import re
from collections.abc import Iterable, Sequence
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


def format_table(header: Sequence[str], rows: Iterable[Sequence[Cell]], delimiter: str = "\t") -> str:
    """TSV or CSV, with no header line if `header` is empty. Pass numbers as numbers, since strings are guarded."""
    output = io.StringIO()
    writer = csv.writer(output, delimiter=delimiter, lineterminator="\n")
    if header:
        writer.writerow(header)
    writer.writerows([guard(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    return output.getvalue()


def write_table(path: Path | str, header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> None:
    """Write xlsx, CSV, JSON or JSON lines if the file's name says so, else TSV."""
    suffix = Path(path).suffix.lower()
    with atomic_write(Path(path)) as file:
        if suffix == ".xlsx":
            file.write(_workbook(header, rows))
        elif suffix in (".json", ".jsonl"):
            records = [json.dumps(dict(zip(header, row, strict=True)), ensure_ascii=False) for row in rows]
            text = "[\n" + ",\n".join(records) + "\n]\n" if suffix == ".json" else "".join(r + "\n" for r in records)
            file.write(text.encode())
        elif suffix == ".csv":
            file.write(format_table(header, rows, ",").encode("utf-8-sig"))  # Excel needs the mark to read UTF-8
        else:
            file.write(format_table(header, rows).encode())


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
