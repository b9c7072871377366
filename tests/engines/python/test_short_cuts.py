"""Each quick way in the pieces, the views and the copies, against the plain one."""

import collections
import copy
import random

import numpy as np
import pandas as pd
import pytest

import sim
from sim import kit
from sim.engines.python.copying import copy_game
from sim.engines.python.stepped import blank
from sim.kit.python.rules import Context
from sim.kit.python.shuffles import in_order_of
from sim.kit.python.streams import FIRST, SECOND, STRIDE, WORD, Stream, key_of


class Shop(kit.Rules):
    players = 3
    cards = pd.DataFrame({"name": ["a", "b", "c"], "copies": 20})

    def setup(self):
        self.discards, self.stock = kit.Pile(self), kit.Pile(self, self.cards)
        self.decks = [kit.Deck(self, list(self.cards) * 2, refill=self.discards), kit.Deck(self, "xxyz")]
        self.hands = [kit.Hand(self, seat) for seat in self.seats]

    def legal(self, seat):
        return ["end"]

    def play(self, seat, move):
        self.end()


def move_at_random(game, script):
    piles = [game.discards, game.stock, *game.decks, *game.hands]
    source, to = script.choice(piles + [game.stock] * 2), script.choice(piles + [game.discards] * 4)
    match script.choice(["draw", "draw", "reveal", "play", "discard", "take", "take", "show"]):
        case "draw":
            return script.choice([*game.hands, to]).draw(script.choice(game.decks), script.randrange(5))
        case "reveal":
            return script.choice(game.decks).reveal(to)
        case "take" if source:
            to.take(script.choice(source), source)
        case "show" if source:
            source.show(script.randrange(3), [script.choice(source)])
        case action if source:
            getattr(source, action)(script.choice(source), to)
    return None


def test_the_short_cuts_leave_the_cards_and_marks_that_a_recorded_game_has():
    start = sim.Scenario(Shop).start(seed=1).state
    for seed in range(40):
        quick, recorded = copy_game(start, {}), copy_game(start, {})
        recorded._context.log = []
        one, other = random.Random(seed), random.Random(seed)
        for _ in range(80):
            assert move_at_random(quick, one) == move_at_random(recorded, other)
        assert quick._context.mixes == recorded._context.mixes
        for mine, theirs in zip(quick._context.piles, recorded._context.piles, strict=True):
            assert list(mine) == list(theirs)
            assert [(known | mine._sight, mix) for known, mix in mine._marks] == theirs._marks


@pytest.mark.parametrize("size", [0, 1, 2, 17, 300])
def test_a_shuffle_sorts_by_each_cards_own_hash(size):
    script = random.Random(size)
    cards, salt, copies, keys = script.choices("abcdefg", k=size), script.getrandbits(64), collections.Counter(), []
    for card in cards:
        copies[card] += 1
        word = ((salt ^ key_of(card)) + copies[card] * STRIDE) & WORD
        word = (word ^ word >> 30) * FIRST & WORD
        keys.append((word ^ word >> 27) * SECOND & WORD)
    assert in_order_of(salt, cards) == [card for _, card in sorted(zip(keys, cards, strict=True))]


def test_lone_words_and_blocks_are_one_stream():
    by_blocks, mixed = Stream(7, "dice"), Stream(7, "dice")
    words = [word for _ in range(3) for word in by_blocks.refill()[::-1]]
    for place, word in enumerate(words):
        assert mixed.below(6) == word * 6 >> 64 if place % 19 == 0 else mixed.word() == word


class Purse:
    """`copy.deepcopy` has to copy it."""

    __slots__ = ("hand", "shared")


def test_a_copy_keeps_what_is_shared_and_shares_nothing_with_its_game():
    class Tagged(kit.Pile):
        pass

    for kind in (kit.Pile, Tagged):
        game = blank(Shop, Context(1, None))
        game.pile, game.hand, game.shared, game.purse = kind(game, [[1]]), kit.Hand(game, 0, "ab"), [0], Purse()
        game.pile.tags, game.purse.hand, game.purse.shared, game.again = game.shared, game.hand, game.shared, game.hand
        game.loose = [{1}, collections.Counter("a"), np.zeros(2), {"row": np.zeros(2)}, ([],)]
        twin = copy_game(game, {})
        assert twin.hand is twin.purse.hand is twin.again is twin._context.piles[1] is not game.hand
        assert twin.shared is twin.pile.tags is twin.purse.shared is not game.shared
        assert twin.pile[0] == game.pile[0]
        assert twin.pile[0] is not game.pile[0]
        assert repr(twin.loose) == repr(game.loose)
        assert all(mine is not theirs for mine, theirs in zip(twin.loose, game.loose, strict=True))
        assert twin.loose[3]["row"] is not game.loose[3]["row"]
    assert list(copy.deepcopy(game).hand) == ["a", "b"]


def test_a_policy_that_changes_its_view_changes_nothing_else():
    class Count(kit.Rules):
        def setup(self):
            self.row, self.tallies = [0], [{"pips": np.zeros(1)}]

        def legal(self, seat):
            return ["on"]

        def play(self, seat, move):
            self.row[0] += 1
            self.next_turn(0) if self.turn < 3 else self.end()

    seen = []

    def meddler(view, legal, rng):
        seen.append((view.row[0], view.tallies[0]["pips"][0]))
        view.row[0] = view.tallies[0]["pips"][0] = 9
        assert view.row == [9]
        with pytest.raises(AttributeError, match="only shows the game"):
            view.row = []
        return "on"

    sim.run(sim.Scenario(Count, policy=meddler), 1, seed=1, jobs=1)
    assert seen[-3:] == [(0, 0), (1, 0), (2, 0)]
