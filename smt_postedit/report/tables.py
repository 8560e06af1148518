"""One table type, written for a terminal, a spreadsheet, JSON or LaTeX."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from rich.cells import cell_len

from smt_postedit.corpora import spreadsheets

Mark = Literal["same", "old", "new", "doubted"]
Marked = list[tuple[Mark, str]]
"""Text in stretches: kept, removed, added, or suggested but not added."""
Cell = spreadsheets.Cell | Marked

_BRACKETS = {"same": "{}", "old": "[-{}-]", "new": "{{+{}+}}", "doubted": "{{?{}?}}"}
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e]")
_LATEX = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "*": "{*}"}
)


class Column(NamedTuple):
    """`decimals` makes it a column of numbers. A `facet` has few values, which a page offers as a menu."""

    key: str
    heading: str
    decimals: int | None = None
    facet: bool = False


@dataclass(frozen=True)
class Table:
    key: str
    title: str
    columns: Sequence[Column]
    rows: Sequence[Sequence[Cell]]
    note: str = ""

    @property
    def keys(self) -> list[str]:
        return [column.key for column in self.columns]

    def only(self, keys: Iterable[str]) -> "Table":
        wanted = set(keys)
        kept = [index for index, key in enumerate(self.keys) if key in wanted]
        rows = [[row[index] for index in kept] for row in self.rows]
        return Table(self.key, self.title, [self.columns[index] for index in kept], rows, self.note)

    def without_empty_columns(self) -> "Table":
        filled = (key for index, key in enumerate(self.keys) if any(row[index] is not None for row in self.rows))
        return self.only(filled) if self.rows else self

    def plain_rows(self) -> Iterator[list[spreadsheets.Cell]]:
        return ([_plain(cell) for cell in row] for row in self.rows)

    def records(self) -> list[dict[str, Any]]:
        keys = self.keys
        return [dict(zip(keys, row, strict=True)) for row in self.plain_rows()]

    def tsv(self) -> str:
        return spreadsheets.format_table(self.keys, self.plain_rows())

    def _shown(self) -> list[list[str]]:
        body = [list(map(_show, row, self.columns)) for row in self.plain_rows()]
        return [[column.heading for column in self.columns], *body]

    def text(self) -> str:
        """Aligned columns under the title."""
        rows = self._shown()
        widths = [max(map(cell_len, cells)) for cells in zip(*rows, strict=True)]
        lines = [self.title]
        for row in rows:
            padded = []
            for cell, column, width in zip(row, self.columns, widths, strict=True):
                padding = " " * (width - cell_len(cell))
                padded.append(cell + padding if column.decimals is None else padding + cell)
            lines.append(("  " + "  ".join(padded)).rstrip())
        return "\n".join([*lines, *filter(None, [self.note]), ""])

    def latex(self) -> str:
        """A table for the booktabs package."""
        header, *body = (" & ".join(cell.translate(_LATEX) for cell in row) + r" \\" for row in self._shown())
        alignment = "".join("l" if column.decimals is None else "r" for column in self.columns)
        caption = f"{self.title}. {self.note}".strip().translate(_LATEX)
        opening = (r"\begin{table}", r"\centering", rf"\caption{{{caption}}}", rf"\begin{{tabular}}{{{alignment}}}")
        rules = (r"\toprule", header, r"\midrule", *body, r"\bottomrule")
        return "\n".join([*opening, *rules, r"\end{tabular}", r"\end{table}", ""])


def _plain(cell: Cell) -> spreadsheets.Cell:
    if isinstance(cell, list):
        return "".join(_BRACKETS[mark].format(text) for mark, text in cell)
    return round(cell, 4) if isinstance(cell, float) else cell


def _show(cell: spreadsheets.Cell, column: Column) -> str:
    if isinstance(cell, str):
        return _CONTROL.sub(" ", cell)
    return "" if cell is None else f"{cell:z,.{column.decimals or 0}f}"
