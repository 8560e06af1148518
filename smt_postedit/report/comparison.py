"""Several systems on one test set, beside the raw text."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, compress

from smt_postedit.report.charts import Bar, Bars, Curves
from smt_postedit.report.effort import Recordings, effort
from smt_postedit.report.experiments import Trial, learning_curves, trials_table
from smt_postedit.report.marking import edits_between, mark_edits
from smt_postedit.report.outcomes import edit_gains
from smt_postedit.report.pages import Fact, Page
from smt_postedit.report.systems import System
from smt_postedit.report.tables import Cell, Column, Table
from smt_postedit.scoring.error_rates import LineErrors, line_errors
from smt_postedit.scoring.normalisers import Normaliser
from smt_postedit.scoring.scores import Scores, score
from smt_postedit.scoring.significance import paired_test, resampling_unit
from smt_postedit.scoring.translation import METRICS
from smt_postedit.text.edits import Edit
from smt_postedit.text.passages import Pair
from smt_postedit.text.tokens import words

RAW, ORACLE = "raw", "n-best oracle"
_SYSTEM = Column("system", "System", facet=True)
_DIFFERENCE = (
    *(Column("change", "Change", 2), Column("change_low", "from", 2), Column("change_high", "to", 2)),
    *(Column("p_value", "p", 4), Column("better", "Lines better", 0), Column("worse", "Lines worse", 0)),
)


def _change(edit: Edit) -> tuple[str, str]:
    return edit.old.strip().lower(), edit.new.strip().lower()


@dataclass(frozen=True)
class Comparison:
    """`terms` are scored if given. `recordings` ties the pairs to cues and hours of audio."""

    test: Sequence[Pair]
    systems: Sequence[System]
    normalise: Normaliser = "basic"
    terms: Sequence[str] | None = None
    metrics: Sequence[str] = ()
    recordings: Recordings | None = None
    trials: Sequence[Trial] = ()

    @cached_property
    def _references(self) -> list[str]:
        return [pair.corrected for pair in self.test]

    @cached_property
    def _documents(self) -> list[str]:
        return [pair.document for pair in self.test]

    @cached_property
    def _all(self) -> list[System]:
        return [System(RAW, [pair.raw for pair in self.test], [()] * len(self.test)), *self.systems]

    @cached_property
    def scores(self) -> dict[str, Scores]:
        return {
            system.name: score(
                system.outputs,
                self._references,
                documents=self._documents,
                normalise=self.normalise,
                terms=self.terms,
                metrics=self.metrics,
            )
            for system in self._all
        }

    @cached_property
    def _gains(self) -> dict[str, list[tuple[str, int]]]:
        """Each system's edits, as their kind and the word errors that they removed."""
        # Engines know more or less about a change, such as that "okay" to "OK" is spelling. All get the same kind.
        edits = (edit for system in self.systems for line in system.edits for edit in line)
        styles = {_change(edit): edit.kind for edit in edits if edit.kind in ("spelling", "number", "filler")}
        found: dict[str, list[tuple[str, int]]] = {}
        for system in self._all:
            lines = zip(system.edits, edit_gains(self.test, system.edits, self.normalise), strict=True)
            found[system.name] = [
                (styles.get(_change(e), e.kind), gain) for line in lines for e, gain in zip(*line, strict=True)
            ]
        return found

    def _difference(self, baseline: str, system: str) -> list[Cell]:
        test = paired_test(self.scores[baseline].lines, self.scores[system].lines, self._documents)
        return [test.change, *test.interval, test.p_value, test.better, test.worse]

    def _oracle(self) -> LineErrors:
        """The best hypothesis of each n-best list."""
        errors = self.scores[RAW].lines.errors.copy()
        options = [(line, text) for line, pair in enumerate(self.test) for text in pair.alternatives]
        found = line_errors([text for _, text in options], [self._references[i] for i, _ in options], self.normalise)
        for (line, _), count in zip(options, found.errors, strict=True):
            errors[line] = min(errors[line], count)
        return LineErrors(errors, self.scores[RAW].lines.lengths)

    def accuracy(self) -> Table:
        rows: list[list[Cell]] = []
        for name, scores in self.scores.items():
            difference = [None] * len(_DIFFERENCE) if name == RAW else self._difference(RAW, name)
            rows.append([name, scores.wer, *scores.interval, *difference])
        if any(pair.alternatives for pair in self.test):
            oracle = self._oracle().rate
            rows.append([ORACLE, oracle, None, None, oracle - self.scores[RAW].wer, *[None] * (len(_DIFFERENCE) - 1)])
        columns = _SYSTEM, Column("wer", "WER", 2), Column("low", "from", 2), Column("high", "to", 2), *_DIFFERENCE
        note = f"95% bootstrap intervals, and a paired randomisation test, by {resampling_unit(self._documents)}."
        return Table("accuracy", "Word error rate", columns, rows, note)

    def measures(self) -> Table:
        rows: list[list[Cell]] = []
        raw = self.scores[RAW].lines.errors
        for system in self._all:
            scores = self.scores[system.name]
            spoilt = sum(1 for before, after in zip(raw, scores.lines.errors, strict=True) if after and not before)
            terms = (scores.terms.recall, scores.terms.precision) if scores.terms else (None, None)
            metrics = (scores.metrics[name].score if name in scores.metrics else None for name in METRICS)
            costs = system.harm, None if system.name == RAW else spoilt, system.words_per_second, system.megabytes
            rows.append([system.name, scores.exact_wer, scores.cer, *terms, *metrics, *costs])
        columns = (
            *(_SYSTEM, Column("exact_wer", "Exact WER", 2), Column("cer", "CER", 2)),
            *(Column("term_recall", "Term recall", 1), Column("term_precision", "Term precision", 1)),
            *(Column(name, label, 2) for name, label in METRICS.items()),
            *(Column("harm", "Harm", 2), Column("spoilt", "Lines spoilt", 0)),
            *(Column("words_per_second", "Words/s", 0), Column("megabytes", "MB", 1)),
        )
        note = "Harm is the exact WER when the input is already correct. A spoilt line had no error before."
        return Table("measures", "Other measures", columns, rows, note).without_empty_columns()

    def effort(self) -> Table:
        rows: list[list[Cell]] = []
        hours = self.recordings and self.recordings.hours
        amount = hours or sum(self.scores[RAW].lines.lengths) / 1000
        for system in self._all if self.recordings else ():
            assert self.recordings
            fixes, clean, cues = effort(system.outputs, self.test, self.recordings)
            wrong = sum(gain < 0 for _, gain in self._gains[system.name])
            rows.append([system.name, fixes / amount, wrong / amount, 100 * clean / max(cues, 1)])
        unit, key = ("hour", "hour") if hours else ("1,000 words", "thousand_words")
        columns = (
            *(_SYSTEM, Column(f"fixes_per_{key}", f"Fixes per {unit}", 0)),
            *(Column(f"wrong_edits_per_{key}", f"Wrong edits per {unit}", 1), Column("clean_cues", "Clean cues, %", 1)),
        )
        note = "A fix is a run of wrong words, and a clean cue needs none. Case and punctuation are not counted."
        return Table("effort", "Work left for an editor", columns, rows, note)

    def kinds(self) -> Table:
        rows: list[list[Cell]] = []
        total = sum(self.scores[RAW].lines.lengths)
        for name, edits in self._gains.items():
            for kind, count in Counter(kind for kind, _ in edits).most_common():
                gains = [gain for other, gain in edits if other == kind]
                right, wrong = sum(gain > 0 for gain in gains), sum(gain < 0 for gain in gains)
                rows.append([name, kind, count, right, wrong, sum(gains), 100 * sum(gains) / total])
        columns = (
            *(_SYSTEM, Column("kind", "Kind", facet=True), Column("edits", "Edits", 0), Column("right", "Right", 0)),
            *(Column("wrong", "Wrong", 0), Column("errors_removed", "Errors removed", 0), Column("gain", "Points", 2)),
        )
        return Table("kinds", "Gain by kind of edit", columns, rows)

    def seen(self) -> Table:
        """Each system by its own training pairs, or by the first model's if it has none."""
        rows: list[list[Cell]] = []
        usual = next((system.training for system in self.systems if system.training), ())
        for system in self.systems if usual else ():
            known = {tuple(words(pair.corrected)) for pair in system.training or usual}
            seen = [tuple(words(reference)) in known for reference in self._references]
            for part, chosen in (("seen", seen), ("unseen", [not line for line in seen])):
                before, after = (
                    LineErrors(*(list(compress(column, chosen)) for column in self.scores[name].lines))
                    for name in (RAW, system.name)
                )
                if any(before.lengths):
                    rows.append([system.name, part, sum(chosen), before.rate, after.rate, after.rate - before.rate])
        columns = (
            *(_SYSTEM, Column("part", "Sentences"), Column("lines", "Lines", 0), Column("raw_wer", "Raw WER", 2)),
            *(Column("wer", "WER", 2), Column("change", "Change", 2)),
        )
        return Table("seen", "Sentences seen and unseen in training", columns, rows)

    def head_to_head(self) -> Table:
        names = combinations((system.name for system in self.systems), 2)
        rows: list[list[Cell]] = [[name, other, *self._difference(other, name)] for other, name in names]
        return Table("pairs", "System against system", (_SYSTEM, Column("against", "Against"), *_DIFFERENCE), rows)

    def lines(self) -> Table:
        rows: list[list[Cell]] = []
        raw = self.scores[RAW].lines.errors
        for system in self.systems:
            changed = zip(
                self.test, system.outputs, system.edits, raw, self.scores[system.name].lines.errors, strict=True
            )
            for number, (pair, output, edits, before, after) in enumerate(changed, 1):
                if edits:
                    outcome = "better" if after < before else "worse" if after > before else "same"
                    shown = mark_edits(pair.raw, edits), mark_edits(output, edits_between(output, pair.corrected))
                    rows.append([system.name, pair.id or str(number), outcome, after - before, *shown])
        columns = (
            *(_SYSTEM, Column("id", "Line"), Column("outcome", "Outcome", facet=True), Column("change", "Errors", 0)),
            *(Column("edits", "What the system changed"), Column("left", "What is left to fix")),
        )
        return Table("lines", "Changed lines", columns, rows)

    @cached_property
    def tables(self) -> list[Table]:
        """Every table that has rows, but for the changed lines."""
        training = trials_table(self.trials, self.scores[RAW].wer)
        found = (
            self.effort(),
            self.accuracy(),
            self.measures(),
            self.head_to_head(),
            self.kinds(),
            self.seen(),
            training,
        )
        return [table for table in found if table.rows]

    def page(self, title: str) -> Page:
        best = min(self.systems, key=lambda system: self.scores[system.name].wer).name
        before, after, tables = self.scores[RAW], self.scores[best], {table.key: table for table in self.tables}
        facts: list[Fact] = []
        if work := tables.get("effort"):
            _, fixes, wrong, _ = (column.heading.lower() for column in work.columns)
            old, new = (next(row for row in work.rows if row[0] == name) for name in (RAW, best))
            facts += Fact(f"{old[1]:,.0f} → {new[1]:,.0f}", fixes), Fact(f"{new[2]:,.1f}", wrong)
            facts.append(Fact(f"{old[3]:.0f}% → {new[3]:.0f}%", "cues with no word to fix"))
        facts.append(Fact(f"{before.wer:.2f} → {after.wer:.2f}", f"WER, raw → {best}"))
        *_, p_value, better, worse = self._difference(RAW, best)
        facts.append(Fact(f"{better:,} / {worse:,}", f"lines better / worse (p\u00a0=\u00a0{p_value:.4f})"))
        kinds = [Bar(row["kind"], row["gain"]) for row in self.kinds().records() if row["system"] == best]
        charts: list[Bars | Curves] = [
            Bars("WER, with 95% intervals", [Bar(n, s.wer, s.interval) for n, s in self.scores.items()], 2),
            Bars(f"WER points gained by kind of edit: {best}", kinds, 2),
        ]
        if len({trial.size for trial in self.trials}) > 1:
            charts.append(learning_curves(tables["training"], before.wer))
        signatures = " ".join([before.signature, *(f"{METRICS[n]} {m.signature}" for n, m in before.metrics.items())])
        summary = f"{len(self.test):,} test lines with {sum(before.lines.lengths):,} words. {signatures}"
        return Page(title, summary, facts, charts, [*self.tables, self.lines()])
