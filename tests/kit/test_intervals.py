import numpy as np
import pytest
from scipy import stats

from sim.kit import intervals


@pytest.mark.parametrize(("hits", "n"), [(0, 1), (0, 50), (21, 30), (50, 50), (4800, 9600)])
def test_a_rate_has_wilsons_interval(hits, n):
    exact = stats.binomtest(hits, n).proportion_ci(method="wilson")
    assert intervals.rate(hits, n) == pytest.approx((hits / n, exact.low, exact.high, n))


@pytest.mark.parametrize("n", [2, 30, 201, 5000])
def test_a_mean_has_students_interval(n):
    values = np.random.default_rng(n).normal(size=n)
    assert intervals.mean(values)[1:3] == pytest.approx(stats.ttest_1samp(values, 0).confidence_interval(), abs=1e-7)


def test_a_count_that_never_varied_and_a_single_game_still_have_intervals():
    assert intervals.mean([0] * 100).high == pytest.approx(intervals.rate(0, 100).high)
    assert intervals.mean([3.5])[1:3] == (-np.inf, np.inf)


def test_ratios_quantiles_and_paired_rates_cover_their_true_values():
    rng, trials = np.random.default_rng(1), 600
    covered = np.zeros(3)
    for _ in range(trials):
        flights, toss = rng.integers(1, 20, 300), rng.random(300)
        found = [
            intervals.ratio(rng.binomial(flights, rng.uniform(0, 0.6, 300)), flights),
            intervals.quantile(toss, 0.9),
            intervals.difference(toss < 0.5, toss < 0.55),
        ]
        covered += [each.low <= true <= each.high for each, true in zip(found, (0.3, 0.9, 0.05), strict=True)]
    assert covered / trials == pytest.approx(0.95, abs=0.035)
