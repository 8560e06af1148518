"""Many short sequences in two flat arrays, the form in which compiled loops take them."""

from collections.abc import Iterable, Mapping, Sequence, Sized
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np
import numpy.typing as npt

from smt_postedit.compiled.jit import Array, jit


class Ragged(NamedTuple):
    """Row i is values[offsets[i]:offsets[i + 1]]. Offsets are int64."""

    values: Array
    offsets: Array

    @property
    def rows(self) -> int:
        return len(self.offsets) - 1

    @property
    def lengths(self) -> Array:
        return self.offsets[1:] - self.offsets[:-1]

    def row(self, index: int) -> Array:
        return self.values[self.offsets[index] : self.offsets[index + 1]]

    def take(self, rows: Array) -> "Ragged":
        return slices(self.values, self.offsets[rows], self.offsets[rows + 1])

    def joined(self, rows: Array, groups: Array) -> "Ragged":
        """Row i is the rows rows[groups[i]:groups[i + 1]], end to end."""
        values, offsets = self.take(rows)
        return Ragged(values, offsets[groups])

    def arrays(self, name: str) -> dict[str, Array]:
        return {name: self.values, f"{name} offsets": self.offsets}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array], name: str) -> "Ragged":
        return cls(arrays[name], arrays[f"{name} offsets"])


def offsets_of(lengths: npt.ArrayLike) -> Array:
    sizes = np.asarray(lengths, np.int64)
    offsets = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes, out=offsets[1:])
    return offsets


def _offsets(rows: Iterable[Sized]) -> Array:
    return offsets_of(np.fromiter(map(len, rows), np.int64))


def ragged(rows: Sequence[Sequence[int]], dtype: npt.DTypeLike = np.int64) -> Ragged:
    return Ragged(np.fromiter(chain.from_iterable(rows), dtype), _offsets(rows))


def ragged_bytes(rows: Sequence[bytes]) -> Ragged:
    return Ragged(np.frombuffer(bytearray(b"".join(rows)), np.uint8), _offsets(rows))


def ranges(starts: Array, ends: Array) -> Ragged:
    """Row i counts from starts[i] up to ends[i]."""
    return Ragged(*_ranges(np.ascontiguousarray(starts, np.int64), np.ascontiguousarray(ends, np.int64)))


@jit
def _ranges(starts: Array, ends: Array) -> tuple[Array, Array]:
    offsets = np.zeros(len(starts) + 1, np.int64)
    for row in range(len(starts)):
        offsets[row + 1] = offsets[row] + max(ends[row] - starts[row], 0)
    values = np.empty(offsets[-1], np.int64)
    for row in range(len(starts)):
        for step in range(ends[row] - starts[row]):
            values[offsets[row] + step] = starts[row] + step
    return values, offsets


def slices(values: Array, starts: Array, ends: Array) -> Ragged:
    """Row i is values[starts[i]:ends[i]]."""
    positions, offsets = ranges(starts, ends)
    return Ragged(values[positions], offsets)


def grouped(words: Iterable[str], offsets: Array) -> list[tuple[str, ...]]:
    flat = tuple(words)
    return [flat[start:end] for start, end in pairwise(offsets.tolist())]


def stacked(parts: Sequence[Ragged]) -> Ragged:
    """The rows of all parts, one part after another."""
    return Ragged(np.concatenate([p.values for p in parts]), offsets_of(np.concatenate([p.lengths for p in parts])))


def sums(values: Array, starts: Array, ends: Array) -> Array:
    """The sum of values[starts[i]:ends[i]] for each i."""
    running = np.append(0, np.cumsum(values))
    return running[ends] - running[starts]


def ranks(groups: Array, values: Array) -> Array:
    """Each value's place within its group, from 0 for the lowest."""
    order = np.lexsort((values, groups))
    places = np.empty(len(order), np.int64)
    places[order] = np.arange(len(order)) - np.searchsorted(groups[order], groups[order])
    return places


def distinct(values: Array) -> Array:
    """The distinct values in order; quicker than `np.unique`, which hashes."""
    ordered = np.sort(values, axis=None)
    return ordered[np.append(True, ordered[1:] != ordered[:-1])[: len(ordered)]]


def span_statistics(values: Array, starts: Array, ends: Array) -> Array:
    """Rows of the lowest, mean and highest value in each span; -1 for an empty one."""
    return _span_statistics(np.ascontiguousarray(values, np.float32), starts, ends)


@jit
def _span_statistics(values: Array, starts: Array, ends: Array) -> Array:
    results = np.full((3, len(starts)), -1, np.float32)
    for span in range(len(starts)):
        if ends[span] > starts[span]:
            lowest = total = highest = values[starts[span]]
            for position in range(starts[span] + 1, ends[span]):
                value = values[position]
                lowest, total, highest = min(lowest, value), total + value, max(highest, value)
            results[0, span], results[1, span], results[2, span] = lowest, total / (ends[span] - starts[span]), highest
    return results
