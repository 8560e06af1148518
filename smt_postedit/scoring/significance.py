"""Bootstrap intervals and a paired randomisation test. Errors cluster, so whole documents are resampled."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from smt_postedit.scoring.error_rates import LineErrors

RESAMPLES = 2000
TRIALS = 10_000
FEWEST_DOCUMENTS = 6  # with fewer, no paired test can reach p < 0.05
_MOST_UNITS = 1000  # more are pooled at random, which keeps the variance of their sum


class Interval(NamedTuple):
    """A 95% interval."""

    low: float
    high: float


class Difference(NamedTuple):
    """A system's error rate less a baseline's, in points, and the two-sided p-value of there being none."""

    change: float
    interval: Interval
    p_value: float
    better: int  # lines
    worse: int


def resampling_unit(documents: Sequence[str]) -> str:
    return "document" if len(set(documents) - {""}) >= FEWEST_DOCUMENTS else "line"


def _unit_totals(columns: Sequence[Sequence[int]], documents: Sequence[str], seed: int) -> NDArray[np.float64]:
    """[columns, units] sums. A line without a document is a unit of its own."""
    units = np.arange(len(columns[0]))
    if resampling_unit(documents) == "document":
        numbers: dict[str | int, int] = {}
        units = np.array([numbers.setdefault(name or line, len(numbers)) for line, name in enumerate(documents)])
    if (count := int(units.max()) + 1) > _MOST_UNITS:
        units = (np.random.default_rng(seed).permutation(count) % _MOST_UNITS)[units]
    return np.array([np.bincount(units, column) for column in columns])


def _bootstrap(totals: NDArray[np.float64], seed: int) -> Interval:
    count = totals.shape[1]
    drawn = np.random.default_rng(seed).integers(count, size=(RESAMPLES, count), dtype=np.int16)
    errors, lengths = (column[drawn].sum(axis=1) for column in totals)
    rates = np.sort(100 * errors[lengths > 0] / lengths[lengths > 0])
    tail = len(rates) // 40
    return Interval(float(rates[tail]), float(rates[-1 - tail]))


def interval(lines: LineErrors, documents: Sequence[str] = (), seed: int = 0) -> Interval:
    """Of the error rate. `documents` names each line's document, if they are known."""
    return _bootstrap(_unit_totals(lines, documents, seed), seed)


def _sign_flip(differences: NDArray[np.float64], seed: int) -> float:
    """How often swapping the two systems within units gives as large a difference. Exact for few units."""
    differences = differences[differences != 0].astype(np.float32)
    count = len(differences)
    exact = 2**count <= 2 * TRIALS
    if exact:
        swapped = (np.arange(2**count)[:, None] >> np.arange(count) & 1).astype(np.uint8)
    else:
        random_bytes = np.random.default_rng(seed).integers(256, size=(TRIALS, (count + 7) // 8), dtype=np.uint8)
        swapped = np.unpackbits(random_bytes, axis=1, count=count)
    total = differences.sum()
    extreme = int((np.abs(total - 2 * (swapped.astype(np.float32) @ differences)) >= abs(total)).sum())
    return extreme / 2**count if exact else (extreme + 1) / (TRIALS + 1)


def paired_test(baseline: LineErrors, system: LineErrors, documents: Sequence[str] = (), seed: int = 0) -> Difference:
    """Compare two outputs on the same lines. A negative change means that `system` is better."""
    change = system.rate - baseline.rate
    changes = [after - before for before, after in zip(baseline.errors, system.errors, strict=True)]
    totals = _unit_totals([changes, baseline.lengths], documents, seed)
    better, worse = sum(line < 0 for line in changes), sum(line > 0 for line in changes)
    return Difference(change, _bootstrap(totals, seed), _sign_flip(totals[0], seed), better, worse)
