"""Compare the raw text, other systems and our engines on many sets, and relate each gain to the set's vocabulary.

Each SET is a folder with train.tsv, dev.tsv and test.tsv; write SET:LANG where it is not English.
"""

import argparse
from collections.abc import Iterable, Sequence
from dataclasses import replace
from math import ceil
from pathlib import Path
from statistics import correlation

import numpy as np

from smt_postedit import Editor, Pair
from smt_postedit.corpora.decoding import read_lines
from smt_postedit.corpora.pairs import read_pairs, with_documents
from smt_postedit.corpora.tables import read_table
from smt_postedit.neural.devices import pick_device
from smt_postedit.neural.settings import Settings
from smt_postedit.report.comparison import Comparison
from smt_postedit.report.systems import System
from smt_postedit.scoring.error_rates import line_errors, wer
from smt_postedit.scoring.significance import Difference, paired_test
from smt_postedit.text.edits import Edit, apply_edits, in_order, outside
from smt_postedit.text.tokens import words

ENGINES = ("smt", "neural", "auto")
SURE = 0.9
CPU_WORDS = 500_000  # that a Transformer reads on a CPU, in about five minutes


def neural_settings(training: Sequence[Pair]) -> Settings:
    """The paper's sizes on a GPU. On a CPU, a smaller model, and as much work for every set."""
    if pick_device().type == "cuda":
        return Settings(batch_size=128, epochs=30, learning_rate=0.002, alpha=0.15, beta=0.15)
    epochs = min(ceil(CPU_WORDS / sum(len(words(pair.raw)) for pair in training)), 50)
    sizes = Settings(layers=2, heads=4, feed_forward=256, batch_size=32, epochs=epochs, beam=2)
    return replace(sizes, learning_rate=0.003, dropout=0.0, alpha=0.1, beta=0.15)


def model_of(folder: Path, lang: str, engine: str, models: Path) -> Path:
    """A model is trained only if it is not there yet."""
    options = [*(["engine", engine] if engine != "auto" else []), *(["lang", lang] if lang != "en" else [])]
    path = models / "-".join([folder.name, "all", *options])
    if not path.exists():
        training, dev = (read_pairs(folder / f"{split}.tsv") for split in ("train", "dev"))
        config = neural_settings(training) if engine == "neural" else None
        Editor.train(training, dev=dev, engine=engine, lang=lang, config=config).save(path)
    return path


def corrected_lines(editor: Editor, lines: Iterable[str]) -> list[str]:
    return editor.correct("\n".join(lines)).text.split("\n")


def with_surest_edits(text: str, made: Sequence[Edit], offered: Sequence[Edit]) -> tuple[int, list[str]]:
    """How many of the offered edits are sure and touch none that is made, and the lines after both kinds."""
    added = list(outside([edit for edit in offered if edit.confidence >= SURE], made))
    return len(added), apply_edits(text, in_order([*made, *added])).split("\n")


def with_interval(difference: Difference) -> str:
    return f"{difference.change:+.2f} ({difference.interval.low:+.2f} to {difference.interval.high:+.2f})"


def vocabulary(training: Sequence[Pair], test: Sequence[Pair]) -> tuple[int, float]:
    """The distinct words of the corrected training text, and the percentage of test words that are not among them."""
    known = {key for pair in training for key in words(pair.corrected)}
    return len(known), 100 * float(np.mean([key not in known for pair in test for key in words(pair.corrected)]))


def spearman(one: Sequence[float], other: Sequence[float]) -> float:
    return correlation(*(np.argsort(np.argsort(values)).tolist() for values in (one, other)))


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    for row in (header, ["---", *["--:"] * (len(header) - 1)], *rows):
        print("|", " | ".join(map(str, row)), "|")
    print()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="+", metavar="SET")
    parser.add_argument("--models", type=Path, required=True, help="a folder in which models are kept")
    parser.add_argument("--system", action="append", default=[], metavar="NAME=FILE", help="{set} stands for a set")
    parser.add_argument("--figures", type=Path, help="columns set, system and wer, for outputs that are not at hand")
    parser.add_argument("--pages", type=Path, help="write a page for each set into this folder")
    options = parser.parse_args()
    others = dict(system.split("=", 1) for system in options.system)
    quoted = {}
    if options.figures:
        table = read_table(
            options.figures, {name: (name,) for name in ("set", "system", "wer")}, ("set", "system", "wer")
        )
        quoted = {
            (name, system): rate
            for name, system, rate in zip(*map(table.column, ("set", "system", "wer")), strict=True)
        }

    rates, additions, domains = [], [], []
    for path, _, lang in (argument.partition(":") for argument in options.sets):
        folder, lang = Path(path), lang or "en"
        test = with_documents(read_pairs(folder / "test.tsv"))
        raw, references = [pair.raw for pair in test], [pair.corrected for pair in test]
        files = {name: Path(pattern.format(set=folder.name)) for name, pattern in others.items()}
        outputs = {name: read_lines(file) for name, file in files.items() if file.exists()}
        editors = {engine: Editor.load(model_of(folder, lang, engine, options.models)) for engine in ENGINES}
        results = {engine: editor.correct("\n".join(raw)) for engine, editor in editors.items()}
        outputs |= {engine: result.text.split("\n") for engine, result in results.items()}
        before, errors = line_errors(raw, references), {n: line_errors(o, references) for n, o in outputs.items()}
        documents = [pair.document for pair in test]
        row = [folder.name, f"{before.rate:.2f}"]
        for name in (*others, *ENGINES):
            if name in errors:
                row.append(
                    f"{errors[name].rate:.2f}" + " ~" * (paired_test(before, errors[name], documents).p_value >= 0.05)
                )
            else:
                row.append(f"{quoted[folder.name, name]} †" if (folder.name, name) in quoted else "")
        row.append(with_interval(paired_test(errors["smt"], errors["auto"], documents)))
        row.append(
            " / ".join(f"{wer(corrected_lines(e, references), references, 'none'):.2f}" for e in editors.values())
        )
        rates.append(row)
        added, lines = with_surest_edits("\n".join(raw), results["auto"].edits, results["neural"].edits)
        joint = paired_test(errors["auto"], line_errors(lines, references), documents)
        additions.append([folder.name, len(results["neural"].edits), added, with_interval(joint)])
        gain = 100 * (1 - errors["auto"].rate / before.rate)
        domains.append((folder.name, len(editors["auto"].pairs), *vocabulary(editors["auto"].pairs, test), gain))
        if options.pages:
            options.pages.mkdir(parents=True, exist_ok=True)
            systems = [System.of_outputs(name, lines, test, lang) for name, lines in outputs.items()]
            Comparison(test, systems).page(folder.name).write(options.pages / f"{folder.name}.html")

    print_table(["Set", "Raw", *others, *ENGINES, "auto less smt (95%)", f"Harm, {' / '.join(ENGINES)}"], rates)
    print("~ Not significantly different from the raw text (p ≥ 0.05). † A figure from an earlier run.\n")
    print_table(
        ["Set", "neural's edits", "Sure, on words that auto leaves", "Change in auto's WER with those (95%)"], additions
    )
    domains.sort(key=lambda domain: domain[2])
    header = ["Set", "Pairs", "Vocabulary", "Unknown test words, %", "Errors that auto removes, %"]
    print_table(
        header, ([name, f"{n:,}", f"{size:,}", f"{new:.1f}", f"{gain:.1f}"] for name, n, size, new, gain in domains)
    )
    if len(domains) > 2:
        _, _, sizes, unknown, gains = zip(*domains, strict=True)
        print(
            f"Rank correlation with the gain: {spearman(sizes, gains):.2f} for the vocabulary's size, "
            f"and {spearman(unknown, gains):.2f} for the share of unknown words."
        )


if __name__ == "__main__":
    main()
