import pytest

from tests.analysis import coverage, coverage_fairness
from tests.support import assert_share


@pytest.mark.parametrize(("study", "seeds"), [(name, 60 if "fit" in name else 400) for name in coverage.ON_THE_COIN])
@pytest.mark.slow
def test_intervals_cover_the_truth_about_95_times_in_100(study, seeds):
    assert_share(sum(map(coverage.ON_THE_COIN[study], range(seeds))), seeds, 0.95)


@pytest.mark.slow
@pytest.mark.parametrize("study", coverage.ON_THE_ERRAND)
def test_partial_means_and_percentiles_cover_the_truth_about_95_times_in_100(study):
    assert_share(coverage.covered(coverage.ON_THE_ERRAND[study], 300), 300, 0.95)


@pytest.mark.slow
@pytest.mark.parametrize("study", [coverage_fairness.of_matchups, coverage_fairness.of_luck])
def test_matchups_and_luck_cover_the_truth_and_seldom_raise_a_false_alarm(study):
    for name, rate in coverage_fairness.rates(study, 20).items():
        assert (rate.estimate if name.startswith("False alarm") else 1 - rate.estimate) <= 0.2, name
