"""Phrases of the corrected text, filed under keys."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from smt_postedit.compiled.hashing import combine, look_up, range_table, span_keys
from smt_postedit.compiled.jit import Array
from smt_postedit.compiled.ragged import Ragged, ranges, ranks, slices


class PhraseIndex(NamedTuple):
    table: Array  # each key's range of rows
    phrases: Ragged  # word hashes
    counts: Array  # how often each was filed under its key

    @classmethod
    def build(cls, keys: Array, words: Array, starts: Array, ends: Array, most: int, fewest: int = 1) -> "PhraseIndex":
        """File words[starts[i]:ends[i]] under keys[i]. A key keeps its `most` commonest, if seen `fewest` times."""
        _, rows, counts = np.unique(
            combine(keys, span_keys(words, starts, ends)), return_index=True, return_counts=True
        )
        rows, counts = rows[counts >= fewest], counts[counts >= fewest]
        kept = np.flatnonzero(ranks(keys[rows], -counts) < most)
        kept = kept[np.argsort(keys[rows[kept]], kind="stable")]
        rows = rows[kept]
        return cls(range_table(keys[rows]), slices(words, starts[rows], ends[rows]), counts[kept].astype(np.float32))

    def find(self, keys: Array) -> tuple[Array, Array]:
        """Each match's place in `keys`, and its row."""
        found = look_up(self.table, keys)
        places = np.flatnonzero(found["key"])
        rows = ranges(found["start"][places].astype(np.int64), found["end"][places].astype(np.int64))
        return np.repeat(places, rows.lengths), rows.values

    def arrays(self, name: str) -> dict[str, Array]:
        return {f"{name} index": self.table, f"{name} counts": self.counts, **self.phrases.arrays(name)}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array], name: str) -> "PhraseIndex":
        return cls(arrays[f"{name} index"], Ragged.from_arrays(arrays, name), arrays[f"{name} counts"])
