"""Fit the chooser that ships with the package, from which every user's own chooser starts.

usage: fit_default_chooser.py SET[:LANG]...
Each SET is a folder with train.tsv, and perhaps train.nbest.jsonl. Nothing else in it is read.
Knowledge is built from parts of every size, so that the default serves three pairs as well as ten thousand.
"""

import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from smt_postedit.align.corpus import align_pairs
from smt_postedit.align.folds import assign_folds
from smt_postedit.cli.console import progress_bars
from smt_postedit.cli.inputs import load_pairs
from smt_postedit.corpora.pairs import with_documents
from smt_postedit.editor.fitting import DEFAULTS, Fitter
from smt_postedit.editor.knowledge import Knowledge
from smt_postedit.editor.samples import Sample, read_held_out

# The pairs that knowledge is built from, and the held-out words that are read with it.
SIZES = ((10, 2000), (30, 3000), (100, 5000), (400, 10_000), (2000, 20_000), (10_000, 30_000))
# So much text supports more trees than one user's pairs do.
FORESTS = {"screen": {"trees": 60}, "value": {"trees": 300, "learning_rate": 0.08}, "confidence": {"trees": 80}}


def samples_of(folder: Path, lang: str) -> Iterator[Sample]:
    pairs = with_documents(load_pairs([folder / "train.tsv"], nbest=list(folder.glob("train.nbest.jsonl"))))
    folds = assign_folds(pairs, (), len(SIZES))
    for fold, (size, words) in enumerate(SIZES):
        rest = [pair for pair, own in zip(pairs, folds, strict=True) if own != fold]
        held_out = [pair for pair, own in zip(pairs, folds, strict=True) if own == fold]
        count = np.searchsorted(np.cumsum([len(pair.raw.split()) for pair in held_out]), words)
        knowledge = Knowledge.build(align_pairs(rest[:: max(1, len(rest) // size)], lang))
        yield from read_held_out(align_pairs(held_out[:count], lang), knowledge, fold, correct_words=words // 3)


def main(arguments: list[str]) -> None:
    sets = [(Path(folder), lang or "en") for folder, _, lang in (argument.partition(":") for argument in arguments)]
    samples = [sample for folder, lang in sets for sample in samples_of(folder, lang)]
    with ThreadPoolExecutor(2) as pool, progress_bars() as progress:
        chooser, _ = Fitter(None, 0, pool, most_rows=900_000, overrides=FORESTS).fit_chooser(samples, progress)
    np.savez_compressed(DEFAULTS, allow_pickle=False, **chooser.arrays())


if __name__ == "__main__":
    main(sys.argv[1:])
