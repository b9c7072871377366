import functools
import itertools
import json
import math

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import sim
from sim import kit
from sim.analysis.drama.measure import measures
from sim.cli import app
from tests.support import COIN, FIXTURES, PAIRS, PIG

IN_A_ROW, CUPS = str(FIXTURES / "in_a_row.py"), str(FIXTURES / "cups.py")
GOAL, GAMES = 100, 400


def drama(scenario, games, **options):
    return sim.drama(scenario, games, **{"seed": 1, "jobs": 1, **options})


@functools.cache
def banked(target):
    """The chance of each total that a turn ends on, when it rolls until it has `target`."""
    reach = np.zeros(target + 6)
    reach[0] = 1
    for total in range(target):
        reach[total + 2 : total + 7] += reach[total] / 6
    return dict(enumerate(reach[target:], target))


@functools.cache
def exact_chance(mine, theirs):
    """That of the player about to start a turn of Pig, when both hold at 20."""

    def without_a_one(own, other):
        ends = banked(min(20, GOAL - own))
        wins = sum(
            p * (1 if own + total >= GOAL else 1 - exact_chance(other, own + total)) for total, p in ends.items()
        )
        return wins, 1 - sum(ends.values())

    (wins, busts), (rival_wins, rival_busts) = without_a_one(mine, theirs), without_a_one(theirs, mine)
    return (wins + busts * (1 - rival_wins - rival_busts)) / (1 - busts * rival_busts)


@functools.cache
def exact_curves():
    """The first player's chance at the start of each turn of each game, and then the result."""
    result = sim.run(sim.Scenario(PIG), GAMES, seed=1, jobs=1)
    holds = result.events(GAMES).query("event == 'hold'").set_index(["game", "turn"])["score"].to_dict()
    curves = []
    for game in result.games.itertuples():
        scores, curve = [0, 0], []
        for turn in range(game.turns):
            curve.append(1 - exact_chance(*scores[::-1]) if turn % 2 else exact_chance(*scores))
            scores[turn % 2] = int(holds.get((game.game, turn + 1), scores[turn % 2]))
        curves.append([*curve, 1 - game.winner])
    return curves


def exact_measures(curve):
    *winners, _ = [chance if curve[-1] else 1 - chance for chance in curve]
    leaders = [chance > 0.5 for chance in curve if abs(chance - 0.5) >= 0.1]
    settled = list(itertools.takewhile(lambda chance: chance >= 0.9, reversed(winners)))
    return {
        "lead_changes": sum(one != other for one, other in itertools.pairwise(leaders)),
        "comeback": min(winners) <= 0.25,
        "decided_at": 1 - len(settled) / len(winners),
        "close_finish": 0.25 < winners[-math.ceil(len(winners) / 10)] < 0.75,
    }


@pytest.mark.slow
def test_drama_of_pig_agrees_with_its_exact_winning_chances():
    found, curves = drama(sim.Scenario(PIG), GAMES), exact_curves()
    assert curves[0][0] == pytest.approx(0.5347, abs=5e-5)
    for game, rows in found.curves.query("seat == 0").groupby("game"):
        exact = np.array(curves[game])
        assert (abs(rows["chance"] - exact) <= 4 * np.sqrt(exact * (1 - exact) / 1024) + 1 / 1024).all()
    exact = pd.DataFrame(map(exact_measures, curves)).mean()
    # These are the same games, so all that parts the two is the noise in the chances.
    for metric, within in {"lead_changes": 0.06, "comeback": 0.02, "decided_at": 0.01, "close_finish": 0.02}.items():
        row = found.table.loc[metric]
        assert row["estimate"] == pytest.approx(exact[metric], abs=within)
        assert row["low"] < exact[metric] < row["high"]
    assert str(found).startswith("Yes, the result stays open until late")


@pytest.mark.parametrize("playouts", [64, 256])
def test_noise_about_an_even_chance_is_not_drama(playouts):
    tosses = np.random.default_rng(1).integers(0, 2, (200, 50, playouts))
    games = np.stack([tosses, 1 - tosses], axis=-1)
    changes, comeback, decided_at, _ = np.mean([measures(game, np.array([1, 0])) for game in games], axis=0)
    assert changes < 0.15
    assert comeback < 0.15
    assert decided_at == 1


def test_the_chances_know_nothing_that_is_hidden_or_still_to_come():
    for late in (False, True):
        curves = drama(sim.Scenario(CUPS, "first_cup", late=late), 5, playouts=4000).curves
        assert curves.query("turn == 1")["chance"].tolist() == pytest.approx([1 / 3] * 5, abs=0.03)


def test_a_team_is_one_side():
    """The first player's roll of 0 or 1 gives that team 5/16 or 11/16, which is a lead over the other team."""
    found = drama(sim.Scenario(PAIRS), 100, playouts=2000)
    assert set((found.curves.query("turn == 2")["chance"] * 16).round()) == {5, 11}
    assert found.table.loc["lead_changes", "low"] > 0


def test_a_certain_draw_is_settled_and_is_no_close_finish():
    found = drama(sim.Scenario(PAIRS, faces=1), 20)
    assert found.table["estimate"].tolist() == [0, 0, 0, 0]
    assert str(found) == "No: in all 20 games the result was as good as settled before the first move."


def test_in_a_cooperative_game_the_table_races_the_game():
    found = drama(sim.Scenario(COIN, skill=0.1), 400)
    won = sim.run(sim.Scenario(COIN, skill=0.1), 400, seed=1).games["won"]
    assert found.games["comeback"].tolist() == won.tolist() == (found.games["lead_changes"] == 1).tolist()
    assert str(found).startswith("Cannot tell: every game is over within its first turn")


class Counting:
    """Holds at 20 only if it remembers the game so far: it keeps its own score."""

    score = 0

    def __call__(self, view, legal, rng):
        if view.turn_total < 20 and self.score == view.score:
            return legal[0]
        self.score += view.turn_total
        return legal[-1]


@kit.batched
def hold_batch(views, legal, rng):
    return np.where(views.turn_total < 20, legal[:, 0], 1)


@pytest.mark.parametrize("policy", [Counting, hold_batch, "mcts:budget=2", "search:budget=2"])
def test_every_form_of_policy_plays_on_as_it_would_have(policy):
    def curves(each):
        return drama(sim.Scenario(PIG, each, goal=60), 3, playouts=16).curves

    pd.testing.assert_frame_equal(curves(policy), curves("hold"))


def test_unfinished_games_are_left_out_and_counted():
    found = drama(sim.Scenario(PIG, max_turns=15), 40, playouts=16)
    left_out = (sim.run(sim.Scenario(PIG, max_turns=15), 40, seed=1).games["outcome"] == "truncated").sum()
    assert len(found.games) == 40 - left_out < 40
    assert f"{left_out} games were stopped unfinished" in found.detail
    with pytest.raises(sim.InputError, match="Raise max_turns"):
        drama(sim.Scenario(PIG, max_turns=1), 3)


def test_a_default_size_that_would_take_hours_is_refused():
    with pytest.raises(sim.InputError, match="give `games` to go ahead"):
        drama(sim.Scenario(PIG, "mcts"), None, playouts=100_000)


def test_the_command_gives_the_same_figures_on_two_workers(tmp_path):
    arguments = ["drama", IN_A_ROW, "--games", "200", "--seed", "1", "--jobs", "2", "--json"]
    answer = json.loads(CliRunner().invoke(app, [*arguments, "--chart", str(tmp_path / "drama.png")]).stdout)
    found = drama(sim.Scenario(IN_A_ROW), 200)
    assert answer["finding"] == str(found)
    assert [row["estimate"] for row in answer["table"]] == pytest.approx(found.table["estimate"].tolist())
    assert (tmp_path / "drama.png").stat().st_size > 10_000
