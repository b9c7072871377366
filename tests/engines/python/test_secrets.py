"""No search knows what a person in its seat could not, and each knows what that person would."""

import collections
import math
import random

import pytest

import sim
from sim import kit
from sim.checking.redraws import check_redraws
from sim.engines.choosing import engine_for
from sim.engines.python.loop import Position
from sim.engines.python.unseen import NO_LOT, Lots
from sim.engines.python.views import secret_in_view
from sim.kit.python.rules import Context
from sim.scenario.scenario import plan_of
from tests.engines.python.toys import OneMove
from tests.support import ROOT, assert_share, edited_copy


def guessing(lay_out, truth=lambda game: game.secret[0]):
    """A game that is won by naming a number from 0 to 3."""

    class Guess(kit.Rules):
        players, cooperative = 1, True

        def setup(self):
            self.secret = lay_out(self)

        def legal(self, seat):
            return [0, 1, 2, 3]

        def play(self, seat, move):
            self.end(won=move == truth(self))

    return Guess


def face_down(game, cards=()):
    return kit.Hand(game, 0, cards, seen_by=[])


def dealt(game):
    (hand := face_down(game)).draw(kit.Deck(game, range(4)))
    return hand


def burnt(game):
    deck = kit.Deck(game, range(4))
    for _ in range(3):
        deck.discard(deck[0])
    return deck


def part_of_a_deck(game):
    (deck := kit.Deck(game)).draw(kit.Deck(game, range(4)), 1)
    deck.shuffle()
    return deck


def under_a_cup(game):
    (cup := face_down(game)).roll(kit.Die(game, range(4)))
    return cup


def added(game):
    (hand := face_down(game)).add(game.chance("x").randrange(4))
    return hand


SAFE = {
    "die": (lambda game: kit.Die(game, range(4)), lambda game: game.secret.roll()),
    "deck": (lambda game: kit.Deck(game, range(4)),),
    "kept stream": (lambda game: game.chance("x"), lambda game: game.secret.randrange(4)),
    "keyed stream": (lambda game: None, lambda game: game.chance("x", game.turn).randrange(4)),
    "bound method": (lambda game: game.chance("x").randrange, lambda game: game.secret(4)),
    "refill": (lambda game: kit.Deck(game, refill=kit.Pile(game, range(4))), lambda game: game.secret.reveal()),
    **{each.__name__: (each,) for each in (dealt, burnt, part_of_a_deck, under_a_cup)},
}
UNSAFE = {
    "rolled": lambda game: face_down(game, [kit.Die(game, range(4)).roll()]),
    "sampled": lambda game: kit.Deck(game, game.chance("x").sample(range(4), 1)),
    "sliced": lambda game: kit.Deck(game, kit.Deck(game, range(4))[:1]),
    "added": added,
}


@pytest.mark.parametrize("way", SAFE)
def test_a_search_guesses_a_secret_no_better_than_chance(way):
    result = sim.run(sim.Scenario(guessing(*SAFE[way]), policy="mcts:budget=8"), 60, seed=1, jobs=1)
    assert_share(result.games["won"].sum(), 60, 1 / 4)


class Spy(OneMove):
    players = 4

    def setup(self):
        roles = ["spy", "guard", "cook"]
        self.chance("roles").shuffle(roles)
        self.roles = [kit.Hand(self, seat, [role]) for seat, role in enumerate(["judge", *roles])]


class SealedBid(kit.Rules):
    def setup(self):
        self.bid = kit.Hand(self, 0)

    def legal(self, seat):
        return [0, 1, 2]

    def play(self, seat, move):
        if seat:
            return self.end(winner=int(move in self.bid))
        self.bid.add(move)
        return self.next_turn()


@pytest.mark.parametrize("game", [*map(guessing, UNSAFE.values()), Spy, SealedBid], ids=[*UNSAFE, "roles", "bid"])
def test_a_secret_that_is_given_to_a_pile_is_refused_to_a_search_and_is_not_expected(game):
    with pytest.raises(sim.InputError, match=r"without peeking.*imagines of self\..*deal secret ones from a kit.Deck"):
        sim.run(sim.Scenario(game, policy="mcts:budget=8"), 2, seed=1, jobs=1)
    match = sim.Scenario(game).start(1)
    if game is SealedBid:
        match.play(2)
    hidden = getattr(match.state, "roles", None) or match.state._context.piles[-1:]
    lots = Lots(match.seat).of(match.state)
    assert {lots[mix] for _, mix in hidden[-1]._marks} == {NO_LOT}


def test_cards_that_vary_in_the_open_are_no_secret():
    def lay_out(game):
        game.chosen = game.chance("x").sample(range(4), 1)
        return kit.Deck(game, game.chosen)

    assert sim.run(sim.Scenario(guessing(lay_out), policy="mcts:budget=8"), 10, seed=1, jobs=1).games["won"].all()


def checked(game):
    plan = plan_of(sim.Scenario(game))
    return check_redraws(engine_for(plan.game, checked=True), plan, 1)


def test_check_finds_a_redraw_that_keeps_part_of_the_truth():
    class Code(OneMove):
        def setup(self):
            self._code = [self.chance("code").randrange(6) for _ in range(2)]

        def redraw(self, seat, chance):
            self._code[0] = chance.randrange(6)

    class Mended(Code):
        def redraw(self, seat, chance):
            self._code = [chance.randrange(6) for _ in range(2)]

    with pytest.raises(sim.GameError, match=r"imagines of self._code follows"):
        checked(Code)
    assert "imagined alike" in checked(Mended)


@pytest.mark.slow
def test_check_finds_a_compiled_redraw_that_keeps_the_truth(tmp_path):
    cups = ROOT / "tests" / "fixtures" / "cups.py"
    assert "imagined alike" in checked(str(cups))
    with pytest.raises(sim.GameError, match=r"imagines of state.pea follows"):
        checked(edited_copy(str(cups), tmp_path, (" redraw=redraw,", "")))


def test_a_view_that_shows_a_secret_is_told_from_one_that_does_not():
    class Top(OneMove):
        def setup(self):
            self.deck = kit.Deck(self, range(9))
            self.top = self.deck[0]

    assert "self.top shows seat 0" in secret_in_view(plan_of(sim.Scenario(Top)))
    assert secret_in_view(plan_of(sim.Scenario(guessing(dealt)))) == ""


def imagined(match, seat, count):
    return [match._position.imagined(seat, key).game for key in range(count)]


def test_a_hand_is_never_imagined_with_what_it_is_known_to_lack():
    class Void(OneMove):
        def setup(self):
            self.deck, self.hand = kit.Deck(self, ["C1", "C2", "C3", "H1", "H2", "H3"]), kit.Hand(self, 1)
            while len(self.hand) < 2:
                self.hand.draw(self.deck)
                if self.hand[-1][0] == "C":
                    self.deck.shuffle(self.hand)
            self.hand.lacks(lambda card: card[0] == "C")
            self.hand.draw(self.deck)

    match = sim.Scenario(Void).start(1)
    clubs = collections.Counter(sum(card[0] == "C" for card in game.hand) for game in imagined(match, 0, 300))
    assert set(clubs) == {0, 1}
    assert_share(clubs[1], 300, 3 / 4)  # the card that it drew since may be one
    with pytest.raises(ValueError, match=r"is said to lack 'H.', but holds it"):
        match.state.hand.lacks(["H1", "H2", "H3"])


def test_discards_that_are_shuffled_in_are_known_to_be_in_the_deck():
    class Again(OneMove):
        def setup(self):
            self.deck, self.hand = kit.Deck(self, "AK"), kit.Hand(self, 1)
            self.hand.draw(self.deck)
            self.deck.shuffle(kit.Pile(self, "A"))
            self.seen = self.deck.reveal()

    match = next(each for seed in range(9) if (each := sim.Scenario(Again).start(seed)).state.seen == "A")
    # An ace is twice as likely to be turned up from two aces, which leaves the king in the hand.
    assert_share(sum(game.hand[0] == "K" for game in imagined(match, 0, 900)), 900, 2 / 3)


def moved_at_random(seed):
    """A game whose setup moves five cards about. What is done depends on the seed, and to which cards on the deal."""

    class Moved(OneMove):
        players = 3

        def setup(self):
            script, chance = random.Random(seed), self.chance("choices")
            deck, spare, table = kit.Deck(self, "AABCD"), kit.Deck(self), kit.Pile(self)
            hands = [kit.Hand(self, seat) for seat in self.seats]
            self.piles, self.history = [deck, spare, table, *hands], []
            hands[1].draw(deck, 2)
            for _ in range(7):
                source, to = script.choice([pile for pile in self.piles if len(pile)]), script.choice(self.piles)
                act = script.choice(["draw", "draw", "choose", "choose", "shuffle", "show"])
                if act == "shuffle":
                    other = script.choice([deck, spare])
                    other.shuffle(*[source][: source is not other], top=script.choice([None, 0, 1]))
                elif act == "show" and source in hands:
                    source.show(to=script.choice(self.seats))
                elif act == "choose" and source in hands and to is not source:
                    to.take(chance.choice(source), source)
                elif to is not source:
                    to.draw(source)
                self.history.append(tuple(pile._seen_by(0) for pile in self.piles))

    return Moved


def holdings(game):
    return tuple("".join(sorted(pile)) for pile in game.piles)


@pytest.mark.parametrize("seed", [*range(6), *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(6, 30))])
def test_redraws_are_the_games_that_look_the_same_however_the_cards_have_moved(seed):
    """The truth is found by playing many deals, and keeping those in which the seat saw the same."""
    plan, alike = plan_of(sim.Scenario(moved_at_random(seed))), collections.defaultdict(list)
    for key in range(1200):
        position = Position.new(plan, Context(key, None))
        alike[tuple(position.game.history)].append(position)
    games = max(alike.values(), key=len)
    truths = collections.Counter(holdings(each.game) for each in games)
    for position in {holdings(each.game): each for each in games[:3]}.values():
        twins = [position.imagined(0, key).game for key in range(150)]
        for twin in twins:
            assert tuple(pile._seen_by(0) for pile in twin.piles) == position.game.history[-1]
        guesses = collections.Counter(map(holdings, twins))
        for held in truths | guesses:
            share = (truths[held] + guesses[held]) / (len(games) + 150)
            error = math.sqrt(share * (1 - share) * (1 / len(games) + 1 / 150))
            assert abs(truths[held] / len(games) - guesses[held] / 150) <= 4.5 * error
        assert len(games) < 200 or set(guesses) <= set(truths)


def test_a_search_cashes_a_low_card_in_a_suit_that_the_rival_has_shown_to_lack():
    class Void(OneMove):
        """The low club wins for sure, and the heart unless the rival has the nine."""

        def setup(self):
            self.deck, self.theirs = kit.Deck(self, ["C5", "C6", "C7", "C8", "C9", "H1", "H2", "H9"]), kit.Hand(self, 1)
            self.theirs.draw(self.deck)
            if self.theirs[0][0] == "C":
                self.end()
            else:
                self.theirs.lacks(lambda card: card[0] == "C")

        def legal(self, seat):
            return ["H5", "C2"]

        def play(self, seat, led):
            self.end(winner=int(self.theirs[0][0] == led[0] and self.theirs[0] > led))

    games = sim.run(sim.Scenario(Void, policy="mcts:budget=40"), 40, seed=1, jobs=1).games
    assert (games["won_0"].sum() > 8, games["won_1"].sum()) == (True, 0)
