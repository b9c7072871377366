import itertools
from typing import Literal

import pytest

import sim
from sim import kit
from tests.analysis.fair_games import Circle, Quest, Raffle, raffle


def matchups(game, dial, games=600, dials=None, **options):
    return sim.matchups(sim.Scenario(game, **(dials or {})), dial, games, seed=1, jobs=1, **options)


def assert_near(row, truth):
    """Within twice the half-width, which is about four standard errors."""
    assert abs(row["estimate"] - truth) <= row["high"] - row["low"] < 0.16


def test_a_planted_circle_is_found_though_every_share_is_even():
    found = matchups(Circle, "clan")
    table = found.table.set_index(["entrant", "rival"])
    assert list(table.columns) == ["estimate", "low", "high", "n"]
    assert_near(table.loc["Paper", "Rock"], 0.7)
    assert_near(table.loc["Paper", "Scissors"], 0.3)
    assert_near(table.loc["Plain", "Rock"], 0.5)
    assert "one is clearly ahead overall" in str(found)
    assert '"Rock" beats "Scissors", "Scissors" beats "Paper" and "Paper" beats "Rock"' in str(found)
    assert len(found.plot().texts) == 16


def test_going_first_makes_no_faction_strong():
    assert str(matchups(Circle, "clan", 100, {"edge": 0, "tempo": 0.3})).startswith("No entrant is clearly ahead")
    assert str(matchups(Circle, "clan", 300, {"edge": 0, "tempo": 0.5})).startswith("They are even")


def test_each_share_is_exact_at_each_player_count():
    found, tickets = matchups(Raffle, "guild"), {"A": 2, "B": 4, "C": 4, "D": 7}
    assert len(found.table) == 12
    assert len(found.shares) == 8
    for _, row in found.shares.iterrows():
        own, others = tickets[row["entrant"]], [n for name, n in tickets.items() if name != row["entrant"]]
        exact = [own / (own + sum(rivals)) for rivals in itertools.combinations(others, row["players"] - 1)]
        assert_near(row, sum(exact) / len(exact))
        assert row["even"] == pytest.approx(1 / row["players"])
    assert 'The worst pairing is "D" against "A": with 2 players' in str(found)


def test_a_seating_in_the_scenario_does_not_hold_back_other_counts():
    found = matchups(Raffle, "guild", 300, {"guild": ["A", "B"]}, across={"players": [3]}, entrants=["a", "D"])
    table = found.table.set_index(["players", "entrant", "rival"])
    assert_near(table.loc[3, "A", "D"], (2 / 11 + 2 / 16) / 2)
    assert "some sit more than once" in found.detail


def test_too_many_lineups_are_sampled():
    found = matchups(Raffle, "guild", 40, raffle([1] * 11 + [4], players=3))
    assert len(found.table) == 12 * 11
    assert_near(found.shares.set_index("entrant").loc["L"], 4 / 6)
    assert "a sample" in found.detail


def test_parties_are_ranked_over_both_seatings():
    found = matchups(Quest, "hero", 2000)
    assert found.parties[["party", "rank"]].to_numpy().tolist() == [["Bo, Cy", 1], ["Ann, Cy", 2], ["Ann, Bo", 3]]
    for (_, row), truth in zip(found.parties.iterrows(), (0.65, 0.55, 0.3), strict=True):
        assert_near(row, truth)
    assert str(found).startswith("The best party is Bo and Cy")
    assert len(found.plot().patches) == 3


class Handicap(kit.Rules):
    head_start = kit.per_seat(kit.Whole(0, "Points to begin with."))
    lineup = kit.Names((), "The colour in each seat.")
    colour: list[Literal["red", "blue"]] = kit.column("Red gets a point.")
    score: list[int] = kit.column("Points.")

    def legal(self, seat):
        return ["go"]

    def play(self, seat, move):
        self.colour = list(self.lineup) or ["blue", "blue"]
        self.score = [start + (colour == "red") for start, colour in zip(self.head_start, self.colour, strict=True)]
        self.end(scores=self.score)


def test_any_dial_of_the_seats_will_do_and_so_will_the_column_that_it_sets():
    scores = matchups(Handicap, "head_start", 20, entrants={"none": 0, "big": 3}, metric="score").table
    assert scores[["entrant", "estimate"]].to_numpy().tolist() == [["none", 0], ["big", 3]]
    colours = matchups(Handicap, "colour", 20).table
    assert colours[["entrant", "estimate"]].to_numpy().tolist() == [["red", 1], ["blue", 0]]


@pytest.mark.parametrize(
    ("game", "dial", "options", "message"),
    [
        (Circle, "clam", {}, 'no dial "clam" with a value for each seat. Did you mean "clan"'),
        (Circle, "edge", {}, "It has clan"),
        (Circle, "clan", {"entrants": ["Rock"]}, "Name from 2 to 20"),
        (Circle, "clan", {"entrants": ["Rock", "Paper", "Papr"]}, 'no line-up with "Papr"'),
        (Circle, "clan", {"across": {"clan": ["Rock"]}}, "Take it out of across"),
        (Handicap, "head_start", {}, "list the values"),
    ],
)
def test_bad_input_says_what_to_do(game, dial, options, message):
    with pytest.raises(sim.InputError, match=message):
        matchups(game, dial, **options)


def tuned(dials, levers, games=600, **options):
    return sim.tune(sim.Scenario(Raffle, **dials), levers, fair="guild", games=games, seed=1, jobs=1, **options)


def test_tune_evens_the_guilds():
    found = tuned(raffle([1, 3, 3]), {"guilds[A].tickets": (1, 5)}, 1500)
    assert found.reached
    assert str(found).startswith('Try changing tickets of "A" from 1 to 3: then shares run')
    assert [guild.tickets for guild in found.scenario.dials["guilds"]] == [3, 3, 3]
    assert found.table["chosen"].sum() == 1
    assert found.plot().get_legend()


def test_tune_leaves_even_guilds_alone():
    found = tuned(raffle([3, 3]), {"guilds[A].tickets": (1, 5)}, 1500)
    assert found.reached
    assert str(found).startswith("No change is needed")


def test_tune_says_which_guild_no_setting_helps():
    found = tuned(raffle([1, 9, 9]), {"guilds[A].tickets": (1, 3)})
    assert not found.reached
    assert str(found).startswith(
        'No setting in these ranges makes them even. The nearest is changing tickets of "A" from'
    )
    assert 'In every setting tried, "A" stayed too weak' in str(found)


@pytest.mark.slow
def test_tune_is_not_content_with_even_shares_round_a_circle():
    scenario = sim.Scenario(Circle, edge=0.4, tempo=0)
    stuck = sim.tune(scenario, {"edge": [0.3, 0.4]}, fair="clan", games=900, seed=1, jobs=1)
    assert not stuck.reached
    assert str(stuck).startswith("The shares can be made even, but no setting in these ranges also keeps every pairing")
    assert sim.tune(scenario, {"edge": (0, 0.5)}, fair="clan", games=600, seed=1, jobs=1).scenario.dials["edge"] < 0.15


def test_tune_says_when_it_has_made_the_guilds_alike():
    found = tuned(raffle([1, 3]), None, 1500)
    assert found.reached
    assert "keeps none of their differences" in str(found)


def test_fair_goes_with_no_other_target():
    with pytest.raises(sim.InputError, match="fair is a target of its own"):
        tuned({}, None, target=0.5)


@pytest.mark.slow
def test_tune_evens_two_player_counts_at_once_with_the_sheets_own_numbers():
    found = tuned(raffle([2, 4, 4, 7], [3, 0, 1, 0]), None, 1500, across={"players": [2, 3]})
    assert found.reached
    for extra in (0, 1):
        tickets = [guild.tickets + extra * guild.crowd for guild in found.scenario.dials["guilds"]]
        for place, own in enumerate(tickets):
            tables = list(itertools.combinations(tickets[:place] + tickets[place + 1 :], 1 + extra))
            share = sum(own / (own + sum(rivals)) for rivals in tables) / len(tables)
            assert share == pytest.approx(1 / (2 + extra), abs=0.05)


@pytest.mark.slow
def test_tune_says_when_two_player_counts_pull_apart():
    found = tuned(raffle([4, 4, 4], [12, 0, 0]), {"guilds[A].tickets": (1, 8)}, 1500, across={"players": [2, 3]})
    assert not found.reached
    assert '"A" is too strong with 3 players and too weak with 2 players' in str(found)


class Purse(kit.Rules):
    """The game gives payoffs of its own, and a sixth of even games are drawn."""

    hero = kit.OneEach([{"name": name, "might": n} for name, n in (("A", 3), ("B", 0), ("C", 0))], table="heroes")
    payoff: list[float] = kit.column("Money.")

    def legal(self, seat):
        return ["go"]

    def play(self, seat, move):
        die = kit.Die(self, 6)
        self.payoff = [float(self.hero[each].might + die.roll(seat=each)) for each in self.seats]
        self.end(scores=self.payoff)


def test_tune_splits_draws_and_makes_the_smallest_change():
    found = sim.tune(sim.Scenario(Purse), fair="hero", games=300, seed=1, jobs=1)
    assert str(found).startswith('Try changing might of "A" from 3 to 0: then shares run level at 50%.')
