"""Compare the raw text, other systems and our engines on many sets, and relate each gain to the set's vocabulary.

Each SET is a folder with train.tsv, dev.tsv and test.tsv; write SET:LANG where it is not English.
"""

import argparse
from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import correlation

import numpy as np

from smt_postedit import Editor, Pair
from smt_postedit.corpora.decoding import read_lines
from smt_postedit.corpora.pairs import read_pairs, with_documents
from smt_postedit.corpora.tables import read_table
from smt_postedit.report.comparison import Comparison
from smt_postedit.report.systems import System
from smt_postedit.scoring.error_rates import line_errors, wer
from smt_postedit.scoring.significance import paired_test
from smt_postedit.text.tokens import words

ENGINES = ("smt", "auto")


def model_of(folder: Path, lang: str, engine: str, models: Path) -> Path:
    """A model is trained only if it is not there yet."""
    options = [*(["engine", engine] if engine != "auto" else []), *(["lang", lang] if lang != "en" else [])]
    path = models / "-".join([folder.name, "all", *options])
    if not path.exists():
        training, dev = (read_pairs(folder / f"{split}.tsv") for split in ("train", "dev"))
        Editor.train(training, dev=dev, engine=engine, lang=lang).save(path)
    return path


def corrected_lines(editor: Editor, lines: Iterable[str]) -> list[str]:
    return editor.correct("\n".join(lines)).text.split("\n")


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

    rates, domains = [], []
    for path, _, lang in (argument.partition(":") for argument in options.sets):
        folder, lang = Path(path), lang or "en"
        test = with_documents(read_pairs(folder / "test.tsv"))
        raw, references = [pair.raw for pair in test], [pair.corrected for pair in test]
        files = {name: Path(pattern.format(set=folder.name)) for name, pattern in others.items()}
        outputs = {name: read_lines(file) for name, file in files.items() if file.exists()}
        editors = {engine: Editor.load(model_of(folder, lang, engine, options.models)) for engine in ENGINES}
        outputs |= {engine: corrected_lines(editor, raw) for engine, editor in editors.items()}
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
        test_of_auto = paired_test(errors["smt"], errors["auto"], documents)
        row.append(
            f"{test_of_auto.change:+.2f} ({test_of_auto.interval.low:+.2f} to {test_of_auto.interval.high:+.2f})"
        )
        row.append(
            " / ".join(f"{wer(corrected_lines(e, references), references, 'none'):.2f}" for e in editors.values())
        )
        rates.append(row)
        gain = 100 * (1 - errors["auto"].rate / before.rate)
        domains.append((folder.name, len(editors["auto"].pairs), *vocabulary(editors["auto"].pairs, test), gain))
        if options.pages:
            options.pages.mkdir(parents=True, exist_ok=True)
            systems = [System.of_outputs(name, lines, test, lang) for name, lines in outputs.items()]
            Comparison(test, systems).page(folder.name).write(options.pages / f"{folder.name}.html")

    print_table(["Set", "Raw", *others, *ENGINES, "auto less smt (95%)", "Harm, smt / auto"], rates)
    print("~ Not significantly different from the raw text (p ≥ 0.05). † A figure from an earlier run.\n")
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
