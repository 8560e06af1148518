"""Time every command, Python call and endpoint: on one line, at the usual size, and at ten times that.

usage: benchmark.py PAIRS_FOLDER CATALOG
The usual size is 1,000 pairs or lines, and 10,000 names. Pairs come from the folder's train.tsv, and the text to
correct from its test.tsv and dev.tsv. Commands run cold, as whole processes. Peak memory needs a system with wait4.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import chdir
from itertools import cycle, islice
from pathlib import Path

from smt_postedit import Catalog, Editor, Pair
from smt_postedit.corpora.decoding import read_lines
from smt_postedit.corpora.pairs import format_pairs, read_pairs
from smt_postedit.scoring.scores import score

SIZES = (1, 1000, 10_000)
COMMANDS = (  # in an order in which each finds what the ones before it wrote
    "--help",
    "train pairs.tsv -o model",
    "train pairs.tsv --engine smt -o smt",
    "correct raw.txt -m model -o out.txt --edits edits.tsv",
    "correct raw.txt -m smt",
    "correct raw.txt --terms terms.txt",
    "apply raw.txt edits.tsv",
    "score out.txt corrected.txt",
    "select raw.txt -m model",
    "rules model --test test.tsv --html rules.html",
    "compare test.tsv -m model -m smt",
    "learn model day.tsv",
    "veto model a the",
    "export smt --format moses -o exported",
    "import exported -o imported",
    "index names.txt -o index",
    "resolve index mentions.txt",
    "simulate terms.txt pairs.tsv -o simulated",
    "lm train corrected.txt --order 3 -o lm.arpa",
    "lm perplexity lm.arpa raw.txt",
    "lm mix lm.arpa exported/lm.arpa --dev raw.txt -o mixed.arpa",
    "lm adapt raw.txt --general lm.arpa -o adapted",
)


def lay_out(size: int, train: list[Pair], test: list[Pair], names: list[str]) -> None:
    test = [Pair(pair.raw, pair.corrected, f"t{index}") for index, pair in enumerate(islice(cycle(test), size))]
    tables = {"pairs.tsv": train[: max(size, 3)], "day.tsv": train[-min(size, 100) :], "test.tsv": test}
    lists = {
        "raw.txt": [pair.raw for pair in test],
        "corrected.txt": [pair.corrected for pair in test],
        "names.txt": names[:: len(names) // (10 * size)],
        "terms.txt": names[:: len(names) // 1000],
        "mentions.txt": [name.lower()[:-1] for name in names[:: len(names) // size][:size]],
    }
    for name, pairs in tables.items():
        Path(name).write_text(format_pairs(pairs), "utf-8")
    for name, lines in lists.items():
        Path(name).write_text("".join(line + "\n" for line in lines), "utf-8")


def run_command(command: str) -> str:
    # A small parent, since a child's peak starts at that of the process that forks it.
    watcher = (
        "import os, subprocess, sys, time; start = time.perf_counter();"
        "child = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL); _, status, usage = os.wait4(child.pid, 0);"
        "megabytes = usage.ru_maxrss >> (20 if sys.platform == 'darwin' else 10);"
        "print(f'{time.perf_counter() - start:.2f} s, {megabytes} MB'); sys.exit(status != 0)"
    )
    arguments = [sys.executable, "-c", watcher, sys.executable, "-m", "smt_postedit", *command.split()]
    done = subprocess.run(arguments, capture_output=True, text=True)
    return f"failed: {done.stderr.strip()[-150:]}" if done.returncode else done.stdout.strip()


def calls() -> Iterator[tuple[str, Callable[[], object]]]:
    from fastapi.testclient import TestClient

    from smt_postedit.service.app import create_app
    from smt_postedit.service.state import State

    lines, references, mentions = map(read_lines, ("raw.txt", "corrected.txt", "mentions.txt"))
    text, editor, catalog = "\n".join(lines), Editor.load("model"), Catalog.load("index")
    editor.correct("warm up"), catalog.resolve("warm up")
    yield "Editor.load", lambda: Editor.load("model")
    yield "editor.correct", lambda: editor.correct(text)
    yield "editor.correct_all", lambda: editor.correct_all(lines)
    yield "editor.learn", lambda: editor.learn(read_pairs("day.tsv"))
    yield "score", lambda: score(lines, references)
    yield "Catalog.load", lambda: Catalog.load("index")
    yield "catalog.resolve_all", lambda: catalog.resolve_all(mentions)
    with TestClient(create_app(State(model=Path("model"), index=Path("index"))), base_url="http://localhost") as client:

        def post(path: str, **body: object) -> Callable[[], object]:
            return lambda: client.post(path, **body).raise_for_status()

        yield "GET /health", lambda: client.get("/health").raise_for_status()
        yield "POST /correct", post("/correct", json={"text": text})
        yield "POST /transcripts", post("/transcripts?filename=raw.txt", content=text.encode())
        yield "POST /resolve, up to 1,000", post("/resolve", json={"mentions": mentions[:1000]})
        pairs = [{"raw": pair.raw, "corrected": pair.corrected} for pair in read_pairs("day.tsv")]
        yield "POST /corrections", post("/corrections", json={"pairs": pairs})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("pairs", type=Path)
    parser.add_argument("catalog", type=Path)
    options = parser.parse_args()
    train, names = read_pairs(options.pairs / "train.tsv"), read_lines(options.catalog)
    test = read_pairs(options.pairs / "test.tsv") + read_pairs(options.pairs / "dev.tsv")
    cells: dict[str, list[str]] = {}
    for size in SIZES:
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            lay_out(size, train, test, names)
            for command in COMMANDS:
                cells.setdefault(f"postedit {command}", []).append(run_command(command))
            for label, call in calls():
                start = time.perf_counter()
                call()
                cells.setdefault(label, []).append(f"{1000 * (time.perf_counter() - start):,.0f} ms")
    print(f"| On {os.cpu_count()} cores | One line | Usual size | Ten times that |\n|---|---|---|---|")
    for label, row in cells.items():
        print(f"| `{label}` | {' | '.join(row)} |")


if __name__ == "__main__":
    main()
