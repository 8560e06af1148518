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
from smt_postedit.scoring.cutting import cut_like
from smt_postedit.scoring.error_rates import LineErrors, line_errors
from smt_postedit.scoring.names import rank_of
from smt_postedit.scoring.normalisers import Normaliser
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


def baseline_errors(
    baseline: list[str], its_truths: Side, outputs: list[str], truths: Side, normalise: Normaliser
) -> LineErrors:
    """A baseline's errors on the lines of `truths`, however its own were ordered or cut."""
    if (its_truths.documents or truths.documents) and (its_truths.texts, its_truths.ids) != (truths.texts, truths.ids):
        return line_errors(_recut(baseline, its_truths, outputs, truths), truths.texts, normalise)
    if not (its_truths.ids and truths.ids):  # two files may end in different numbers of blank lines
        blanks = [""] * (len(truths.texts) - len(baseline))
        baseline, its_truths = [*baseline, *blanks], its_truths._replace(texts=[*its_truths.texts, *blanks])
    # Each output has its own references, since alternatives in them are settled in its favour.
    sides = (Side("the baseline", texts, its_truths.ids, []) for texts in (baseline, its_truths.texts))
    return line_errors(next(sides).arranged_like(truths), next(sides).arranged_like(truths), normalise)


def _recut(baseline: list[str], its_truths: Side, outputs: list[str], truths: Side) -> list[str]:
    theirs, ours = _lines_by_document(its_truths), _lines_by_document(truths)
    if len(theirs) == len(ours) == 1:  # each is named after its own file
        theirs = dict(zip(ours, theirs.values(), strict=True))
    if theirs.keys() != ours.keys():
        raise InputError("The baseline and the hypotheses do not cover the same references. Give both in full.")
    cut: dict[int, str] = {}
    for name, lines in ours.items():
        text = " ".join(baseline[line] for line in theirs[name])
        parts = cut_like(text, [outputs[line] for line in lines], [truths.texts[line] for line in lines])
        cut.update(zip(lines, parts, strict=True))
    return [cut[line] for line in range(len(outputs))]


def _lines_by_document(side: Side) -> dict[str, list[int]]:
    lines: dict[str, list[int]] = {}
    for line, name in enumerate(side.documents or [""] * len(side.texts)):
        lines.setdefault(name, []).append(line)
    return lines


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
