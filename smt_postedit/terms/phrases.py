"""Where the words of listed phrases stand in a text, whatever their case and punctuation."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Generic, TypeVar

import numpy as np

from smt_postedit.terms.scan import START, Words, stem

Value = TypeVar("Value")


class Phrases(Generic[Value]):
    """Phrases of keys, each with the values that were listed for it. Possessive endings are ignored."""

    def __init__(self, listed: Iterable[tuple[Sequence[str], Value]]) -> None:
        self._values: dict[str, list[Value]] = {}
        self._beginnings: set[str] = set()
        for keys, value in listed:
            phrase = " ".join(keys)
            if "'s" in phrase:
                phrase = " ".join(map(stem, keys))
            self._values.setdefault(phrase, []).append(value)
            while (phrase := phrase.rpartition(" ")[0]) and phrase not in self._beginnings:
                self._beginnings.add(phrase)

    def find(self, words: Words) -> Iterator[tuple[int, int, list[Value]]]:
        """(first word, end word, values) of every occurrence, overlapping ones too, from left to right."""
        values, beginnings = self._values, self._beginnings
        stems = [stem(key) for key in words.vocabulary]
        opens = np.array([key in values or key in beginnings for key in stems], bool)
        firsts = np.flatnonzero(opens[words.ids]).tolist()
        ids, goes_on = (words.ids.tolist(), [*(words.gaps != START).tolist(), False]) if firsts else ([], [])
        for first in firsts:
            phrase, end = stems[ids[first]], first + 1
            while True:
                if phrase in values:
                    yield first, end, values[phrase]
                if phrase not in beginnings or not goes_on[end]:
                    break
                phrase, end = f"{phrase} {stems[ids[end]]}", end + 1
