"""Many short sequences in two flat arrays, the form in which compiled loops take them."""

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
import numpy.typing as npt

from smt_postedit.compiled.jit import Array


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


def ragged(rows: Sequence[Sequence[int]], dtype: npt.DTypeLike = np.int64) -> Ragged:
    return Ragged(np.fromiter(chain.from_iterable(rows), dtype), offsets_of([len(row) for row in rows]))


def ragged_bytes(rows: Sequence[bytes]) -> Ragged:
    return Ragged(np.frombuffer(bytearray(b"".join(rows)), np.uint8), offsets_of([len(row) for row in rows]))


def ranges(starts: Array, ends: Array) -> Ragged:
    """Row i counts from starts[i] up to ends[i]."""
    lengths = ends - starts
    offsets = offsets_of(lengths)
    return Ragged(np.arange(offsets[-1]) + np.repeat(starts - offsets[:-1], lengths), offsets)


def slices(values: Array, starts: Array, ends: Array) -> Ragged:
    """Row i is values[starts[i]:ends[i]]."""
    positions, offsets = ranges(starts, ends)
    return Ragged(values[positions], offsets)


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
