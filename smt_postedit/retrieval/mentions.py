"""Mentions, and reading them from lines of text, JSON lines of n-best lists, or a table."""

import re
import sys
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from smt_postedit.corpora import decoding
from smt_postedit.corpora.json_values import json_records
from smt_postedit.corpora.tables import TABLE_SUFFIXES, read_table
from smt_postedit.retrieval.entries import LONGEST_NAME
from smt_postedit.text.errors import InputError

MOST_HYPOTHESES = 20
Mention = str | Sequence[str]
"""What was heard, or the recogniser's n-best list for it, best first."""

_TEXT_COLUMNS = ("mention", "raw", "hyp", "hypothesis", "pred_text", "text", "query")
_JSON = re.compile(r'\s*(\[\s*)?\{\s*"')
_JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
_BATCH = 2000


class Heard(NamedTuple):
    id: str
    hypotheses: list[str]


def hypotheses_of(mention: Mention) -> list[str]:
    """A mention's distinct hypotheses. Those past the first `MOST_HYPOTHESES` are too unlikely to count."""
    hypotheses = [mention] if isinstance(mention, str) else list(dict.fromkeys(mention))[:MOST_HYPOTHESES] or [""]
    if max(map(len, hypotheses)) > LONGEST_NAME:
        raise InputError(f"A mention is over the limit of {LONGEST_NAME:,} characters. Give the name alone.")
    return hypotheses


def read_mentions(path: Path, encoding: str | None = None) -> Iterator[list[Heard]]:
    """Batches of mentions. From standard input, a batch is the lines that have arrived."""
    name = decoding.display_name(path)
    if str(path) == decoding.STANDARD_INPUT:
        chunks = iter(lambda: sys.stdin.buffer.read1(1 << 16), b"")  # type: ignore[union-attr]
        head = next(chunks, b"")
        found = decoding.Encoding.of(head, encoding)
        for first_line, text in decoding.line_blocks(chain([head[len(found.mark) :]], chunks), found, name):
            yield _parse(text, name, first_line)
        return
    if path.suffix.lower() in TABLE_SUFFIXES and path.suffix.lower() not in _JSON_SUFFIXES:
        table = read_table(path, {"mention": _TEXT_COLUMNS, "id": ("id",)}, ("mention",), encoding)
        rows = enumerate(zip(table.column("id"), table.column("mention"), strict=True))
        mentions = [_heard(id, text, table.place(row)) for row, (id, text) in rows]
    else:
        mentions = _parse(decoding.read_text(path, encoding), name, 1)
    for first in range(0, len(mentions), _BATCH):
        yield mentions[first : first + _BATCH]


def _parse(text: str, name: str, first_line: int) -> list[Heard]:
    if not _JSON.match(text) and not name.lower().endswith(_JSON_SUFFIXES):
        return [_heard("", line, f"{name}:{n}") for n, line in enumerate(decoding.split_lines(text), first_line)]
    mentions = []
    for line, record in json_records(text, name):
        said = next((record[key] for key in ("hypotheses", *_TEXT_COLUMNS) if key in record), None)
        id = "" if record.get("id") is None else str(record["id"])
        mentions.append(_heard(id, said, f"{name}:{first_line + line - 1}"))
    return mentions


def _heard(id: str, said: Any, place: str) -> Heard:
    if not isinstance(said, str) and not (isinstance(said, list) and all(isinstance(one, str) for one in said)):
        raise InputError(f'{place}: there is no mention here. Write {{"mention": "..."}} or {{"hypotheses": ["..."]}}.')
    try:
        return Heard(id, hypotheses_of(said))
    except InputError as error:
        raise InputError(f"{place}: {error}") from None
