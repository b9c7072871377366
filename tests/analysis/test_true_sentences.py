"""Games with exact answers, on which a plausible sentence would be false."""

import re

import numpy as np
import pytest

import sim
from sim.analysis.core.wording import shares_in_words
from tests.analysis import coverage_plays
from tests.analysis.exact_games import Crowd, OddOneOut, OneMove, RareWins, Ridge, Rounds, Shy, Waiting
from tests.support import COIN

QUICK = {"seed": 1, "jobs": 1}


def plays(version, players, count, wins):
    return [{"Version": version, "players": players, "won": play < wins} for play in range(count)]


def crowds(bonus):
    return {"old": sim.Scenario(Crowd), "new": sim.Scenario(Crowd, bonus=bonus)}


def test_a_version_that_is_easier_at_every_count_is_easier_however_it_was_played():
    log = plays("old", 2, 30, 3) + plays("old", 4, 70, 63) + plays("new", 2, 70, 14) + plays("new", 4, 30, 30)
    found = sim.playtests(log, crowds(0.1), games=2000, **QUICK)
    assert list(found.table.loc["won", ["a", "b", "expected"]]) == pytest.approx([0.5, 0.6, 0.1], abs=0.02)
    assert str(found).startswith(
        "The win rate is higher in new than in old: 60% in 100 plays, against 50% in 100, on the"
    )
    same = sim.playtests(log[:100] + plays("new", 2, 70, 7) + plays("new", 4, 30, 27), crowds(0), games=500, **QUICK)
    assert list(same.table.loc["won", ["difference", "expected"]]) == [0, 0]


def test_plays_at_a_count_that_the_other_version_lacks_are_left_out():
    found = sim.playtests(
        plays("old", 2, 9, 1) + plays("old", 4, 5, 5) + plays("new", 2, 9, 1), crowds(0), games=50, **QUICK
    )
    assert (found.table.loc["won", "difference"], len(found.left_out)) == (0, 5)


@pytest.mark.parametrize(("count", "clear"), [(1, False), (2, False), (3, False), (4, True)])
def test_all_losses_against_all_wins_takes_four_plays_each(count, clear):
    found = sim.playtests(plays("old", 2, count, 0) + plays("new", 2, count, count), crowds(0), games=50, **QUICK)
    assert (found.table.loc["won", "low"] > 0, "is higher" in str(found)) == (clear, clear)


@pytest.mark.parametrize("seed", [1, 2])
@pytest.mark.slow
def test_rare_wins_do_not_hide_the_third_of_worlds_that_miss(seed):
    found = sim.assumptions(sim.Scenario(RareWins), target=(None, 0.007), seed=seed, jobs=1)
    row = found.verdicts.loc["won"]
    assert row.within_low < 13 / 19 < row.within_high < 0.9
    assert row.within + row.below + row.above == pytest.approx(1)
    assert "no detectable difference" not in str(found)


@pytest.mark.parametrize("seed", range(1, 5))
def test_a_change_that_hurts_one_world_in_ten_is_not_said_to_help_in_every_one(seed):
    found = sim.assumptions(sim.Scenario(Shy), sim.Scenario(Shy, new_rule=True), games=1000, seed=seed, jobs=1)
    assert not re.search(r"win rate in (nearly )?every", str(found))
    assert "too few" in str(found) or re.search(r"lowers it in (5|10|15|20)%", str(found))


def test_a_far_percentile_is_judged_without_invented_flips():
    found = sim.assumptions(sim.Scenario(Waiting), metric="minutes.p99", target=(None, 41), games=1000, **QUICK)
    assert found.verdict.endswith("too high")
    assert found.spread.loc["minutes.p99", "typical"] == pytest.approx(10 * np.log(100), abs=1.2)
    assert "on aim" not in str(found)


def test_shares_of_worlds_in_words_add_up():
    for shares in np.random.default_rng(1).dirichlet([0.7] * 3, 500):
        said = [
            {"all": 100, "nearly all": 100, "none": 0, "hardly any": 0}.get(each) for each in shares_in_words(shares)
        ]
        numbers = [
            int(text[:-1]) if known is None else known
            for known, text in zip(said, shares_in_words(shares), strict=True)
        ]
        assert sum(numbers) == 100
        assert numbers == pytest.approx(100 * shares, abs=5)


@pytest.mark.slow
def test_a_ridge_along_a_dial_with_no_limit_is_followed_to_the_truth():
    real = sim.run(sim.Scenario(Ridge, skill=0.6), 100, seed=100, jobs=1).games[["score"]]
    found = sim.fit(sim.Scenario(Ridge), real, ["skill", "knack"], games=1000, **QUICK)
    assert coverage_plays.covers(found.table.loc["skill"], 0.6)
    assert coverage_plays.covers(found.table.loc["knack"], 1)
    assert "cannot tell skill and knack apart" in str(found)


@pytest.mark.parametrize(
    ("lone", "said"),
    [
        ("loses", 'It pays to play as the others do: a lone "trader" among "raider" players wins 0% of games and a'),
        ("wins", 'It pays to be the odd one out: a lone "trader" among "raider" players wins 100% of games and a'),
        ("raiders lose", 'A lone "raider" among "trader" players wins 0% of games, which is less than they do; but a'),
    ],
)
def test_with_three_seats_a_tournament_says_what_happens_to_the_odd_one_out(lone, said):
    game = sim.Scenario(OddOneOut, lone=lone)
    assert said in str(sim.tournament(game, games=300, **QUICK))
    denied = str(sim.tournament(game, without=["trade"], games=300, **QUICK))
    assert ("is worth taking" if lone == "raiders lose" else "depends on the others") in denied


@pytest.mark.parametrize("choices", [[5, 6], [0, 5], (5, 6)])
def test_now_is_the_scenario_whether_or_not_the_choices_hold_it(choices):
    found = sim.tune(sim.Scenario(Rounds), {"help": choices}, target=(0.55, 0.85), robust=True, games=200, **QUICK)
    assert "against none now" in str(found)


@pytest.mark.parametrize(("band", "rounds"), [((None, 20), 10), ((20, 21), 10), ((24, 25), 12), ("19:20", 10)])
def test_an_exact_value_on_the_edge_of_a_band_meets_it(band, rounds):
    found = sim.tune(sim.Scenario(Rounds), {"rounds": (5, 20)}, targets={"length": band}, games=400, **QUICK)
    assert (found.reached, found.scenario.dials["rounds"]) == (True, rounds)
    assert sim.assumptions(found.scenario, target={"length": band}, games=200, **QUICK).verdict == "holds"


def test_a_band_reads_alike_everywhere_and_each_sentence_gives_the_one_that_it_used():
    coin = sim.Scenario(COIN)
    for target, tuned, judged in (("60%:80%", "60% to 80%", "60% to 80%"), (0.7, "69% to 71%", "65% to 75%")):
        assert f"(target: {tuned})" in str(sim.tune(coin, {"handicap": (0, 3)}, target=target, games=500, **QUICK))
        assert f"aim of {judged}" in str(sim.assumptions(coin, target=target, games=500, **QUICK))


def test_no_interval_runs_past_what_is_possible():
    result = sim.run(sim.Scenario(Rounds), 12, **QUICK)
    assert result.summary().loc["captures", "low"] == 0 < result.summary().loc["captures", "high"]
    few = sim.run(sim.Scenario(OddOneOut), 3, **QUICK)
    for shares in (few.summary().filter(like="payoff", axis=0), few.summary(by="seat")):
        assert 0 <= shares["low"].min() < shares["high"].max() <= 1
    leads = sim.ladder(sim.Scenario(OddOneOut, lone="wins"), 9, policies=["raider", "random"], **QUICK).table
    assert leads["lead_high"].max() == 1


class Aiming(OneMove):
    def legal(self, seat):
        return list(range(10))

    def play(self, seat, move):
        self.end(won=self.chance("throw").random() < (move / 9) ** self.difficulty * self.best)

    difficulty, best = 1, 0.9
    cards = ({"name": "dart", "copies": 2}, {"name": "flight", "copies": 1})


def aimer(view, legal, rng, at=2, hat=3.0, socks=False):
    return min(at, 9)


def test_improve_names_only_the_parameters_that_changed_something():
    found = sim.improve(sim.Scenario(Aiming, aimer), 300, **QUICK)
    assert list(found.parameters["after"] != found.parameters["before"]) == [True, False, False]
    assert '"hat"' not in str(found)


@pytest.mark.parametrize(
    "ask",
    [
        lambda game: sim.compare(game, game.replace(difficulty=2), 100, **QUICK),
        lambda game: sim.sweep(game, {"difficulty": [1, 2]}, 100, **QUICK),
        lambda game: sim.assumptions(game, games=100, **QUICK),
        lambda game: sim.components(game, games=100, **QUICK),
        lambda game: sim.tune(game, {"difficulty": (1, 2)}, target=(0.2, 0.6), games=100, **QUICK),
        lambda game: sim.drama(game, 60, playouts=16, **QUICK),
        lambda game: sim.playtests(None, {"a": game, "b": game.replace(difficulty=2)}, games=100, **QUICK),
        lambda game: sim.fit(game, [{"won": False}] * 5, {"difficulty": (1, 3)}, games=100, **QUICK),
    ],
)
def test_a_finding_says_if_its_players_move_at_random_or_almost_never_win(ask):
    assert "chosen at random" in str(ask(sim.Scenario(Aiming)))
    assert "almost never win" in str(ask(sim.Scenario(Aiming, aimer, best=0.001)))
    assert "Take care" not in str(ask(sim.Scenario(Aiming, aimer, **{"policy.at": 7})))


def test_a_game_of_pure_chance_is_not_blamed_for_random_play():
    assert "Take care" not in str(sim.sweep(sim.Scenario(Rounds), {"help": [0, 1]}, 100, **QUICK))
