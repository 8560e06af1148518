"""Numbering the stretches between spaces, several times faster than `str.split` and a dictionary."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

_ODD = np.uint64(0x9E3779B97F4A7C15)
_FIRST_BYTES = np.array([(1 << 8 * count) - 1 for count in range(9)], np.uint64)
_LONGEST = 64  # bytes; the rare longer chunk is hashed by Python


class Chunks(NamedTuple):
    """Line i is numbers[offsets[i]:offsets[i + 1]], which index `distinct`."""

    distinct: list[str]
    numbers: NDArray[np.intp]
    offsets: NDArray[np.intp]


def _mixed(keys: NDArray[np.uint64]) -> NDArray[np.uint64]:
    keys = keys * _ODD
    return (keys ^ (keys >> np.uint64(29))) * _ODD


def _keys(data: bytes, starts: NDArray[np.intp], lengths: NDArray[np.intp]) -> NDArray[np.uint64]:
    """A chunk of up to eight bytes is its own key, and a longer one is hashed eight bytes at a time."""
    windows = np.ndarray(len(data) - 7, "<u8", data, strides=(1,))
    keys = windows[starts] & _FIRST_BYTES.take(lengths, mode="clip")
    longer = np.flatnonzero(lengths > 8)
    for done in range(8, _LONGEST, 8):
        left = lengths[longer] - done
        keys[longer] = _mixed(keys[longer]) ^ (windows[starts[longer] + done] & _FIRST_BYTES.take(left, mode="clip"))
        longer = longer[left > 8]
    spans = zip(starts[longer].tolist(), lengths[longer].tolist(), strict=True)
    keys[longer] = [hash(data[start : start + length]) % 2**64 for start, length in spans]
    return keys


def _numbered(keys: NDArray[np.uint64]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Like `np.unique`'s index and inverse, but only the keys that lose their slot in a hash table are sorted."""
    bits = min(len(keys).bit_length() + 1, 19)
    slots = (keys * _ODD >> np.uint64(64 - bits)).view(np.int64)
    owners = np.full(1 << bits, -1)
    owners[slots] = np.arange(len(keys))
    taken = owners >= 0
    numbers, examples = (np.cumsum(taken) - 1)[slots], owners[taken]
    lost = np.flatnonzero(keys[examples][numbers] != keys)
    _, firsts, inverse = np.unique(keys[lost], return_index=True, return_inverse=True)
    numbers[lost] = len(examples) + inverse
    return np.append(examples, lost[firsts]), numbers


def number_chunks(lines: Sequence[str]) -> Chunks:
    """Only ASCII's space and control characters count as spaces."""
    encoded = [line.encode("utf-8", "surrogatepass") for line in lines]
    data = b" ".join([b"", *encoded, b" " * 8])
    inside = np.frombuffer(data, np.uint8) > ord(" ")
    edges = np.flatnonzero(inside[1:] != inside[:-1]) + 1
    starts, ends = edges[::2], edges[1::2]
    examples, numbers = _numbered(_keys(data, starts, ends - starts))
    spans = zip(starts[examples].tolist(), ends[examples].tolist(), strict=True)
    distinct = [data[start:end].decode("utf-8", "surrogatepass") for start, end in spans]
    line_ends = np.cumsum(np.fromiter(map(len, encoded), np.intp, len(encoded)) + 1)
    return Chunks(distinct, numbers, np.append(0, np.searchsorted(starts, line_ends)))
