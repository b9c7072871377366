import pandas as pd
import pytest

import sim
from tests.support import COIN, PIG


def test_tune_recovers_a_planted_value():
    tuned = sim.tune(sim.Scenario(COIN), {"skill": (0.0, 1.0)}, metric="won", target="73%", seed=1)
    assert tuned.reached
    assert tuned.scenario.dials["skill"] == pytest.approx(0.73, abs=0.01)
    by_mean = sim.tune(sim.Scenario(COIN), {"skill": (0.0, 1.0)}, metric="reach", target=0.6, seed=1)
    assert by_mean.scenario.dials["skill"] == pytest.approx(0.1, abs=0.01)


def test_tune_prefers_the_smallest_change():
    allowed = {"skill": (0.4, 0.8), "handicap": (-5, 5), "colour": ["red", "blue"], "gusty": [False, True]}
    tuned = sim.tune(sim.Scenario(COIN), allowed, target=0.7, seed=1)
    assert tuned.scenario == sim.Scenario(COIN, handicap=2)  # a fifth of its range, where skill needs half
    assert str(sim.tune(sim.Scenario(COIN), allowed, target=0.5, seed=1)).startswith("No change is needed")


def test_tune_combines_dials_and_confirms_on_fresh_seeds():
    tuned = sim.tune(sim.Scenario(COIN), {"skill": (0.5, 0.6), "gusty": [False, True]}, target=0.64, seed=1)
    assert (tuned.reached, tuned.scenario.dials["gusty"]) == (True, True)
    final = tuned.table[tuned.table["chosen"]].iloc[0]
    assert final.estimate != sim.run(tuned.scenario, final.n, seed=1).games["won"].mean()


def test_tune_says_when_nothing_reaches_the_target_and_gives_the_nearest():
    tuned = sim.tune(sim.Scenario(COIN), {"handicap": (-2, 2)}, target=0.9, seed=1)
    assert (tuned.reached, tuned.scenario.dials["handicap"]) == (False, 2)
    assert str(tuned).startswith("No setting tried")


def test_tune_searches_a_wide_range_of_whole_numbers():
    turns = sim.run(sim.Scenario(PIG, goal=163), 100_000, seed=2).games["turns"].mean()
    tuned = sim.tune(sim.Scenario(PIG), {"goal": (20, 400)}, metric="turns", target=turns, seed=1)
    assert tuned.scenario.dials["goal"] == pytest.approx(163, abs=1)


def test_fit_recovers_planted_accuracy_from_scores_on_both_nights_of_echo():
    echo = sim.Scenario("echo")
    plays = pd.concat(
        sim.run(echo.replace(accuracy=0.64, night=night), 150, seed=seed).games[["score"]].assign(night=night)
        for seed, night in enumerate(["Calm", "Stormy"])
    )
    fitted = sim.fit(echo, plays, "accuracy", games=8000, seed=1)
    found = fitted.table.loc["accuracy"]
    assert 0.6 < found.low < 0.64 < found.high < 0.68
    assert (fitted.fits, fitted.scenario.dials["accuracy"]) == (True, found.estimate)
    assert list(fitted.observed[["observed", "simulated"]].sum()) == pytest.approx([1, 1])


def test_fit_gives_the_exact_likelihood_interval_for_21_wins_in_30():
    found = sim.fit(sim.Scenario(COIN), [{"won": play < 21} for play in range(30)], "skill", seed=1).table.loc["skill"]
    assert (found.estimate, found.low, found.high) == pytest.approx((0.7, 0.5244, 0.8428), abs=0.012)


def test_fit_separates_two_dials_and_reads_a_continuous_column():
    plays = sim.run(sim.Scenario(COIN, skill=0.3, wind=0.2), 300, seed=4).games[["won", "reach"]]
    table = sim.fit(sim.Scenario(COIN), plays, ["skill", "wind"], seed=1).table
    assert list(table["estimate"]) == pytest.approx([0.3, 0.2], abs=0.05)


def test_fit_says_when_the_data_cannot_pin_a_dial_down():
    fitted = sim.fit(
        sim.Scenario(COIN), [{"won": True}, {"won": False}] * 200, {"skill": None, "wind": (-0.4, 0.4)}, seed=1
    )
    assert not fitted.table["identified"].any()
    assert "cannot pin skill down" in str(fitted)


def test_fit_says_when_the_model_of_echo_does_not_fit():
    fitted = sim.fit(sim.Scenario("echo"), [{"score": 0}, {"score": 9}] * 20, "accuracy", games=4000, seed=1)
    assert not fitted.fits
    assert "does not fit" in str(fitted)
