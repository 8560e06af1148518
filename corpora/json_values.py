"""The JSON values of a file, whether it holds one, one a line, or several run together."""

import json
import math
import re
from collections.abc import Iterator
from typing import Any

from smt_postedit.corpora.decoding import line_number
from smt_postedit.text.errors import InputError

DECODER = json.JSONDecoder(strict=False)
BLANK = re.compile(r"\s*")


def json_values(text: str, name: str, first_line: int = 1) -> Iterator[tuple[int, Any]]:
    """Each top-level value, with the position of its first character."""
    position = skip_blank(text, 0)
    while position < len(text):
        try:
            value, end = DECODER.raw_decode(text, position)
        except json.JSONDecodeError as error:
            found = repr(text[error.pos : error.pos + 20]) if error.pos < len(text) else "the end of the file"
            line, cause = first_line - 1 + line_number(text, error.pos), error.msg.removesuffix(" at").lower()
            raise InputError(
                f"{name}:{line}: not valid JSON ({cause}, at {found}). JSON has no comments, code fences or "
                "trailing commas; mend it or export it again."
            ) from None
        except (RecursionError, ValueError):
            raise InputError(
                f"{name}:{first_line - 1 + line_number(text, position)}: the JSON is nested too deeply, or has a "
                "number of thousands of digits. No transcript does; check that this is the right file."
            ) from None
        yield position, value
        position = skip_blank(text, end)


def skip_blank(text: str, position: int) -> int:
    return match.end() if (match := BLANK.match(text, position)) else position


def json_records(text: str, name: str) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each object of JSON lines, or of one array, with the number of the line on which its value starts."""
    line, counted = 1, 0
    for position, value in json_values(text, name):
        line += line_number(text[counted:position], position - counted) - 1
        counted = position
        for record in value if isinstance(value, list) else [value]:
            if not isinstance(record, dict):
                raise InputError(f"{name}:{line}: expected a JSON object, found {record!r:.40}. Write one a line.")
            yield line, record


def as_number(value: Any) -> float | None:
    """A finite number, which JSON may also hold as a string; None for anything else."""
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        return None
    return number if math.isfinite(number) else None
