import pytest

import sim
from sim.execution.executor import Executor
from sim.execution.workers import workers_for
from sim.scenario.scenario import plan_of
from tests.analysis.coverage import ERRAND
from tests.support import COIN, PIG, SIGMAS, assert_share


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


def test_tune_combines_dials_and_confirms_on_deals_that_the_search_never_saw(monkeypatch):
    works, totals = [], Executor.totals
    monkeypatch.setattr(Executor, "totals", lambda executor, asked: works.extend(asked) or totals(executor, asked))
    tuned = sim.tune(sim.Scenario(COIN), {"skill": (0.5, 0.6), "gusty": [False, True]}, target=0.64, seed=1)
    skill, final = tuned.scenario.dials["skill"], tuned.table[tuned.table["chosen"]].iloc[0]
    assert (tuned.reached, tuned.scenario.dials["gusty"], skill) == (True, True, pytest.approx(0.59, abs=0.01))
    assert_share(final.estimate * final.n, final.n, skill + 0.05)

    searching, confirming = dict.fromkeys(work.seed for work in works)
    assert searching == 1
    (again,) = Executor(final.n, confirming, workers_for(1)).tallies([plan_of(tuned.scenario)])
    assert final.estimate == pytest.approx(again["won"].estimate, abs=1e-12)


def test_tune_says_when_nothing_reaches_the_target_and_gives_the_nearest():
    tuned = sim.tune(sim.Scenario(COIN), {"handicap": (-2, 2)}, target=0.9, seed=1)
    assert (tuned.reached, tuned.scenario.dials["handicap"]) == (False, 2)
    assert str(tuned).startswith("No setting tried")


def test_tune_searches_a_wide_range_of_whole_numbers():
    turns = sim.run(sim.Scenario(PIG, goal=163), 100_000, seed=2).games["turns"].mean()
    tuned = sim.tune(sim.Scenario(PIG), {"goal": (20, 400)}, metric="turns", target=turns, seed=1)
    assert tuned.scenario.dials["goal"] == pytest.approx(163, abs=1)


def tune(game, *levers, given=None, **options):
    return sim.tune(sim.Scenario(game, **(given or {})), *levers, **{"seed": 1, "jobs": 1, **options})


def wins(scenario):
    """The errand's exact win rate."""
    dials = scenario.dials
    return (dials["limit"] + 3 * (dials["boots"] + dials["maps"] + dials["naps"]) - dials["delay"]) / 60


@pytest.mark.parametrize(("now", "target", "within"), [(0.53, 0.5, 0.01), (0.0, 0.005, 0.001)])
def test_few_games_do_not_make_a_miss_a_hit(now, target, within):
    tuned = tune(COIN, {"skill": (0.0, 1.0)}, given={"skill": now}, target=target, games=1000)
    answer = tuned.table[tuned.table["chosen"]].iloc[0]
    assert tuned.reached
    assert target - within <= answer.low < answer.high <= target + within
    assert tuned.scenario.dials["skill"] == pytest.approx(target, abs=within)


@pytest.mark.parametrize("seed", range(8))
def test_near_candidates_get_more_games_and_far_ones_few(seed):
    tuned = tune(ERRAND, {"boots": (0, 3), "limit": [24, 27, 30, 33]}, target=0.7, games=500, seed=seed)
    assert (tuned.reached, wins(tuned.scenario)) == (True, 0.7)
    assert tuned.table["n"].median() <= 500


def test_a_setting_on_the_edge_of_the_band_is_not_called_a_hit_or_a_miss():
    tuned = tune(COIN, {"handicap": (0, 1)}, target=(0.598, 0.7), games=200)
    assert (tuned.reached, str(tuned)[:15]) == (False, "Cannot tell yet")


def test_several_targets_are_met_at_once():
    targets = {"won": (0.55, 0.65), "minutes.p90": (63, 66), "turns": (None, 5)}
    tuned = tune(ERRAND, {"limit": (0, 60), "delay": (0, 20)}, targets=targets, games=4000)
    assert tuned.reached
    assert 0.55 < wins(tuned.scenario) < 0.65
    assert 9 < tuned.scenario.dials["delay"] < 12
    assert list(tuned.ways["metric"]) == list(targets)


def test_the_games_own_levers_give_several_ways_in_words():
    tuned = tune(ERRAND, target=(0.52, 0.58), games=4000)
    assert len(set(tuned.ways["change"])) == len(tuned.scenarios) == 3
    assert all(0.52 < wins(each) < 0.58 and not each.dials["mirrored"] for each in tuned.scenarios)
    assert all(change in str(tuned) for change in tuned.ways["change"])
    assert str(tuned).startswith("Try changing the time limit from 30 to 3")
    assert "cannot print" not in str(tuned)
    assert "cannot print skill" in str(tune(COIN, {"skill": (0, 1)}, target=(0.6, 0.8), games=500))
    labels = [label.get_text() for label in tuned.plot().get_yticklabels()]
    assert (labels[0], labels[1][:14]) == ("No change", "The time limit")


def test_many_levers_that_must_all_move_are_found():
    levers = {"limit": (30, 33), "boots": (0, 3), "maps": (0, 1), "naps": (0, 3), "delay": (0, 9), "steps": (1, 9)}
    tuned = tune(ERRAND, levers, given={"delay": 9}, target=(0.84, 1), games=4000)
    assert tuned.reached
    assert wins(tuned.scenario) > 0.84
    assert tuned.scenario.dials["steps"] == 1


def test_a_setting_that_the_game_warns_of_is_the_last_resort():
    clean = tune(ERRAND, {"maps": (0, 3), "limit": [30, 36]}, target=0.6, games=2000)
    assert [each.dials["maps"] for each in clean.scenarios] == [0]
    assert "only one map" in clean.detail
    only = tune(ERRAND, {"maps": (0, 3)}, target=0.6, games=2000)
    assert (only.scenario.dials["maps"], "only one map" in str(only)) == (2, True)


def test_a_target_is_not_met_by_cutting_games_short():
    tuned = tune(ERRAND, {"naps": (0, 3)}, given={"max_turns": 15}, target=(0, 0.1), games=500)
    assert (tuned.reached, "stopped unfinished" in tuned.detail) == (False, True)


def test_one_rule_serves_every_table_or_each_gets_its_own():
    def served(*skills):
        return tune(COIN, {"handicap": (-5, 5)}, target=(0.62, 0.78), across={"skill": skills}, games=2000)

    together, apart = served(0.36, 0.44), served(0.3, 0.7)
    assert (together.reached, together.scenario) == (True, sim.Scenario(COIN, handicap=3))
    assert str(apart).startswith("No one rule tried serves every case")
    assert [(each.dials["skill"], each.dials["handicap"]) for each in apart.scenarios] == [
        (0.5, 2),
        (0.3, 4),
        (0.7, 0),
    ]


def test_a_robust_answer_is_the_one_for_most_worlds_and_not_for_the_defaults():
    # Skill is anywhere from 0.2 to 0.8, so with no handicap two worlds in three win 40% or more.
    options = {"given": {"wind": 0}, "target": (0.4, None), "games": 4000}
    assert str(tune(COIN, {"handicap": (-1, 1)}, **options)).startswith("No change is needed")
    robust = tune(COIN, {"handicap": (-1, 1)}, robust=True, **options)
    assert (robust.reached, robust.scenario.dials["handicap"]) == (True, 1)
    assert robust.share == pytest.approx(5 / 6, abs=SIGMAS / 64)
    narrow = tune(COIN, {"handicap": (-1, 1)}, robust=True, **{**options, "target": (0.45, 0.55)})
    assert (narrow.reached, narrow.scenario.dials["handicap"]) == (False, 0)
    assert "Too much is unknown" in str(narrow)


def test_a_robust_answer_moves_no_second_lever_for_a_small_gain():
    # The handicap alone suits 5 worlds in 6, and with gusts 11 in 12.
    levers, options = {"handicap": (-1, 1), "gusty": [False, True]}, {"given": {"wind": 0}, "games": 4000}
    dials = tune(COIN, levers, robust=True, target=(0.4, None), **options).scenario.dials
    assert (dials["handicap"], dials["gusty"]) == (1, False)


def test_an_edited_sheet_of_echo_is_written_whole_and_opens_again(tmp_path):
    tuned = tune("echo", {"treasures[small treasure].stars": (0, 5)}, targets={"score": (8, 11)}, games=500)
    file, sheet = tuned.save(tmp_path / "rich.toml")
    assert sim.Scenario.load(file) == tuned.scenario
    assert sheet.name in file.read_text()
    assert sim.Scenario.load(file).replace(night="stormy") == tuned.scenario.replace(night="stormy")
    with pytest.raises(sim.InputError, match="rich-treasures"):
        sim.tune(sim.Scenario.load(file), {"treasures[small treasure].stars": [3]}, target=0.5, games=50).save(file)


@pytest.mark.parametrize(
    ("options", "advice"),
    [
        ({}, "states no aim"),
        ({"target": (0.7, 0.6)}, "lower end first"),
        ({"target": (0, 1)}, "Give it an end"),
        ({"target": 70}, "target for won"),
        ({"target": 0.5, "targets": {"won": 0.5}}, "either one target"),
        ({"targets": {"won": 0.5, "Won": 0.6}}, "two targets"),
        ({"target": (0.5, 0.6), "tolerance": 0.1}, "one value"),
        ({"target": 0.5, "across": {"handicap": [0, 1]}}, "Keep one"),
        ({"target": 0.5, "across": {"skill": 0.5}}, "give a list"),
    ],
)
def test_a_question_that_makes_no_sense_is_refused(options, advice):
    with pytest.raises(sim.InputError, match=advice):
        tune(COIN, {"handicap": (-1, 1)}, **options)
