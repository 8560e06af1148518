"""Word and character errors, line by line.

Each distinct word becomes one character, so that a line is a short string for rapidfuzz.
"""

import sys
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein

from smt_postedit.scoring.chunks import number_chunks
from smt_postedit.scoring.normalisers import Normaliser, basic_words, prepare_lines
from smt_postedit.text.errors import InputError

MAX_LINE_CHARACTERS = 1_000_000  # about 17 hours of speech; aligning takes quadratic time
_BATCH_CHARACTERS = 24_000_000
_CODES = sys.maxunicode
_LONG = 2000  # symbols from which a banded search is quicker


class LineErrors(NamedTuple):
    """Each line's edit distance, and the length of its reference."""

    errors: list[int]
    lengths: list[int]

    @property
    def rate(self) -> float:
        """In percent, over the corpus."""
        if not any(self.lengths):
            raise InputError("The references hold no words, so there is no error rate. Check the reference file.")
        return 100 * sum(self.errors) / sum(self.lengths)


Sides = tuple[list[str], list[str]]


class _Batch:
    """Hypotheses and then as many references, as strings of chunk codes, word codes or letters."""

    def __init__(self, hypotheses: Sequence[str], references: Sequence[str], normalise: Normaliser) -> None:
        self._chunks = number_chunks([*hypotheses, *references])
        self._words = list(map(basic_words if normalise == "basic" else lambda chunk: [chunk], self._chunks.distinct))
        self._keys = dict.fromkeys(chain.from_iterable(self._words))
        self.fits = max(len(self._words), len(self._keys)) < _CODES

    def _cut(self, text: str, offsets: NDArray[np.intp], gap: int = 0) -> Sides:
        lines = [text[start : end - gap] if end > start else "" for start, end in pairwise(offsets.tolist())]
        return lines[: len(lines) // 2], lines[len(lines) // 2 :]

    def _spelt(self, pieces: list[str], gap: int = 0) -> Sides:
        """With each chunk replaced by its piece, and `gap` characters taken off each line's end."""
        _, numbers, offsets = self._chunks
        ends = np.cumsum(np.fromiter(map(len, pieces), np.intp, len(pieces))[numbers])
        return self._cut("".join(np.array(pieces, object)[numbers].tolist()), np.append(0, ends)[offsets], gap)

    def chunks(self) -> Sides:
        _, numbers, offsets = self._chunks
        return self._cut(numbers.astype("<u4").tobytes().decode("utf-32-le", "surrogatepass"), offsets)

    def words(self) -> Sides:
        codes = dict(zip(self._keys, map(chr, range(1, _CODES)), strict=False))
        return self._spelt(["".join(map(codes.__getitem__, found)) for found in self._words])

    def letters(self) -> Sides:
        return self._spelt([" ".join([*found, ""]) for found in self._words], 1)


def _batches(hypotheses: Sequence[str], references: Sequence[str], normalise: Normaliser) -> Iterator[_Batch]:
    """One batch holds everything, unless that is huge or has more distinct words than there are characters."""
    small = sum(map(len, chain(hypotheses, references))) <= _BATCH_CHARACTERS
    if small and (batch := _Batch(hypotheses, references, normalise)).fits:
        yield batch
        return
    middle = len(references) // 2
    yield from _batches(hypotheses[:middle], references[:middle], normalise)
    yield from _batches(hypotheses[middle:], references[middle:], normalise)


def _distances(hypotheses: list[str], references: list[str]) -> LineErrors:
    lengths, distance = list(map(len, references)), Levenshtein.distance
    if max(lengths, default=0) < _LONG:
        return LineErrors(list(map(distance, hypotheses, references)), lengths)
    pairs = zip(hypotheses, references, strict=True)
    return LineErrors([distance(one, other, score_hint=len(other) // 8) for one, other in pairs], lengths)


class Alignment:
    """Hypotheses beside their references. Each measure is worked out when it is first asked for."""

    def __init__(self, hypotheses: Sequence[str], references: Sequence[str], normalise: Normaliser = "basic") -> None:
        if isinstance(hypotheses, str) or isinstance(references, str):
            raise InputError("Hypotheses and references are lists of lines. Put a single text in a list.")
        if len(hypotheses) != len(references):
            raise InputError(
                f"There are {len(hypotheses):,} hypotheses and {len(references):,} references. Give one for each."
            )
        if max(map(len, (*hypotheses, *references)), default=0) > MAX_LINE_CHARACTERS:
            raise InputError(f"A line is over the scorer's limit of {MAX_LINE_CHARACTERS:,} characters. Split it.")
        self._given, self._normalise = (hypotheses, references), normalise
        sides = prepare_lines(hypotheses, normalise), prepare_lines(references, normalise)
        self._batches = list(_batches(*sides, normalise))

    def _sides(self, view: Callable[[_Batch], Sides]) -> Sides:
        hypotheses, references = zip(*map(view, self._batches), strict=True)
        return list(chain.from_iterable(hypotheses)), list(chain.from_iterable(references))

    @cached_property
    def _word_sides(self) -> Sides:
        return self._sides(_Batch.words if self._normalise == "basic" else _Batch.chunks)

    @cached_property
    def words(self) -> LineErrors:
        return _distances(*self._word_sides)

    @cached_property
    def characters(self) -> LineErrors:
        """Over the normalised words, with one space between them."""
        parts = [_distances(*batch.letters()) for batch in self._batches]
        return LineErrors(*(list(chain.from_iterable(column)) for column in zip(*parts, strict=True)))

    @cached_property
    def exact_words(self) -> LineErrors:
        """With case and punctuation kept."""
        if self._normalise == "whisper":
            return Alignment(*self._given, "none").words
        return _distances(*self._sides(_Batch.chunks))

    def operations(self) -> tuple[int, int, int]:
        """The substitutions, deletions and insertions of words."""
        deletions = surplus = 0
        for hypothesis, reference, errors in zip(*self._word_sides, self.words.errors, strict=True):
            longer = len(hypothesis) - len(reference)
            surplus += longer
            if errors - abs(longer) < 2:  # too few errors for a deletion and an insertion that cancel
                deletions += max(-longer, 0)
            else:
                deletions += [step[0] for step in Levenshtein.editops(reference, hypothesis).as_list()].count("delete")
        insertions = deletions + surplus
        return sum(self.words.errors) - deletions - insertions, deletions, insertions


def line_errors(hypotheses: Sequence[str], references: Sequence[str], normalise: Normaliser = "basic") -> LineErrors:
    return Alignment(hypotheses, references, normalise).words


def wer(hypotheses: Sequence[str], references: Sequence[str], normalise: Normaliser = "basic") -> float:
    """The corpus word error rate, in percent."""
    return line_errors(hypotheses, references, normalise).rate
