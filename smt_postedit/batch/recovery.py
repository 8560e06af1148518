"""Getting the recogniser's own text back from text that has been through `correct`, by its table of edits."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, groupby
from pathlib import Path

from smt_postedit.batch.edit_rows import CONTEXT_CHARACTERS, EditRow
from smt_postedit.batch.edit_table import read_kept_edits
from smt_postedit.corpora.pairing import base_name
from smt_postedit.text.edits import Edit, apply_edits
from smt_postedit.text.passages import Pair

_SHORT_CONTEXT = 12  # characters


def recover_raw(pairs: Sequence[Pair], edits_path: Path | str, encoding: str | None = None) -> list[Pair]:
    """Undo the table's edits in each pair's raw text, wherever it shows them in their context.

    An edit that the editor reverted then stands as raw text that was left alone, which counts against its rule.
    """
    by_file: dict[str, list[EditRow]] = defaultdict(list)
    for _, row in read_kept_edits(edits_path, encoding):
        by_file[row.file].append(row)
    by_document: dict[str, list[int]] = defaultdict(list)
    for index, pair in enumerate(pairs):
        by_document[base_name(pair.document)].append(index)
    unnamed = [i for name in by_document.keys() - set(map(base_name, by_file)) for i in by_document[name]]
    rest = _Haystack(pairs, sorted(unnamed))
    undone: dict[int, list[Edit]] = defaultdict(list)
    for file, rows in by_file.items():
        haystack = _Haystack(pairs, by_document[base_name(file)]) if base_name(file) in by_document else rest
        for before, row, after in _as_corrected(sorted(rows, key=lambda row: (row.passage, row.start, row.end))):
            if found := haystack.find(before, row, after):
                index, start = found
                undo = Edit(start, start + len(row.new), row.new, row.old)
                if not any(undo.overlaps(other) for other in undone[index]):
                    undone[index].append(undo)
    return [_undo(pair, undone[index]) if undone.get(index) else pair for index, pair in enumerate(pairs)]


def _undo(pair: Pair, edits: Sequence[Edit]) -> Pair:
    def moved(offset: int) -> int:
        return offset + sum(len(edit.new) - len(edit.old) for edit in edits if edit.end <= offset)

    confidences = tuple((moved(start), moved(end), value) for start, end, value in pair.confidences)
    return replace(pair, raw=apply_edits(pair.raw, edits), confidences=confidences)


def _as_corrected(rows: Sequence[EditRow]) -> Iterator[tuple[str, EditRow, str]]:
    """Each row with its context as the output has it: with the neighbouring edits made. A line end marks an edge."""
    for _, group in groupby(rows, lambda row: row.passage):
        passage = list(group)
        for index, row in enumerate(passage):
            before = row.before if len(row.before) >= CONTEXT_CHARACTERS else "\n" + row.before
            after = row.after if len(row.after) >= CONTEXT_CHARACTERS else row.after + "\n"
            first, last = row.start - len(before), row.end + len(after)
            near = passage[max(index - CONTEXT_CHARACTERS, 0) : index + CONTEXT_CHARACTERS]
            for other in reversed(near):
                if other is not row and other.start >= row.end and other.start < last:
                    after = after[: other.start - row.end] + other.new + after[other.end - row.end :]
                elif other is not row and first < other.end <= row.start:
                    before = before[: max(other.start - first, 0)] + other.new + before[other.end - first :]
            yield before, row, after


class _Haystack:
    """The raw text of some pairs. They may be the lines that were corrected, or be cut anywhere."""

    def __init__(self, pairs: Sequence[Pair], indices: Sequence[int]) -> None:
        self._indices = indices
        self._lines = "\n" + "".join(pairs[index].raw + "\n" for index in indices)
        self._running = self._lines.replace("\n", " ")
        self._starts = list(accumulate((len(pairs[index].raw) + 1 for index in indices), initial=1))
        self._cursor = 0
        self._taken: set[tuple[int, int]] = set()

    def find(self, before: str, row: EditRow, after: str) -> tuple[int, int] | None:
        """The pair, and the offset in it, at which the row's new text stands. The next one after the last is best."""
        if 0 < row.passage < len(self._starts):  # the pairs may be just the lines that were corrected
            line = self._starts[row.passage - 1] - 1, self._starts[row.passage]
            origin = max(line[0], self._cursor - len(before))
            if (position := self._lines.find(before + row.new + after, origin, line[1])) >= 0:
                return self._claim(position + len(before), row)
        running = before.replace("\n", " "), after.replace("\n", " ")
        short = running[0][-_SHORT_CONTEXT:], running[1][:_SHORT_CONTEXT]
        for text, (left, right) in ((self._lines, (before, after)), (self._running, running), (self._running, short)):
            for origin in (max(self._cursor - len(left), 0), 0):
                position = text.find(left + row.new + right, origin)
                while position >= 0 and (position + len(left), row.start) in self._taken:
                    position = text.find(left + row.new + right, position + 1)
                if position >= 0:
                    return self._claim(position + len(left), row)
        return None

    def _claim(self, position: int, row: EditRow) -> tuple[int, int] | None:
        self._cursor = position
        self._taken.add((position, row.start))
        number = bisect_right(self._starts, position) - 1
        inside = 0 <= number < len(self._indices) and position + len(row.new) < self._starts[number + 1]
        return (self._indices[number], position - self._starts[number]) if inside else None
