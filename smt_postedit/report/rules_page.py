"""An error analysis as tables and as a page."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial

from smt_postedit.report.analysis import Analysis, Tested, sounds_alike
from smt_postedit.report.charts import Bar, Bars
from smt_postedit.report.pages import Fact, Page
from smt_postedit.report.rules import Rule
from smt_postedit.report.tables import Cell, Column, Marked, Table
from smt_postedit.text.tokens import join_words

CLASSES: dict[str, Callable[[Rule], bool]] = {
    **{
        shape: lambda rule, shape=shape: rule.sides.shape == shape  # type: ignore[misc]
        for shape in ("one-to-one", "split", "merge", "many-to-many", "insertion", "deletion", "case")
    },
    "written-form": lambda rule: rule.form_only,
    "restores-word": lambda rule: rule.restores,
    "sounds-alike": lambda rule: _sound(rule) == "alike",
    "sounds-unlike": lambda rule: _sound(rule) == "unlike",
    "filtered": lambda rule: rule.status == "filtered",
}
TEST_CLASSES: dict[str, Callable[[Rule], bool]] = {
    "used": lambda rule: rule.fired > 0,
    "unused": lambda rule: rule.status == "kept" and not rule.fired,
    "harmful": lambda rule: rule.hurt > rule.helped,
    "unseen": lambda rule: rule.status == "unseen",
}
_USES = (Column("fired", "Fired", 0), Column("helped", "Helped", 0), Column("hurt", "Hurt", 0))


def _sound(rule: Rule) -> str:
    if rule.form_only:
        return "written form"
    return "alike" if sounds_alike(rule) else "unlike" if all(rule.sides.core) else ""


def _examples(rule: Rule) -> Marked:
    return [part for example in rule.examples for part in (("same", "\n"), *example)][1:]  # type: ignore[misc]


def rules_table(analysis: Analysis, rules: Sequence[Rule]) -> Table:
    columns = (
        *(Column("raw", "Raw"), Column("corrected", "Corrected"), Column("count", "Count", 0), Column("seen", "Of", 0)),
        *(Column("shape", "Shape", facet=True), Column("sound", "Sound", facet=True), Column("distance", "Dist.", 2)),
        *(Column("restores", "New word", facet=True), Column("status", "Status", facet=True)),
        *(_USES if analysis.tested else ()),
        Column("examples", "Examples"),
    )
    rows: list[list[Cell]] = [
        [
            *(join_words(rule.sides.old), rule.recased or join_words(rule.sides.new)),
            *(rule.count, rule.seen, rule.sides.shape, _sound(rule)),
            None if rule.distance is None else round(rule.distance, 3) + 0.0,
            *("yes" if rule.restores else "", rule.status),
            *((rule.fired, rule.helped, rule.hurt) if analysis.tested else ()),
            _examples(rule),
        ]
        for rule in rules
    ]
    note = "Count is how often training made this correction, of the times that the raw words occurred."
    return Table("rules", "Rules", columns, rows, note + " Helped and hurt are word errors." * bool(analysis.tested))


def classes_table(analysis: Analysis) -> Table:
    rows: list[list[Cell]] = []
    for name, belongs in {"all": bool, **CLASSES, **(TEST_CLASSES if analysis.tested else {})}.items():
        if rules := list(filter(belongs, analysis.rows)):
            uses = (sum(getattr(rule, column.key) for rule in rules) for column in _USES if analysis.tested)
            rows.append([name, len(rules), sum(rule.count for rule in rules), *uses])
    columns = Column("class", "Class"), Column("rules", "Rules", 0), Column("count", "Count", 0)
    return Table("classes", "Classes of rule", (*columns, *(_USES if analysis.tested else ())), rows)


def phonemes_table(analysis: Analysis) -> Table:
    columns = Column("said", "Said"), Column("heard", "Heard"), Column("count", "Count", 0), Column("share", "%", 1)
    note = "Among corrections that sound alike. % is the share of the said phoneme's confusions, and ∅ is nothing."
    return Table("phonemes", "Phoneme confusions", columns, analysis.confusions(), note)


def terms_table(analysis: Analysis) -> Table:
    columns = Column("term", "Term"), Column("missed", "Missed", 0), Column("said", "Of", 0), Column("as", "Heard as")
    note = "Names and rare words that were misheard more than once."
    return Table("terms", "Terms worth listing", columns, analysis.terms(), note)


def remaining_table(tested: Tested) -> Table:
    columns = Column("output", "Output"), Column("reference", "Reference"), Column("count", "Count", 0)
    rows: list[list[Cell]] = [
        [*map(join_words, sides), count, cause] for (sides, cause), count in tested.remaining.most_common()
    ]
    return Table("remaining", "Remaining mistakes", (*columns, Column("cause", "Cause", facet=True)), rows)


def causes(tested: Tested) -> list[tuple[str, int]]:
    counts: Counter[str] = Counter()
    for (_, cause), count in tested.remaining.items():
        counts[cause] += count
    return counts.most_common()


def tables(analysis: Analysis, rules: Sequence[Rule], only: str | None = None) -> list[Table]:
    makers: dict[str, Callable[[], Table]] = {
        "rules": partial(rules_table, analysis, rules),
        "classes": partial(classes_table, analysis),
        "terms": partial(terms_table, analysis),
        "phonemes": partial(phonemes_table, analysis),
    }
    if analysis.tested:
        makers["remaining"] = partial(remaining_table, analysis.tested)
    return [make() for key, make in makers.items() if only in (key, None)]


def facts(analysis: Analysis) -> list[Fact]:
    def share(name: str) -> str:
        return f"{sum(map(CLASSES[name], analysis.rules)) / max(len(analysis.rules), 1):.0%}"

    found = [
        Fact(f"{len(analysis.rules):,}", "rules"),
        Fact(share("sounds-alike"), "sound alike"),
        Fact(share("restores-word"), "restore a word never heard"),
    ]
    if tested := analysis.tested:
        helped, hurt = (sum(getattr(rule, name) for rule in analysis.rows) for name in ("helped", "hurt"))
        found.append(Fact(f"{tested.before.rate:.2f} → {tested.after.rate:.2f}", "WER on the test set"))
        found.append(Fact(f"{helped:,} / {hurt:,}", "word errors removed / made"))
    return found


def rules_page(name: str, analysis: Analysis, rules: Sequence[Rule]) -> Page:
    shown = tables(analysis, rules)
    shapes = Counter(rule.sides.shape for rule in analysis.rules)
    confusions = [Bar(f"{said} → {heard}", int(str(count))) for said, heard, count, _ in shown[3].rows[:6]]
    charts = [
        Bars("Rules by shape", [Bar(*item) for item in shapes.most_common()]),
        Bars("Phonemes confused (said → heard)", confusions),
        Bars(
            "Remaining mistakes by cause", [Bar(*item) for item in causes(analysis.tested)] if analysis.tested else []
        ),
    ]
    source = f"{len(analysis.corpus.pairs):,} corrected pairs" if analysis.corpus else "a phrase table"
    return Page(f"What the recogniser gets wrong: {name}", f"Learnt from {source}.", facts(analysis), charts, shown)


def summary(analysis: Analysis) -> str:
    lines = ["; ".join(map(" ".join, facts(analysis))) + "."]
    if analysis.tested and analysis.tested.remaining:
        lines.append("Remaining mistakes: " + "; ".join(f"{n:,} {cause}" for cause, n in causes(analysis.tested)) + ".")
    return "\n".join([*lines, ""])


def totals(analysis: Analysis) -> dict[str, object]:
    if not (tested := analysis.tested):
        return {}
    errors = {"errors_before": sum(tested.before.errors), "errors_after": sum(tested.after.errors)}
    return {"wer_before": tested.before.rate, "wer_after": tested.after.rate, **errors, "causes": dict(causes(tested))}
