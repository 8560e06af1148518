"""Compare `postedit lm train` with KenLM's lmplz, and the compiled table's queries with KenLM's."""

import argparse
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from smt_postedit.compiled.hashing import word_hashes
from smt_postedit.compiled.jit import Array, jit
from smt_postedit.lm_adapt.arpa_reader import read_arpa
from smt_postedit.lm_adapt.model import BackoffModel
from smt_postedit.lm_adapt.perplexity import load_kenlm, perplexity
from smt_postedit.lm_adapt.table import score_span
from smt_postedit.lm_adapt.texts import read_sentences

WORDS = 1_000_000
RUNS = 3


def best_seconds(action: Callable[..., object], *arguments: object) -> float:
    times = []
    for _ in range(RUNS):
        start = time.perf_counter()
        action(*arguments)
        times.append(time.perf_counter() - start)
    return min(times)


def run(*command: object) -> None:
    subprocess.run(list(map(str, command)), check=True, capture_output=True)


def write_corpus(paths: list[Path], path: Path) -> int:
    """Up to a million words, already split, so that both programs count the same ones."""
    count = 0
    with path.open("w", encoding="utf-8") as file:
        for sentence in read_sentences(paths):
            file.write(" ".join(sentence) + "\n")
            if (count := count + len(sentence)) >= WORDS:
                break
    return count


@jit
def score_all(table: Array, order: int, hashes: Array) -> float:
    return score_span(table, order, hashes, 0, len(hashes))


def compare_queries(model: BackoffModel, words: list[str]) -> None:
    import kenlm

    queries, table, text = load_kenlm(model), model.table(), " ".join(words)

    def one_by_one() -> None:
        state, following, score = kenlm.State(), kenlm.State(), queries.BaseScore
        for word in words:
            score(state, word, following)
            state, following = following, state

    print(f"\n| A query, order {model.order} | Nanoseconds |\n|---|---|")
    for name, seconds in {
        "KenLM, a call from Python for each word": best_seconds(one_by_one),
        "KenLM, one call for the whole text": best_seconds(queries.score, text),
        "The table, in a compiled loop": best_seconds(score_all, table, model.order, word_hashes(words)),
    }.items():
        print(f"| {name} | {1e9 * seconds / len(words):.0f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("train", type=Path, nargs="+", help="text, or tables of pairs")
    parser.add_argument("--test", type=Path, required=True)
    parser.add_argument("--lmplz", type=Path, required=True, help="the program")
    parser.add_argument("--orders", type=int, nargs="+", default=[3, 5])
    options = parser.parse_args()
    test = list(read_sentences([options.test]))
    with TemporaryDirectory() as folder:
        corpus, ours, theirs = (Path(folder, name) for name in ("corpus.txt", "ours.arpa", "theirs.arpa"))
        print(f"{write_corpus(options.train, corpus):,} words, best of {RUNS} runs\n")
        print("| Order | lmplz | postedit | with --verbatim | lmplz's perplexity | postedit's |\n" + "|---" * 6 + "|")
        for order in options.orders:
            train = [sys.executable, "-m", "smt_postedit", "lm", "train", corpus, "--order", order, "-o", ours]
            # lmplz is quickest with a small buffer: by default it maps 80% of the memory.
            lmplz = [options.lmplz, "-o", order, "-S", "200M", "-T", folder, "--text", corpus, "--arpa", theirs]
            seconds = [f"{best_seconds(run, *command):.2f} s" for command in (lmplz, train, [*train, "--verbatim"])]
            perplexities = [f"{perplexity(read_arpa(path), test).perplexity:.3f}" for path in (theirs, ours)]
            print("|", " | ".join([str(order), *seconds, *perplexities]), "|", flush=True)
        compare_queries(read_arpa(ours), [word for sentence in test for word in sentence])


if __name__ == "__main__":
    main()
