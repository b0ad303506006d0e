import numpy as np
import pytest
from scipy import stats

from trialsift.expander.experiments.statistics import Estimate, holm, randomisation_test
from trialsift.expander.experiments.verdicts import differences, judge


@pytest.mark.parametrize(("queries", "tolerance"), [(9, 1e-12), (16, 0.015)])
def test_the_randomisation_test_agrees_with_scipy(queries, tolerance):
    gains = np.random.default_rng(1).normal(0.05, 0.2, queries)
    exact = stats.permutation_test((gains,), np.mean, permutation_type="samples", n_resamples=np.inf)
    assert randomisation_test(gains) == pytest.approx(exact.pvalue, abs=tolerance)


def test_an_interval_of_a_mean_is_students():
    gains = [0.1, -0.05, 0.3, 0.0, 0.2]
    expected = stats.ttest_1samp(gains, 0)
    estimate = Estimate.of_mean(gains)
    interval = estimate.interval()
    assert (interval.low, interval.high) == pytest.approx(tuple(expected.confidence_interval()))
    assert estimate.p_value() == pytest.approx(expected.pvalue)


def test_repeating_each_visitors_searches_does_not_narrow_the_interval():
    clicks, searches = np.array([0, 2, 1, 5]), np.array([1, 3, 4, 6])
    assert Estimate.of_ratio(100 * clicks, 100 * searches).error == pytest.approx(
        Estimate.of_ratio(clicks, searches).error
    )


def test_holm():
    assert holm([0.04, 0.01, 0.03, 0.9]) == pytest.approx([0.09, 0.04, 0.09, 0.9])


def test_wins_ties_and_losses():
    [found] = differences([0.3, 0.5, 0.5, 0.2], [[0.1 + 0.2, 0.7, 0.6, 0.1]])
    assert (found.wins, found.ties, found.losses) == (2, 1, 1)
    assert found.mean.value == pytest.approx(0.05)


@pytest.mark.parametrize(
    ("baseline", "arm", "start"),
    [
        ([0.1], [0.9], "There are too few queries to tell b from a: P@10 changes by +0.800 over 1 query."),
        ([0.1] * 5, [0.9] * 5, "There are too few queries to tell"),
        ([0.1] * 8, [0.9] * 8, "b is better than a"),
        ([0.9] * 8, [0.1] * 8, "b is worse than a"),
        ([0.5] * 30, [0.5] * 30, "There is no clear difference"),
        ([0.5] * 30, [0.4, 0.6] * 15, "There is no clear difference"),
    ],
)
def test_verdicts(baseline, arm, start):
    assert judge("b", "a", "P@10", differences(baseline, [arm])[0]).sentence.startswith(start)
