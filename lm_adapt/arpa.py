"""Writing models as ARPA text."""

import gzip
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from smt_postedit.compiled.jit import Array, inner, jit
from smt_postedit.compiled.ragged import ragged_bytes
from smt_postedit.lm_adapt.model import BackoffModel
from smt_postedit.storage.files import atomic_write

_GZIP_LEVEL = 3
_ROWS_AT_ONCE = 1 << 16
_NUMBER_BYTES = 11  # -99.000000 and a separator
_TAB, _NEWLINE, _SPACE, _MINUS, _POINT, _ZERO = b"\t\n -.0"


def write_arpa(model: BackoffModel, path: Path | str) -> None:
    """A name that ends in .gz gives a compressed file."""
    with atomic_write(path) as file:
        if str(path).lower().endswith(".gz"):
            with gzip.GzipFile("", "wb", _GZIP_LEVEL, file, mtime=0) as compressed:
                compressed.writelines(_blocks(model))
        else:
            file.writelines(_blocks(model))


def _blocks(model: BackoffModel) -> Iterator[bytes]:
    spellings = ragged_bytes([word.encode() for word in model.vocabulary])
    lengths = spellings.lengths
    yield b"\\data\\\n" + b"".join(b"ngram %d=%d\n" % entry for entry in enumerate(model.sizes, 1))
    for depth, ngrams in enumerate(model.ngrams()):
        yield b"\n\\%d-grams:\n" % (depth + 1)
        for start in range(0, len(ngrams), _ROWS_AT_ONCE):
            rows = slice(start, start + _ROWS_AT_ONCE)
            block = ngrams[rows]
            text = np.empty(lengths[block].sum() + block.size + 2 * _NUMBER_BYTES * len(block), np.uint8)
            scores = model.probabilities[depth][rows], model.backoffs[depth][rows]
            size = _format_lines(block, *scores, depth + 1 < model.order, *spellings, text)
            yield text[:size].tobytes()
    yield b"\n\\end\\\n"


@inner
def _format_number(value: float, text: Array, at: int) -> int:
    """Write six decimals at text[at:], and return where they end."""
    millionths = int(min(abs(value), 99.0) * 1e6 + 0.5)
    if millionths == 0:
        text[at] = _ZERO
        return at + 1
    if value < 0:
        text[at] = _MINUS
        at += 1
    end = at + (8 if millionths < 10_000_000 else 9)
    for position in range(end - 1, at - 1, -1):
        if position == end - 7:
            text[position] = _POINT
        else:
            text[position] = _ZERO + millionths % 10
            millionths //= 10
    return end


@jit
def _format_lines(
    ngrams: Array, probabilities: Array, backoffs: Array, backs_off: bool, letters: Array, offsets: Array, text: Array
) -> int:
    at = 0
    for row in range(len(ngrams)):
        at = _format_number(probabilities[row], text, at)
        for column in range(ngrams.shape[1]):
            text[at] = _SPACE if column else _TAB
            at += 1
            word = ngrams[row, column]
            for letter in range(offsets[word], offsets[word + 1]):
                text[at] = letters[letter]
                at += 1
        if backs_off:
            text[at] = _TAB
            at = _format_number(backoffs[row], text, at + 1)
        text[at] = _NEWLINE
        at += 1
    return at
