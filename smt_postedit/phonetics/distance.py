"""How far apart two pronunciations are: an edit distance weighted by phoneme features or by learnt confusions."""

from functools import cache
from pathlib import Path

import numpy as np

from smt_postedit.compiled.jit import Array, inner, jit
from smt_postedit.compiled.ragged import Ragged
from smt_postedit.phonetics.inventory import IDS, PHONEMES
from smt_postedit.phonetics.languages import language_code

ENGLISH_COSTS = Path(__file__).with_name("english_costs.npz")

_MANNER_COSTS = {
    ("affricate", "stop"): 0.15,
    ("affricate", "fricative"): 0.1,
    ("fricative", "stop"): 0.25,
    ("nasal", "stop"): 0.35,
    ("fricative", "glide"): 0.3,
    ("lateral", "rhotic"): 0.25,
    ("lateral", "nasal"): 0.35,
    ("glide", "lateral"): 0.3,
    ("glide", "rhotic"): 0.3,
}
_ONE = np.uint64(1)  # unsigned indices need no test for a negative one
_ALMOST_VOWELS = {"j": "iɪy", "ʝ": "iɪ", "w": "uʊoʉ", "ɥ": "y", "ɹ": "ɝ"}


@cache
def feature_costs() -> Array:
    """cost[heard, meant] from how sounds are made: 0 for the same sound, at most 1. Index 0 is the gap."""
    _, manners, *numbers, _ = zip(*PHONEMES, strict=True)
    place, degree, marked = (abs(np.subtract.outer(column, column)) for column in np.array(numbers, np.float32))
    manner = np.array(manners)
    vowel = manner == "vowel"
    manner_cost = np.where(manner[:, None] == manner, 0.0, 0.5)
    for (one, other), cost in _MANNER_COSTS.items():
        pairs = np.outer(manner == one, manner == other)
        manner_cost[pairs | pairs.T] = cost
    between_vowels = np.minimum(0.2 + 0.14 * place + 0.13 * degree + 0.1 * marked, 0.75)
    between_consonants = np.minimum(0.2 + manner_cost + np.minimum(0.2 * place, 0.35) + 0.15 * marked, 1)
    known = np.select([np.outer(vowel, vowel), np.outer(~vowel, ~vowel)], [between_vowels, between_consonants], 1)
    for consonant, vowels in _ALMOST_VOWELS.items():
        near = [IDS[symbol] for symbol in vowels]
        known[IDS[consonant], near] = known[near, IDS[consonant]] = 0.3
    known[0] = known[:, 0] = [0.55 if p.group == "-" or p.symbol == "ə" else 0.8 for p in PHONEMES]
    costs = np.ones((256, 256), np.float32)
    costs[: len(known), : len(known)] = known
    np.fill_diagonal(costs, 0)
    return costs


@cache
def default_costs(lang: str = "en") -> Array:
    """For English, costs fitted to the errors of several recognisers. For other languages, `feature_costs`."""
    if language_code(lang) != "en":
        return feature_costs()
    with np.load(ENGLISH_COSTS) as shipped:
        return shipped["costs"]


@inner
def alignment_cost(heard: Array, meant: Array, costs: Array, scratch: Array) -> float:
    """The cost of the cheapest alignment. `scratch` holds len(meant) + 1 float32."""
    scratch[0] = 0
    for column in range(len(meant)):
        scratch[column + 1] = scratch[column] + costs[0, meant[column]]
    for row in range(len(heard)):
        sound = heard[row]
        extra = costs[sound, 0]
        diagonal = scratch[0]
        left = scratch[0] = diagonal + extra
        for column in range(np.uint64(len(meant))):
            above = scratch[column + _ONE]
            left = min(min(diagonal + costs[sound, meant[column]], above + extra), left + costs[0, meant[column]])
            scratch[column + _ONE] = left
            diagonal = above
    return scratch[len(meant)]


@inner
def align_side_by_side(heard: Array, meant: Array, longest: int, count: int, costs: Array, scratch: Array) -> None:
    """`alignment_cost` for the first `count` columns of `meant` at once, which the processor does in vectors.

    `scratch` is float32 [4, longest + 1, columns]. The cost of column c, cut to n phonemes, goes to scratch[0, n, c].
    """
    gaps, swaps, lanes = scratch[2], scratch[3, 0], np.uint64(count)
    above = scratch[len(heard) % 2]
    for lane in range(lanes):
        above[0, lane] = 0
    for column in range(np.uint64(longest)):
        for lane in range(lanes):
            gaps[column, lane] = costs[0, meant[column, lane]]
            above[column + _ONE, lane] = above[column, lane] + gaps[column, lane]
    for row in range(len(heard)):
        own = costs[heard[row]]
        extra, above, here = own[0], scratch[(len(heard) - row) % 2], scratch[(len(heard) - row - 1) % 2]
        for lane in range(lanes):
            here[0, lane] = above[0, lane] + extra
        for column in range(np.uint64(longest)):
            for lane in range(lanes):
                swaps[lane] = own[meant[column, lane]]
            for lane in range(lanes):
                closer = min(above[column, lane] + swaps[lane], above[column + _ONE, lane] + extra)
                here[column + _ONE, lane] = min(closer, here[column, lane] + gaps[column, lane])


@jit
def _fill_distances(
    heard: Array, heard_offsets: Array, meant: Array, meant_offsets: Array, costs: Array, scratch: Array, out: Array
) -> None:
    for row in range(len(out)):
        one, other = (
            heard[heard_offsets[row] : heard_offsets[row + 1]],
            meant[meant_offsets[row] : meant_offsets[row + 1]],
        )
        if len(one) and len(other):
            out[row] = alignment_cost(one, other, costs, scratch) / max(len(one), len(other))


def distances(heard: Ragged, meant: Ragged, costs: Array) -> Array:
    """Row by row, the alignment's cost over the longer length: from 0 to about 1, and 1 where either is empty."""
    out = np.ones(heard.rows, np.float32)
    _fill_distances(*heard, *meant, costs, np.empty(meant.lengths.max(initial=0) + 1, np.float32), out)
    return out
