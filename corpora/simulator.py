"""Corrupting names as a recogniser would, by the SIM1 and SIM2 recipes of Wang et al. (2020).

Every text here is word keys joined by spaces.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from random import Random
from typing import Literal, NamedTuple

import xxhash
from rapidfuzz.distance import Levenshtein

from smt_postedit.text.tokens import words

Example = tuple[str, str]
"""What was heard, and what was meant."""

Confusions = dict[str, dict[str, float]]
"""The confusion matrix: confusions[meant][heard] is the weight of that error pattern."""

Recipe = Literal["sim1", "sim2"]

LONGEST_PATTERN = 3  # words, on either side


def keys_of(text: str) -> str:
    return " ".join(words(text))


class Splits(NamedTuple):
    train: Confusions
    dev: Confusions
    test: Confusions


def split_patterns(confusions: Confusions, seed: int = 0, dev: float = 0.1, test: float = 0.4) -> Splits:
    """Deal the patterns out at random, in these shares. A pattern's lot depends on nothing but itself and the seed."""
    splits = Splits({}, {}, {})
    for meant, row in confusions.items():
        for heard, weight in row.items():
            lot = xxhash.xxh64_intdigest(f"{seed}\t{meant}\t{heard}".encode()) / 2**64
            split = splits.test if lot < test else splits.dev if lot < test + dev else splits.train
            split.setdefault(meant, {})[heard] = weight
    return splits


def patterns_for(confusions: Confusions, names: Iterable[str]) -> Confusions:
    """The rows that are made of the names' words."""
    used = {key for name in names for key in name.split()}
    return {meant: row for meant, row in confusions.items() if used.issuperset(meant.split())}


def count_patterns(errors: Iterable[Example]) -> Confusions:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for heard, meant in errors:
        if max(heard.count(" "), meant.count(" ")) < LONGEST_PATTERN:
            counts[meant][heard] += 1
    return {meant: dict(row) for meant, row in counts.items()}


class Simulator:
    def __init__(self, confusions: Confusions, seed: int = 0) -> None:
        self._rows = {meant: (list(row), list(accumulate(row.values()))) for meant, row in confusions.items() if row}
        self._random = Random(seed)

    def examples(self, names: Sequence[str], recipe: Recipe, training: bool, wer: float = 0.1) -> list[Example]:
        """As many as the paper takes: several for each name to train on, or one to test on."""
        if recipe == "sim1":
            return self.sim1(names, wer, 10 if training else 1)
        return self.sim2(names, 5) if training else self.sim2_test(names)

    def sim1(self, names: Sequence[str], wer: float, draws: int) -> list[Example]:
        """The distinct results of several draws for each name, at a word error rate of about `wer` (0 to 1).

        Some results are the name itself.
        """
        chance = self._chance_for(wer, names)
        return [
            (heard, name)
            for name in names
            for heard in dict.fromkeys(self._corrupt(name, chance) for _ in range(draws))
        ]

    def sim2(self, names: Iterable[str], per_word: int) -> list[Example]:
        """Up to `per_word` distinct errors for each word of each name, one error in each example."""
        return [(heard, name) for name in names for heard in dict.fromkeys(self._single_errors(name, per_word))]

    def sim2_test(self, names: Iterable[str]) -> list[Example]:
        """Each name once, with one word corrupted. Names that cannot be corrupted are left out."""
        choices = ((list(self._single_errors(name, 1)), name) for name in names)
        return [(self._random.choice(heard), name) for heard, name in choices if heard]

    def _single_errors(self, name: str, per_word: int) -> Iterator[str]:
        keys = name.split()
        for index, key in enumerate(keys):
            drawn, totals = self._rows.get(key, ([], []))
            if len(drawn) > per_word:
                drawn = list(dict.fromkeys(self._random.choices(drawn, cum_weights=totals, k=8 * per_word)))
            for heard in [heard for heard in drawn if heard or len(keys) > 1][:per_word]:
                yield " ".join([*keys[:index], *heard.split(), *keys[index + 1 :]])

    def _corrupt(self, name: str, chance: float) -> str:
        keys, heard, start = name.split(), [], 0
        while start < len(keys):
            end, phrase = start + 1, keys[start]
            if self._random.random() < chance:
                last = min(start + LONGEST_PATTERN, len(keys))
                rows = [(e, row) for e in range(end, last + 1) if (row := self._rows.get(" ".join(keys[start:e])))]
                if rows:
                    weights = [row[1][-1] for _, row in rows]
                    end, (phrases, totals) = self._random.choices(rows, weights)[0] if rows[1:] else rows[0]
                    [phrase] = self._random.choices(phrases, cum_weights=totals)
            heard += phrase.split()
            start = end
        return " ".join(heard) or name

    def _chance_for(self, wer: float, names: Sequence[str]) -> float:
        """The chance of an error at each word. One error may cost several words, so that is measured on a sample."""
        sample = [self._random.choice(names) for _ in range(2000 if names else 0)]
        errors = sum(Levenshtein.distance(self._corrupt(name, 1).split(), name.split()) for name in sample)
        return wer * sum(len(name.split()) for name in sample) / max(errors, 1)
