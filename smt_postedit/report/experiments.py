"""Training for a comparison: held-out files, several seeds, and learning curves."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import product
from statistics import mean, stdev
from typing import NamedTuple

from smt_postedit.editor.editor import Editor
from smt_postedit.report.charts import Curves
from smt_postedit.report.outcomes import correct_pairs
from smt_postedit.report.tables import Cell, Column, Table
from smt_postedit.scoring.error_rates import wer
from smt_postedit.scoring.normalisers import Normaliser
from smt_postedit.terms.lists import TermList
from smt_postedit.text.errors import InputError
from smt_postedit.text.passages import Pair, Progress, no_progress


def hold_out(pairs: Sequence[Pair], share: float = 0.2) -> tuple[list[Pair], list[Pair]]:
    """Pairs to train on and pairs to test on: evenly spaced whole documents, or else the last lines."""
    names = list(dict.fromkeys(pair.document for pair in pairs))
    if len(names) > 1:
        count = min(max(round(share * len(names)), 1), len(names) - 1)
        held = {names[(index + 1) * len(names) // count - 1] for index in range(count)}
        return [p for p in pairs if p.document not in held], [p for p in pairs if p.document in held]
    if len(pairs) < 2:
        raise InputError("There are too few pairs to hold any out. Give more, or name a model with -m.")
    cut = min(max(round((1 - share) * len(pairs)), 1), len(pairs) - 1)
    return list(pairs[:cut]), list(pairs[cut:])


def sample(pairs: Sequence[Pair], size: int, seed: int) -> list[Pair]:
    """Evenly spaced pairs, from a start that the seed sets."""
    shift = seed * 7919 % max(len(pairs) // size, 1)
    return [pairs[index * len(pairs) // size + shift] for index in range(size)]


class Trial(NamedTuple):
    engine: str
    size: int
    seed: int
    wer: float


@dataclass(frozen=True)
class Experiment:
    training: Sequence[Pair]
    test: Sequence[Pair]
    dev: Sequence[Pair] = ()
    terms: TermList | tuple[()] = ()
    lang: str = "en"
    normalise: Normaliser = "basic"
    _trained: dict[str, Editor] = field(default_factory=dict, init=False)

    def model(self, engine: str) -> Editor:
        """Trained on all of the pairs, once."""
        if engine not in self._trained:
            self._trained[engine] = self._train(engine, len(self.training), 0)
        return self._trained[engine]

    def _train(self, engine: str, size: int, seed: int) -> Editor:
        pairs = sample(self.training, size, seed)
        return Editor.train(pairs, dev=self.dev, engine=engine, terms=self.terms, lang=self.lang, seed=seed)

    def trials(
        self, engines: Sequence[str], sizes: Sequence[int], seeds: int, progress: Progress = no_progress
    ) -> list[Trial]:
        """Train and test each engine at each size, with each seed."""
        settings, trials = list(product(engines, sorted(set(sizes)), range(seeds))), []
        for done, (engine, size, seed) in enumerate(settings):
            progress("Training", done, len(settings))
            editor = self._train(engine, size, seed) if seed or size < len(self.training) else self.model(engine)
            outputs = [correction.text for correction in correct_pairs(editor, self.test)]
            rate = wer(outputs, [pair.corrected for pair in self.test], self.normalise)
            trials.append(Trial(engine, size, seed, rate))
        return trials


def trials_table(trials: Sequence[Trial], raw_wer: float) -> Table:
    rates: dict[tuple[str, int], list[float]] = {}
    for trial in trials:
        rates.setdefault((trial.engine, trial.size), []).append(trial.wer)
    rows: list[list[Cell]] = []
    for setting, found in rates.items():
        spread = [stdev(found), min(found), max(found)] if len(found) > 1 else [None] * 3
        rows.append([*setting, len(found), mean(found), *spread, mean(found) - raw_wer])
    columns = (
        *(Column("engine", "Engine"), Column("pairs", "Pairs", 0), Column("seeds", "Seeds", 0)),
        *(Column("wer", "WER", 2), Column("deviation", "SD", 2), Column("lowest", "Lowest", 2)),
        *(Column("highest", "Highest", 2), Column("change", "Change", 2)),
    )
    note = "WER is the mean over the seeds, which also choose the pairs of a smaller size."
    return Table("training", "Training sizes and seeds", columns, rows, note).without_empty_columns()


def learning_curves(table: Table, raw_wer: float) -> Curves:
    series: dict[str, list[tuple[float, float]]] = {}
    for record in table.records():
        series.setdefault(record["engine"], [(0, raw_wer)]).append((record["pairs"], record["wer"]))
    return Curves("WER by amount of training", "training pairs", series)
