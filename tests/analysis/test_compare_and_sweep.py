import re

import numpy as np
import pytest

import sim
from sim.analysis.core import differences
from sim.engines.columns import ColumnSpec
from sim.engines.compiled.engine import CompiledEngine as Engine
from sim.execution.job import as_one_job
from sim.execution.metrics import Metric
from tests.analysis.coverage import ERRAND
from tests.support import COIN, PIG


def paired_share_of_width(a, b, games):
    change = sim.compare(a, b, games, seed=1).table.loc["won"]
    unpaired = 2 * 1.96 * ((change.a * (1 - change.a) + change.b * (1 - change.b)) / games) ** 0.5
    return (change.high - change.low) / unpaired


def test_a_scenario_of_echo_differs_from_itself_by_exactly_zero():
    same = sim.compare(sim.Scenario("echo"), sim.Scenario("echo"), 500)
    assert (same.table[["difference", "low", "high"]] == 0).all(axis=None)
    assert "no detectable difference" in str(same)


def test_pairing_at_least_halves_the_interval_for_echo():
    assert paired_share_of_width(sim.Scenario("echo", accuracy=0.8), sim.Scenario("echo", accuracy=0.82), 20_000) <= 0.5


def test_pairing_narrows_the_interval_for_cradle():
    assert paired_share_of_width(sim.Scenario("cradle"), sim.Scenario("cradle", end_page=7), 2000) < 1


def test_the_difference_is_second_minus_first_and_a_small_one_says_how_many_games_would_settle_it():
    coin = sim.Scenario(COIN)
    clear = sim.compare(coin, coin.replace(skill=0.3), 5000, seed=1)
    assert clear.table.loc["reach", "difference"] == pytest.approx(-0.2)
    assert str(clear).startswith("Changing skill from 0.5 to 0.3 lowers the win rate from 5")
    faint = str(sim.compare(coin, coin.replace(skill=0.51), 200, seed=1))
    assert "no detectable difference" in faint
    assert int(faint.split("about ")[1].split()[0].replace(",", "")) > 200
    with pytest.raises(sim.InputError, match="different games"):
        sim.compare(coin, sim.Scenario(PIG))


def test_a_sweep_is_a_long_table_and_adding_a_cell_changes_no_other():
    grid = {"skill": ["20%", 0.6], "Colour": ["Red"]}
    small = sim.sweep(sim.Scenario(COIN), grid, 3000, seed=1).table
    large = sim.sweep(sim.Scenario(COIN), grid | {"skill": [0.9, 0.2, 0.6]}, 3000, seed=1, jobs=2).table
    assert list(small) == ["skill", "colour", "metric", "estimate", "low", "high", "n"]
    assert small.equals(large[large["skill"] < 0.9].reset_index(drop=True))
    assert list(small.query("metric == 'won'")["estimate"]) == pytest.approx([0.2, 0.6], abs=0.036)


def test_a_sweep_reaches_policies_and_their_parameters():
    turns = sim.sweep(sim.Scenario(PIG), {"policy": ["hold", ["hold", "random"]], "policy.at": [5, 20]}, 300, seed=1)
    cell = turns.table.set_index(["policy", "policy.at", "metric"]).loc["hold, random", 5, "turns"]
    assert cell.estimate == sim.run(sim.Scenario(PIG, ["hold:at=5", "random"]), 300, seed=1).games["turns"].mean()


def test_cells_that_do_not_differ_are_called_ties():
    assert "no detectable difference" in str(sim.sweep(sim.Scenario(COIN), {"colour": ["red", "blue"]}, 500, seed=1))
    assert "ties with 1 other" in str(sim.sweep(sim.Scenario(COIN), {"skill": [0.1, 0.8, 0.801]}, 500, seed=1))


def test_every_cell_is_checked_before_any_is_played(monkeypatch):
    monkeypatch.delattr(Engine, "play")
    with pytest.raises(sim.InputError) as error:
        sim.sweep(sim.Scenario(COIN), {"skill": [0.5, 2, 3]})
    assert len(str(error.value).splitlines()) == 2
    with pytest.raises(sim.InputError, match='Did you mean "won"'):
        sim.sweep(sim.Scenario(COIN), {"skill": [0.5]}, metric="wn")


def test_an_interrupted_sweep_resumes_from_its_cache_and_run_always_plays(tmp_path, monkeypatch):
    played, play, fail_at = [], Engine.play, [3]

    def counted(engine, plan, seed, games, stop, **options):
        if len(played) in fail_at:
            raise KeyboardInterrupt
        played.append(games)
        return play(engine, plan, seed, games, stop, **options)

    def sweep(seed=1, **options):
        played.clear()
        return sim.sweep(sim.Scenario(COIN), {"skill": [0.2, 0.6]}, 30_000, seed=seed, jobs=1, **options).table

    monkeypatch.setattr(Engine, "play", counted)
    with pytest.raises(KeyboardInterrupt):
        sweep(cache=tmp_path)
    fail_at.clear()
    plain, batches = sweep(), len(played)
    assert (sweep(cache=tmp_path).equals(plain), len(played)) == (True, batches - 3)
    assert (sweep(cache=tmp_path).equals(plain), len(played)) == (True, 0)
    next(tmp_path.iterdir()).write_bytes(b"damaged")
    assert (sweep(cache=tmp_path).equals(plain), len(played)) == (True, 1)
    assert (sweep(2, cache=tmp_path).equals(plain), len(played)) == (False, batches)


def test_a_mean_that_only_won_games_have_changes_by_the_difference_of_the_two_means():
    short = sim.Scenario(ERRAND, limit=39)
    found = sim.compare(short, short.replace(limit=55), metric="won_minutes", seed=1, jobs=1)
    row = found.table.loc["won_minutes"]
    assert row.low < 8 < row.high < row.low + 1
    assert row.difference == pytest.approx(row.b - row.a)
    assert re.fullmatch(r"Changing the time limit from 39 to 55 raises .* from 19\.\d to 27\.\d\.", str(found))
    assert "the average won minutes" in str(found)
    assert "of 20,000 games have won minutes" in found.detail
    assert "runs from 19." in str(sim.sweep(short, {"limit": [39, 55]}, metric="won_minutes", seed=1, jobs=1))
    assert str(sim.compare(short, short.replace(limit=0), 99, metric="won_minutes")).startswith("Cannot tell yet")


def test_a_percentile_is_the_same_for_any_jobs():
    errand = sim.Scenario(ERRAND)
    one, two = (
        sim.compare(errand, errand.replace(delay=5), 100_000, metric="minutes.p90", seed=1, jobs=jobs).table
        for jobs in (1, 2)
    )
    assert one.equals(two)
    assert list(one.loc["minutes.p90", ["a", "b"]]) == pytest.approx([54, 59], abs=0.25)


@as_one_job()
@pytest.mark.slow
def test_mirrored_luck_is_called_a_difference_no_more_than_one_time_in_twenty():
    errand = sim.Scenario(ERRAND)
    sweeps = [str(sim.sweep(errand, {"mirrored": [False, True]}, 400, seed=seed, jobs=1)) for seed in range(200)]
    assert sum("runs from" in each for each in sweeps) <= 20  # 10 are expected
    assert all("could be hiding" in each for each in sweeps if "runs from" not in each)


def test_a_sweep_sees_a_small_difference_on_the_same_deals_as_compare_does():
    errand = sim.Scenario(ERRAND)
    assert "raises" in str(sim.compare(errand, errand.replace(limit=30.6), 2000, seed=1, jobs=1))
    assert "runs from" in str(sim.sweep(errand, {"limit": [30, 30.6]}, 2000, seed=1, jobs=1))


def test_a_lead_from_the_games_that_were_kept_is_close_to_that_from_them_all():
    metric = Metric("minutes", "", ColumnSpec("minutes", "", "number"))
    first, noise = np.random.default_rng(1).normal(0, 1, (2, 40_000))
    whole, kept = (
        differences.Deals(metric, first + noise / 9, most).lead_over(differences.Deals(metric, first, most))
        for most in (40_000, 5000)
    )
    assert kept.estimate == pytest.approx(whole.estimate)
    assert kept.high - kept.low == pytest.approx(whole.high - whole.low, rel=0.04)


def test_the_games_cautions_are_shown():
    errand = sim.Scenario(ERRAND)
    assert "only one map" in sim.compare(errand, errand.replace(maps=2), 50).detail
    assert "only one map. That applies with maps at 2." in sim.sweep(errand, {"maps": [1, 2]}, 50).detail
    assert "map" not in sim.compare(errand, errand.replace(maps=1), 50).detail


def test_a_turn_cap_that_hides_a_change_in_length_is_said_beside_the_answer():
    capped = sim.Scenario(ERRAND, steps=8, max_turns=10)
    found = sim.compare(capped, capped.replace(steps=31), 50, metric="turns")
    assert "from 8 to 10. Take care: up to 100% of games were stopped unfinished" in str(found)
    assert "in averages as they stood when stopped" in found.detail


def test_a_rare_payout_comes_with_a_caution_whether_or_not_it_was_seen():
    errand = sim.Scenario(ERRAND)
    seen, unseen = (sim.sweep(errand, {"jackpot": [each]}, 5000, metric="payout", seed=1) for each in (0.001, 1e-7))
    assert "a few unusual games" in seen.detail
    assert "could still be hiding" in unseen.detail
    assert list(unseen.grid()["95% interval"]) == ["0.00 to 0.00077"]


def test_whole_tables_in_a_sweep_of_echo_can_be_named():
    tables = {name: [{"name": "a", "stars": stars, "copies": 9}] for name, stars in (("poor", 1), ("rich", 2))}
    swept = sim.sweep(sim.Scenario("echo", accuracy=1), {"treasures": tables}, 20, metric="score")
    assert list(swept.grid()["treasures"]) == ["poor", "rich"]
    assert "set to rich" in str(swept)


def test_the_doubt_of_a_fit_shows_in_compare_and_tune():
    plays = sim.run(sim.Scenario(COIN, skill=0.6), 12, seed=1).games[["won"]]
    fitted = sim.fit(sim.Scenario(COIN), plays, "skill", games=1000, seed=1, jobs=1).scenario
    effort = {"games": 2000, "seed": 1, "jobs": 1}
    assert "a fit to 12 plays" in str(sim.compare(fitted, fitted.replace(handicap=3), **effort))
    assert "a fit to 12 plays" in str(sim.tune(fitted, {"handicap": (-5, 5)}, target=(0.2, 0.4), **effort))
