"""Games and logs on which a plain answer would mislead."""

import math

import numpy as np
import pytest

import sim
from sim import kit
from sim.analysis.plays.playtests.small_samples import Sample, difference
from sim.analysis.worlds.sensitivity import Worlds
from sim.execution.executor import Executor
from sim.scenario.scenario import plan_of

QUICK = {"seed": 1, "jobs": 1}


class OneMove(kit.Rules):
    def setup(self):
        pass

    def legal(self, seat):
        return [0]


class Long(OneMove):
    max_turns = 5
    endless = 0.4

    def setup(self):
        self.length = 50 if self.chance("length").random() < self.endless else 2

    def play(self, seat, move):
        if self.turn >= self.length:
            self.end(winner=self.chance("winner").randrange(2))
        else:
            self.next_turn()


class Toss(OneMove):
    players, cooperative = 1, True
    skill = kit.Number(0.5, "The chance of winning.", kit.rulebook(), low=0, high=1)

    def play(self, seat, move):
        self.end(won=self.chance("toss").random() < self.skill)


class Slight(OneMove):
    """The fix gains 2 points in half of the worlds, and loses half a point in the rest and as given."""

    players, cooperative, fix, size = 1, True, False, 1.0
    wind = kit.Number(0.5, "The wind.", kit.assumed("A guess.", between=(0, 1)), low=0, high=1)

    def play(self, seat, move):
        change = (0.02 if self.wind > 0.5 else -0.005) * self.fix * self.size
        self.end(won=self.chance("toss").random() < 0.5 + change)


def pick(view, legal, rng, bold=False):
    return int(bold)


class Draws(OneMove):
    """A lone bold player wins 30% of games. All other games are drawn, or else never end."""

    policies, max_turns, stall = (pick,), 3, False

    def setup(self):
        self.picks = []

    def legal(self, seat):
        return [0, 1]

    def play(self, seat, move):
        self.picks.append(move)
        if self.turn == 2 and sum(self.picks) == 1 and self.chance("luck").random() < 0.3:
            self.end(winner=self.picks.index(1))
        elif self.turn == 2 and not self.stall:
            self.end()
        else:
            self.next_turn()


def test_assumptions_warn_once_of_unfinished_games_though_nothing_varies():
    found = sim.assumptions(sim.Scenario(Long), metric="turns", target=(None, 6), games=500, **QUICK)
    stopped = int(sim.run(sim.Scenario(Long), 500, **QUICK).games["outcome"].eq("truncated").sum())
    caution = f"up to {stopped / 500:.0%} of games were stopped unfinished"
    assert str(found).count(caution) == 1
    assert caution in found.verdicts.loc["turns", "sentence"]
    assert f"{stopped} of 500 games" in found.detail
    ended = sim.Scenario(Long, endless=0)
    assert caution in str(sim.assumptions(ended, sim.Scenario(Long), metric="turns", games=500, **QUICK))
    assert "Take care" not in str(sim.assumptions(ended, metric="turns", games=100, **QUICK))


def test_worlds_count_the_unfinished_games_of_estimates_that_they_are_handed():
    plans, executor = (plan_of(sim.Scenario(Long)),), Executor.checked(200, 1, 1, None)
    (tally,) = executor.tallies(plans)
    (endings,) = Worlds(plans, executor).adopt(tally).endings
    assert endings.unfinished() == tally.unfinished() != ""


@pytest.mark.parametrize("stall", [False, True])
def test_draws_and_unfinished_games_are_not_called_wins(stall):
    scenario = sim.Scenario(Draws, "pick", stall=stall)
    improved = sim.improve(scenario, 200, rounds=2, **QUICK)
    for found in (improved, sim.tournament(scenario, ["pick", "pick:bold=true"], 200, **QUICK)):
        assert "share of the wins, with draws split, of 6" in str(found)
        assert ("stopped unfinished" in str(found)) == stall


def test_the_end_of_a_search_is_no_evidence_but_the_end_of_a_dial_is():
    plays = [{"won": play < 70} for play in range(100)]
    found = sim.fit(sim.Scenario(Toss), plays, {"skill": (0.2, 0.6)}, games=300, **QUICK)
    assert not found.table.loc["skill", "identified"]
    assert "The search stopped at 0.6, and skill may be higher" in str(found)
    found = sim.fit(sim.Scenario(Toss), [{"won": True}] * 50, "skill", games=300, **QUICK)
    assert (found.table.loc["skill", "identified"], found.table.loc["skill", "high"]) == (True, 1)
    assert "search stopped" not in str(found)


def test_fit_blames_no_other_input_when_none_is_assumed():
    plays = [{"won": True}] * 50
    assert "other assumed inputs" not in str(sim.fit(sim.Scenario(Toss), plays, "skill", games=300, **QUICK))


def test_worlds_in_which_no_game_changed_give_no_direction():
    found = sim.assumptions(sim.Scenario(Slight), sim.Scenario(Slight, fix=True), games=1000, seed=2, jobs=1)
    assert str(found).startswith("Cannot tell yet")
    assert "no game changed" in str(found)
    assert found.keeps_sign == pytest.approx(0.5, abs=0.15)


def test_a_change_that_no_game_showed_is_given_a_bound():
    before = sim.Scenario(Slight, size=1e-6)
    found = sim.assumptions(before, before.replace(fix=True), games=500, **QUICK)
    assert "A change of up to 0.6 points could be hiding" in str(found)  # 3 in 500, by the rule of three


def alike(values):
    """Plays by one group, under the same dials."""
    return Sample(np.array(values), np.zeros(len(values), int), np.zeros(len(values), int))


def test_a_few_plays_that_are_alike_settle_nothing():
    versions = {"v1": sim.Scenario(Toss), "v2": sim.Scenario(Toss, skill=0.5)}
    plays = [{"Version": name, "won": won, "Fun": 5 + at} for at, name in enumerate(versions) for won in (True, False)]
    found = sim.playtests(plays, versions, metric="Fun", games=100, **QUICK)
    assert str(found).startswith("Cannot tell yet whether Fun differs")
    assert list(found.table.loc["Fun", ["low", "high"]]) == [-math.inf, math.inf]
    assert "than anyone makes" not in str(sim.playtests(plays * 2, versions, games=100, **QUICK))
    assert difference(alike([5.0] * 2), alike([6.0, 7.0] * 3), is_rate=False).low < 0
    assert 0 < difference(alike([2.5] * 10), alike([3.5] * 10), is_rate=False).low < 1


def test_drama_says_how_many_games_it_left_out():
    found = sim.drama(sim.Scenario(Long), 20, playouts=16, **QUICK)
    assert f"{20 - len(found.games)} of 20 games were stopped unfinished and are left out" in str(found)
    assert "Take care" not in str(sim.drama(sim.Scenario(Long, endless=0), 5, playouts=16, **QUICK))
