"""Writing models as ARPA text.

Lines are laid out as rows of fixed-width cells, which NumPy fills from tables. Then the padding is deleted.
"""

import gzip
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import chain
from pathlib import Path

import numpy as np

from smt_postedit.lm_adapt.model import IMPOSSIBLE, BackoffModel
from smt_postedit.lm_adapt.trie import Array
from smt_postedit.storage.files import atomic_write

_GZIP_LEVEL = 3
_ROWS_AT_ONCE = 1 << 13
_WORD_CELL = 16  # bytes, with the separator before the word
_PADDING, _LONG_WORD = b"\xff", b"\xfe"  # UTF-8 has neither


def write_arpa(model: BackoffModel, path: Path | str) -> None:
    """A name that ends in .gz gives a compressed file."""
    with atomic_write(path) as file:
        if str(path).lower().endswith(".gz"):
            with gzip.GzipFile("", "wb", _GZIP_LEVEL, file, mtime=0) as compressed:
                compressed.writelines(_blocks(model))
        else:
            file.writelines(_blocks(model))


def _blocks(model: BackoffModel) -> Iterator[bytes]:
    spellings = np.array([word.encode() for word in model.vocabulary], object)
    is_long = np.array([len(word) >= _WORD_CELL for word in spellings])
    after_space = _cells((b" " + word for word in np.where(is_long, _LONG_WORD, spellings)), _WORD_CELL)
    yield b"\\data\\" + b"".join(b"\nngram %d=%d" % entry for entry in enumerate(model.sizes, 1))
    for order, ngrams in enumerate(model.ngrams(), 1):
        yield b"\n\n\\%d-grams:" % order
        for start in range(0, len(ngrams), _ROWS_AT_ONCE):
            rows = slice(start, start + _ROWS_AT_ONCE)
            words = after_space.take(ngrams[rows], axis=0).reshape(-1, order * after_space.shape[1])
            words.view(np.uint8)[:, 0] = ord("\t")
            columns = [*_number_cells(model.probabilities[order - 1][rows], b"\n"), words]
            if order < model.order:
                columns += _number_cells(model.backoffs[order - 1][rows], b"\t")
            text = np.hstack(columns).tobytes().translate(None, _PADDING)
            if long_words := spellings[ngrams[rows][is_long[ngrams[rows]]]].tolist():
                text = b"".join(chain.from_iterable(zip(text.split(_LONG_WORD), [*long_words, b""], strict=True)))
            yield text
    yield b"\n\n\\end\\\n"


def _cells(texts: Iterable[bytes], width: int) -> Array:
    return np.frombuffer(b"".join(text.ljust(width, _PADDING) for text in texts), np.uint32).reshape(-1, width // 4)


@cache
def _digit_tables(separator: bytes) -> tuple[Array, Array]:
    """The cells of -99.0 to 99.0 by tenths, negative ones last, and of the next five decimals."""
    tenths = [b"%s%s%.1f" % (separator, sign, tenth / 10) for sign in (b"", b"-") for tenth in range(1000)]
    digits = np.full((100_000, 8), ord(_PADDING), np.uint8)
    digits[:, :5] = np.indices((10,) * 5, np.uint8).reshape(5, -1).T + ord("0")
    return _cells(tenths, 8), digits.view(np.uint32)


def _number_cells(values: Array, separator: bytes) -> list[Array]:
    """Numbers with six decimals, each after the separator."""
    leading, trailing = _digit_tables(separator)
    millionths = np.rint(np.minimum(np.abs(values), -IMPOSSIBLE).astype(float) * 1e6).astype(np.int32)
    tenths = millionths // 100_000
    return [leading.take(tenths + 1000 * (values < 0), axis=0), trailing.take(millionths - tenths * 100_000, axis=0)]
