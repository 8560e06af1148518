"""The embedded index: one large segment, and smaller ones for what was added since."""

import threading
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

from smt_postedit.compiled.hashing import word_hashes
from smt_postedit.compiled.jit import Array
from smt_postedit.retrieval.entries import Entry, Filter
from smt_postedit.retrieval.segments import Found, Segment
from smt_postedit.storage.arrays import map_arrays, write_arrays

_FILE = "entries.arrays"


class EmbeddedIndex:
    """A change swaps in a new tuple of segments, so searches take no lock and see all of it or none."""

    def __init__(self, segments: Sequence[Segment], lang: str) -> None:
        self._segments, self._lang = tuple(segments), lang
        self._changing = threading.Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        return EmbeddedIndex, (self._segments, self._lang)

    @classmethod
    def build(cls, entries: Sequence[Entry], lang: str) -> "EmbeddedIndex":
        return cls([Segment.of(entries, lang).scannable(lang)], lang)

    @classmethod
    def read(cls, folder: Path, fields: Sequence[str], lang: str) -> "EmbeddedIndex":
        return cls([Segment.from_arrays(map_arrays(folder / _FILE), fields)], lang)

    def write(self, folder: Path) -> None:
        """As one segment, in which nothing is left of removed entries."""
        segments = self._segments
        whole = len(segments) == 1 and segments[0].alive.all()
        with (folder / _FILE).open("wb") as file:
            write_arrays(file, (segments[0] if whole else Segment.merged(segments).scannable(self._lang)).arrays())

    def __len__(self) -> int:
        return sum(map(len, self._segments))

    def fields(self) -> frozenset[str]:
        return frozenset().union(*(segment.fields for segment in self._segments))

    def has_field(self, name: str) -> bool:
        return any(name in segment.fields for segment in self._segments)

    def entries(self) -> Iterator[Entry]:
        return chain.from_iterable(segment.entries() for segment in self._segments)

    def search(self, mentions: Sequence[Array], where: Filter, top: int) -> Found:
        segments = self._segments
        pools = [[segment.pool(mention, where, top) for segment in segments] for mention in mentions]
        return Found(pools, sum(segment.select(where).size for segment in segments))

    def add(self, entries: Sequence[Entry]) -> None:
        new = Segment.of(entries, self._lang)
        with self._changing:
            segments = [segment.without(new.ids) for segment in self._segments]
            while segments and len(segments[-1]) <= 2 * len(new):  # keeps their number logarithmic
                new = Segment.merged([segments.pop(), new])
            self._segments = (*segments, new.scannable(self._lang))

    def remove(self, ids: Sequence[str]) -> int:
        with self._changing:
            before, hashes = len(self), word_hashes(ids)
            self._segments = tuple(segment.without(hashes) for segment in self._segments)
            return before - len(self)
