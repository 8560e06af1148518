"""Make the weather example: speak examples/weather/sentences.txt, recognise it and split the pairs."""

import argparse
import random
from pathlib import Path

from speech import DEFAULT_WORK, VOICES, Utterance, transcribe

FOLDER = Path(__file__).parents[1] / "examples" / "weather"
HELD_OUT = 150  # sentences in each of dev and test


def write_lines(path: Path, lines: list[str]) -> None:
    path.write_text("".join(f"{line}\n" for line in lines), "utf-8", newline="\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--work", type=Path, default=DEFAULT_WORK, help="where clips and transcripts are kept")
    work = parser.parse_args().work
    sentences = (FOLDER / "sentences.txt").read_text("utf-8").splitlines()
    random.Random(0).shuffle(sentences)
    heard = transcribe([Utterance(VOICES[0], sentence) for sentence in sentences], work)
    rows = [
        f"w{number:04}\t{raw}\t{sentence}\t{' '.join(f'{confidence:.2f}' for confidence in confidences)}"
        for number, (sentence, (raw, confidences)) in enumerate(zip(sentences, heard, strict=True), 1)
    ]
    splits = {"test": rows[:HELD_OUT], "dev": rows[HELD_OUT : 2 * HELD_OUT], "train": rows[2 * HELD_OUT :]}
    for name, split in splits.items():
        write_lines(FOLDER / f"{name}.tsv", ["id\traw\tcorrected\tconfidences", *split])
    write_lines(FOLDER / "raw.txt", [recognition.text for recognition in heard[:HELD_OUT]])
    write_lines(FOLDER / "corrected.txt", sentences[:HELD_OUT])


if __name__ == "__main__":
    main()
