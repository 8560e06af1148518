"""Check our decoder against real Moses, fast_align against our aligner, and the phonetic filter on Moses's tables.

Each SET is a folder with train.tsv, dev.tsv and test.tsv, and each INI a monotone model that Moses trained on it,
from text in lower case and without punctuation. Needs the programs moses, fast_align and atools.
"""

import argparse
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from compare_systems import print_table

from smt_postedit import Editor, Pair
from smt_postedit.corpora.pairs import read_pairs
from smt_postedit.phrase.engine import SmtEngine
from smt_postedit.phrase.fast_align import fast_align
from smt_postedit.phrase.filter import DEFAULT_THRESHOLD, NO_FILTER
from smt_postedit.phrase.moses_export import export_moses
from smt_postedit.phrase.moses_import import filter_by_sound, import_moses
from smt_postedit.phrase.moses_table import escape, unescape
from smt_postedit.phrase.programs import find_program, run_program
from smt_postedit.scoring.error_rates import wer
from smt_postedit.text.tokens import words


def plain(text: str) -> str:
    return " ".join(words(text))


def ours(engine: SmtEngine, lines: Sequence[str]) -> list[str]:
    return list(map(plain, Editor().with_engine(engine).correct("\n".join(lines)).text.split("\n")))


def moses(configuration: Path, lines: Sequence[str]) -> list[str]:
    command = [find_program("moses", "MOSES"), "-f", str(configuration), "-v", "0"]
    return [plain(unescape(line)) for line in run_program(command, list(map(escape, lines)), size=10**7)]


def agreement(one: Sequence[str], other: Sequence[str]) -> str:
    return f"{sum(a == b for a, b in zip(one, other, strict=True)) / len(one):.2%}"


def check_ours(training: list[Pair], dev: list[Pair], raw: list[str], references: list[str]) -> list[object]:
    engines = SmtEngine.train(training, dev), SmtEngine.train(training, dev, aligner=fast_align)
    with TemporaryDirectory() as scratch:
        export_moses(engines[0], Path(scratch))
        same = agreement(moses(Path(scratch, "moses.ini"), raw), ours(engines[0], raw))
    return [f"{len(raw):,}", same, *(f"{wer(ours(engine, raw), references):.2f}" for engine in engines)]


def check_theirs(configuration: Path, dev: list[Pair], raw: list[str], references: list[str]) -> list[object]:
    imported = import_moses(configuration).engine
    tuned = filter_by_sound(imported, dev=[Pair(plain(pair.raw), plain(pair.corrected)) for pair in dev])
    row: list[object] = [agreement(moses(configuration, raw), ours(imported, raw))]
    row.append("none" if tuned.threshold == NO_FILTER else tuned.threshold)
    for engine in (imported, tuned, filter_by_sound(imported, DEFAULT_THRESHOLD)):
        rate, harm = (wer(ours(engine, side), references) for side in (raw, references))
        row.append(f"{rate:.2f} / {harm:.2f} / {len(engine.table) - engine.table.copies().sum():,}")
    return row


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", nargs="+", metavar="SET[=INI]")
    our_rows, their_rows = [], []
    for path, _, configuration in (run.partition("=") for run in parser.parse_args().runs):
        training, dev, test = (read_pairs(Path(path, f"{split}.tsv")) for split in ("train", "dev", "test"))
        sides = [plain(pair.raw) for pair in test], [plain(pair.corrected) for pair in test]
        our_rows.append([Path(path).name, *check_ours(training, dev, *sides)])
        if configuration:
            their_rows.append([Path(path).name, *check_theirs(Path(configuration), dev, *sides)])
    print_table(["Our model", "Lines", "Same output from Moses", "WER, our aligner", "WER, fast_align"], our_rows)
    filtering = ["Threshold from dev", "WER / harm / rules", "Filtered there", f"Filtered at {DEFAULT_THRESHOLD}"]
    print_table(["Moses's model", "Same output from our decoder", *filtering], their_rows)


if __name__ == "__main__":
    main()
