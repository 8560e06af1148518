import numpy as np
import pytest
from scipy import stats

from smt_postedit.scoring.error_rates import LineErrors
from smt_postedit.scoring.significance import interval, paired_test


def systems(lines, gain, seed=0):
    generator = np.random.default_rng(seed)
    lengths = generator.integers(5, 30, lines)
    before, after = generator.binomial(lengths, 0.2), generator.binomial(lengths, 0.2 - gain)
    return LineErrors(before.tolist(), lengths.tolist()), LineErrors(after.tolist(), lengths.tolist())


def scipy_p(before, after):
    changes = np.subtract(after, before)
    return stats.permutation_test(
        [changes], np.sum, permutation_type="samples", n_resamples=4000, random_state=0
    ).pvalue


@pytest.mark.parametrize(("lines", "gain", "tolerance"), [(10, 0.08, 1e-9), (200, 0.01, 0.03), (1200, 0.004, 0.04)])
def test_p_value_agrees_with_scipy(lines, gain, tolerance):
    before, after = systems(lines, gain)
    assert paired_test(before, after).p_value == pytest.approx(scipy_p(before.errors, after.errors), abs=tolerance)


def test_documents_are_swapped_whole():
    before, after = systems(90, 0.02)
    totals = (np.reshape(side.errors, (9, 10)).sum(axis=1) for side in (before, after))
    assert paired_test(before, after, [f"call{line // 10}" for line in range(90)]).p_value == pytest.approx(
        scipy_p(*totals)
    )


@pytest.mark.parametrize("lines", [300, 3000])
def test_interval_agrees_with_scipy(lines):
    errors, _ = systems(lines, 0)

    def rate(wrong, lengths, axis):
        return 100 * wrong.sum(axis=axis) / lengths.sum(axis=axis)

    theirs = stats.bootstrap(errors, rate, paired=True, method="percentile", n_resamples=2000, random_state=0)
    low, high = theirs.confidence_interval
    assert interval(errors) == pytest.approx((low, high), abs=0.08 * (high - low))


def test_errors_that_cluster_widen_the_interval():
    errors = LineErrors([line // 50 for line in range(400)], [20] * 400)
    by_line, by_document = interval(errors), interval(errors, [str(line // 50) for line in range(400)])
    assert by_document.high - by_document.low > 5 * (by_line.high - by_line.low)


def test_a_system_does_not_differ_from_itself():
    errors, _ = systems(50, 0)
    assert paired_test(errors, errors) == (0, (0, 0), 1, 0, 0)
