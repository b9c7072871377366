"""Whether intervals cover, and whether assumptions, ladders and sliders tell the truth."""

import pytest

import sim
from tests.analysis import coverage
from tests.support import COIN, PIG, assert_share


@pytest.mark.parametrize(("study", "seeds"), [(name, 60 if "fit" in name else 400) for name in coverage.ON_THE_COIN])
def test_intervals_cover_the_truth_about_95_times_in_100(study, seeds):
    assert_share(sum(map(coverage.ON_THE_COIN[study], range(seeds))), seeds, 0.95)


def test_assumptions_rank_the_planted_input_first_and_give_nothing_to_an_idle_one():
    found = sim.assumptions(sim.Scenario(COIN), games=20_000, seed=1)
    # Uniform ranges of 0.6 and 0.2 have variances in the ratio 9 to 1.
    assert list(found.table.index[:2]) == ["skill", "wind"]
    assert found.table.loc["skill", "low"] < 0.9 < found.table.loc["skill", "high"]
    assert (found.table.loc[["colour", "max_turns"]] == 0).all(axis=None)
    assert found.spread.loc["won", "assumed_sd"] == pytest.approx((0.4 / 12) ** 0.5, abs=0.01)


def test_sampling_error_is_not_passed_off_as_spread_and_what_you_set_stays_fixed():
    found = sim.assumptions(sim.Scenario(COIN, skill=0.5, wind=0), games=500, seed=1)
    assert list(found.table.index) == ["colour", "max_turns"]
    assert found.spread.loc["won", "assumed_sd"] == 0
    assert "no single input has a detectable effect" in str(found)


def test_assumptions_say_in_what_share_of_worlds_a_comparison_keeps_its_sign():
    coin = sim.Scenario(COIN)
    # A gust adds 0.05 + wind, which is positive for three quarters of the winds.
    found = sim.assumptions(coin, coin.replace(gusty=True), games=20_000, seed=1)
    assert found.keeps_sign == pytest.approx(0.75, abs=0.03)
    assert found.table.index[0] == "wind"
    assert sim.assumptions(coin, coin.replace(handicap=1), games=5000, seed=1).keeps_sign == 1


def test_a_ladder_rotates_seats_so_that_going_first_is_no_merit():
    table = sim.ladder(sim.Scenario(PIG), 20_000, policies=["hold:at=20", "hold:at=8", "random"], seed=1).table
    assert list(table["rank"]) == [1, 1, 3, 4]
    assert list(table["policy"][2:]) == ["hold:at=8", "random"]
    assert_share(table["estimate"][0] * 20_000, 20_000, 0.5)


def test_the_chart_follows_the_sliders_of_echo():
    explorer = sim.explore(sim.Scenario("echo"), 500, seed=1)
    picture = bytes(explorer._picture.value)
    explorer.controls["night"].value = "stormy"
    explorer.controls["accuracy"].value = 1
    assert explorer.scenario == sim.Scenario("echo", night="stormy", accuracy=1)
    assert explorer.table.loc["score", "estimate"] == 13
    assert bytes(explorer._picture.value) != picture
    explorer.controls["winning_bands"].value = 5
    assert "Lower it" in explorer._words.value


def test_solo_myriades_ranks_the_quickest_policy_first_and_takes_precision_for_its_rates():
    solo = sim.Scenario("myriades", players=1)
    assert list(sim.ladder(solo, 100, policies=["greedy"], seed=1).table["policy"]) == ["deductive", "greedy"]
    assert len(sim.run(solo, precision=0.05, seed=1).games) < 500
    assert not any(name.startswith("rank") for name in sim.run(solo.replace(players=2), 5).summary().index)


def test_a_ladder_with_a_clear_winner_names_no_tie():
    assert str(sim.ladder(sim.Scenario(PIG), 500, policies=["random"], seed=1)).endswith("with hold.")
