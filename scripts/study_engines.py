"""Studies of the two phrase-based engines, each printed as a Markdown table.

usage: study_engines.py {filter,ablation,confidence,domains,select,learn} SET[:LANG]...
Each SET is a folder with train.tsv, dev.tsv and test.tsv. `confidence` and `domains` read models from $MODELS.
"""

import os
import random
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple
from unittest.mock import patch

import numpy as np

from smt_postedit import Editor, Pair, Passage
from smt_postedit.align.corpus import align_pairs
from smt_postedit.align.spellings import Spellings
from smt_postedit.cli.inputs import load_pairs
from smt_postedit.compiled.ragged import ragged
from smt_postedit.corpora.pairs import with_documents
from smt_postedit.editor import fitting, proposing
from smt_postedit.editor.calibration import outlook, set_bars
from smt_postedit.editor.candidates import Proposal
from smt_postedit.editor.knowledge import Knowledge
from smt_postedit.editor.paths import Path as EditPath
from smt_postedit.editor.paths import best_set
from smt_postedit.editor.samples import cross_fitted
from smt_postedit.editor.selection import rank_texts
from smt_postedit.phrase.engine import SmtEngine
from smt_postedit.scoring.error_rates import line_errors, wer
from smt_postedit.text.edits import apply_edits
from smt_postedit.text.passages import no_progress

ABLATION_PAIRS, FOREIGN_LINES = 2000, 250
PROPOSERS = {
    "rules": ["propose_rules"],
    "number forms": ["propose_numbers"],
    "domain sounds": ["propose_domain_sounds"],
    "general sounds": ["propose_general_sounds"],
    "past sentences": ["propose_memory"],
    "spacing": ["propose_splits", "propose_joins"],
}
FEATURES = {  # parts of their names
    "rule counts": ("rate", "made", "seen", "share", "kept"),
    "language models": ("domain", "general gain", "general match", "general fit", "gain", "fit"),
    "sound and letters": ("distance", "cost", "pattern", "fit"),
    "word frequency": ("zipf", "written", "lean"),
    "earlier text": ("window", "repeated"),
    "corrected neighbours": ("path", "changed", "neighbour", "lead", "sentence edits"),
}


class Data(NamedTuple):
    folder: Path
    lang: str

    def pairs(self, split: str) -> list[Pair]:
        return with_documents(load_pairs([self.folder / f"{split}.tsv"]))


def row(*cells: object) -> None:
    print("|", " | ".join(f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in cells), "|", flush=True)


def header(*cells: str) -> None:
    row(*cells)
    print("|---" * len(cells) + "|")


def error_rate(editor: Editor, pairs: Sequence[Pair], side: str = "raw") -> float:
    results = editor.document().correct([Passage(getattr(pair, side)) for pair in pairs])
    return wer([result.text for result in results], [pair.corrected for pair in pairs])


def filter_study(sets: list[Data]) -> None:
    header(
        "Set", "Threshold", "Rules", "Kept", *(f"WER / harm, {kind}" for kind in ("no filter", "phonetic", "random"))
    )
    for data in sets:
        pairs, test = data.pairs("train"), data.pairs("test")
        tuned = SmtEngine.train(pairs, data.pairs("dev"), lang=data.lang)
        whole = replace(SmtEngine.unfiltered(align_pairs(pairs, data.lang)), weights=tuned.weights)
        edits = np.flatnonzero(~whole.table.copies())
        dropped = np.random.default_rng(0).choice(edits, len(whole.table) - len(tuned.table), replace=False)
        by_chance = replace(whole, table=whole.table.take(np.setdiff1d(np.arange(len(whole.table)), dropped)))
        editors = [Editor(lang=data.lang).with_engine(engine) for engine in (whole, tuned, by_chance)]
        figures = (f"{error_rate(e, test):.2f} / {error_rate(e, test, 'corrected'):.2f}" for e in editors)
        row(
            data.folder.name,
            f"{tuned.threshold:g}",
            f"{len(edits):,}",
            f"{1 - len(dropped) / len(edits):.0%}",
            *figures,
        )


def silenced(propose: Callable[..., Any]) -> Callable[..., Any]:
    def empty(proposal: Proposal) -> Proposal:
        evidence = {name: np.zeros(0, np.result_type(values)) for name, values in proposal.evidence.items()}
        return Proposal(proposal.start[:0], proposal.end[:0], ragged([]), evidence)

    return lambda *given: list(map(empty, made)) if isinstance(made := propose(*given), list) else empty(made)


def variants() -> Iterator[tuple[str, list[Any]]]:
    yield "Everything", []
    for label, names in PROPOSERS.items():
        yield f"No proposer of {label}", [patch.object(proposing, n, silenced(getattr(proposing, n))) for n in names]
    stacked = fitting.stacked_rows
    for label, parts in FEATURES.items():

        def blinded(features: Any, parts: tuple[str, ...] = parts) -> Any:
            rows = stacked(features)
            rows[:, [any(part in name for part in parts) for name in features[0]]] = 0
            return rows

        yield f"No features of {label}", [patch.object(fitting, "stacked_rows", blinded)]


def ablation(sets: list[Data]) -> None:
    """Dev WER by choosers that did not see the sentence. They start from nothing: the default has seen all features."""
    table: dict[str, list[float]] = {"Raw": [], "Best that the screened edits allow": []}
    with ThreadPoolExecutor(2) as pool:
        for data in sets:
            pairs = data.pairs("train")
            corpus = align_pairs(pairs[:: max(1, len(pairs) // ABLATION_PAIRS)], data.lang)
            samples = cross_fitted(corpus, data.pairs("dev")[:600], Knowledge.build(corpus), None, 0, pool)
            for label, patches in variants():
                with ExitStack() as stack:
                    for change in patches:
                        stack.enter_context(change)
                    judged = fitting.Fitter(None, 0, pool).fit_chooser(samples, no_progress)[1]
                held_out = list(zip(samples, judged, strict=True))
                figures = outlook(held_out, set_bars(held_out), Spellings())
                table.setdefault(label, []).append(figures.after)
                if not patches:
                    dev, edits = next((s, j.edits) for s, j in held_out if s.is_dev and not s.is_correct)
                    best = edits.take(best_set(edits, EditPath(dev.corpus.raw).error_gains(edits, dev.corpus)[0]))
                    table["Raw"].append(figures.before)
                    table["Best that the screened edits allow"].append(100 * dev.errors(best).sum() / figures.words)
    header("Dev WER", *(data.folder.name for data in sets), "Mean")
    for label, rates in table.items():
        row(label, *map(float, rates), float(np.mean(rates)))


def confidence(sets: list[Data]) -> None:
    """An edit is right if it removes errors, with the others in place; one of written form, if the reference has it."""
    bands = ((0, 0.5), (0.5, 0.7), (0.7, 0.9), (0.9, 1.01))
    header("Set", *(f"Right at {low:g} to {min(high, 1):g}" for low, high in bands))
    for data in sets:
        test, editor = data.pairs("test"), Editor.load(Path(os.environ["MODELS"], f"{data.folder.name}-all"))
        outcomes = []
        for pair, result in zip(test, editor.document().correct([Passage(pair.raw) for pair in test]), strict=True):
            changes = [edit for edit in result.edits if edit.source != "written form"]
            others = [apply_edits(pair.raw, [e for e in result.edits if e is not edit]) for edit in changes]
            *without, made = line_errors([*others, result.text], [pair.corrected] * (len(others) + 1)).errors
            outcomes += [(edit.confidence, made < errors) for edit, errors in zip(changes, without, strict=True)]
            outcomes += [(e.confidence, is_written(e, pair)) for e in result.edits if e.source == "written form"]
        groups = [[right for sure, right in outcomes if low <= sure < high] for low, high in bands]
        row(data.folder.name, *(f"{np.mean(group):.1%} of {len(group):,}" if group else "none" for group in groups))


def is_written(edit: Any, pair: Pair) -> bool:
    """Whether the reference does not keep the old form."""
    left, right = (pair.raw[: edit.start].split() or [""])[-1], (pair.raw[edit.end :].split() or [""])[0]
    old, new = (f"{left}{form}{right}" if edit.kind == "punctuation" else form for form in (edit.old, edit.new))
    return new in pair.corrected or old not in pair.corrected


def domains(sets: list[Data]) -> None:
    """Each set's model on the first references of all the others: as documents, and as sentences that stand alone."""
    texts = {data: [pair.corrected for pair in data.pairs("test")[:FOREIGN_LINES]] for data in sets}
    header("Model", "Harm to documents, unguarded → guarded", "To lone sentences")
    for data in sets:
        guarded = Editor.load(Path(os.environ["MODELS"], f"{data.folder.name}-all"))
        unguarded = guarded.with_engine(replace(guarded.engine, bars=replace(guarded.engine.bars, unknown_rate=1)))
        lines = [line for other in sets if other != data for line in texts[other]]
        cells = []
        for length in (FOREIGN_LINES, 1):
            openings = [index % length == 0 for index in range(len(lines))]
            results = (
                editor.document().correct(list(map(Passage, lines)), openings) for editor in (unguarded, guarded)
            )
            cells.append(" → ".join(f"{wer([c.text for c in found], lines):.2f}" for found in results))
        row(data.folder.name, *cells)


def select(sets: list[Data]) -> None:
    """Test WER after correcting so many words: chosen by `select` in rounds, or at random (the mean of two draws)."""
    budgets = (2000, 4000, 8000)
    header("Set", *(f"{budget:,} words, select / random" for budget in budgets))
    for data in sets:
        pool, test = data.pairs("train"), data.pairs("test")
        orders = [random.Random(seed).sample(pool, len(pool)) for seed in range(2)]
        chosen, editor, cells = [], Editor(lang=data.lang), []
        for budget in budgets:
            ranked = [pool[index] for index, _ in islice(rank_texts([pair.raw for pair in pool], editor), budget)]
            chosen = within(budget, [*chosen, *ranked])
            taken = set(map(id, chosen))
            pool, editor = [pair for pair in pool if id(pair) not in taken], Editor.train(chosen, lang=data.lang)
            by_chance = [error_rate(Editor.train(within(budget, order), lang=data.lang), test) for order in orders]
            cells.append(f"{error_rate(editor, test):.2f} / {np.mean(by_chance):.2f}")
        row(data.folder.name, *cells)


def within(words: int, pairs: list[Pair]) -> list[Pair]:
    return pairs[: np.searchsorted(np.cumsum([len(pair.raw.split()) for pair in pairs]), words)]


def learn(sets: list[Data]) -> None:
    header("Set", "Training, s", "Learning the last 100 pairs, s", "WER after training", "WER after learning")
    for data in sets:
        pairs, dev, test = map(data.pairs, ("train", "dev", "test"))
        earlier = Editor.train(pairs[:-100], dev=dev, lang=data.lang)
        start = time.perf_counter()
        trained = Editor.train(pairs, dev=dev, lang=data.lang)
        middle = time.perf_counter()
        learnt = earlier.learn(pairs[-100:])
        times = middle - start, time.perf_counter() - middle
        row(data.folder.name, *times, error_rate(trained, test), error_rate(learnt, test))


if __name__ == "__main__":
    studies = {
        "filter": filter_study,
        "ablation": ablation,
        "confidence": confidence,
        "domains": domains,
        "select": select,
        "learn": learn,
    }
    if len(sys.argv) < 3 or sys.argv[1] not in studies:
        sys.exit(__doc__)
    named = (argument.partition(":") for argument in sys.argv[2:])
    studies[sys.argv[1]]([Data(Path(folder), lang or "en") for folder, _, lang in named])
