"""Measure term lists in running text: recall and precision, harm to correct text, and speed.

usage: python scripts/bench_terms.py DATA {quality,harm,speed} [--split test]
"""

import argparse
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

from term_trials import SETS, drawn_list

from smt_postedit import Editor, Passage
from smt_postedit.corpora.decoding import read_lines
from smt_postedit.corpora.pairs import read_pairs
from smt_postedit.scoring.error_rates import wer
from smt_postedit.scoring.names import term_scores

EARNINGS_LIST = "earnings21-terms/terms.txt"


def corrected(lines: Sequence[str], terms: Sequence[str], lang: str = "en") -> list[str]:
    return [result.text for result in Editor(terms, lang=lang).document().correct([Passage(line) for line in lines])]


def quality(data: Path, split: str) -> None:
    """Lists of 1,000: some of the names and rare words that a set's references have, look-alikes and others."""
    catalog = read_lines(data / "names/catalog.txt")
    print("| Set | Term recall | Term precision | WER |\n|---|---|---|---|")
    for name, lang in SETS.items():
        pairs = read_pairs(data / name / f"{split}.tsv")
        terms = drawn_list(pairs, lang, 1000, catalog, random.Random(1))
        raw, references = [pair.raw for pair in pairs], [pair.corrected for pair in pairs]
        output = corrected(raw, terms, lang)
        before, after = (term_scores(lines, references, terms) for lines in (raw, output))
        print(
            f"| {name} | {before.recall:.1f} → {after.recall:.1f} | {before.precision:.1f} → {after.precision:.1f} "
            f"| {wer(raw, references):.2f} → {wer(output, references):.2f} |"
        )


def harm(data: Path, split: str) -> None:
    """The share of words that change in correct text, under lists that have nothing to do with it."""
    lists = read_lines(data / EARNINGS_LIST), read_lines(data / "names/catalog.txt")
    editors = [Editor(terms) for terms in lists]
    print("| References | Earnings-21 list | 100,000 names |\n|---|---|---|")
    for name in [name for name, lang in {**SETS, "dstc2": "en"}.items() if lang == "en" and "earnings" not in name]:
        passages = [Passage(pair.corrected) for pair in read_pairs(data / name / f"{split}.tsv")]
        outputs = [[result.text for result in editor.document().correct(passages)] for editor in editors]
        print(f"| {name} |", *(f"{wer(output, [p.text for p in passages]):.3f}% |" for output in outputs))


def speed(data: Path, split: str) -> None:
    """The whole command, start-up and indexing included."""
    catalog, folder = read_lines(data / "names/catalog.txt"), tempfile.TemporaryDirectory()
    text, terms = Path(folder.name, "input.txt"), Path(folder.name, "terms.txt")
    names = [f"earnings21-{engine}/{part}.tsv" for engine in ("google", "amazon") for part in ("train", "dev", split)]
    lines = [pair.raw for name in names for pair in read_pairs(data / name)]
    print("| Terms | Words | Seconds | Words a second |\n|---|---|---|---|")
    with folder:
        for size, given in (1000, lines[:1]), (1000, lines), (100_000, lines[:1]), (100_000, lines):
            text.write_text("\n".join(given) + "\n", "utf-8")
            terms.write_text("\n".join(random.Random(0).sample(catalog, size)), "utf-8")
            start = time.perf_counter()
            command = [sys.executable, "-m", "smt_postedit", "correct", str(text), "--terms", str(terms)]
            subprocess.run(command, check=True, capture_output=True)
            seconds, words = time.perf_counter() - start, sum(len(line.split()) for line in given)
            print(f"| {size:,} | {words:,} | {seconds:.2f} | {words / seconds:,.0f} |")


if __name__ == "__main__":
    measures = {measure.__name__: measure for measure in (quality, harm, speed)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("measure", choices=measures)
    parser.add_argument("--split", default="test")
    options = parser.parse_args()
    measures[options.measure](options.data, options.split)
