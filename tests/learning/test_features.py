"""What the learner is shown of a Python game, on built positions."""

import collections
import dataclasses

import numpy as np
import pytest

import sim
from sim import kit
from sim.execution.executor import Executor
from sim.learning.schooling import course_for
from sim.learning.selfplay import record, recorded
from sim.scenario.scenario import plan_of

pytestmark = pytest.mark.xdist_group("learning")
CARDS = [{"name": "Ace", "power": 7}, {"name": "King", "power": 2}, {"name": "Pawn", "power": 1, "copies": 2}]


def decisions(game, seat=0, seed=1):
    """For each of a seat's decisions in one game, the features of the position and then those of each move."""
    plan = plan_of(sim.Scenario(game))
    player = course_for([plan], None, 1, 1.0).start
    table = dataclasses.replace(plan, chosen=(recorded(plan, player),) * plan.seats)
    (recording,) = record(Executor.checked(1, seed, 1, None), [(table, 1)], seed)
    (journal,) = (each for each in recording.journals if each.decisions["seat"][0] == seat)
    found = []
    for decision in journal.decisions:
        ends = decision["entries"] + journal.options["end"][decision["options"] :][: decision["count"] + 1]
        parts = np.split(journal.entries[decision["entries"] : ends[-1]], ends[:-1] - decision["entries"])
        found.append([{journal.names[code]: value for code, value in part.tolist()} for part in parts])
    return found


def showing(lay_out, moves=("left", "right")):
    class Shown(kit.Rules):
        cards = CARDS

        def setup(self):
            lay_out(self)

        def legal(self, seat):
            return moves(self) if callable(moves) else list(moves)

        def play(self, seat, move):
            self.end(winner=0) if seat else self.next_turn()

    return Shown


def position(seat=0, **attributes):
    return decisions(showing(lambda game: vars(game).update(attributes)), seat)[0][0]


class Hero:
    def __init__(self, life):
        self.life, self._plan = life, 99


@dataclasses.dataclass(slots=True)
class Slotted:
    life: int


@pytest.mark.parametrize(
    ("value", "wanted"),
    [
        (3, {"x": 3, "x=3": 1}),
        (np.int64(3), {"x": 3, "x=3": 1}),
        (500, {"x": 500}),
        (0.5, {"x": 0.5}),
        (float("nan"), {}),
        (True, {"x": 1}),
        ("dusk", {"x=dusk": 1}),
        ({"wood": 40}, {"x.wood": 40}),
        ({"wood"}, {"x.wood": 1}),
        (Hero(40), {"x.life": 40}),
        (Slotted(40), {"x.life": 40}),
        (np.array([40, 50, 60]), {"x.0": 40, "x.1": 50, "x.2": 60}),
        (len, {}),
    ],
    ids=lambda each: type(each).__name__,
)
def test_a_value_of_each_kind(value, wanted):
    assert {name: each for name, each in position(x=value).items() if name.startswith("x")} == wanted


def test_a_queue_is_counted_and_its_last_items_are_told_by_place():
    seen = position(x=collections.deque([40, 40, 60]))
    assert [seen[f"x {part}"] for part in ("size", "holds 40", "total", "latest 0")] == [3, 2, 140, 60]


def test_a_list_of_the_seats_starts_at_the_viewer_and_has_its_lead():
    for seat, wanted in enumerate([(70, 40, 30), (40, 70, -30)]):
        seen = position(seat, gold=[70, 40])
        assert (seen["gold.0"], seen["gold.1"], seen["gold lead"]) == wanted


def test_nothing_private_is_shown():
    assert position(_secret=5, x=Hero(1)) == position(_secret=6, x=Hero(1))


def test_a_value_that_holds_itself_is_read_only_so_deep():
    loop = {"n": 40}
    loop["again"] = loop
    assert position(x=loop)["x.again.again.n"] == 40


def test_there_is_room_for_a_large_position_and_many_moves():
    grid = [[40 + row] * 60 for row in range(60)]
    (seen, *moves), *_ = decisions(showing(lambda game: setattr(game, "x", grid), range(3000)))
    assert sum(name.startswith("x.") for name in seen) == 3600
    assert seen["x.59.59"] == 99
    assert len({frozenset(move) for move in moves}) == 3000


def deal(game):
    game.deck = kit.Deck(game, game.cards)
    game.hands = [kit.Hand(game, seat) for seat in game.seats]
    for hand in game.hands:
        hand.draw(game.deck)


def test_a_hidden_pile_has_its_share_of_the_cards_that_the_seat_has_not_seen():
    by_own_card = collections.defaultdict(list)
    for seed in range(12):
        seen = decisions(showing(deal), seed=seed)[0][0]
        (own,) = (card["name"] for card in CARDS if f"hands.0 holds {card['name']}" in seen)
        by_own_card[own].append(seen)
        for card in CARDS:
            left = card.get("copies", 1) - (card["name"] == own)
            assert seen.get(f"all cards.1 holds {card['name']}", 0) == pytest.approx(left / 3)
            assert seen.get(f"deck unseen holds {card['name']}", 0) == pytest.approx(2 * left / 3)
    assert len(by_own_card["Pawn"]) > 3
    assert all(seen == pytest.approx(alike[0]) for alike in by_own_card.values() for seen in alike)


def test_a_move_has_its_cards_columns_and_what_the_position_says_of_the_card():
    def lay_out(game):
        game.stock = {card: 40 + card.power for card in game.cards}

    _, ace, king, *_ = decisions(showing(lay_out, lambda game: [("buy", card) for card in game.cards]))[0]
    assert (ace["move buy: item 0.power"], king["move buy: item 0.power"]) == (7, 2)
    assert (ace["move buy: item 0 in stock"], king["move buy: item 0 in stock"]) == (47, 42)


def test_marks_on_a_board_are_told_from_the_viewers_side():
    class Marking(kit.Rules):
        def setup(self):
            self.board = ["."] * 5

        def legal(self, seat):
            return [place for place, mark in enumerate(self.board) if mark == "."]

        def play(self, seat, move):
            self.board[move] = "XO"[seat]
            self.next_turn() if "." in self.board else self.end(winner=0)

    def counts(seen):
        return [sum(name.startswith("board") and f"is {step} seats" in name for name in seen) for step in (0, 1)]

    assert [counts(each[0]) for each in decisions(Marking, 0)] == [[0, 0], [1, 1]]
    assert [counts(each[0]) for each in decisions(Marking, 1)] == [[0, 1], [1, 2]]
