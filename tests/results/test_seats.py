import itertools

import numpy as np
import pandas as pd
import pytest

import sim
from tests.support import COIN, FIXTURES, PAIRS, PIG, assert_share, edited_copy

GAMES = 40_000


def exact(teams, faces=2):
    """Each seat's chance to win and its mean payoff, and the chance of a draw, over every roll."""
    won, payoff, draw = np.zeros(4), np.zeros(4), 0
    for rolls in itertools.product(range(1, faces + 1), repeat=4):
        totals = {team: sum(roll for roll, own in zip(rolls, teams, strict=True) if own == team) for team in teams}
        best = [team for team, total in totals.items() if total == max(totals.values())]
        won += [team in best for team in teams]
        payoff += [(team in best) / len(best) for team in teams]
        draw += len(best) == len(totals)
    return won / faces**4, payoff / faces**4, draw / faces**4


@pytest.mark.parametrize("teams", [[0, 1, 0, 1], [0, 1, 2, 3], [0, 0, 1, 2]], ids=str)
def test_teams_and_ties_give_the_exact_wins_draws_and_payoffs(teams):
    result = sim.run(sim.Scenario(PAIRS, teams=teams), GAMES, seed=1)
    (won, payoff, draw), seats, summary = exact(teams), result.seats, result.summary()["estimate"]
    assert list(seats.columns) == ["game", "seat", "policy", "won", "payoff", "team", "hero"]
    assert_share(summary["draw"] * GAMES, GAMES, draw)
    for seat, rows in seats.groupby("seat"):
        assert_share(rows["won"].sum(), GAMES, won[seat])
        assert rows["payoff"].mean() == pytest.approx(payoff[seat], abs=4 * 0.5 / GAMES**0.5)
        assert (summary[f"win_{seat}"], summary[f"payoff_{seat}"]) == pytest.approx(
            tuple(rows[["won", "payoff"]].mean())
        )
    by_side = seats.groupby(["game", "team"])["payoff"]
    assert (by_side.nunique() == 1).all()
    assert np.allclose(by_side.first().groupby("game").sum(), 1)


def test_a_tie_of_all_is_a_draw_and_a_truncated_game_is_not():
    tied = sim.run(sim.Scenario(PAIRS, faces=1), 3, seed=1)
    assert (tied.summary().loc["draw", "estimate"], set(tied.seats["payoff"])) == (1, {0.5})
    stopped = sim.run(sim.Scenario(PAIRS, max_turns=2), 3, seed=1)
    assert (stopped.summary().loc["draw", "estimate"], set(stopped.seats["won"])) == (0, {False})
    assert set(stopped.seats["payoff"]) == {0.5}


def test_the_mean_of_seats_won_counts_the_games_that_nobody_won(tmp_path):
    drawing = edited_copy(PIG, tmp_path, ("if state.outcome == Outcome.WON", "if state.turn % 3"))
    result = sim.run(sim.Scenario(drawing), 2000, seed=1)
    summary, seats = result.summary()["estimate"], result.seats
    assert seats.query("seat == 0")["won"].mean() == summary["win_0"] < (result.games["winner"] == 0).mean() - 0.1
    assert summary["draw"] == result.games["winner"].isna().mean()
    assert summary[["win_0", "win_1", "draw"]].sum() == pytest.approx(1)
    assert seats.query("seat == 0")["payoff"].mean() == pytest.approx(summary["win_0"] + summary["draw"] / 2)


def test_a_game_may_give_its_own_payoffs(tmp_path):
    row = ("won: kit.Array[bool]", "payoff: kit.Array[float]")
    rule = (
        "row.won[seat] = state.totals[state.setup.team[seat]] == best",
        "row.payoff[seat] = state.rolls[seat] - 0.5",
    )
    scenario = sim.Scenario(edited_copy(PAIRS, tmp_path, row, rule))
    result = sim.run(scenario, GAMES, seed=1)
    assert set(result.seats["payoff"]) == {-0.5, 0.5}
    assert_share(result.summary().loc["draw", "estimate"] * GAMES, GAMES, 2 / 16)
    assert_share(result.summary().loc["win_0", "estimate"] * GAMES, GAMES, 7 / 16)
    searched = sim.run(scenario.replace(policy="search:budget=200,rollout=random"), 400, seed=1)
    assert searched.seats["payoff"].mean() > -0.1  # passing always gives -0.5, and random play -0.25


def test_a_cooperative_table_of_echo_wins_together_and_seats_survive_saving(tmp_path):
    result = sim.run(sim.Scenario("echo", ["noisy", "contrast", "noisy"], players=3), 50, seed=1)
    result.save(tmp_path / "r.parquet")
    seats = sim.load(tmp_path / "r.parquet").seats
    pd.testing.assert_frame_equal(seats, result.seats)
    assert list(seats["policy"][:3]) == ["noisy", "contrast", "noisy"]
    assert list(seats["payoff"]) == list(result.games["won"].repeat(3))
    assert "draw" not in result.summary().index


def test_a_result_of_format_1_has_seats():
    old = sim.load(FIXTURES / "format1" / "result.parquet")
    players = next(record["value"] for record in old.manifest["inputs"] if record["dial"] == "players")
    assert len(old.seats) == players * len(old.games)


def test_a_result_of_format_2_opens_whole():
    old = sim.load(FIXTURES / "format2" / "result.parquet")
    assert (old.manifest["format"], len(old.games), old.games["won"].sum()) == (2, 20, 12)
    assert list(old.seats["won"]) == list(old.games["won"].repeat(3))
    assert old.summary().loc["won", "estimate"] == 0.6


def test_summary_by_a_column_is_the_summary_of_each_group():
    result = sim.run(sim.Scenario(PIG, max_turns=18), 3000, seed=1)
    by_winner = result.summary(by="winner")
    for winner, games in result.games.groupby("winner"):
        assert list(by_winner.loc[(winner, "turns"), ["estimate", "n"]]) == pytest.approx(
            [games["turns"].mean(), len(games)]
        )
    assert by_winner.xs("turns", level="metric")["n"].sum() == 3000  # games with no winner are a group too
    assert list(result.summary(by="seat").loc[(1, "won")]) == pytest.approx(list(result.summary().loc["win_1"]))
    with pytest.raises(sim.InputError, match='Did you mean "winner"'):
        result.summary(by="winer")


def test_partners_count_as_one_game_in_an_interval():
    result = sim.run(sim.Scenario(PAIRS), 4000, seed=1)
    team, seat = result.summary(by="team").loc[(0, "won")], result.summary().loc["win_0"]
    assert list(team) == pytest.approx(list(seat), abs=0.001)


def test_each_seats_categories_stay_out_of_the_printed_summary_and_can_be_asked_for():
    scenario = sim.Scenario(PAIRS, faces=6)
    result = sim.run(scenario, 500, seed=1)
    assert "hero_0" not in repr(result) + result._repr_html_()
    assert 'summary(by="hero")' in repr(result)
    assert list(result.summary(by="hero").index.levels[0]) == ["Ant", "Bee", "Cat", "Dog", "Eel", "Fox"]
    assert "raises the share of games in which the first player's hero is" in str(
        sim.compare(scenario, scenario.replace(faces=2), 500, metric="hero_0=Ant", seed=1)
    )


def test_a_payoff_can_be_the_metric_of_any_analysis():
    pig = sim.Scenario(PIG, goal=30)
    assert "payoff_0" not in sim.run(pig, 10).summary().index
    assert "lowers the first player's average payoff" in str(
        sim.compare(pig, pig.replace(policy=["random", "hold"]), 2000, metric="payoff_0", seed=1)
    )
    assert "second player's average payoff" in str(sim.sweep(pig, {"goal": [5, 50]}, 500, metric="payoff_1", seed=1))
    assert "second player's payoff" in str(sim.assumptions(pig, metric="payoff_1", games=100, seed=1))
    assert len(sim.run(sim.Scenario(COIN), 7).seats) == 7


def test_a_summary_by_several_columns_has_each_combination():
    result = sim.run(sim.Scenario("echo"), 400, seed=1)
    games, summary = result.games, result.summary(by=["won", "correct"])
    assert summary.index.names == ["won", "correct", "metric"]
    expected = games.groupby(["won", "correct"])["score"].mean()
    assert summary.xs("score", level="metric")["estimate"].to_dict() == pytest.approx(expected.to_dict())
    by_seat = result.summary(by=["seat", "correct"]).loc[1].xs("won", level="metric")
    assert by_seat["estimate"].to_dict() == pytest.approx(games.groupby("correct")["won"].mean().to_dict())
    with pytest.raises(sim.InputError, match='no column "corect"'):
        result.summary(by=["seat", "corect"])
