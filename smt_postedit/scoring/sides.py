"""Reading hypotheses and references from tables, lists of utterances and `resolve`'s output."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from smt_postedit.corpora.decoding import display_name, read_text, split_lines
from smt_postedit.corpora.formats.detection import detect_format, read_transcript
from smt_postedit.corpora.formats.lines import PlainText
from smt_postedit.corpora.json_values import json_records
from smt_postedit.corpora.pairs import PAIR_COLUMNS, with_documents
from smt_postedit.corpora.tables import TABLE_SUFFIXES, NoHeaderError, read_table
from smt_postedit.scoring.error_rates import LineErrors
from smt_postedit.scoring.names import rank_of
from smt_postedit.text.errors import InputError
from smt_postedit.text.passages import Pair

_COLUMNS = PAIR_COLUMNS | {"output": ("output", "hyp", "hypothesis", "pred_text", "prediction", "text", "raw")}
_MAYBE_ID = re.compile(r"\S*\d")
_MATCHES = re.compile(r'[\s[]*\{.*"matches"\s*:', re.DOTALL)


class Side(NamedTuple):
    """Lines of text. `ids` and `documents` have one entry for each, or are empty."""

    name: str
    texts: list[str]
    ids: list[str]
    documents: list[str]

    @classmethod
    def of_references(cls, name: str, pairs: Sequence[Pair]) -> "Side":
        ids, documents = [pair.id for pair in pairs], [pair.document for pair in pairs]
        return cls(
            name, [pair.corrected for pair in pairs], ids if all(ids) else [], documents if any(documents) else []
        )

    def arranged_like(self, other: "Side") -> list[str]:
        """The texts in the other side's order: by id if both have ids, else as they stand."""
        if not (self.ids and other.ids) or self.ids == other.ids:
            shared = len(other.texts)
            if len(self.texts) < shared or any(text.strip() for text in self.texts[shared:]):
                raise InputError(
                    f"{self.name} has {len(self.texts):,} lines and {other.name} has {shared:,}. "
                    "They are joined by order, so give one line for each."
                )
            return self.texts[:shared]
        by_id = dict(zip(self.ids, self.texts, strict=True))
        if len(by_id) < len(self.ids) or len(set(other.ids)) < len(other.ids):
            raise InputError(f"{self.name} or {other.name} uses an id twice. Make the ids unique.")
        if odd := by_id.keys() ^ set(other.ids):
            raise InputError(
                f"{len(odd):,} ids, such as {min(odd)!r}, are in only one of {self.name} and {other.name}. "
                "Give both files the same ids."
            )
        return [by_id[id_] for id_ in other.ids]


def documents_of(side: Side) -> list[str]:
    """Each line's document, where the file names it or its ids show it."""
    return side.documents or [pair.document for pair in with_documents([Pair("", "", id_) for id_ in side.ids])]


def side_by_side(
    one: LineErrors, one_side: Side, other: LineErrors, other_side: Side
) -> tuple[LineErrors, LineErrors, list[str]]:
    """Two outputs' errors on the same units, with each unit's document.

    The units are lines where both were scored on the same ones, and else whole documents, however they were cut.
    """
    same_ids = sorted(one_side.ids) == sorted(other_side.ids)
    if same_ids and (one_side.texts == other_side.texts or not other_side.documents):
        if one_side.ids != other_side.ids:
            order = list(map({id_: line for line, id_ in enumerate(one_side.ids)}.__getitem__, other_side.ids))
            one = LineErrors(*([column[line] for line in order] for column in one))
        return one, other, documents_of(other_side)
    names = sorted(set(other_side.documents))
    if not names or set(one_side.documents) != set(names):
        raise InputError("The baseline and the hypotheses do not cover the same references. Give both in full.")
    return _by_document(one, one_side, names), _by_document(other, other_side, names), names


def _by_document(lines: LineErrors, side: Side, names: list[str]) -> LineErrors:
    errors, lengths = dict.fromkeys(names, 0), dict.fromkeys(names, 0)
    for name, wrong, length in zip(side.documents, *lines, strict=True):
        errors[name] += wrong
        lengths[name] += length
    return LineErrors(list(errors.values()), list(lengths.values()))


def is_table(path: Path) -> bool:
    """Whether a file is sure to be a table. JSON may be a recogniser's transcript."""
    return path.suffix.lower() in TABLE_SUFFIXES and "json" not in path.suffix.lower() and not path.is_dir()


def read_side(path: Path, column: str, encoding: str | None = None, format: str | None = None) -> Side:
    """The `column`, "raw", "output" or "corrected", of a table, or the utterances of any other file."""
    if path.suffix.lower() in TABLE_SUFFIXES:
        try:
            wanted = {name: _COLUMNS[name] for name in (column, "id", "document")}
            table = read_table(path, wanted, (column,), encoding)
            ids, documents = (table.column(name) if name in table else [] for name in ("id", "document"))
            return Side(table.name, table.column(column), ids if all(ids) else [], documents)
        except NoHeaderError:
            if is_table(path):
                raise
    transcript = read_transcript(path, encoding, format, column == "corrected")
    texts = [passage.text for passage in transcript.passages]
    if any(transcript.ids):
        texts = [text for text, id_ in zip(texts, transcript.ids, strict=True) if id_]
    return Side(transcript.name, texts, list(filter(None, transcript.ids)), [])


def plain_lines(path: Path, encoding: str | None, format: str | None) -> list[str] | None:
    """The lines of a file with no ids, times or speakers, without the cost of reading it as a transcript."""
    if not path.is_file() or path.suffix.lower() in (*TABLE_SUFFIXES, ".docx") or format not in (None, "text"):
        return None
    text = read_text(path, encoding)
    if detect_format(text, str(path)) != "text" or _MAYBE_ID.match(text):
        return None
    lines = split_lines(text)
    labelled = PlainText("\n".join(line for line in lines if line[:1] in "[S"), str(path))
    return lines if labelled.lines == [passage.text for passage in labelled.passages] else None


def holds_matches(path: Path) -> bool:
    """Whether a file is what `postedit resolve` writes."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        head = file.read(4096)
    return _MATCHES.match(head.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe").decode("latin-1")) is not None


def read_matches(path: Path, truths: Side, encoding: str | None = None) -> tuple[list[str], list[int]]:
    """Each mention's best name, and the rank of its right one, which the references give by name or by id."""
    name = display_name(path)
    lists = []
    for line, record in json_records(read_text(path, encoding), name):
        try:
            lists.append([(str(match["name"]), str(match.get("id"))) for match in record["matches"]])
        except (KeyError, TypeError):
            raise InputError(f'{name}:{line}: expected "matches", each with a "name". Run resolve again.') from None
    best, ranks = [], []
    wanted = truths.arranged_like(Side(name, [""] * len(lists), [], []))
    for matches, truth in zip(lists, wanted, strict=True):
        ids = [id_ for _, id_ in matches]
        rank = ids.index(truth.strip()) + 1 if truth.strip() in ids else rank_of(truth, [name for name, _ in matches])
        best.append(truth if rank == 1 else matches[0][0] if matches else "")
        ranks.append(rank)
    return best, ranks
