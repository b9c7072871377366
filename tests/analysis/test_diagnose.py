import re

import pytest

import sim
from sim import kit
from sim.learning import on_demand
from tests.analysis import card_games as toys
from tests.analysis.fair_games import Bidding, Quest, Raffle, best, raffle


def diagnosed(game, policy=None, games=200, **dials):
    return sim.diagnose(sim.Scenario(game, policy, **dials), games, seed=1, jobs=1)


class HeadStart(kit.Rules):
    """Each scores a die of twenty, and the first player `lead` more."""

    lead = kit.Whole(6, "The first player's.", low=0)
    points: list[int] = kit.column("Points.")

    def legal(self, seat):
        return ["roll"]

    def play(self, seat, move):
        die = kit.Die(self, 20)
        self.points = [self.lead + die.roll(seat=0), die.roll(seat=1)]
        self.end(scores=self.points)


@pytest.mark.slow
def test_a_broken_card_leads_with_its_fair_price():
    found = diagnosed(toys.Showdown, cards=toys.priced(C3=2))
    top = found.table.iloc[0]
    assert (top.kind, top.problem) == ("strong", '"C3" is too strong')
    assert top.remedy.startswith('Raise the cost of "C3" from 2 to 5.')
    assert (found.sections[0].heading, str(found.sections[0])) == ('1. "C3" is too strong', top.evidence)
    assert "C3 (2 → 5)" in [label.get_text() for label in found.plot().get_yticklabels()]


@pytest.mark.slow
def test_a_card_that_is_only_a_little_strong_is_no_problem():
    """With these dice, a point more is worth about 1/24 of the wins."""
    found = diagnosed(toys.Showdown, games=800, cards=toys.priced(C3=4), sides=24)
    (cards,) = [each for each in found.sections if each.heading == "Do any of the cards need changing?"]
    assert '"C3" stands out, but by too little to need a change' in str(cards)
    assert "too strong" not in [text.get_text() for text in cards.plot().get_legend().texts]


def test_a_sound_game_has_no_problem_and_no_chart_that_says_nothing():
    found = diagnosed(HeadStart, games=2000, lead=0)
    assert (found.table.empty, found.sections) == (True, [])
    assert str(found).startswith("No problem was found.")
    assert "Every seat is within 5 points" in found.detail
    assert found.plot().texts


def test_too_few_games_give_no_clean_bill():
    found = diagnosed(HeadStart, games=30, lead=0)
    assert str(found).startswith("No problem was found so far.")
    assert "Cannot tell yet whether every seat" in found.detail
    low, high = map(int, re.search(r"with (\d+)% to (\d+)% of the wins", found.detail).groups())
    assert low < 50 < high


def highest(view, legal, rng):
    return max(legal)


class Cut(kit.Rules):
    """Each is dealt a card, and the higher wins. But a player who picks a number below the top one loses."""

    policies, numbers = (highest,), 20

    def setup(self):
        self.dealt, self.picks = kit.Pile(self), []
        self.dealt.draw(kit.Deck(self, range(10)), 2)

    def legal(self, seat):
        return range(self.numbers)

    def play(self, seat, move):
        self.picks.append(move)
        if seat == 0:
            return self.next_turn()
        self.end(scores=list(zip(self.picks, self.dealt, strict=True)))


def test_the_setup_is_not_blamed_where_poor_play_loses_from_any_setup():
    found = diagnosed(Cut)
    assert found.table.empty
    assert "With these players, the setup alone decides 100%" in found.detail


class Safe(Cut):
    """The players open it if they are dealt a high card and then both pick the top number."""

    cooperative = True

    def play(self, seat, move):
        self.picks.append(move)
        if seat == 0:
            return self.next_turn()
        self.end(won=self.dealt[0] >= 5 and min(self.picks) == self.numbers - 1)


def test_without_rivals_a_fixed_policy_cannot_show_that_the_setup_decides_a_game_of_skill():
    assert "setup" not in list(diagnosed(Safe).table["kind"])
    assert "setup" in list(diagnosed(Safe, numbers=1).table["kind"])


def test_the_setup_is_blamed_where_nothing_else_matters():
    assert "setup" in list(diagnosed(Cut, numbers=1).table["kind"])


def test_a_head_start_is_given_back():
    (top,) = diagnosed(HeadStart, games=1000).table.itertuples()
    assert top.problem == "The first player wins too often"
    assert "+6 for the second player" in top.remedy


def test_the_figures_are_those_of_the_games_that_were_given():
    played = sim.run(scenario := sim.Scenario(HeadStart), 700, seed=5, jobs=1)
    seats = sim.diagnose(scenario, 50, played=played, jobs=1).sections[0].table
    assert seats["estimate"].tolist() == pytest.approx(played.seats.groupby("seat")["payoff"].mean().tolist())
    with pytest.raises(sim.InputError, match="played: that is a run of"):
        sim.diagnose(scenario.replace(lead=1), 50, played=played, jobs=1)


@pytest.mark.slow
def test_a_planted_pair_is_named():
    table = diagnosed(toys.Showdown, games=300, bonus=9).table.set_index("kind")
    assert table.loc["pair", "problem"] == '"C0" and "C1" are too strong together'


def test_an_uneven_faction_gets_its_number():
    found = diagnosed(Raffle, games=400, players=2, **raffle([1, 3, 3]))
    (top,) = found.table.itertuples()
    assert (top.problem, 'the weakest is "A"' in top.evidence) == ("The guilds are not even", True)
    assert top.remedy.startswith('For "A", change tickets from 1 to 3.')


def test_parties_are_compared_in_a_game_without_rivals():
    found = diagnosed(Quest, games=150)
    assert found.table["evidence"][0].startswith("The best party is Bo and Cy")
    assert "How hard is it?" in [section.heading for section in found.sections]


def bold(view, legal, rng):
    return 8


class Climb(kit.Rules):
    """The players win if a die of ten shows no more than the number that they name."""

    cooperative, policies = True, (bold,)

    def legal(self, seat):
        return [1, 8]

    def play(self, seat, move):
        self.end(won=kit.Die(self, 10).roll() <= move)


def test_the_win_rate_has_one_value():
    played = sim.run(scenario := sim.Scenario(Climb), 2000, seed=1, jobs=1)
    found, rate = sim.diagnose(scenario, 40, played=played, jobs=1), f"{played.games['won'].mean():.0%}"
    assert (f"The players win {rate}" in found.detail, f"against {rate}" in found.detail) == (True, True)


class Wander(kit.Rules):
    """It ends on a roll of one, unless the first roll was the highest. A second die names the winner, or a draw."""

    max_turns, sides = 200, 6

    def setup(self):
        self.die = kit.Die(self, self.sides)
        self.is_stuck = self.die.roll() == self.sides

    def legal(self, seat):
        return ["roll"]

    def play(self, seat, move):
        if self.is_stuck or self.die.roll() > 1:
            return self.next_turn()
        self.end(scores=[kit.Die(self, 2).roll(), kit.Die(self, 2).roll()])


def test_unfinished_games_lead_with_one_to_replay():
    table = diagnosed(Wander, games=100).table
    assert list(table["kind"]) == ["unfinished", "draws", "length"]
    stuck = int(table["remedy"][0].split()[2])
    assert sim.run(sim.Scenario(Wander), 100, seed=1, jobs=1).games["outcome"][stuck] == "truncated"


def keen(view, legal, rng):
    return max(legal, key=lambda move: move[1].points if move != "pass" else -1)


class Race(kit.Rules):
    """Buy a card with a die and a coin for each turn gone. The third Throne ends the game."""

    cards = [  # noqa: RUF012
        {"name": name, "cost": cost, "points": points, "copies": 40}
        for name, cost, points in [("Hut", 1, 1), ("Farm", 4, 2), ("Mill", 7, 3), ("Throne", 10, 30)]
    ]
    policies = (keen,)

    def setup(self):
        self.supply, self.die = kit.Supply(self, self.cards), kit.Die(self, 6)
        self.mine, self.coins = [kit.Pile(self, owner=seat) for seat in self.seats], 1

    def legal(self, seat):
        return ["pass", *(("buy", card) for card in self.supply if card.cost <= self.coins)]

    def play(self, seat, move):
        if move != "pass":
            self.mine[seat].take(move[1], self.supply)
        if self.supply.left("Throne") == 37 or self.turn == 20:
            return self.end(scores=[sum(card.points for card in pile) for pile in self.mine])
        self.next_turn()
        self.coins = self.turn + self.die.roll()


def test_the_card_that_the_game_is_a_race_for_keeps_its_price():
    found = diagnosed(Race, games=40)
    assert "Throne" not in "".join([*found.table["problem"], *found.table["remedy"]])
    assert 'must take "Throne", but the game is a race for it' in found.detail
    assert all(f"{each.heading} {each}" in found.detail for each in found.sections[len(found.table) :])


def test_a_policy_of_the_games_own_replaces_random_moves():
    found = diagnosed(Bidding, "random")
    assert (found.scenario.policy, "since random moves say little" in str(found)) == ("best", True)


class Untaught(Bidding):
    policies = ()


@pytest.mark.slow
def test_with_no_policy_a_player_learns_once(monkeypatch, tmp_path):
    monkeypatch.setattr("sim.learning.schooling.SECONDS", 2.0)
    monkeypatch.setattr(on_demand, "folder", lambda: tmp_path / "kernels")
    first = diagnosed(Untaught)
    assert (first.scenario.policy, "learned the game by playing itself" in str(first)) == ("learned", True)
    monkeypatch.setattr(on_demand, "train", None)
    assert str(diagnosed(Untaught)) == str(first)


@pytest.mark.slow
def test_choices_that_change_nothing_are_a_problem(monkeypatch):
    class Idle(HeadStart):
        policies = (best,)

        def legal(self, seat):
            return [0, 1]

    monkeypatch.setattr("sim.learning.schooling.SECONDS", 2.0)
    found = diagnosed(Idle, games=1000, lead=0)
    assert list(found.table["problem"]) == ["Good play hardly matters"]
    assert '"best" does no better than random moves' in str(found)


def test_a_cards_name_stays_text():
    cards = [row | {"name": f"<b>${row['name']}$"} for row in toys.priced(C3=0)]
    found = diagnosed(toys.Showdown, games=60, cards=cards)
    for each in (found, found.sections[0]):
        page = each._repr_mimebundle_()["text/html"]
        assert ("&lt;b&gt;$C3$" in page, "<b>$C3" in page) == (True, False)
