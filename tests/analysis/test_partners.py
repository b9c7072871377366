"""Teams and parties, in games whose answers are exact."""

import pytest

import sim
from sim import kit

QUICK = {"seed": 1, "jobs": 1}


def party_of(*names):
    class Party(kit.Rules):
        """Won if the Scout sits just before the Mage."""

        players, cooperative = 3, True
        hero = kit.OneEach([{"name": name} for name in names], table="heroes")

        def legal(self, seat):
            return ["go"]

        def play(self, seat, move):
            seated = [hero.name for hero in self.hero]
            self.end(won=("Scout", "Mage") in zip(seated, [*seated[1:], seated[0]], strict=True))

    return sim.Scenario(Party)


@pytest.mark.parametrize("names", [("Scout", "Mage", "Tank", "Bard"), ("Mage", "Scout", "Tank", "Bard")])
def test_a_party_plays_every_order_whatever_that_of_the_sheet(names):
    assert sim.matchups(party_of(*names), "hero", 60, **QUICK).parties["estimate"].tolist() == [0.5, 0.5, 0, 0]


def test_as_many_heroes_as_seats_make_one_party():
    assert "only one party" in str(sim.matchups(party_of("Scout", "Mage", "Tank"), "hero", 60, **QUICK))


def doubles(sides):
    class Doubles(kit.Rules):
        """The team with A wins."""

        players = 4
        hero = kit.OneEach([{"name": name} for name in "ABCD"], table="heroes")
        team: list[int] = kit.column("The seat's team.")

        def setup(self):
            self.team = list(sides)

        def legal(self, seat):
            return ["go"]

        def play(self, seat, move):
            side = self.team[[hero.name for hero in self.hero].index("A")]
            self.end(scores=[team == side for team in self.team])

    return sim.Scenario(Doubles)


@pytest.mark.parametrize("sides", [(0, 1, 0, 1), (0, 0, 1, 1)])
def test_games_as_partners_are_not_games_against(sides):
    table = sim.matchups(doubles(sides), "hero", 40, **QUICK).table.set_index(["entrant", "rival"])["estimate"]
    assert (table["A", "B"], table["B", "A"], table["B", "C"]) == (1, 0, 0.5)


def test_an_even_share_in_two_teams_is_a_half():
    scenario = doubles((0, 1, 0, 1)).replace(policy=lambda view, legal, rng: legal[0])
    assert "an even share is 50%" in str(sim.luck(scenario, 40, **QUICK))
