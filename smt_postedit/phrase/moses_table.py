"""Moses's phrase tables, plain or gzipped."""

import gzip
import math
import re
import zlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from smt_postedit.compiled.jit import Array
from smt_postedit.corpora.decoding import MAX_FILE_BYTES, decode, refuse_large, split_lines
from smt_postedit.lm_adapt.arpa_reader import GZIP_MAGIC
from smt_postedit.phrase.table import PhraseTable
from smt_postedit.storage.files import atomic_write
from smt_postedit.text.errors import InputError
from smt_postedit.text.tokens import words

BOUND_APOSTROPHE = "ʼ"  # a letter to our tokeniser, which so keeps Moses's token 't whole
LOWEST_SCORE = -100.0  # Moses's floor under logarithms

_ENTITIES = {"&": "&amp;", "|": "&#124;", "<": "&lt;", ">": "&gt;", "[": "&#91;", "]": "&#93;"}
_ENTITIES[BOUND_APOSTROPHE] = "&apos;"
_CHARACTERS = {entity: character for character, entity in _ENTITIES.items()} | {"&apos;": "'", "&quot;": '"'}
_RESERVED = re.compile(rf"[|<>\[\]{BOUND_APOSTROPHE}]|&(?=#?\w+;)")
_ENTITY = re.compile("|".join(_CHARACTERS))


def escape(key: str) -> str:
    """Only what Moses would misread: "r&d" and "don't" stay as they are."""
    return _RESERVED.sub(lambda match: _ENTITIES[match[0]], key)


def unescape(token: str) -> str:
    return _ENTITY.sub(lambda match: _CHARACTERS[match[0]], token)


def written_form(token: str) -> str:
    """A Moses token as text that our tokeniser keeps whole."""
    text = unescape(token)
    return text.replace("'", BOUND_APOSTROPHE) if text.strip("'") not in ("", text) else text


class MosesTable(NamedTuple):
    """`rows` gives the index in `lines` of each rule. Entries with punctuation, or an empty side, are no rules."""

    table: PhraseTable
    lines: list[str]
    rows: list[int]

    @property
    def left_out(self) -> int:
        return sum(1 for line in self.lines if line.strip()) - len(self.rows)

    def write_without(self, removed: Array, path: Path) -> None:
        """Write every line as it was, but for the rules that are marked."""
        dropped = set(np.array(self.rows)[removed].tolist())
        data = "".join(line + "\n" for row, line in enumerate(self.lines) if row not in dropped).encode()
        with atomic_write(path) as file:
            file.write(gzip.compress(data, 6, mtime=0) if path.suffix == ".gz" else data)


def _read_lines(path: Path, encoding: str | None) -> list[str]:
    with path.open("rb") as file:
        try:
            data = (gzip.GzipFile(fileobj=file) if file.peek(2).startswith(GZIP_MAGIC) else file).read(
                MAX_FILE_BYTES + 1
            )
        except (EOFError, gzip.BadGzipFile, zlib.error) as error:
            raise InputError(f"{path}: the gzip file is damaged ({error}). Copy it again.") from None
    refuse_large(len(data), str(path))
    return split_lines(decode(data, str(path), encoding))


def read_moses_table(path: Path, encoding: str | None = None) -> MosesTable:
    """Words become keys, so entries that differ only in case become rivals. Counts are 0 if the file has none."""
    lines, rows, rules = _read_lines(path, encoding), [], []
    token_keys = cache(lambda token: words(written_form(token.partition("|")[0])))
    columns = 0

    @cache
    def keys(phrase: str) -> list[str]:
        found = [token_keys(token) for token in phrase.split() if token != "@-@"]
        return [key for parts in found for key in parts] if all(found) else []

    for row, line in enumerate(lines):
        if not line.strip():
            continue
        try:
            source, target, probabilities, *rest = line.split("|||")
            scores = [max(math.log(p), LOWEST_SCORE) if p else LOWEST_SCORE for p in map(float, probabilities.split())]
            seen, count = [*map(float, rest[1].split()[1:3] if len(rest) > 1 else ()), 0.0, 0.0][:2]
            columns = columns or len(scores)
            if not scores or len(scores) != columns or not math.isfinite(sum(scores) + seen + count):
                raise ValueError
        except ValueError:
            raise InputError(
                f"{path}:{row + 1}: expected 'source ||| target ||| {columns or 'some'} probabilities', "
                f"found {line[:60]!r}. Give a Moses phrase table in its text form, or a model folder."
            ) from None
        if keys(source) and keys(target):
            rows.append(row)
            rules.append((keys(source), keys(target), scores, count, seen))
    if not rules:
        raise InputError(f"{path}: there is no entry with words on both sides. Give a Moses phrase table.")
    return MosesTable(PhraseTable.from_rows(rules), lines, rows)


def table_lines(table: PhraseTable) -> Iterator[str]:
    """In byte order, as Moses's tools need them."""
    escaped = replace(table, vocabulary=list(map(escape, table.vocabulary)))
    sources, targets, counts = escaped.texts(table.sources), escaped.texts(table.targets), table.counts.tolist()
    written: Counter[str] = Counter()
    for target, count in zip(targets, counts, strict=True):
        written[target] += count
    template = "%s ||| %s |||" + " %.8g" * table.scores.shape[1] + " ||| ||| %.9g %.9g %.9g\n"
    probabilities = np.exp(table.scores.astype(np.float64)).tolist()
    entries = zip(sources, targets, probabilities, table.source_counts.tolist(), counts, strict=True)
    yield from sorted(template % (old, new, *scores, written[new], seen, n) for old, new, scores, seen, n in entries)
