"""Measure training from whole documents beside training from cut pairs, and correcting text that is cut in three ways.

usage: document_training.py SET_FOLDER [--split dev|test] [--engine auto|smt]
The folder holds train.tsv, dev.tsv, test.tsv and documents.tsv (id, split, raw, corrected).
"""

import argparse
import random
import tempfile
from pathlib import Path

from rapidfuzz.distance import Levenshtein

from smt_postedit import Editor, Pair
from smt_postedit.batch.job import Job
from smt_postedit.corpora.documents import read_documents
from smt_postedit.corpora.formats.detection import parse_text
from smt_postedit.corpora.pairs import read_pairs
from smt_postedit.corpora.tables import read_table
from smt_postedit.text.sentences import split_sentences
from smt_postedit.text.tokens import words


def wer(outputs: list[str], references: list[str]) -> float:
    errors = sum(Levenshtein.distance(words(a), words(b)) for a, b in zip(outputs, references, strict=True))
    return 100 * errors / sum(len(words(reference)) for reference in references)


def sentences(text: str) -> list[str]:
    return [text[start:end].strip() for start, end in split_sentences(text)]


def damaged(documents: list[Pair], seed: int) -> list[Pair]:
    """A tenth of each corrected document's sentences go, half of them in favour of one from another document."""
    rng = random.Random(seed)
    result = []
    for document in documents:
        pool = [s for other in documents if other is not document for s in sentences(other.corrected)]
        kept = sentences(document.corrected)
        for index in rng.sample(range(len(kept)), len(kept) // 10):
            kept[index] = rng.choice(["", rng.choice(pool)])
        result.append(Pair(document.raw, " ".join(filter(None, kept)), document.id))
    return result


def from_folders(documents: list[Pair]) -> list[Pair]:
    with tempfile.TemporaryDirectory() as scratch:
        for side in ("raw", "corrected"):
            Path(scratch, side).mkdir()
            for document in documents:
                Path(scratch, side, f"{document.id}.txt").write_text(getattr(document, side) + "\n", "utf-8")
        found = read_documents(Path(scratch, "raw"), Path(scratch, "corrected"))
    print("   ", list(found.report())[-1])
    return found.pairs


def as_subtitles(text: str) -> str:
    pieces = text.split()
    cues = (" ".join(pieces[start : start + 7]) for start in range(0, len(pieces), 7))
    times = [f"{n // 1800:02}:{n // 30 % 60:02}:{n % 30 * 2:02},000" for n in range(len(pieces))]
    return "".join(f"{n + 1}\n{times[n]} --> {times[n + 1]}\n{cue}\n\n" for n, cue in enumerate(cues))


def corrected_as(editor: Editor, text: str, format: str) -> str:
    output = Job(editor, format=format).correct_bytes(text.encode(), "document").data.decode()
    return " ".join(passage.text for passage in parse_text(output, "document", format).passages)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--split", default="test")
    parser.add_argument("--engine", default="auto")
    options = parser.parse_args()
    splits = read_table(options.folder / "documents.tsv", {"split": ["split"]}, ["split"]).column("split")
    documents = list(zip(read_pairs(options.folder / "documents.tsv"), splits, strict=True))
    train, held_out = ([d for d, split in documents if split == wanted] for wanted in ("train", options.split))
    test = read_pairs(options.folder / f"{options.split}.tsv")
    references = [pair.corrected for pair in test]
    print(f"raw: WER {wer([pair.raw for pair in test], references):.2f}")
    for name, pairs in (
        ("cut pairs", lambda: read_pairs(options.folder / "train.tsv")),
        ("damaged documents", lambda: from_folders(damaged(train, seed=0))),
        ("whole documents", lambda: from_folders(train)),
    ):
        editor = Editor.train(pairs(), engine=options.engine)
        output = editor.correct("\n".join(pair.raw for pair in test)).text.split("\n")
        print(f"trained from {name}: WER {wer(output, references):.2f}", flush=True)
    references = [document.corrected for document in held_out]
    before = wer([document.raw for document in held_out], references)
    for name, cut, format in (
        ("one line", str, "text"),
        ("sentences", lambda text: "\n".join(sentences(text)), "text"),
        ("seven-word cues", as_subtitles, "srt"),
    ):
        after = wer([corrected_as(editor, cut(document.raw), format) for document in held_out], references)
        print(f"documents as {name}: WER {before:.2f} -> {after:.2f}, gain {before - after:.2f}")


if __name__ == "__main__":
    main()
