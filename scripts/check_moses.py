"""Check our decoder against real Moses, fast_align against our aligner, and the phonetic filter on Moses's tables.

Each SET is a folder with train.tsv, dev.tsv and test.tsv, and each INI a monotone model that Moses trained on it,
from text in lower case and without punctuation. Needs the programs moses, fast_align and atools.
"""

import argparse
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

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


def check(folder: Path, configuration: Path) -> tuple[list[object], list[object]]:
    training, dev, test = (read_pairs(folder / f"{split}.tsv") for split in ("train", "dev", "test"))
    raw, references = [plain(pair.raw) for pair in test], [plain(pair.corrected) for pair in test]
    engine, imported = SmtEngine.train(training, dev), import_moses(configuration).engine
    with TemporaryDirectory() as scratch:
        export_moses(engine, Path(scratch))
        exported = agreement(moses(Path(scratch, "moses.ini"), raw), ours(engine, raw))
    rates = [wer(ours(e, raw), references) for e in (engine, SmtEngine.train(training, dev, aligner=fast_align))]
    agreements = exported, agreement(moses(configuration, raw), ours(imported, raw))
    filtering: list[object] = [folder.name, f"{wer(raw, references):.2f}"]
    tuned = filter_by_sound(imported, dev=[Pair(plain(pair.raw), plain(pair.corrected)) for pair in dev])
    for kept in (imported, tuned, filter_by_sound(imported, DEFAULT_THRESHOLD)):
        rate, harm = (wer(ours(kept, side), references) for side in (raw, references))
        filtering.append(f"{rate:.2f} / {harm:.2f} / {len(kept.table) - kept.table.copies().sum():,}")
    filtering.insert(3, "none" if tuned.threshold == NO_FILTER else tuned.threshold)
    return [folder.name, f"{len(test):,}", *agreements, *(f"{rate:.2f}" for rate in rates)], filtering


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", nargs="+", metavar="SET=INI")
    results = [check(*map(Path, run.split("=", 1))) for run in parser.parse_args().runs]
    headers = (
        ["Set", "Lines", "Same output, our model", "Same output, Moses's model", "WER, our aligner", "WER, fast_align"],
        [
            "Set",
            "Raw WER",
            "Moses's table: WER / harm / rules",
            "Threshold from dev",
            "Filtered there",
            f"Filtered at {DEFAULT_THRESHOLD}",
        ],
    )
    for header, rows in zip(headers, zip(*results, strict=True), strict=True):
        for row in (header, ["---"] * len(header), *rows):
            print("|", " | ".join(map(str, row)), "|")
        print()


if __name__ == "__main__":
    main()
