"""Edits seen letter by letter, so that a change of ending or of apostrophe carries over to other words."""

from collections.abc import Sequence

import numpy as np

from smt_postedit.align.errors import common_ends
from smt_postedit.compiled.hashing import combine, make_table, span_keys
from smt_postedit.compiled.jit import Array
from smt_postedit.compiled.ragged import Ragged
from smt_postedit.editor.counts import COUNT
from smt_postedit.editor.proposers.rules import RuleExamples

LETTER_COSTS = (1 - np.eye(256)).astype(np.float32)


def letters(keys: Sequence[str]) -> list[bytes]:
    return [key.encode("utf-16-le", "replace")[::2] for key in keys]  # the low byte tells a script's letters apart


def pattern_keys(old: Ragged, new: Ragged) -> Array:
    """The letters that differ, and whether they stand at the start or the end."""
    sides = [Ragged(side.values.astype(np.int64), side.offsets) for side in (old, new)]
    front, back = common_ends(*sides[0], *sides[1])
    keys = (span_keys(values, offsets[:-1] + front, offsets[1:] - back) for values, offsets in sides)
    return combine(combine(*keys), 2 * (back == 0) + (front == 0))


def count_patterns(examples: RuleExamples) -> Array:
    """How many distinct edits show each pattern."""
    rows = np.unique(examples.edit_keys, return_index=True)[1]
    old = examples.corpus.raw.spelt(examples.raw_start[rows], examples.raw_end[rows], letters)
    new = examples.corpus.corrected.spelt(examples.start[rows], examples.end[rows], letters)
    keys, counts = np.unique(pattern_keys(old, new), return_counts=True)
    return make_table(COUNT, keys[counts > 1], seen=counts[counts > 1])
