import pickle
import re

import numpy as np
import pandas as pd
import pytest

import sim
from sim.analysis.worlds.doubt import fit_doubt
from sim.analysis.worlds.words import fit_doubt_in_words
from sim.execution.executor import Executor
from sim.execution.metrics import metric_named
from sim.scenario.scenario import plan_of
from tests.analysis.toys import TRIES, known_coin, scores
from tests.support import COIN, FIXTURES

QUICK = {"games": 2000, "seed": 1, "jobs": 1}


def test_fit_recovers_planted_accuracy_from_scores_on_both_nights_of_echo():
    echo = sim.Scenario("echo")
    plays = pd.concat(
        sim.run(echo.replace(accuracy=0.64, night=night), 150, seed=seed).games[["score"]].assign(night=night)
        for seed, night in enumerate(["Calm", "Stormy"])
    )
    fitted = sim.fit(echo, plays, "accuracy", games=3900, seed=1)
    found = fitted.table.loc["accuracy"]
    assert 0.6 < found.low < 0.64 < found.high < 0.68
    assert (fitted.fits, fitted.scenario.dials["accuracy"]) == (True, found.estimate)
    assert list(fitted.observed[["observed", "simulated"]].sum()) == pytest.approx([1, 1])


def test_fit_gives_the_exact_likelihood_interval_for_21_wins_in_30():
    found = sim.fit(known_coin(), [{"won": play < 21} for play in range(30)], "skill", seed=1).table.loc["skill"]
    assert (found.estimate, found.low, found.high) == pytest.approx((0.7, 0.5244, 0.8428), abs=0.012)


def test_fit_separates_two_dials_and_reads_a_continuous_column():
    plays = sim.run(sim.Scenario(COIN, skill=0.3, wind=0.2), 300, seed=4).games[["won", "reach"]]
    table = sim.fit(sim.Scenario(COIN, colour="red"), plays, ["skill", "wind"], seed=1).table
    assert list(table["estimate"]) == pytest.approx([0.3, 0.2], abs=0.05)


def test_fit_says_when_the_data_cannot_pin_a_dial_down():
    fitted = sim.fit(
        sim.Scenario(COIN), [{"won": True}, {"won": False}] * 200, {"skill": None, "wind": (-0.4, 0.4)}, **QUICK
    )
    assert not fitted.table["identified"].any()
    assert "cannot pin skill down" in str(fitted)


def test_fit_says_when_the_model_of_echo_does_not_fit():
    fitted = sim.fit(sim.Scenario("echo"), [{"score": 0}, {"score": 9}] * 20, "accuracy", games=2000, seed=1)
    assert not fitted.fits
    assert "does not fit" in str(fitted)


def test_fit_says_that_two_confounded_dials_cannot_be_told_apart_and_keeps_their_product():
    plays = [{"score": score} for score in scores(np.random.default_rng(1), 0.6 * 0.7, 400)]
    fitted = sim.fit(sim.Scenario(TRIES), plays, ["skill", "knack"], **QUICK)
    assert "cannot tell skill and knack apart" in str(fitted)
    assert not fitted.table["identified"].any()
    assert list(fitted.table["low"]) == pytest.approx([0.41, 0.41], abs=0.02)
    assert list(fitted.table["high"]) == pytest.approx([1, 1], abs=0.01)
    worlds = sim.assumptions(fitted.scenario, **QUICK).worlds
    assert np.ptp(worlds["skill"]) > 0.3
    assert list(worlds["skill"] * worlds["knack"]) == pytest.approx([0.42] * len(worlds), abs=0.03)


def test_plays_reweight_the_other_assumed_inputs_too():
    plays = [{"won": play % 5 < 3} for play in range(1000)]
    fitted = sim.fit(sim.Scenario(COIN), plays, "skill", games=4000, seed=1, jobs=1)
    row = fitted.table.loc["skill"]
    # Skill is unsure by as much as the wind, but their sum is as sure as 1,000 plays make it.
    assert (row.assumed_low, row.assumed_high) == pytest.approx((0.5, 0.7), abs=0.035)
    assert "If the other assumed inputs are off too" in str(fitted)
    won = sim.assumptions(fitted.scenario, seed=1, jobs=1).spread.loc["won"]
    assert (won.assumed_low, won.assumed_high) == pytest.approx((0.573, 0.627), abs=0.02)


@pytest.fixture(scope="module")
def three_plays():
    return sim.fit(known_coin(), [{"won": True}, {"won": True}, {"won": False}], "skill", **QUICK).scenario


def test_three_plays_hardly_narrow_the_worlds(three_plays):
    skill = np.linspace(0, 1, 10_001)
    weight = skill**2 * (1 - skill) * (0.1 + 0.9 * ((skill >= 0.2) & (skill <= 0.8)) / 0.6)
    exact = skill[np.searchsorted(weight.cumsum() / weight.sum(), [0.05, 0.5, 0.95])]
    won = sim.assumptions(three_plays, games=40_000, seed=1, jobs=1).spread.loc["won"]
    assert [won.assumed_low, won.typical, won.assumed_high] == pytest.approx(exact, abs=0.03)


def doubt_of(scenario):
    return plan_of(scenario).fitted


def test_the_doubt_travels_with_the_scenario_until_you_set_the_dial(three_plays, tmp_path):
    file = tmp_path / "fitted.toml"
    three_plays.replace(handicap=1).save(file)
    for copy in (
        pickle.loads(pickle.dumps(three_plays)),
        three_plays.replace(policy="random"),
        sim.Scenario.load(file),
    ):
        assert doubt_of(copy) == doubt_of(three_plays) is not None
    assert "Fitted to 3" in three_plays.inputs().loc["skill", "note"]
    assert doubt_of(three_plays.replace(Skill=0.4)) is None

    file.write_text(re.sub(r"skill = .*", "skill = 0.4", file.read_text(), count=1))
    assert doubt_of(sim.Scenario.load(file)) is None
    three_plays.replace(skill=0.4).save(file)
    assert "[fitted]" not in file.read_text()


def test_a_finding_about_a_fitted_scenario_gets_a_sentence_on_its_doubt(three_plays):
    plans = [plan_of(each) for each in (three_plays, three_plays.replace(handicap=5), known_coin())]
    won, executor = metric_named(plans[0].columns, "won"), Executor.checked(10_000, 1, 1, None)

    def said(plans):
        return fit_doubt_in_words(fit_doubt(plans, won, executor))

    assert re.search(r"3 plays, the win rate could be anything from 2\d% to [78]\d%", said(plans[:1]))
    # The handicap adds 50 points, or as many as are left below 100%.
    assert re.search(r"a rise of (1|2)\d to (4|5)\d points", said(plans[:2]))
    assert not said(plans[2:])


def test_a_second_fit_keeps_the_doubt_of_the_first():
    first = sim.fit(sim.Scenario(COIN, colour="red"), [{"won": True}, {"won": False}], "wind", **QUICK).scenario
    both = doubt_of(sim.fit(first, [{"won": True}, {"won": False}], "skill", **QUICK).scenario)
    assert (both.dials, both.plays) == (("skill", "wind"), 4)
    assert np.ptp(both.rows, axis=0).min() > 0.1


def test_a_stored_fit_opens_and_a_damaged_one_is_refused(tmp_path):
    stored = FIXTURES / "format2" / "fitted.toml"
    fit = doubt_of(sim.Scenario.load(stored))
    assert (fit.plays, fit.dials, len(fit.rows)) == (12, ("accuracy",), 128)
    for old, new in [('"accuracy",', '"night",'), ("plays = 12", ""), ('worlds = [\n    "', 'worlds = [\n    "7 ')]:
        assert old in stored.read_text()
        (tmp_path / "bad.toml").write_text(stored.read_text().replace(old, new, 1))
        with pytest.raises(sim.InputError, match=r"\[fitted\] is damaged"):
            sim.Scenario.load(tmp_path / "bad.toml")


def test_groups_that_differ_count_as_few_and_their_column_is_noticed():
    rng, skills = np.random.default_rng(1), {"Ada": 0.45, "Bo": 0.55, "Cy": 0.65, "Di": 0.75}
    plays = [{"Table": name, "score": score} for name, skill in skills.items() for score in scores(rng, skill, 10)]
    pooled, grouped = (
        sim.fit(sim.Scenario(TRIES, knack=1), plays, "skill", group=group, **QUICK) for group in (None, "table")
    )
    assert '"Table" looks like 4 groups' in str(pooled)
    means = pd.DataFrame(plays).groupby("Table")["score"].mean() / 20
    row = grouped.table.loc["skill"]
    assert (row.high - row.low) / 2 == pytest.approx(3.182 * means.sem(), rel=0.3)  # Student's, for four values
    assert grouped.fits
    assert "Caution" not in str(grouped)
    assert not any(name in f"{found} {found.detail}" for name in skills for found in (pooled, grouped))
    with pytest.raises(sim.InputError, match='no column "Crew"'):
        sim.fit(sim.Scenario(TRIES), plays, "skill", group="Crew")


def test_columns_that_pool_different_rules_are_not_dropped_in_silence():
    plays = [{"score": 6, "Version": play % 2, "treasures": f"set {play % 3}", "Weather": "wet"} for play in range(6)]
    fitted = sim.fit(sim.Scenario("echo"), plays, "accuracy", games=200, seed=1, jobs=1)
    assert '"Version" has 2 different values' in str(fitted)
    assert '"treasures" has 3 different values' in str(fitted)
    assert "ignored: Version, column 3, column 4." in fitted.detail
