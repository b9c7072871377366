import json

import numpy as np
import pytest

import sim
from sim import kit
from sim.analysis.core.bands import Band
from sim.analysis.worlds.figures import Figure
from sim.analysis.worlds.sensitivity import Worlds
from sim.analysis.worlds.verdicts import verdicts
from sim.analysis.worlds.words import record_of
from sim.execution.executor import Executor
from sim.execution.metrics import metric_named
from sim.scenario.planning import changed
from sim.scenario.scenario import plan_of
from sim.scenario.worlds import draw_worlds
from tests.support import COIN, edited_copy

QUICK = {"games": 4000, "seed": 1, "jobs": 1}


@pytest.fixture(scope="module")
def calm():
    """The win rate is `skill`, which is uniform from 0.2 to 0.8."""
    return sim.Scenario(COIN, wind=0)


def coin_with(folder, *replacements):
    return sim.Scenario(edited_copy(COIN, folder, *replacements))


def test_assumptions_rank_the_planted_input_first_and_give_nothing_to_an_idle_one():
    found = sim.assumptions(sim.Scenario(COIN), games=20_000, seed=1)
    # Uniform ranges of 0.6 and 0.2 have variances in the ratio 9 to 1.
    assert list(found.table.index) == ["skill", "wind", "colour"]
    assert found.table.loc["skill", "low"] < 0.9 < found.table.loc["skill", "high"]
    assert list(found.table.loc["colour"]) == [0, 0, 0, 0, ""]
    assert list(found.table["pushes"][:2]) == ["up", "up"]
    assert found.spread.loc["won", "assumed_sd"] == pytest.approx((0.4 / 12) ** 0.5, abs=0.01)
    assert "skill matters most: a higher value pushes it up" in str(found)


@pytest.mark.slow
def test_two_inputs_that_matter_alike_are_not_ranked_under_any_seed(tmp_path):
    even = coin_with(tmp_path, ("between=(0.2, 0.8)", "between=(0.4, 0.6)"))
    for seed in range(3):
        assert "No one input stands out" in str(sim.assumptions(even, seed=seed, jobs=1))


def test_the_typical_world_is_given_beside_a_default_that_lies_at_one_end(tmp_path):
    found = sim.assumptions(coin_with(tmp_path, ("Number(0.5,", "Number(0.74,")).replace(wind=0), **QUICK)
    row, worlds = found.spread.loc["won"], found.worlds
    assert (row.estimate, row.typical, row.worlds_below) == pytest.approx((0.74, 0.5, 0.9), abs=0.035)
    assert "higher than in 90% of the worlds" in str(found)
    assert (worlds["weight"].sum(), worlds["won"].median()) == pytest.approx((1, row.typical))
    assert np.corrcoef(worlds["skill"], worlds["won"])[0, 1] > 0.95


def test_a_definition_is_never_varied(tmp_path):
    found = sim.assumptions(coin_with(tmp_path, ("(0.2, 0.8)), high=1", '(0.2, 0.8)), role="definition"')), **QUICK)
    assert list(found.table.index) == ["wind", "colour"]
    assert found.spread.loc["won", "assumed_high"] < 0.62


def test_a_world_applies_to_any_variant_and_leaves_alone_what_that_sets():
    plan = plan_of(sim.Scenario(COIN))
    worlds = draw_worlds([plan], 8, seed=1)
    assert sum(world.weight for world in worlds) == 1
    for world in worlds:
        base, variant = world.apply(plan), world.apply(changed(plan, {"skill": 0.9, "handicap": 1}))
        assert variant.values == base.values | {"skill": 0.9, "handicap": 1}
    assert len({world.apply(plan).values["wind"] for world in worlds}) == 8


def test_sampling_error_is_not_passed_off_as_spread_and_what_you_set_stays_fixed():
    found = sim.assumptions(sim.Scenario(COIN, skill=0.5, wind=0), games=500, seed=1)
    assert list(found.table.index) == ["colour"]
    assert found.spread.loc["won", "assumed_sd"] == 0
    assert "no single input has a detectable effect" in str(found)


@pytest.mark.parametrize(
    ("target", "verdict", "below", "above"),
    [
        ((0.1, 0.9), "holds", 0, 0),
        ((0.29, None), "probably holds", 0.15, 0),
        ("45%:55%", "cannot tell yet", 5 / 12, 5 / 12),
        (0.76, "probably too low", 0.85, 0),
        (":0.29", "probably too high", 0, 0.85),
        ({"won": (0.9, 1)}, "too low", 1, 0),
        ((None, 0.1), "too high", 0, 1),
    ],
)
def test_a_verdict_rests_on_the_share_of_worlds(calm, target, verdict, below, above):
    found = sim.assumptions(calm, target=target, **QUICK)
    assert found.verdict == verdict
    assert list(found.verdicts.loc["won", ["below", "above"]]) == pytest.approx([below, above], abs=0.045)


@pytest.mark.parametrize("target", [(0.7, 0.6), (None, None), "high", (50, 60), (0.1, 0.2, 0.3)])
def test_a_target_that_is_no_band_is_refused(calm, target):
    with pytest.raises(sim.InputError, match="target for won"):
        sim.assumptions(calm, target=target)


def test_cannot_tell_yet_names_what_to_measure_and_where_the_answer_flips():
    aims = [
        kit.Aim("won", "Even", kit.rulebook(), 0.4, 0.6, below="too hard", above="too easy"),
        kit.Aim("reach.p90", "Short", kit.rulebook(), high=2),
    ]
    plan = plan_of(sim.Scenario(COIN))
    bands = [Band.read(metric_named(plan.columns, aim.metric), aim) for aim in aims]
    worlds = Worlds((plan,), Executor.checked(10_000, 1, 1, None), [aim.metric for aim in aims])
    unsure, sure = map(record_of, verdicts(worlds, bands))
    assert [(each["verdict"], each["measure"]) for each in (unsure, sure)] == [
        ("cannot tell yet", ["skill"]),
        ("holds", []),
    ]
    assert [flip["verdict"] for flip in unsure["flips"]] == ["too low", "holds", "too high"]
    assert (unsure["flips"][1]["from"], unsure["flips"][1]["to"]) == pytest.approx((0.4, 0.6), abs=0.015)
    assert "First measure skill: the middle world is too hard below about 0.4" in unsure["sentence"]
    assert sure["typical"] == pytest.approx(1.4, abs=0.02)
    assert json.loads(json.dumps(sure, allow_nan=False))["low"] is None


def test_a_known_scenario_on_the_edge_of_its_band_needs_more_games():
    found = sim.assumptions(sim.Scenario(COIN, skill=0.5, wind=0, colour="red"), target=(0.497, 0.6), seed=1, jobs=1)
    assert found.verdict == "cannot tell yet"
    assert "Simulate more games" in str(found)


def test_the_games_own_aim_is_judged_and_its_cautions_are_shown(tmp_path):
    aim = 'aims=lambda dials: [kit.Aim("won", "Most win", kit.rulebook(), 0.75, below="too hard")],'
    cautions = 'configure=lambda dials, setup: ["It is windy."] * (dials.wind > 0) + ["It is a toy."],'
    found = sim.assumptions(coin_with(tmp_path, ("seats=1,", f"seats=1, {aim} {cautions}")), **QUICK)
    assert str(found).startswith("Probably too hard.")
    assert "It is a toy." in str(found)
    assert "In 64 of the worlds: It is windy." in found.detail


def test_a_change_is_judged_over_the_worlds(calm):
    coin = sim.Scenario(COIN)
    # A gust adds 0.05 + wind, which is positive for three quarters of the winds.
    found = sim.assumptions(coin, coin.replace(gusty=True), games=20_000, seed=1)
    assert found.keeps_sign == pytest.approx(0.75, abs=0.03)
    assert found.table.index[0] == "wind"
    assert "every" not in str(found)
    found = sim.assumptions(coin, coin.replace(handicap=1), games=20_000, seed=1, jobs=1)
    assert found.keeps_sign == 1
    assert "raises the win rate in every plausible world, by about 10 points" in str(found)
    assert "no detectable difference" in str(sim.assumptions(calm, calm.replace(colour="blue"), **QUICK))


def test_a_mean_that_only_some_games_have_changes_by_the_difference_of_the_two_means(tmp_path):
    coin = coin_with(
        tmp_path,
        ("row.reach = setup.skill + state.toss", "row.reach = state.toss if row.won else np.nan"),
        ("from sim import kit", "import numpy as np\nfrom sim import kit"),
    )
    # Won tosses average half the chance, though no toss that is won in both scenarios changes.
    found = sim.assumptions(coin, coin.replace(handicap=1), metric="reach", **QUICK)
    assert found.spread.loc["reach", "typical"] == pytest.approx(0.05, abs=0.006)


@pytest.mark.parametrize("percentile", [None, 0.5, 0.9])
def test_a_figures_noise_is_its_variance_over_samples_with_missing_values(percentile):
    rng = np.random.default_rng(1)
    samples = np.where(rng.random((600, 400)) < 0.3, np.nan, rng.normal(size=(600, 400)))
    figures = [Figure.of(sample, percentile) for sample in samples]
    assert np.mean([each.noise for each in figures]) == pytest.approx(
        np.var([each.value for each in figures]), rel=0.25
    )


def test_an_aim_that_holds_does_not_hide_one_that_is_missed(tmp_path):
    aims = '[kit.Aim("won", "", kit.rulebook(), 0.05), kit.Aim("reach", "", kit.rulebook(), high=0.5, above="too far")]'
    found = sim.assumptions(coin_with(tmp_path, ("seats=1,", f"seats=1, aims=lambda dials: {aims},")), **QUICK)
    assert list(found.verdicts["verdict"]) == ["holds", "too high"]
    assert "Too far." in str(found)
