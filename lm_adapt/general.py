"""The general English trigram model that comes with pocketsphinx, unpacked from its binary format.

That format is a bit-packed trie in which an n-gram's children are the words that may precede it.
"""

import math
from functools import cache
from pathlib import Path

import numpy as np

from smt_postedit.lm_adapt.model import BackoffModel, from_ngrams
from smt_postedit.lm_adapt.trie import Array
from smt_postedit.phonetics.packaged import packaged_file
from smt_postedit.storage.cache import cached_arrays

SPHINX_MAGIC = b"Trie Language Model"
_TO_LOG10 = np.float32(math.log10(1.0001))
_SCORE_BITS = 16
_UNIGRAM = np.dtype([("probability", "<f4"), ("backoff", "<f4"), ("children", "<u4")])


def sphinx_file(name: str) -> Path:
    """A file of pocketsphinx's US English model."""
    return packaged_file("pocketsphinx", f"model/en-us/{name}")


def general_model() -> BackoffModel:
    return unpack_sphinx(sphinx_file("en-us.lm.bin").read_bytes()).with_rare_unknown()


@cache
def general_table(lang: str) -> Array | None:
    """The general model of a language as a table for compiled loops, or None where there is none. Its order is 3."""
    if lang.lower().replace("_", "-").partition("-")[0] != "en":
        return None
    return cached_arrays("general-lm-en-1", lambda: {"table": general_model().table()})["table"]


def unpack_sphinx(data: bytes) -> BackoffModel:
    position = len(SPHINX_MAGIC)

    def take(dtype: np.dtype | str, count: int) -> Array:
        nonlocal position
        values = np.frombuffer(data, dtype, count, position)
        position += values.nbytes
        return values

    order = int(take("u1", 1)[0])
    sizes = take("<u4", order).tolist()
    take("<u4", 1)
    codebooks = take("<f4", (2 * order - 3) << _SCORE_BITS).reshape(-1, 1 << _SCORE_BITS) * _TO_LOG10
    unigrams = take(_UNIGRAM, sizes[0] + 1)
    ngrams = [np.arange(sizes[0], dtype=np.int32)[:, None]]
    probabilities = [unigrams["probability"][:-1] * _TO_LOG10]
    backoffs = [unigrams["backoff"][:-1] * _TO_LOG10]
    children = unigrams["children"].astype(np.int64)
    for depth in range(1, order):
        last = depth == order - 1
        widths = [sizes[0].bit_length(), _SCORE_BITS]
        if not last:
            widths += [_SCORE_BITS, sizes[depth + 1].bit_length()]
        packed = take("u1", ((sizes[depth] + 1) * sum(widths) + 7) // 8 + 8)
        # The header may count more n-grams than the trie holds. One more record closes the last range of children.
        words, *fields = _bit_fields(packed, int(children[-1]) + 1, widths)
        ngrams.append(np.column_stack([words[:-1], np.repeat(ngrams[-1], np.diff(children), axis=0)]))
        probabilities.append(codebooks[2 * depth - 2][fields[0 if last else 1][:-1]])
        if not last:
            backoffs.append(codebooks[2 * depth - 1][fields[0][:-1]])
            children = fields[2]
    vocabulary = data[position + 4 :].decode().split("\0")[: sizes[0]]
    return from_ngrams(vocabulary, ngrams[1:], probabilities, backoffs)


def _bit_fields(packed: Array, records: int, widths: list[int]) -> list[Array]:
    windows = np.ndarray(len(packed) - 7, "<i8", packed, strides=1)  # the eight bytes from each byte on
    bits = np.arange(records) * sum(widths)
    fields = []
    for width in widths:
        fields.append((windows[bits >> 3] >> (bits & 7) & (1 << width) - 1).astype(np.int32))
        bits += width
    return fields
