"""The phrase table, with Moses's features."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from smt_postedit.compiled.jit import Array
from smt_postedit.compiled.ragged import Ragged, grouped, offsets_of
from smt_postedit.compiled.words import numbered, pack_words, unpack_words

# Our tables' columns. The first four are Moses's, in its order; an imported table may have any number.
SCORES = ("inverse phrase", "inverse lexical", "direct phrase", "direct lexical", "phonetic", "edit", "seen once")


@dataclass(frozen=True)
class PhraseTable:
    """Rule i rewrites row i of `sources` as row i of `targets`. Both hold indices into `vocabulary`."""

    vocabulary: list[str]
    sources: Ragged
    targets: Ragged
    scores: Array  # float32 [rules, columns], natural logarithms
    counts: Array  # how often the rule was seen
    source_counts: Array  # how often its source was

    def __len__(self) -> int:
        return len(self.scores)

    def source(self, rule: int) -> tuple[str, ...]:
        return tuple(map(self.vocabulary.__getitem__, self.sources.row(rule).tolist()))

    def target(self, rule: int) -> tuple[str, ...]:
        return tuple(map(self.vocabulary.__getitem__, self.targets.row(rule).tolist()))

    def texts(self, side: Ragged) -> list[str]:
        """Every source or every target, with spaces between its keys."""
        return list(map(" ".join, grouped(map(self.vocabulary.__getitem__, side.values.tolist()), side.offsets)))

    def copies(self) -> Array:
        """Whether each rule leaves its source as it is."""
        same = np.flatnonzero(self.sources.lengths == self.targets.lengths)
        sources, targets = self.sources.take(same), self.targets.take(same)
        copies = np.zeros(len(self), bool)
        copies[same] = np.add.reduceat(sources.values != targets.values, sources.offsets[:-1]) == 0
        return copies

    def take(self, rules: Array) -> "PhraseTable":
        columns = self.scores[rules], self.counts[rules], self.source_counts[rules]
        return PhraseTable(self.vocabulary, self.sources.take(rules), self.targets.take(rules), *columns)

    @classmethod
    def from_rows(
        cls, rows: Iterable[tuple[Sequence[str], Sequence[str], Sequence[float], float, float]]
    ) -> "PhraseTable":
        """From at least one (source, target, log scores, count, source count)."""
        sources, targets, scores, counts, source_counts = zip(*rows, strict=True)
        vocabulary, ids = numbered(chain.from_iterable((*sources, *targets)))
        source_offsets, target_offsets = (offsets_of(list(map(len, side))) for side in (sources, targets))
        sides = Ragged(ids[: source_offsets[-1]], source_offsets), Ragged(ids[source_offsets[-1] :], target_offsets)
        return cls(vocabulary, *sides, *(np.array(column, np.float32) for column in (scores, counts, source_counts)))

    def arrays(self) -> dict[str, Array]:
        return {
            "vocabulary": pack_words(self.vocabulary),
            **self.sources.arrays("sources"),
            **self.targets.arrays("targets"),
            "scores": self.scores,
            "counts": self.counts,
            "source counts": self.source_counts,
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> "PhraseTable":
        sides = Ragged.from_arrays(arrays, "sources"), Ragged.from_arrays(arrays, "targets")
        return cls(
            unpack_words(arrays["vocabulary"]), *sides, arrays["scores"], arrays["counts"], arrays["source counts"]
        )
