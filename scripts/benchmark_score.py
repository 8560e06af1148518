"""Time the scorer beside jiwer, as commands and as Python calls, on some pairs once and ten times over."""

import argparse
import os
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import jiwer

from smt_postedit.corpora.pairs import read_pairs
from smt_postedit.scoring.error_rates import wer
from smt_postedit.scoring.scores import score

PLAIN = jiwer.Compose(
    [
        jiwer.ToLowerCase(),
        jiwer.RemovePunctuation(),
        jiwer.RemoveMultipleSpaces(),
        jiwer.Strip(),
        jiwer.ReduceToListOfListOfWords(),
    ]
)


def processor_seconds(action: Callable[[], object], runs: int) -> float:
    times = []
    for _ in range(runs):
        start = time.process_time() + sum(os.times()[2:4])
        action()
        times.append(time.process_time() + sum(os.times()[2:4]) - start)
    return min(times)


def command(name: str, *arguments: object) -> None:
    subprocess.run([Path(sys.executable).with_name(name), *map(str, arguments)], check=True, capture_output=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pairs", type=Path, nargs="+")
    parser.add_argument("--runs", type=int, default=2)
    options = parser.parse_args()
    # jiwer's command skips short lines.
    pairs = [pair for path in options.pairs for pair in read_pairs(path) if min(len(pair.raw), len(pair.corrected)) > 3]
    print("| Task | Words | jiwer, s | Ours, s | Times as fast |\n|---|--:|--:|--:|--:|")
    for repeats in (1, 10):
        outputs, truths = [pair.raw for pair in pairs] * repeats, [pair.corrected for pair in pairs] * repeats
        with TemporaryDirectory() as folder:
            files = Path(folder, "hypotheses.txt"), Path(folder, "references.txt")
            for file, lines in zip(files, (outputs, truths), strict=True):
                file.write_text("\n".join(lines), "utf-8")
            tasks = {
                "`postedit score` (all measures) and `jiwer` (WER alone)": (
                    partial(command, "jiwer", "-h", files[0], "-r", files[1]),
                    partial(command, "postedit", "score", *files),
                ),
                "`score()` and `jiwer.wer` with `jiwer.cer`": (
                    lambda truths=truths, outputs=outputs: (jiwer.wer(truths, outputs), jiwer.cer(truths, outputs)),
                    partial(score, outputs, truths),
                ),
                "`wer()`, text as it is": (partial(jiwer.wer, truths, outputs), partial(wer, outputs, truths, "none")),
                "`wer()`, without case and punctuation": (
                    partial(jiwer.wer, truths, outputs, PLAIN, PLAIN),
                    partial(wer, outputs, truths),
                ),
            }
            for name, actions in tasks.items():
                theirs, ours = (processor_seconds(action, options.runs if repeats == 1 else 1) for action in actions)
                words = sum(len(line.split()) for line in truths)
                print(f"| {name} | {words:,} | {theirs:.2f} | {ours:.2f} | {theirs / ours:.1f} |", flush=True)


if __name__ == "__main__":
    main()
