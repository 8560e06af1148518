"""Fit the English phoneme costs that the package ships.

usage: python scripts/fit_phoneme_costs.py DATA
DATA holds a folder with a train.tsv for each set named below. Each recogniser has about the same say.
"""

import random
import sys
from pathlib import Path

import numpy as np

from smt_postedit.align.confusions import learn_costs
from smt_postedit.align.words import align_words
from smt_postedit.compiled.ragged import ragged_bytes
from smt_postedit.corpora.pairs import read_pairs
from smt_postedit.phonetics.distance import ENGLISH_COSTS, feature_costs
from smt_postedit.phonetics.pronouncer import pronouncer
from smt_postedit.text.kinds import kind_of
from smt_postedit.text.tokens import words

SETS = (
    *("atcosim-whisper", "atis-whisper", "commonvoice-en-azure", "dstc2", "earnings21-amazon", "earnings21-google"),
    *("earnings21-kaldi-librispeech", "primock57-deepgram", "primock57-whisper", "slurp"),
)
ERRORS_PER_SET = 5000


def distinct_errors(path: Path) -> list[tuple[tuple[str, ...], tuple[str, ...]]]:
    """Each error counts once, so that a few common words do not set the costs for all the others."""
    pairs = read_pairs(path)
    raw, corrected = [words(pair.raw) for pair in pairs], [words(pair.corrected) for pair in pairs]
    errors = {
        (tuple(heard[block.raw_start : block.raw_end]), tuple(meant[block.start : block.end]))
        for heard, meant, blocks in zip(raw, corrected, align_words(raw, corrected), strict=True)
        for block in blocks
    }
    misheard = sorted((old, new) for old, new in errors if old and new and kind_of(old, new) == "word")
    return random.Random(0).sample(misheard, min(len(misheard), ERRORS_PER_SET))


def main(data: Path) -> None:
    errors = [error for name in SETS for error in distinct_errors(data / name / "train.tsv")]
    voice = pronouncer("en")
    voice.pronounce([key for old, new in errors for key in old + new])
    heard, meant = (
        ragged_bytes([b"".join(voice.pronounce(keys)) for keys in side]) for side in zip(*errors, strict=True)
    )
    np.savez_compressed(ENGLISH_COSTS, costs=learn_costs(heard, meant, feature_costs()).round(2))
    print(f"Fitted {ENGLISH_COSTS.name} on {len(errors):,} errors.")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
