"""A batch of entries as arrays: what the reranker reads, and what an embedded index is made of."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from smt_postedit.compiled.hashing import word_hashes
from smt_postedit.compiled.jit import Array
from smt_postedit.compiled.ragged import Ragged, offsets_of, ragged_bytes
from smt_postedit.phonetics.distance import default_costs
from smt_postedit.retrieval.entries import Entry, Filter, field_key
from smt_postedit.retrieval.forms import form_maker
from smt_postedit.retrieval.scan import Scanner

CANDIDATES = 200  # forms that a scan hands to the reranker; a segment with no more is not scanned

_TEMPERING = 0.5  # popularity counts by its square root, since it is seldom a true count of requests
_SCAN_POINTS = 2  # for each nat of prior
_KEPT_SELECTIONS = 32
_EVERY_FORM = np.zeros(0, bool)


class Selection(NamedTuple):
    """How many entries pass a filter, and their forms: listed if they are few, else marked as `Scanner` takes them."""

    size: int
    rows: Array | None
    allowed: Array


class Pool(NamedTuple):
    """The candidates for one mention: rows of a segment's forms."""

    segment: "Segment"
    rows: Array


class Found(NamedTuple):
    """Each mention's candidates, and the number of entries that they were chosen from."""

    pools: list[list[Pool]]
    size: int


@dataclass(frozen=True)
class Segment:
    """Immutable, so that threads share it. Removing entries gives a copy that differs only in `alive`."""

    records: Ragged  # by entry: `Entry.record`
    ids: Array  # by entry: the hash of its id
    priors: Array  # by entry, in nats
    alive: Array  # by entry
    forms: Ragged
    owners: Array  # by form: its entry
    tags: Array  # the hash of each tag of each entry, sorted
    tagged: Array  # beside `tags`: the entry
    fields: frozenset[str]
    scanner: Scanner | None = None
    _selections: dict[Filter, Selection] = field(default_factory=dict, init=False)

    @classmethod
    def of(cls, entries: Sequence[Entry], lang: str) -> "Segment":
        """Every form of every name and alias, with no scanner yet."""
        forms, owners = form_maker(lang).of_entries(entries)
        tags = word_hashes(tag for entry in entries for tag in entry.tags())
        tagged = np.fromiter((n for n, entry in enumerate(entries) for _ in entry.tags()), np.int32)
        order = np.argsort(tags, kind="stable")
        return replace(
            cls.untagged([entry.record() for entry in entries], [entry.popularity for entry in entries], forms, owners),
            ids=word_hashes(entry.id for entry in entries),
            tags=tags[order],
            tagged=tagged[order],
            fields=frozenset(map(field_key, {name for entry in entries for name in entry.fields})),
        )

    @classmethod
    def untagged(cls, records: list[str], popularities: list[float], forms: list[bytes], owners: Array) -> "Segment":
        """Enough of a segment to rerank."""
        priors = (_TEMPERING * np.log1p(np.array(popularities, np.float64))).astype(np.float32)
        packed, alive, none = (
            ragged_bytes(list(map(str.encode, records))),
            np.ones(len(records), bool),
            np.zeros(0, int),
        )
        return cls(packed, none, priors, alive, ragged_bytes(forms), owners.astype(np.int32), none, none, frozenset())

    @classmethod
    def merged(cls, segments: Sequence["Segment"]) -> "Segment":
        """The living entries of all the segments, with no scanner yet. Nothing is pronounced again."""
        parts, first = [], 0
        for segment in segments:
            alive, numbers = segment.alive, (np.cumsum(segment.alive) + first - 1).astype(np.int32)
            forms, tags = alive[segment.owners], alive[segment.tagged]
            parts.append(
                (
                    *_kept_rows(segment.records, alive),
                    *_kept_rows(segment.forms, forms),
                    *(segment.ids[alive], segment.priors[alive], numbers[segment.owners[forms]]),
                    *(segment.tags[tags], numbers[segment.tagged[tags]]),
                )
            )
            first += len(segment)
        text, sizes, said, lengths, ids, priors, owners, tags, tagged = map(np.concatenate, zip(*parts, strict=True))
        records, spoken = Ragged(text, offsets_of(sizes)), Ragged(said, offsets_of(lengths))
        order, fields = np.argsort(tags, kind="stable"), frozenset().union(*(segment.fields for segment in segments))
        return cls(records, ids, priors, np.ones(first, bool), spoken, owners, tags[order], tagged[order], fields)

    def scannable(self, lang: str) -> "Segment":
        if self.forms.rows <= CANDIDATES:
            return self
        bonuses = np.minimum(_SCAN_POINTS * self.priors, 20)[self.owners]
        return replace(self, scanner=Scanner.build(self.forms, bonuses, default_costs(lang)))

    def without(self, ids: Array) -> "Segment":
        removed = np.isin(self.ids, ids)
        return replace(self, alive=self.alive & ~removed) if removed.any() else self

    def __len__(self) -> int:
        return self.select(()).size

    def entry(self, row: int) -> Entry:
        return Entry.from_record(self.records.row(row).tobytes().decode())

    def entries(self) -> Iterator[Entry]:
        return map(self.entry, np.flatnonzero(self.alive).tolist())

    def select(self, where: Filter) -> Selection:
        if (selection := self._selections.get(where)) is None:
            passing = self.alive
            for _, tags in where:
                hashes, satisfied = word_hashes(tags), np.zeros(len(passing), bool)
                for start, end in zip(
                    self.tags.searchsorted(hashes), self.tags.searchsorted(hashes, "right"), strict=True
                ):
                    satisfied[self.tagged[start:end]] = True
                passing = passing & satisfied
            size, allowed = int(np.count_nonzero(passing)), passing[self.owners]
            few = self.scanner is None or np.count_nonzero(allowed) <= CANDIDATES
            marked = _EVERY_FORM if few or size == len(passing) else allowed
            selection = Selection(size, np.flatnonzero(allowed) if few else None, marked)
            if len(self._selections) >= _KEPT_SELECTIONS:
                self._selections.clear()
            self._selections[where] = selection
        return selection

    def pool(self, mention: Array, where: Filter, top: int) -> Pool:
        _, rows, allowed = self.select(where)
        if rows is None and self.scanner is not None:
            least = top * -(-2 * self.forms.rows // len(self.alive))  # an entry's forms may come together
            rows = self.scanner.search(mention, allowed, least, max(CANDIDATES, least))
        return Pool(self, np.asarray(rows))

    def arrays(self) -> dict[str, Array]:
        arrays = {name: getattr(self, name) for name in ("ids", "priors", "alive", "owners", "tags", "tagged")}
        for name in ("records", "forms", "scanner"):
            if (group := getattr(self, name)) is not None:
                arrays |= {f"{name}.{part}": array for part, array in group._asdict().items()}
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array], fields: Sequence[str]) -> "Segment":
        def group(name: str) -> dict[str, Array]:
            return {key.partition(".")[2]: array for key, array in arrays.items() if key.startswith(f"{name}.")}

        return cls(
            records=Ragged(**group("records")),
            forms=Ragged(**group("forms")),
            fields=frozenset(fields),
            scanner=Scanner(**group("scanner")) if group("scanner") else None,
            **{name: array for name, array in arrays.items() if "." not in name},
        )


def _kept_rows(rows: Ragged, kept: Array) -> tuple[Array, Array]:
    """The values and lengths of the marked rows."""
    return rows.values[np.repeat(kept, rows.lengths)], rows.lengths[kept]
