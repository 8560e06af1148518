"""Word and character errors, line by line.

Each distinct word becomes one character, so that a line is a short string for rapidfuzz.
"""

import sys
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from smt_postedit.scoring.normalisers import Normaliser, chunk_splitter, prepare_lines
from smt_postedit.text.errors import InputError

MAX_LINE_CHARACTERS = 1_000_000  # about 17 hours of speech; aligning takes quadratic time
_BATCH_LINES = 1000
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


class Codes(dict[str, str]):
    """Gives each new string the next character."""

    def __missing__(self, word: str) -> str:
        code = self[word] = chr(len(self))
        return code


class _Batch(NamedTuple):
    """Lines as strings of chunks, and the tables that turn a chunk into its words' codes or its letters."""

    hypotheses: list[str]
    references: list[str]
    words: list[str]
    letters: list[str]


def _batches(hypotheses: Sequence[str], references: Sequence[str], normalise: Normaliser) -> Iterator[_Batch]:
    """One batch holds everything, unless there are more distinct words than characters to stand for them."""
    split, start = chunk_splitter(normalise), 0
    while start < len(references):
        chunks, keys = Codes(), Codes()
        batch, code, used = _Batch([], [], [], []), chunks.__getitem__, 0
        while start < len(references):
            end = start + _BATCH_LINES
            while (size := sum(map(len, (*hypotheses[start:end], *references[start:end])))) > MAX_LINE_CHARACTERS:
                if end == start + 1:
                    break
                end = (start + end) // 2
            if used and used + size // 2 + _BATCH_LINES > _CODES:
                break
            batch.hypotheses.extend(["".join(map(code, line.split())) for line in hypotheses[start:end]])
            batch.references.extend(["".join(map(code, line.split())) for line in references[start:end]])
            for found in map(split, list(chunks)[len(batch.words) :] if len(chunks) > len(batch.words) else ()):
                batch.words.append("".join(map(keys.__getitem__, found)))
                batch.letters.append("".join([word + " " for word in found]))
            start, used = end, max(len(chunks), len(keys))
        yield batch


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

    @cached_property
    def _word_sides(self) -> tuple[list[str], list[str]]:
        return (
            [line.translate(batch.words) for batch in self._batches for line in batch.hypotheses],
            [line.translate(batch.words) for batch in self._batches for line in batch.references],
        )

    @cached_property
    def words(self) -> LineErrors:
        return _distances(*self._word_sides)

    @cached_property
    def characters(self) -> LineErrors:
        """Over the normalised words, with one space between them."""
        return _distances(
            [line.translate(batch.letters)[:-1] for batch in self._batches for line in batch.hypotheses],
            [line.translate(batch.letters)[:-1] for batch in self._batches for line in batch.references],
        )

    @cached_property
    def exact_words(self) -> LineErrors:
        """With case and punctuation kept."""
        if self._normalise == "whisper":
            return Alignment(*self._given, "none").exact_words
        return _distances(
            [line for batch in self._batches for line in batch.hypotheses],
            [line for batch in self._batches for line in batch.references],
        )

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
