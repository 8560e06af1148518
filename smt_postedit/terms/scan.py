"""The words of a batch of texts as arrays, with their places, capitals and the punctuation between them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from typing import Any

import numpy as np
import numpy.typing as npt

from smt_postedit.text.tokens import fold, is_opaque, tokenize

Column = npt.NDArray[Any]

LOWER, CAPITALISED, UPPER = range(3)
SPACE, COMMA, DOT, BREAK, START = range(5)
"""What precedes a word: a space or hyphen, a comma, an abbreviation's dot, other punctuation, or nothing."""

_GAPS = dict.fromkeys(" \t\r\n\u00a0\u202f\u2009-‐‑", SPACE) | {",": COMMA}
_CONTRACTED = frozenset(("it", "he", "she", "that", "there", "here", "what", "who", "where", "when", "how", "let"))
_ABBREVIATED = frozenset(("mr", "mrs", "ms", "dr", "st", "prof", "mt", "ft"))
_CACHED_CHUNK_LENGTH = 64


def stem(key: str) -> str:
    """A key without its possessive ending."""
    return key[:-2] if key.endswith("'s") and key[:-2] not in _CONTRACTED else key


def _gap(between: str, previous: str) -> int:
    if between.rstrip() == "." and (len(previous) == 1 or "." in previous or previous in _ABBREVIATED):
        return DOT
    return max((_GAPS.get(mark, BREAK) for mark in between), default=SPACE)


def _describe(chunk: str) -> tuple[tuple[str, ...], tuple[int, ...], int]:
    """The keys of a stretch between two spaces; each one's start, end, case and gap; and the gap that it leaves."""
    if chunk.isascii() and chunk.isalpha():
        return (fold(chunk),), (0, len(chunk), _case(chunk), SPACE), SPACE
    tokens = tokenize(chunk)
    numbers: list[int] = []
    previous, position = "", 0
    for key, start, end in tokens:
        gap = BREAK if is_opaque(key) or is_opaque(previous) else _gap(chunk[position:start], previous)
        numbers += start, end, _case(chunk[start:end]), gap
        previous, position = key, end
    dash = not tokens and bool(chunk.strip())
    trailing = BREAK if dash or is_opaque(previous) else _gap(chunk[position:], previous)
    return tuple(token.key for token in tokens), tuple(numbers), trailing


def _case(word: str) -> int:
    return LOWER if word == word.lower() else UPPER if len(word) > 1 and word.isupper() else CAPITALISED


_describe_short = lru_cache(maxsize=1 << 15)(_describe)


@dataclass(frozen=True)
class Words:
    """One row for each word. `ids` index `vocabulary`; `starts` and `ends` are characters of the word's own text."""

    texts: Sequence[str]
    vocabulary: list[str]
    ids: Column
    text_of: Column
    starts: Column
    ends: Column
    cases: Column
    gaps: Column

    def __len__(self) -> int:
        return len(self.ids)

    def keys(self, first: int, end: int) -> list[str]:
        return [self.vocabulary[number] for number in self.ids[first:end].tolist()]

    def place(self, first: int, end: int) -> tuple[int, int, int]:
        """The text that holds words [first, end), and their span of characters in it."""
        return int(self.text_of[first]), int(self.starts[first]), int(self.ends[end - 1])


def scan(texts: Sequence[str]) -> Words:
    """The same words as `tokenize` finds. Each distinct stretch between spaces is looked at once."""
    chunks = " ".join(texts).split(" ")
    distinct = {chunk: number for number, chunk in enumerate(dict.fromkeys(chunks))}
    kinds = np.fromiter(map(distinct.__getitem__, chunks), np.int64, len(chunks))
    described = [(_describe_short if len(chunk) <= _CACHED_CHUNK_LENGTH else _describe)(chunk) for chunk in distinct]
    keys, numbers, trailing = zip(*described, strict=True)
    vocabulary: dict[str, int] = {}
    key_ids = np.array([vocabulary.setdefault(key, len(vocabulary)) for key in chain.from_iterable(keys)], np.int64)
    details = np.fromiter(chain.from_iterable(numbers), np.int64).reshape(-1, 4)

    sizes = np.fromiter(map(len, keys), np.int64)
    counts = sizes[kinds]
    words_before = np.cumsum(counts) - counts
    chunk_of = np.repeat(np.arange(len(chunks)), counts)
    rows = ((np.cumsum(sizes) - sizes)[kinds] - words_before)[chunk_of] + np.arange(len(chunk_of))
    starts, ends, cases, gaps = np.ascontiguousarray(details[rows].T)

    widths = np.fromiter(map(len, distinct), np.int64)[kinds] + 1
    chunk_starts = (np.cumsum(widths) - widths)[chunk_of]
    text_starts = np.cumsum([0, *(len(text) + 1 for text in texts)])
    text_of = np.searchsorted(text_starts, chunk_starts, "right") - 1
    shift = chunk_starts - text_starts[text_of]

    left_behind = np.array(trailing)[kinds]
    marked = np.flatnonzero((left_behind != SPACE) & (words_before + counts < len(rows)))
    np.maximum.at(gaps, (words_before + counts)[marked], left_behind[marked])
    gaps[np.flatnonzero(np.diff(text_of, prepend=-1))] = START
    return Words(texts, list(vocabulary), key_ids[rows], text_of, starts + shift, ends + shift, cases, gaps)
