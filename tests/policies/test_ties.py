"""General policies part equal actions by chance, and `mcts` first by the length of the game."""

import pytest

import sim
from sim import kit
from tests.support import FIXTURES, assert_share

ROADS = str(FIXTURES / "roads.py")


class Roads(kit.Rules):
    """The compiled fixture, in plain Python."""

    players = 2
    first, second, champion, dice = 0, 0, 0, False
    road = kit.column("The road that was taken.")

    def setup(self):
        self.road, self.left = -1, 0

    def legal(self, seat):
        return list(range(5 if self.road < 0 else 2))

    def play(self, seat, move):
        if self.dice:
            self.chance("die").randrange(6)
        if self.road < 0:
            self.road, self.left = move, [self.first, self.second, 0, 0, 0][move]
        if self.left:
            self.left -= 1
            self.next_turn(0)
        else:
            self.end(winner=self.champion if self.road < 2 else 1)


class Kingmaker(kit.Rules):
    """Seat 2 cannot win, and hands the game to seat 0 or seat 1."""

    players = 3

    def setup(self):
        self.seat = 2

    def legal(self, seat):
        return [0, 1]

    def play(self, seat, chosen):
        self.end(winner=chosen)


class PassedOn(kit.Rules):
    """Exactly fair: a random seat names another, which names the winner, who may not be itself."""

    players = 3

    def setup(self):
        self.seat, self.named = self.chance("start").randrange(3), False

    def legal(self, seat):
        return [other for other in self.seats if other != seat]

    def play(self, seat, other):
        if self.named:
            self.end(winner=other)
        else:
            self.named = True
            self.next_turn(other)


def roads(game, policy, games, **dials):
    return sim.run(sim.Scenario(game, policy, **dials), games, seed=1, jobs=1).games["road"]


both_engines = pytest.mark.parametrize("game", [ROADS, Roads], ids=["compiled", "python"])
proven_or_not = pytest.mark.parametrize("dice", [False, True], ids=["proven", "by chance"])


@pytest.mark.parametrize(("game", "share"), [(Kingmaker, 1 / 2), (PassedOn, 1 / 3)])
def test_mcts_favours_no_seat_for_being_listed_first(game, share):
    wins = sim.run(sim.Scenario(game, "mcts:budget=20"), 600, seed=1, jobs=1).seats.groupby("seat")["won"].sum()
    for seat in range(round(1 / share)):
        assert_share(wins[seat], 600, share)


@both_engines
@proven_or_not
def test_mcts_takes_each_of_two_equal_roads_half_the_time(game, dice):
    taken = roads(game, "mcts:budget=21,rollout=random", 400, dice=dice)
    assert set(taken) == {0, 1}
    assert_share(taken.sum(), 400, 1 / 2)


@pytest.mark.parametrize("policy", ["search", "mcts"])
def test_equal_rivals_of_poor_advice_are_parted_by_chance(policy):
    taken = roads(ROADS, f"{policy}:rollout=last_road", 2000, dice=True)
    assert set(taken) == {0, 1}
    assert_share(taken.sum(), 2000, 1 / 2)


@both_engines
@proven_or_not
@pytest.mark.parametrize(("first", "second"), [(0, 3), (3, 1)])
def test_mcts_wins_quickly_and_loses_slowly(game, dice, first, second):
    policy, quicker = "mcts:budget=60,rollout=random", int(second < first)
    assert set(roads(game, policy, 20, first=first, second=second, dice=dice)) == {quicker}
    assert set(roads(game, policy, 20, champion=1, first=first, second=second, dice=dice)) == {1 - quicker}


def test_mcts_overrules_advice_that_only_loses_sooner():
    assert set(roads(ROADS, "mcts:rollout=last_road", 20, champion=1, second=3, dice=True)) == {1}
