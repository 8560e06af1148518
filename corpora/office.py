"""The text of Excel and Word files."""

import io
from collections.abc import Iterator
from contextlib import contextmanager

from smt_postedit.corpora.decoding import refuse_large
from smt_postedit.text.errors import InputError


def is_office_file(data: bytes, name: str) -> bool:
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError(f"{name}: this Office file is in an old format or has a password. Save it as xlsx or docx.")
    return data.startswith(b"PK\x03\x04")


@contextmanager
def _opened(data: bytes, name: str, kind: str) -> Iterator[io.BytesIO]:
    import warnings
    import zipfile

    try:
        refuse_large(sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist()), name)
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which are not read
            yield io.BytesIO(data)
    except InputError:
        raise
    except Exception as error:  # the libraries pass on whatever their zip and XML readers raise
        raise InputError(f"{name}: cannot be read as {kind} ({error}). Save it again in that format.") from None


def workbook_sheets(data: bytes, name: str) -> list[list[tuple[int, list[str]]]]:
    """The numbered rows of each visible sheet. A formula gives its last computed value."""
    import openpyxl

    with _opened(data, name, "an xlsx workbook") as stream:
        sheets = []
        for sheet in openpyxl.load_workbook(stream, read_only=True, data_only=True).worksheets:
            if sheet.sheet_state == "visible":
                sheet.reset_dimensions()  # some programs write a wrong size
                rows = sheet.iter_rows(values_only=True)
                sheets.append([(n, ["" if v is None else str(v) for v in row]) for n, row in enumerate(rows, 1)])
        return sheets


def document_paragraphs(data: bytes, name: str) -> list[str]:
    """The paragraphs of a Word file, those in tables too, as they read with all tracked changes accepted."""
    import docx

    with _opened(data, name, "a docx document") as stream:
        runs = "./w:r | ./*[not(self::w:del or self::w:moveFrom)]//w:r[not(ancestor::w:del)]"
        body = docx.Document(stream).element.body
        return ["".join(run.text for run in paragraph.xpath(runs)) for paragraph in body.xpath(".//w:p")]
