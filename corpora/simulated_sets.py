"""Simulated errors as files of pairs, with the patterns that made them."""

from collections.abc import Sequence
from pathlib import Path

from smt_postedit.corpora.pairs import format_pairs
from smt_postedit.corpora.simulator import Confusions, Recipe, Simulator, keys_of, patterns_for, split_patterns
from smt_postedit.corpora.spreadsheets import write_table
from smt_postedit.storage.files import atomic_write
from smt_postedit.text.errors import InputError
from smt_postedit.text.passages import Pair

_PATTERNS, _HEADER = "patterns.tsv", ("meant", "heard", "weight", "split")


def simulated_pairs(
    names: Sequence[str], confusions: Confusions, recipe: Recipe, wer: float, seed: int, part: str
) -> list[Pair]:
    """Pairs whose corrected side is a name as it was given. The part "train" has several for each name."""
    spellings = {keys: name for name in reversed(names) if (keys := keys_of(name))}
    listed = [keys for keys in dict.fromkeys(map(keys_of, names)) if keys]
    examples = Simulator(confusions, seed).examples(listed, recipe, part == "train", wer)
    return [Pair(heard, spellings[meant], f"{part}-{number}") for number, (heard, meant) in enumerate(examples)]


def check_folder(folder: Path) -> None:
    """Refuse a folder that holds anything but an earlier simulation, since real pairs have the same file names."""
    if folder.exists() and not (folder.is_dir() and not any(folder.iterdir())):
        patterns = folder / _PATTERNS
        if not (patterns.is_file() and patterns.read_bytes().startswith("\t".join(_HEADER).encode())):
            raise InputError(f"{folder}: this exists and holds no earlier simulation. Give a new or empty folder.")


def write_sets(
    folder: Path, names: Sequence[str], confusions: Confusions, recipe: Recipe, wer: float, seed: int
) -> dict[str, int]:
    """Write train, dev and test pairs that share their names but no error pattern. Returns their sizes."""
    check_folder(folder)
    splits = split_patterns(patterns_for(confusions, map(keys_of, names)), seed)._asdict()
    sets = {part: simulated_pairs(names, rows, recipe, wer, seed, part) for part, rows in splits.items()}
    patterns = [
        (meant, heard, round(weight, 4), part)
        for part, rows in splits.items()
        for meant, row in rows.items()
        for heard, weight in row.items()
    ]
    write_table(folder / _PATTERNS, _HEADER, sorted(patterns, key=lambda pattern: (pattern[0], -pattern[2])))
    for part, pairs in sets.items():
        with atomic_write(folder / f"{part}.tsv") as file:
            file.write(format_pairs(pairs).encode())
    return {part: len(pairs) for part, pairs in sets.items()}
