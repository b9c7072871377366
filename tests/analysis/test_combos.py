import math

import pytest

import sim
from sim import kit
from tests.analysis import card_games as toys
from tests.analysis import coverage_cards
from tests.support import boardsim


def pairs(game, metric=None, games=200, **dials):
    return sim.combos(sim.Scenario(game, **dials), metric=metric, games=games, seed=1, jobs=1)


def flagged(found):
    table = found.table[found.table["verdict"].str.endswith(("stronger together", "weaker together"))]
    return list(zip(table["first"], table["second"], table["verdict"], strict=True))


@pytest.mark.parametrize("game", [toys.Showdown, toys.Bazaar])
@pytest.mark.parametrize(("bonus", "verdict"), [(5, "stronger together"), (-5, "weaker together")])
def test_a_planted_pair_is_found_with_its_bonus_and_no_other_is(game, bonus, verdict):
    found = pairs(game, "points", bonus=bonus, hand=3)
    assert flagged(found) == [("C0", "C1", verdict)]
    assert found.table["low"][0] < bonus < found.table["high"][0]
    assert f'"C0" and "C1" are {verdict}' in str(found)
    assert found.plot().get_yticklabels()[0].get_text() == "C0 + C1"


class Party(kit.Rules):
    """Every hero is always there, and two of them score 4 more together."""

    cooperative = True
    heroes = toys.priced()
    score: int = kit.column("Points.")

    def legal(self, seat):
        return ["go"]

    def play(self, seat, move):
        paired = {"C1", "C3"} <= {hero.name for hero in self.heroes}
        self.score = sum(hero.points for hero in self.heroes) + 4 * paired
        self.end(won=True)


def test_rows_that_are_always_there_are_measured_by_removing_them():
    found = pairs(Party, "score", games=50)
    assert flagged(found) == [("C1", "C3", "stronger together")]
    assert list(found.table.loc[0, ["estimate", "first_alone", "second_alone"]]) == [4, 3, 5]


def test_two_good_cards_are_no_pair():
    assert not flagged(pairs(toys.Bazaar, cards=toys.priced(C1=1, C3=2)))


def test_a_percentile_and_a_table_of_one_row_are_refused():
    with pytest.raises(sim.InputError, match='Use "score"'):
        pairs(Party, "score.p90")
    with pytest.raises(sim.InputError, match="only one row"):
        pairs(Party, heroes=toys.priced()[:1])


@pytest.mark.slow
def test_one_pair_is_found_among_a_hundred_cards():
    cards = [{"name": f"C{n}", "points": n % 4, "cost": 0} for n in range(100)]
    assert flagged(pairs(toys.Showdown, games=1500, cards=cards, bonus=10, hand=7)) == [
        ("C0", "C1", "stronger together")
    ]


@pytest.mark.slow
def test_with_nothing_planted_a_pair_is_named_in_no_more_than_1_run_in_20():
    assert coverage_cards.covered(lambda seed: coverage_cards.no_pair(seed, toys.Bazaar), 20) >= 19


@pytest.mark.slow
@pytest.mark.parametrize(
    ("game", "table"), [("echo", "treasures"), ("cradle", "heroes"), ("islands", "missions"), ("myriades", "cards")]
)
def test_each_bundled_game_has_pairs_to_measure(game, table):
    found = sim.combos(sim.Scenario(game), table, games=200, seed=1, jobs=1)
    assert math.isfinite(found.table["estimate"][0])


@pytest.mark.slow
def test_the_command_lists_pairs_of_echo():
    done = boardsim("combos", "echo", "cards", "--games", 200, "--seed", 1)
    assert "3,003 pairs were screened" in done.stdout, done.stdout + done.stderr
