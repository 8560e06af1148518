"""Possible edits, as arrays."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from smt_postedit.align.errors import common_ends
from smt_postedit.compiled.hashing import span_keys
from smt_postedit.compiled.jit import Array
from smt_postedit.compiled.ragged import Ragged, slices, stacked
from smt_postedit.compiled.words import Words


class Proposal(NamedTuple):
    """Write row i of `target`, word hashes, over positions [start[i], end[i]). `evidence` has a value for each."""

    start: Array
    end: Array
    target: Ragged
    evidence: Mapping[str, Array | float]


@dataclass(frozen=True)
class Candidates:
    """Distinct edits in order of their start. Evidence is 0 where its proposer did not offer the edit."""

    start: Array
    end: Array
    target: Ragged
    evidence: dict[str, Array] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.start)

    def take(self, rows: Array) -> "Candidates":
        evidence = {name: values[rows] for name, values in self.evidence.items()}
        return Candidates(self.start[rows], self.end[rows], self.target.take(rows), evidence)

    @property
    def target_keys(self) -> Array:
        return span_keys(self.target.values, self.target.offsets[:-1], self.target.offsets[1:])

    @property
    def cells(self) -> tuple[Array, Array]:
        """Spans over gaps (even numbers) and words (odd). Two edits conflict where theirs overlap.

        Edits that touch often mend the same error, so an insertion claims the words beside it, and a deletion the gaps.
        """
        reach = np.where(self.start == self.end, 2, self.target.lengths == 0)
        return 2 * self.start + 1 - reach, 2 * self.end + reach


def merge(proposals: list[Proposal], words: Words) -> Candidates:
    """Cut each edit down to the words that it changes, and pool the evidence for edits that are then the same."""
    start, end = np.concatenate([p.start for p in proposals]), np.concatenate([p.end for p in proposals])
    target = stacked([proposal.target for proposal in proposals])
    front, back = common_ends(*slices(words.hashes, start, end), *target)
    start, end, first, last = start + front, end - back, target.offsets[:-1] + front, target.offsets[1:] - back
    empties_sentence = ~words.is_word[start - 1] & ~words.is_word[end]
    order = start << 32 | (end - start) << 27 | span_keys(target.values, first, last) >> 36
    order[(first == last) & ((start == end) | empties_sentence)] = -1
    distinct, rows, place = np.unique(order, return_index=True, return_inverse=True)

    evidence: dict[str, Array] = {}
    offset = 0
    for proposal in proposals:
        own = place[offset : offset + len(proposal.start)]
        offset += len(own)
        for name, values in proposal.evidence.items():
            column = evidence.setdefault(name, np.zeros(len(distinct), np.result_type(values)))
            column[own[::-1]] = values[::-1] if isinstance(values, np.ndarray) else values  # the first wins
    skip = int(len(distinct) and distinct[0] < 0)
    rows = rows[skip:]
    evidence = {name: column[skip:] for name, column in evidence.items()}
    return Candidates(start[rows], end[rows], slices(target.values, first[rows], last[rows]), evidence)
