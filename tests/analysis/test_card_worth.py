"""Card games that invite a wrong figure or sentence."""

import pytest

import sim
from sim import kit
from tests.analysis import card_games as toys

RUN = {"seed": 1, "jobs": 1}


def cards(**points):
    return [{"name": name, "points": each, "cost": 2} for name, each in points.items()]


class Dealt(toys.Showdown):
    players = kit.Whole(2, "Seats.", kit.rulebook(), low=2, high=3)
    hand = 1


@pytest.mark.parametrize("players", [2, 3])
def test_a_holders_points_rise_by_its_own_gain(players):
    scenario = sim.Scenario(Dealt, players=players, cards=cards(A=2, B=2, C=2, D=2, Big=12))
    row = sim.components(scenario, metric="points", games=200, **RUN).table.loc["Big"]
    assert 8 < row.in_play_low < 10 < row.in_play_high < 12


@pytest.mark.parametrize("points", [-9, 9])
def test_two_dealt_cards_that_only_add_up_are_no_pair_though_wins_are_bounded(points):
    deck = cards(X=points, Y=points, **{f"C{n}": 1 + n % 2 for n in range(10)})
    table = sim.combos(sim.Scenario(toys.Showdown, hand=3, cards=deck), games=300, **RUN).table
    (pair,) = table[(table["first"] == "X") & (table["second"] == "Y")].itertuples()
    assert (abs(pair.estimate) > 0.3, pair.verdict) == (True, "in line")


class Shop(toys.Bazaar):
    hand = 1


def test_the_search_goes_on_while_a_row_is_taken_and_too_strong():
    found = sim.price(sim.Scenario(Shop, cards=cards(A=3, B=3, C=3, Gold=12)), games=60, **RUN)
    assert list(found.table.loc["Gold", ["fair", "low", "high", "outcome"]]) == [11, 11, 11, "mended"]
    assert "as readily" not in str(found)


def test_two_broken_cards_do_not_hide_each_other():
    scenario = sim.Scenario(Shop, cards=cards(A=3, B=3, C=3, Gold=12, Gem=12))
    found = sim.components(scenario, metric="points", games=60, **RUN)
    assert list(found.table.loc[["Gem", "Gold"], "verdict"]) == ["too strong as a group"] * 2
    assert "100% of the picks, and raise a player's points by 9" in str(found)
    assert {"Gem", "Gold"} <= {label.get_text() for label in found.plot().get_yticklabels()}
    prices = sim.price(scenario, games=40, **RUN)
    assert (list(prices.table["fair"]), prices.confirmed) == ([2, 2, 2, 11, 11], True)
    assert '"Gem" and "Gold" are too strong as a group' in str(prices)


class Attack(kit.Rules):
    """The Skunk is played in front of the rival, who scores it."""

    cards = cards(A=2, B=2, C=2, D=2, Skunk=-10)

    def setup(self):
        deck, self.die = kit.Deck(self, self.cards), kit.Die(self, 6)
        self.hands = [kit.Hand(self, seat) for seat in self.seats]
        self.fronts = [kit.Pile(self, owner=seat) for seat in self.seats]
        for hand in self.hands:
            hand.draw(deck)

    def legal(self, seat):
        return list(self.hands[seat])

    def lay(self, card, hand, front):
        hand.play(card, to=front)

    def play(self, seat, card):
        self.lay(card, self.hands[seat], self.fronts[1 - seat if card.name == "Skunk" else seat])
        if seat == 0:
            return self.next_turn()
        self.end(scores=[sum(c.points for c in self.fronts[s]) + self.die.roll(seat=s) for s in self.seats])


class Passed(Attack):
    def lay(self, card, hand, front):
        front.take(card, hand)


def test_an_attack_counts_for_the_seat_that_plays_it():
    row = sim.components(sim.Scenario(Attack), games=150, **RUN).table.loc["Skunk"]
    assert (row.verdict, row.in_play_low < 0.5 < row.in_play_high) == ("too strong", True)


def test_a_card_that_is_passed_on_is_said_to_be():
    assert "It tends to pass to another seat" in str(sim.components(sim.Scenario(Passed), games=150, **RUN))


class Trick(Attack):
    """One trick, which the most points take. The Ace wins it for sure, where another card has an even chance."""

    cards = cards(A=2, B=2, C=2, D=2, Ace=20)
    gathered_by = kit.Choice("take", of=["take", "draw", "discard"])
    face_down = False

    def setup(self):
        super().setup()
        self.trick = kit.Pile(self)
        if self.face_down:
            self.fronts = [kit.Deck(self, owner=seat, name=f"tricks {seat}") for seat in self.seats]

    def play(self, seat, card):
        self.hands[seat].play(card, to=self.trick)
        if seat == 0:
            return self.next_turn()
        winner = max(self.seats, key=lambda each: self.trick[each].points + self.chance("tie").random())
        for each in self.trick:
            if self.gathered_by == "take":
                self.fronts[winner].take(each, self.trick)
            elif self.gathered_by == "draw":
                self.fronts[winner].draw(self.trick)
            else:
                self.trick.discard(each, to=self.fronts[winner])
        self.end(winner=winner)


@pytest.mark.parametrize(("way", "face_down"), [("take", False), ("draw", False), ("discard", False), ("take", True)])
def test_a_card_does_not_come_into_play_again_when_its_trick_is_gathered(way, face_down):
    row = sim.components(sim.Scenario(Trick, gathered_by=way, face_down=face_down), games=150, **RUN).table.loc["Ace"]
    assert row.route == "dealt"
    assert 0.3 < row.in_play_low < 0.5 < row.in_play_high < 0.7


class Heroes(kit.Rules):
    players = 4
    hero = kit.OneEach(cards(Elf=4, Bard=4, Monk=4, Runt=0), table="heroes")

    def legal(self, seat):
        return ["go"]

    def play(self, seat, move):
        die = kit.Die(self, 6)
        self.end(scores=[self.hero[each].points + die.roll(seat=each) for each in self.seats])


def test_a_row_like_the_typical_one_is_worth_nothing_against_it():
    table = sim.components(sim.Scenario(Heroes), "heroes", games=150, **RUN).table
    assert (list(table["in_play"].drop("Runt")), table.loc["Runt", "verdict"]) == ([0, 0, 0], "weak")


class Auction(kit.Rules):
    """Both players bid at once for one lot, and a toss settles a tie."""

    cards = cards(Vase=1, Rug=1, Crown=9)

    def setup(self):
        self.block, self.won = kit.Pile(self), [kit.Pile(self, owner=seat) for seat in self.seats]
        kit.Deck(self, self.cards).reveal(to=self.block)
        self.seat = [0, 1]

    def legal(self, seat):
        return ["pass", ("bid", self.block[0])]

    def play_together(self, moves):
        if bidders := [seat for seat in self.seats if moves[seat] != "pass"]:
            self.won[self.chance("tie").choice(bidders)].take(self.block[0], self.block)
        self.end(scores=[sum(card.points for card in pile) for pile in self.won])


def test_a_losing_bid_is_no_take():
    found = sim.components(sim.Scenario(Auction, lambda view, legal, rng: legal[-1]), games=60, **RUN)
    assert (list(found.table["takers"]), "longer" in found.detail) == ([0.5] * 3, False)


class SealedBids(Auction):
    """Three players, whose bids name no card, and who must bid to win."""

    players = 3

    def setup(self):
        super().setup()
        self.seat = list(self.seats)

    def legal(self, seat):
        return [("bid", 1), "pass"]


class OpenBids(Auction):
    """Players bid in turn, up to three coins, until one passes."""

    def setup(self):
        super().setup()
        self.seat, self.price = self.chance("opener").randrange(2), 0

    def bid(self):
        return "bid", self.block[0]

    def legal(self, seat):
        return [self.bid(), "pass"]

    def play(self, seat, move):
        self.price += move != "pass"
        if move != "pass" and self.price < 3:
            return self.next_turn()
        if self.price:
            self.won[seat if move != "pass" else 1 - seat].take(self.block[0], self.block)
        self.end(scores=[sum(card.points for card in pile) for pile in self.won])


class OpenBidsByPrice(OpenBids):
    def bid(self):
        return "bid", self.price + 1


@pytest.mark.parametrize(("game", "winners"), [(SealedBids, 1 / 3), (OpenBids, 1 / 2), (OpenBidsByPrice, 1 / 2)])
def test_all_may_bid_for_a_lot_that_only_one_takes(game, winners):
    table = sim.components(sim.Scenario(game, lambda view, legal, rng: legal[0]), games=60, **RUN).table
    assert (list(table["seekers"]), list(table["takers"])) == ([1] * 3, [pytest.approx(winners)] * 3)
    assert table["offered"].sum() == pytest.approx(1)


def test_every_card_that_all_must_take_is_said_to_be():
    deck = cards(Sword=9, Shield=9, **dict.fromkeys("ABCDE", 2))
    found = sim.components(sim.Scenario(toys.Bazaar, cards=deck), games=60, **RUN)
    assert ("Every player must take it" in str(found), 'Every player must take "Sword"' in str(found)) == (True, True)
    assert "too strong: all must take it" in [text.get_text() for text in found.plot().get_legend().get_texts()]
