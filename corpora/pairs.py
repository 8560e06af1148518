"""Tables of a recogniser's text beside its correction."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from smt_postedit.corpora.json_values import as_number
from smt_postedit.corpora.tables import Table, read_table
from smt_postedit.text.errors import InputError
from smt_postedit.text.passages import Pair
from smt_postedit.text.tokens import words

# Either side may go by one of these names, as long as the other says which it is.
_NEUTRAL = ("text", "transcript", "transcription", "sentence", "output")
PAIR_COLUMNS = {
    "raw": (
        *("raw", "hyp", "hypothesis", "pred_text", "prediction", "predicted", "pred", "asr", "raw_text", "asr_text"),
        *("asr_output", "asr_transcript", "raw_transcript", "hypotheses", "recognized", "recognised", "heard"),
        *("original", "original_text", "source", "src", "before", "input", *_NEUTRAL),
    ),
    "corrected": (
        *("corrected", "ref", "reference", "corrected_text", "corrected_transcript", "correction", "references"),
        *("ground_truth", "truth", "gold", "edited", "edited_text", "final", "target", "tgt", "after", *_NEUTRAL),
    ),
    "id": ("id", "utt_id", "utterance_id", "utt", "uid", "key", "segment_id", "audio_filepath"),
    "document": ("document", "doc", "document_id", "doc_id", "recording", "recording_id"),
    "confidences": ("confidences",),
}
_SAMPLE_ROWS = 200
_NUMBERED = (re.compile(r"(.+)[-_.:#]\d+"), re.compile(r"(.+)[-_]\d+[-_]\d+"))


def read_pairs(path: Path | str, encoding: str | None = None) -> list[Pair]:
    """Read the columns `raw` and `corrected`, and `id`, `document` and `confidences` if they are there."""
    if Path(path).is_dir() or Path(path).suffix.lower() in (".srt", ".vtt", ".ctm", ".trn", ".docx"):
        raise InputError(f"{path} is not a table of pairs. Give transcripts and folders with --raw and --corrected.")
    table = read_table(path, PAIR_COLUMNS, ("raw", "corrected"), encoding)
    headings = [table.heading(side) for side in ("raw", "corrected") if side in table]
    if headings and all(heading.lower() in _NEUTRAL for heading in headings):
        raise InputError(
            f"{table.name}: cannot tell which of {headings[0]!r} and {headings[1]!r} is the recogniser's. "
            "Name the columns raw and corrected."
        )
    columns = [table.column(name) for name in ("raw", "corrected", "id", "document")]
    for name, cells in zip(("raw", "corrected"), columns, strict=False):
        if len(cells) > 1 and not any(cells):
            raise InputError(f"{table.name}: the {name} column is empty in every row. Check the column names.")
    _refuse_wrong_column(table)
    pairs = [
        Pair(_one_line(raw), _one_line(fixed), id_, document)
        for raw, fixed, id_, document in zip(*columns, strict=True)
    ]
    if "confidences" in table:
        cells = table.column("confidences")
        pairs = [replace(p, confidences=_confidences(p.raw, cells[i], table, i)) for i, p in enumerate(pairs)]
    return pairs


def _refuse_wrong_column(table: Table) -> None:
    """Headings such as source and ref also stand over a recording's origin or number, beside the real text."""

    def shared(first: int, second: int) -> int:
        return sum(len(set(words(row[first])) & set(words(row[second]))) for row in table.rows[:_SAMPLE_ROWS])

    for side, other in (("raw", "corrected"), ("corrected", "raw")):
        for rival in () if table.is_headed(side, [side]) else table.unused(PAIR_COLUMNS[side]):
            if shared(rival, table.positions[other]) > 4 * shared(table.positions[side], table.positions[other]):
                raise InputError(
                    f"{table.name}: cannot tell whether {table.heading(side)!r} or {table.header[rival].strip()!r} "
                    f"is the {side} text. Name that column {side}."
                )


def _one_line(text: str) -> str:
    return text if text.isprintable() else re.sub(r"[\t\r\n]+", " ", text)


def _confidences(raw: str, cell: str, table: Table, row: int) -> tuple[tuple[int, int, float], ...]:
    values = [as_number(value) for value in cell.strip("[]").replace(", ", " ").split()]
    spans = [match.span() for match in re.finditer(r"\S+", raw)]
    numbers = [value for value in values if value is not None and 0 <= value <= 1]
    if values and not len(values) == len(numbers) == len(spans):
        raise InputError(
            f"{table.place(row)}: expected {len(spans)} confidences from 0 to 1, one for each raw word, "
            f"found {cell!r:.60}. Mend the cell or leave it empty."
        )
    return tuple((*span, number) for span, number in zip(spans, numbers, strict=False))


def format_pairs(pairs: Iterable[Pair]) -> str:
    """A TSV table of ids and texts that `read_pairs` reads back."""
    rows = ("\t".join(map(_one_line, (pair.id, pair.raw, pair.corrected))) + "\n" for pair in pairs)
    return "id\traw\tcorrected\n" + "".join(rows)


def with_documents(pairs: Sequence[Pair]) -> list[Pair]:
    """Fill in `document` where ids show one, as CALL-0012 does.

    They do if most ids end in a number, and the stems before it make several groups that each stand together.
    """
    for pattern in _NUMBERED:
        stems = [match[1] if (match := pattern.fullmatch(pair.id)) else "" for pair in pairs]
        sizes = Counter(filter(None, stems))
        runs = sum(stem != before for before, stem in zip(["", *stems], stems, strict=False) if stem)
        if sizes.total() >= 0.9 * len(pairs) and 2 <= len(sizes) <= len(pairs) / 2 and runs <= 2 * len(sizes):
            return [p if p.document else replace(p, document=stem) for p, stem in zip(pairs, stems, strict=True)]
    return list(pairs)
