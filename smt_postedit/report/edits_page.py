"""The page of one run of `correct`."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from smt_postedit.report.charts import Bar, Bars
from smt_postedit.report.marking import mark_edits, mark_in_context, whole_words
from smt_postedit.report.pages import Fact, Page
from smt_postedit.report.tables import Cell, Column, Table
from smt_postedit.text.edits import Edit, EditedPassage, in_order

_CONTEXT = 60
_EDIT_COLUMNS = (
    Column("place", "Place"),
    Column("edit", "Edit"),
    Column("status", "Status", facet=True),
    Column("kind", "Kind", facet=True),
    Column("source", "Source", facet=True),
    Column("confidence", "Confidence", 2),
    Column("reason", "Reason"),
)
_TEXT_COLUMNS = (Column("place", "Place"), Column("edits", "Edits", 0), Column("text", "Text"))


def edits_page(title: str, passages: Iterable[EditedPassage]) -> Page:
    rows: list[list[Cell]] = []
    texts: list[list[Cell]] = []
    made: list[Edit] = []
    changes: Counter[str] = Counter()
    for places, text, edits, suggestions in passages:
        made += edits
        if text.strip():
            texts.append([places[0], len(edits), mark_edits(text, edits)])
        doubted = set(suggestions).difference(edits)
        for edit in in_order({*edits, *doubted}):
            start, end, new = whole_words(text, edit)
            if edit not in doubted:
                changes[f"{text[start:end].strip() or '∅'} → {new.strip() or '∅'}"] += 1
            shown = mark_in_context(text, start, end, new, _CONTEXT, "doubted" if edit in doubted else "new")
            status = "suggested" if edit in doubted else "made"
            place = places[edit.start]
            rows.append([place, shown, status, edit.kind, edit.source, round(float(edit.confidence), 3), edit.reason])
    changed = sum(1 for _, count, _ in texts if count)
    facts = [Fact(f"{len(made):,}", "edits made"), Fact(f"{changed:,} of {len(texts):,}", "passages changed")]
    if len(rows) > len(made):
        facts.append(Fact(f"{len(rows) - len(made):,}", "edits suggested"))
    kinds = Counter(edit.kind for edit in made)
    charts = [
        Bars("Edits by kind", [Bar(*item) for item in kinds.most_common()]),
        Bars("Commonest edits", [Bar(*item) for item in changes.most_common(7)]),
    ]
    tables = [Table("edits", "Edits", _EDIT_COLUMNS, rows), Table("text", "Text", _TEXT_COLUMNS, texts)]
    return Page(title, "What was changed, and why.", facts, charts, tables)


def write_edits_page(path: Path | str, title: str, passages: Iterable[EditedPassage]) -> None:
    edits_page(title, passages).write(path)
