"""Which phonemes a recogniser hears for which, counted from its errors and turned into costs."""

import numpy as np

from smt_postedit.compiled.jit import Array, jit
from smt_postedit.compiled.ragged import Ragged
from smt_postedit.phonetics.distance import alignment_cost, distances

_NATS_PER_COST = 5.0  # a confusion that costs 1 more is e**5 times rarer
_PRIOR_COUNT = 4.0
_LEAST_COST = 0.08
_FURTHEST_MISHEARING = 0.5  # pairs further apart are rewrites, whose alignment means nothing
_LONGEST = 200  # phonemes
_ROUNDS = 2


@jit
def _count(heard: Array, heard_offsets: Array, meant: Array, meant_offsets: Array, costs: Array, counts: Array) -> None:
    table = np.empty((_LONGEST + 1, _LONGEST + 1), np.float32)
    for pair in range(len(heard_offsets) - 1):
        one = heard[heard_offsets[pair] : heard_offsets[pair + 1]]
        other = meant[meant_offsets[pair] : meant_offsets[pair + 1]]
        row, column = len(one), len(other)
        if row > _LONGEST or column > _LONGEST:
            continue
        for length in range(row + 1):
            alignment_cost(one[:length], other, costs, table[length])  # leaves the table's row behind
        while row or column:
            a, b = one[row - 1] if row else 0, other[column - 1] if column else 0
            both = table[row - 1, column - 1] + costs[a, b] if row and column else np.inf
            extra = table[row - 1, column] + costs[a, 0] if row else np.inf
            missing = table[row, column - 1] + costs[0, b] if column else np.inf
            if both > min(extra, missing):
                a, b = (a, 0) if extra <= missing else (0, b)
            counts[a, b] += 1
            row, column = row - (a > 0), column - (b > 0)


def count_confusions(heard: Ragged, meant: Ragged, costs: Array) -> Array:
    """counts[heard, meant] over the cheapest alignment of each pair of rows. Index 0 is the gap.

    Rows of more than 200 phonemes are left out.
    """
    counts = np.zeros((256, 256), np.int64)
    _count(*heard, *meant, costs, counts)
    return counts


def learn_costs(heard: Ragged, meant: Ragged, base: Array) -> Array:
    """`base`, with confusions that are commoner here than it predicts made cheaper, and rarer ones dearer.

    With few pairs the result stays near `base`.
    """
    close = np.flatnonzero(distances(heard, meant, base) <= _FURTHEST_MISHEARING)
    heard, meant, costs = heard.take(close), meant.take(close), base
    for _ in range(_ROUNDS):
        costs = _shifted(base, count_confusions(heard, meant, costs))
    return costs


def _shifted(base: Array, counts: Array) -> Array:
    chances = np.sqrt(np.outer(counts.sum(axis=1), counts.sum(axis=0))) * np.exp(-_NATS_PER_COST * base)
    np.fill_diagonal(chances, 0)
    errors = counts - np.diag(counts.diagonal())
    costs = base.copy()
    for kind in (np.s_[1:, 1:], np.s_[0, 1:], np.s_[1:, 0]):  # substitutions, and gaps on either side
        expected = chances[kind] * errors[kind].sum() / max(chances[kind].sum(), 1e-9)
        costs[kind] -= np.log((errors[kind] + _PRIOR_COUNT) / (expected + _PRIOR_COUNT)) / _NATS_PER_COST
    return np.clip(costs, np.minimum(base, _LEAST_COST), np.where(base > 0, np.maximum(base, 1), 0))
