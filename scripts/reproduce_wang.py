"""Reproduce the tables and curves of Wang et al. (2020) on the shared names.

    python scripts/reproduce_wang.py DATA WORK               2,000 names, for a CPU
    python scripts/reproduce_wang.py DATA WORK --size gpu    all names

DATA holds names/ and the sets of pairs. Whatever is already in WORK is kept, and training resumes from its
checkpoints. The stages may run on different machines: `train` reads nothing but WORK. `score` writes WORK/tables.md.
"""

import argparse
import gzip
import json
import multiprocessing
import shutil
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from fnmatch import fnmatch
from pathlib import Path
from random import Random
from typing import Any

import torch

from smt_postedit.corpora.decoding import read_lines
from smt_postedit.corpora.mishearing import learn_confusions
from smt_postedit.corpora.pairs import read_pairs
from smt_postedit.corpora.simulator import Example, Recipe, Simulator, keys_of, patterns_for, split_patterns
from smt_postedit.editor.editor import Editor
from smt_postedit.neural.engine import NeuralEngine
from smt_postedit.neural.rewriter import Rewriter
from smt_postedit.neural.settings import Settings
from smt_postedit.neural.variants import VARIANTS
from smt_postedit.retrieval.common_words import common_words
from smt_postedit.storage.files import atomic_write
from smt_postedit.text.passages import Pair, Passage

ENGLISH = ("atis-*", "atcosim-*", "commonvoice-en-*", "dstc2", "earnings21-*", "primock57-*", "slurp")
REAL = ("whisper-dev", "whisper-test", "pocketsphinx-dev", "pocketsphinx-test")
CURVE_POINTS = (0.0, 0.25, 0.5, 0.75, 1.0)
TEST_NAMES, DEV_NAMES = 10_000, 2000


@dataclass(frozen=True)
class Size:
    """How many names the tables and the curves use, and the settings of each kind of run."""

    names: int
    curve_names: int
    sim2: Settings
    sim1: Settings
    curve: Settings
    second_opinion: Settings
    real: Settings


_CPU = Settings(batch_size=64, epochs=20, dropout=0.0, learning_rate=0.002, pieces=2000)
_QUICK = replace(_CPU, layers=2, epochs=10)
_GPU = Settings(batch_size=2048, epochs=12, dropout=0.0, learning_rate=0.003, weight_decay=0.05, pieces=32000)
_TOY = Settings(layers=1, width=16, heads=2, feed_forward=16, epochs=1, batch_size=256, draws=2)
_FOR_RESOLVING: dict[str, Any] = {"alpha": 0.3, "beta": 0.05, "running_text": 0.0}
_WIDE = replace(_GPU, **_FOR_RESOLVING, width=256, heads=4, feed_forward=1024, learning_rate=0.002)
SIZES = {
    "toy": Size(40, 20, _TOY, _TOY, _TOY, _TOY, _TOY),
    "quick": Size(2000, 400, _QUICK, _QUICK, _QUICK, *[replace(_QUICK, **_FOR_RESOLVING, epochs=5)] * 2),
    "cpu": Size(2000, 400, _CPU, _CPU, _CPU, *[replace(_CPU, **_FOR_RESOLVING, epochs=10)] * 2),
    "gpu": Size(
        100_000,
        3000,
        sim2=_GPU,
        sim1=replace(_GPU, batch_size=1024, epochs=18),
        curve=replace(_GPU, batch_size=512, epochs=30, pieces=3000),
        second_opinion=replace(_WIDE, epochs=9),
        real=replace(_WIDE, draws=24, epochs=4),
    ),
}


def read(path: Path) -> Any:
    return json.loads(gzip.decompress(path.read_bytes()))


def write(path: Path, content: object) -> None:
    with atomic_write(path) as file:
        file.write(gzip.compress(json.dumps(content).encode(), 3))


def prepare(data: Path, work: Path, size: Size) -> None:
    """Draw the names, among them those of the real misrecognitions, and learn the error patterns."""
    if (work / "prepared.json.gz").exists():
        return
    real = {name: [(p.raw, p.corrected) for p in read_pairs(data / "names" / f"{name}.tsv")] for name in REAL}
    real = {name: pairs[: size.names // 4] for name, pairs in real.items()}
    catalog = read_lines(data / "names" / "catalog.txt")
    Random(0).shuffle(catalog)
    names = list(dict.fromkeys([*(name for pairs in real.values() for _, name in pairs), *catalog]))[: size.names]
    Random(0).shuffle(names)
    files = sorted(path for pattern in ENGLISH for path in data.glob(f"{pattern}/train.tsv"))
    pairs = [pair for path in files for pair in read_pairs(path)[: 10 * size.names]]
    confusions = learn_confusions(pairs, map(keys_of, names), common_words("en"))
    confusions = patterns_for(confusions, map(keys_of, names))
    patterns = {meant: {text: float(f"{row[text]:.2g}") for text in row} for meant, row in confusions.items()}
    write(work / "prepared.json.gz", {"names": names, "real": real, "patterns": patterns})


def simulate(prepared: dict[str, Any], recipe: Recipe, count: int, part: str) -> list[Example]:
    """The train, dev or test examples of the first `count` names. The three share names, but no error pattern."""
    names = list(dict.fromkeys(filter(None, map(keys_of, prepared["names"][:count]))))
    simulator = Simulator(getattr(split_patterns(patterns_for(prepared["patterns"], names)), part))
    chosen = {"train": names, "dev": names[-DEV_NAMES:], "test": names[:TEST_NAMES]}[part]
    return simulator.examples(chosen, recipe, training=part == "train")


def real_mentions(prepared: dict[str, Any], part: str) -> list[Example]:
    return [(heard, name) for file, pairs in prepared["real"].items() if file.endswith(part) for heard, name in pairs]


def train_transformer(work: Path, folder: Path, recipe: Recipe, count: int, settings: Settings) -> dict[str, Any]:
    prepared = read(work / "prepared.json.gz")
    train, dev, test = (simulate(prepared, recipe, count, part) for part in ("train", "dev", "test"))
    rewriter = Rewriter.train(train, dev, settings, checkpoints=folder / "checkpoint")
    rewriter.save(folder / "model")
    heard, meant = ([example[side] for example in test] for side in (0, 1))
    trie = rewriter.trie([keys_of(name) for name in prepared["names"][:count]])
    return {
        "examples": len(train),
        "record": vars(rewriter.record),
        "settings": vars(rewriter.settings),
        "test": test,
        "free": rewriter.rewrite(heard),
        "constrained": rewriter.rewrite(heard, 8, trie),
        "correct names": rewriter.rewrite(meant),
    }


def train_smt(work: Path, folder: Path, recipe: Recipe, count: int) -> dict[str, Any]:
    prepared = read(work / "prepared.json.gz")
    train, dev, test = (simulate(prepared, recipe, count, part) for part in ("train", "dev", "test"))
    document = Editor.train(train, dev=dev, engine="smt").document()
    free, correct = ([keys_of(c.text) for c in document.correct([Passage(e[side]) for e in test])] for side in (0, 1))
    return {"examples": len(train), "test": test, "free": free, "correct names": correct}


def train_for_real(work: Path, folder: Path, settings: Settings) -> dict[str, Any]:
    """The model that `postedit train --engine neural --terms` makes from the catalog alone."""
    prepared = read(work / "prepared.json.gz")
    dev = [Pair(*mention) for mention in real_mentions(prepared, "dev")]
    engine = NeuralEngine.train([], dev, prepared["names"], config=settings, checkpoints=folder / "checkpoint")
    engine.save(folder / "model")
    return {"record": vars(engine.rewriter.record), "settings": vars(engine.rewriter.settings)}


def plan(size: Size) -> dict[str, tuple[Callable[..., dict[str, Any]], tuple[object, ...]]]:
    """Each run's function, and its arguments after the two folders."""
    runs: dict[str, tuple[Callable[..., dict[str, Any]], tuple[object, ...]]] = {"real": (train_for_real, (size.real,))}
    for recipe, settings, variants in (("sim2", size.sim2, VARIANTS), ("sim1", size.sim1, ("text", "sequential"))):
        for variant in variants:
            runs[f"{recipe}-{variant}"] = train_transformer, (recipe, size.names, replace(settings, variant=variant))
        runs[f"{recipe}-smt"] = train_smt, (recipe, size.names)
    runs["sim2-second-opinion"] = train_transformer, ("sim2", size.names, size.second_opinion)
    for point in CURVE_POINTS:
        for settings in (replace(size.curve, alpha=point), replace(size.curve, beta=point)):
            runs[curve_run(settings.alpha, settings.beta)] = train_transformer, ("sim2", size.curve_names, settings)
    return runs


def curve_run(alpha: float = 0.5, beta: float = 0.5) -> str:
    return f"curve-{alpha}-{beta}"


def carry_out(work: Path, size: Size, name: str, threads: int) -> None:
    torch.set_num_threads(threads)
    function, arguments = plan(size)[name]
    start = time.monotonic()
    result = function(work, work / name, *arguments)
    device = torch.cuda.get_device_name() if torch.cuda.is_available() else "CPU"
    write(work / name / "result.json.gz", result | {"device": device})
    shutil.rmtree(work / name / "checkpoint", ignore_errors=True)
    print(f"{name}: {time.monotonic() - start:.0f} s {result.get('record', '')}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--size", choices=SIZES, default="cpu")
    parser.add_argument("--stage", choices=("prepare", "train", "score"), help="run only this stage")
    parser.add_argument("--runs", nargs="+", default=["*"], help="train only these, such as 'sim2-*'")
    parser.add_argument("--jobs", type=int, default=1, help="runs trained side by side")
    parser.add_argument("--epochs", type=int, help="of the SIM1 and SIM2 runs, in place of the size's own")
    options = parser.parse_args()
    work, size = options.work, SIZES[options.size]
    if options.epochs:
        sim1, sim2 = (replace(settings, epochs=options.epochs) for settings in (size.sim1, size.sim2))
        size = replace(size, sim1=sim1, sim2=sim2)
    if options.stage in (None, "prepare"):
        prepare(options.data, work, size)
    if options.stage in (None, "train"):
        names = dict.fromkeys(name for pattern in options.runs for name in plan(size) if fnmatch(name, pattern))
        threads = max(torch.get_num_threads() // options.jobs, 1)
        jobs = [(work, size, name, threads) for name in names if not (work / name / "result.json.gz").exists()]
        with multiprocessing.get_context("spawn").Pool(options.jobs) as pool:
            pool.starmap(carry_out, jobs, chunksize=1)
    if options.stage in (None, "score"):
        from wang_tables import write_tables

        write_tables(work)


if __name__ == "__main__":
    main()
