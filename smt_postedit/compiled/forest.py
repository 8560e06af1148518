"""Boosted trees, fitted by LightGBM and kept as plain arrays.

Importing LightGBM takes longer than correcting most files, so only fitting uses it.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from smt_postedit.compiled.jit import Array, jit

_BLOCK = 64  # rows that go through a tree together, which lets the processor overlap their steps


@dataclass(frozen=True)
class Forest:
    """Complete binary trees in heap order: from node n, a value above the threshold goes to 2n+2, else to 2n+1.

    Features must be finite: give a missing one a value outside its range.
    """

    features: Array  # uint8 [trees, 2**depth - 1]
    thresholds: Array  # float32 [trees, 2**depth - 1]
    leaves: Array  # float32 [trees, 2**depth], in log-odds

    def log_odds(self, rows: Array) -> Array:
        """One float32 for each row of a [rows, features] matrix, which is not copied if it is in column order."""
        scores = np.zeros(len(rows), np.float32)
        _add_leaves(np.ascontiguousarray(rows.T, np.float32), self.features, self.thresholds, self.leaves, scores)
        return scores

    def predict(self, rows: Array) -> Array:
        return 1 / (1 + np.exp(-self.log_odds(rows)))

    def arrays(self, prefix: str = "") -> dict[str, Array]:
        return {prefix + name: array for name, array in vars(self).items()}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array], prefix: str = "") -> "Forest":
        return cls(*(arrays[prefix + name] for name in ("features", "thresholds", "leaves")))


@jit
def _add_leaves(columns: Array, features: Array, thresholds: Array, leaves: Array, scores: Array) -> None:
    branches = features.shape[1]
    nodes = np.empty(_BLOCK, np.uint64)
    one = np.uint64(1)
    values = np.empty((_BLOCK, len(columns)), np.float32)
    for first in range(0, len(scores), _BLOCK):
        block = values[: len(scores) - first]
        for column in range(len(columns)):
            for row in range(len(block)):
                block[row, column] = columns[column, first + row]
        for tree in range(len(features)):
            feature, threshold, leaf = features[tree], thresholds[tree], leaves[tree]
            for row in range(len(block)):
                nodes[row] = one + np.uint64(block[row, feature[0]] > threshold[0])
            reached = 1
            while reached < branches:
                for row in range(len(block)):
                    node = nodes[row]
                    nodes[row] = node + node + one + np.uint64(block[row, feature[node]] > threshold[node])
                reached = 2 * reached + 1
            for row in range(len(block)):
                scores[first + row] += leaf[nodes[row] - np.uint64(branches)]


def fit_forest(
    rows: Array,
    targets: Array,
    weights: Array | None = None,
    *,
    trees: int,
    depth: int = 5,
    base: Forest | None = None,
    seed: int = 0,
    **settings: Any,
) -> Forest:
    """Fit targets in [0, 1] by cross-entropy. With `base`, the result is its trees and new ones that correct them.

    `settings` are LightGBM's.
    """
    if base is not None:
        depth = base.leaves.shape[1].bit_length() - 1
        if not len(rows) or not trees:
            return base
    import lightgbm

    parameters = {
        "objective": "cross_entropy",
        "max_depth": depth,
        "num_leaves": 2**depth,
        "learning_rate": 0.1,
        "lambda_l2": 5.0,
        "max_delta_step": 3.0,  # rare targets would make the first trees overshoot
        "max_bin": 63,
        "use_missing": False,
        "num_threads": 1,  # more is far slower on a busy machine
        "force_col_wise": True,
        "deterministic": True,
        "seed": seed,
        "verbose": -1,
    } | settings
    start = None if base is None else base.log_odds(rows)
    data = lightgbm.Dataset(rows, targets, weight=weights, init_score=start, params=parameters)
    grown = lightgbm.train(parameters, data, trees).dump_model()["tree_info"]
    shape = len(grown), 2**depth - 1
    forest = Forest(np.zeros(shape, np.uint8), np.zeros(shape, np.float32), np.zeros((shape[0], 2**depth), np.float32))
    for index, tree in enumerate(grown):
        _lay_out(forest, index, 0, tree["tree_structure"])
    return forest if base is None else _summed([base, forest])


def averaged(forests: Sequence[Forest], weights: Sequence[float], shared: int) -> Forest:
    """The weighted mean of forests whose first `shared` trees are the same."""
    common = Forest(*(array[:shared] for array in forests[0].arrays().values()))
    rests = (
        Forest(forest.features[shared:], forest.thresholds[shared:], forest.leaves[shared:] * np.float32(weight))
        for forest, weight in zip(forests, weights, strict=True)
    )
    return _summed([common, *rests])


def _summed(forests: Sequence[Forest]) -> Forest:
    return Forest(*map(np.concatenate, zip(*(forest.arrays().values() for forest in forests), strict=True)))


def _lay_out(forest: Forest, tree: int, position: int, node: dict[str, Any]) -> None:
    """Write a LightGBM node at `position`. A shallow leaf is repeated down to the full depth."""
    branches = forest.features.shape[1]
    if position >= branches:
        forest.leaves[tree, position - branches] = node["leaf_value"]
        return
    if "threshold" in node:
        threshold = np.float32(node["threshold"])
        if float(threshold) > node["threshold"]:
            threshold = np.nextafter(threshold, np.float32(-np.inf))
        forest.features[tree, position], forest.thresholds[tree, position] = node["split_feature"], threshold
    _lay_out(forest, tree, 2 * position + 1, node.get("left_child", node))
    _lay_out(forest, tree, 2 * position + 2, node.get("right_child", node))
