"""Time the readers, the writers and document alignment at one and ten times a three-hour transcript.

usage: benchmark_files.py PAIRS... [--cluster FILES]
The tables hold at least 300,000 words. --cluster times a folder on one core, on all cores and on a local cluster,
with a model trained on their first 3,000 pairs.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from smt_postedit import Editor, Pair
from smt_postedit.batch.folders import correct_folder
from smt_postedit.batch.job import Job, core_count
from smt_postedit.corpora.documents import read_documents
from smt_postedit.corpora.pairs import read_pairs

THREE_HOURS = 30_000  # words
RULES = ["the quarter => thequarter", "revenue => top line", "uh =>", "our => hour"]  # merges, splits and deletions


def cues(words: list[str]) -> Iterator[tuple[int, list[str]]]:
    return ((start, words[start : start + 8]) for start in range(0, len(words), 8))


def stamp(word: int) -> str:
    seconds, milliseconds = divmod(word * 360, 1000)
    return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02},{milliseconds:03}"


def whisper(words: list[str]) -> str:
    def timed(start: int, cue: list[str]) -> list[dict[str, object]]:
        times = [round(index * 0.36, 2) for index in range(start, start + 9)]
        return [
            {"word": " " + w, "start": times[i], "end": times[i + 1], "probability": 0.9} for i, w in enumerate(cue)
        ]

    segments = [{"text": " " + " ".join(cue), "words": timed(start, cue)} for start, cue in cues(words)]
    return json.dumps({"text": " ".join(words), "segments": segments})


WRITERS: dict[str, Callable[[list[str]], str]] = {
    "lines.txt": lambda words: "".join(" ".join(cue) + "\n" for _, cue in cues(words)),
    "one-line.txt": lambda words: " ".join(word.strip(".,?!") for word in words),
    "cues.srt": lambda words: "".join(
        f"{start // 8 + 1}\n{stamp(start)} --> {stamp(start + 8)}\n{' '.join(cue)}\n\n" for start, cue in cues(words)
    ),
    "words.ctm": lambda words: "".join(f"r 1 {i * 0.36:.2f} 0.36 {word} 0.9\n" for i, word in enumerate(words)),
    "whisper.json": whisper,
}


def first_words(pairs: list[Pair], count: int) -> tuple[list[str], list[str]]:
    raw: list[str] = []
    corrected: list[str] = []
    for pair in pairs:
        if len(raw) < count:
            raw += pair.raw.split()
            corrected += pair.corrected.split()
    return raw, corrected


def one_measurement(path: Path, corrected: Path | None) -> None:
    """Runs in a process of its own, so that the peak is its own. Prints CPU seconds and megabytes."""
    job = Job(Editor(RULES))
    started = time.process_time()
    if corrected:
        read_documents(path, corrected, format="document")
    else:
        job.correct_bytes(path.read_bytes(), path.name)
    elapsed = time.process_time() - started
    status = Path("/proc/self/status")
    peak = f"{int(status.read_text().split('VmHWM:')[1].split()[0]) >> 10} MB" if status.exists() else "peak unknown"
    print(f"{elapsed:.2f} s, {peak}")


def sizes(pairs: list[Pair], folder: Path) -> None:
    print("| Task | 30,000 words | 300,000 words |\n|---|---|---|")
    texts = [first_words(pairs, THREE_HOURS * times) for times in (1, 10)]
    tasks = [(name, "") for name in WRITERS] + [
        ("cues.srt", "lines.txt"),
        ("one-line.txt",) * 2,
        ("whisper.json", "cues.srt"),
    ]
    for raw_name, corrected_name in tasks:
        cells = []
        for raw, corrected in texts:
            paths = [folder / raw_name, folder / f"corrected-{corrected_name}"][: 1 + bool(corrected_name)]
            for path, name, words in zip(paths, (raw_name, corrected_name), (raw, corrected), strict=False):
                path.write_text(WRITERS[name](words), "utf-8")
            command = [sys.executable, __file__, "-", "--one", *map(str, paths)]
            cells.append(subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip())
        task = f"align {raw_name} with {corrected_name}" if corrected_name else f"correct {raw_name}"
        print(f"| {task} | {' | '.join(cells)} |", flush=True)


def cluster(pairs: list[Pair], folder: Path, files: int) -> None:
    from distributed import LocalCluster

    words = [word for pair in pairs[3000:] for word in pair.raw.split()]
    (folder / "in").mkdir()
    for number in range(files):
        start = number * 9000 % (len(words) - 9000)
        (folder / f"in/{number}.srt").write_text(WRITERS["cues.srt"](words[start : start + 9000]), "utf-8")
    job = Job(Editor.train(pairs[:3000]))
    job.editor.correct(pairs[-1].raw)
    print(f"| {files} one-hour subtitle files | Seconds | Words a second | CPU seconds in this process | Same bytes |")
    print("|---|---|---|---|---|")
    with LocalCluster(n_workers=core_count(), threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as local:
        run = partial(correct_folder, job, folder / "in")
        ways = {"one process": {}, "all cores": {"jobs": core_count()}, "Dask": {"scheduler": local.scheduler_address}}
        for name, options in ways.items():
            started, cpu = time.perf_counter(), time.process_time()
            if failures := run(folder / name, **options).failures:
                sys.exit("\n".join(failures.values()))
            elapsed, cpu = time.perf_counter() - started, time.process_time() - cpu
            same = all(
                p.read_bytes() == (folder / name / p.name).read_bytes() for p in (folder / "one process").iterdir()
            )
            print(f"| {name} | {elapsed:.1f} | {files * 9000 / elapsed:,.0f} | {cpu:.1f} | {same} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pairs", type=Path, nargs="+")
    parser.add_argument("--cluster", type=int, metavar="FILES")
    parser.add_argument("--one", type=Path, nargs="+", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.one:
        one_measurement(options.one[0], options.one[1] if options.one[1:] else None)
        return
    pairs = [pair for path in options.pairs for pair in read_pairs(path)]
    with tempfile.TemporaryDirectory() as scratch:
        if options.cluster:
            cluster(pairs, Path(scratch), options.cluster)
        else:
            sizes(pairs, Path(scratch))


if __name__ == "__main__":
    main()
