"""Small card games in which each card's worth is known."""

# ruff: noqa: RUF012
from sim import kit


def greedy(view, legal, rng):
    return max(legal, key=lambda card: getattr(card, "points", 0))


def plain(count, **columns):
    return [{"name": f"C{number}", **columns} for number in range(count)]


def priced(**costs):
    """Five cards that each cost their points, but for those named."""
    return [{"name": f"C{n}", "points": 2 + n, "cost": costs.get(f"C{n}", 2 + n)} for n in range(5)]


class Crown(kit.Rules):
    """Two numbers from the deck decide the game. Then the market's blanks are handed out, the Crown to the winner."""

    cards = [{"name": name} for name in ("Crown", "Hat", "Cap", "Hood")]

    def setup(self):
        self.deck, self.market = kit.Deck(self, [*self.cards, *range(1, 13)]), kit.Pile(self)
        self.market.draw(self.deck, 6)
        self.hands = [kit.Hand(self, seat) for seat in self.seats]

    def legal(self, seat):
        return ["go"]

    def play(self, seat, move):
        numbers = [card for card in self.deck if isinstance(card, int)][:2]
        winner = numbers.index(max(numbers))
        for card in self.market:
            if not isinstance(card, int):
                holder = winner if card.name == "Crown" else self.chance(card.name).randrange(2)
                self.hands[holder].take(card, self.market)
        self.end(winner=winner)


class Draft(kit.Rules):
    """The Curse costs whoever is left with it 6 points."""

    cards = [{"name": f"C{n}", "points": 2 + n % 3} for n in range(11)] + [{"name": "Curse", "points": -6}]
    policies = (greedy,)
    points: list[int] = kit.column("Points.")

    def setup(self):
        self.deck = kit.Deck(self, self.cards)
        self.hands = [kit.Hand(self, seat) for seat in self.seats]
        self.tableaus = [kit.Pile(self, owner=seat) for seat in self.seats]
        self.points, self.seat = [0, 0], [0, 1]
        for hand in self.hands:
            hand.draw(self.deck, 4)

    def legal(self, seat):
        return list(self.hands[seat])

    def play_together(self, moves):
        for seat, card in moves.items():
            self.hands[seat].play(card, to=self.tableaus[seat])
            self.points[seat] += card.points
        if not self.hands[0]:
            return self.end(scores=self.points)
        self.hands[0].pass_to(1)
        self.hands[1].pass_to(0)
        self.hands.reverse()
        self.next_turn()


class WholeMarket(kit.Rules):
    """One player takes every card from a market, and scores its points."""

    players, cooperative = 1, True
    cards = [*plain(4, points=2), {"name": "Dragon", "points": 10}]
    score: int = kit.column("Points.")

    def setup(self):
        self.market, self.hand, self.score = kit.Pile(self), kit.Hand(self, 0), 0
        self.market.draw(kit.Deck(self, self.cards), 5)

    def legal(self, seat):
        return list(self.market)

    def play(self, seat, card):
        self.hand.take(card, self.market)
        self.hand.play(card)
        self.score += card.points
        self.next_turn() if self.market else self.end(won=True)


class MustBuy(kit.Rules):
    """Each player takes two cards from open piles."""

    cards = [{"name": n, "copies": 10, "points": p} for n, p in {"Broken": 100, "A": 1, "B": 2, "C": 3, "D": 2}.items()]

    def setup(self):
        self.supply, self.mine = kit.Pile(self, self.cards), [kit.Pile(self, owner=seat) for seat in self.seats]

    def legal(self, seat):
        return list(self.supply)

    def play(self, seat, card):
        self.mine[seat].take(card, self.supply)
        self.next_turn() if self.turn < 4 else self.end(scores=[sum(c.points for c in pile) for pile in self.mine])


class MustBuyByName(MustBuy):
    """The same with no pieces, and moves in words."""

    def setup(self):
        self.points = [0, 0]

    def legal(self, seat):
        return [f"buy {card}" for card in self.cards]

    def play(self, seat, move):
        self.points[seat] += next(card.points for card in self.cards if move == f"buy {card}")
        self.next_turn() if self.turn < 4 else self.end(scores=self.points)


class MustBuyBySlot(MustBuy):
    """The same from a `kit.Supply`, with moves that give only a place in it."""

    def setup(self):
        self.supply, self.mine = kit.Supply(self, self.cards), [kit.Pile(self, owner=seat) for seat in self.seats]

    def legal(self, seat):
        return [("buy", place) for place in range(len(self.supply))]

    def play(self, seat, move):
        super().play(seat, list(self.supply)[move[1]])


class Row(kit.Rules):
    """Take one of three cards, for its points and a die's. Nobody wants the Dud."""

    cards = [*plain(7, points=3), {"name": "Dud", "points": 0}]
    policies = (greedy,)

    def setup(self):
        self.deck, self.row, self.die = kit.Deck(self, self.cards), kit.Pile(self), kit.Die(self, 6)
        self.hands, self.points = [kit.Hand(self, seat) for seat in self.seats], [0, 0]
        self.row.draw(self.deck, 3)

    def legal(self, seat):
        return list(self.row)

    def play(self, seat, card):
        self.hands[seat].take(card, self.row)
        self.hands[seat].play(card)
        self.row.draw(self.deck)
        self.points[seat] += card.points + self.die.roll()
        self.next_turn() if self.turn < 4 else self.end(scores=self.points)


class SameDecks(kit.Rules):
    """Each player holds the whole of a deck of their own."""

    cards = [{"name": "Dragon", "points": 30}, *plain(4, points=1)]

    def setup(self):
        self.hands, self.points = [kit.Hand(self, seat, self.cards) for seat in self.seats], [0, 0]

    def legal(self, seat):
        return list(self.hands[seat])

    def play(self, seat, card):
        self.hands[seat].play(card)
        self.points[seat] += card.points
        self.next_turn() if self.turn < 4 else self.end(scores=self.points)


class Showdown(kit.Rules):
    """Each player is dealt some cards, scores their points less their costs and a die, and `bonus` for C0 with C1."""

    cards = plain(8, points=3, cost=3)
    hand, sides = 2, 6
    bonus = kit.Whole(0, "For the pair.", kit.rulebook(), low=-9, high=20)
    points: list[int] = kit.column("Points.")

    def setup(self):
        deck, die = kit.Deck(self, self.cards), kit.Die(self, self.sides)
        hands = [kit.Hand(self, seat).draw(deck, self.hand) for seat in self.seats]
        self.points = [self.worth(hand) + die.roll(seat=seat) for seat, hand in enumerate(hands)]

    def worth(self, hand):
        paired = {"C0", "C1"} <= {card.name for card in hand}
        return sum(card.points - card.cost for card in hand) + self.bonus * paired

    def legal(self, seat):
        return ["show"]

    def play(self, seat, move):
        self.end(scores=self.points)


class Supply(kit.Rules):
    """Roll a die, and buy a card that it pays for."""

    players = kit.Whole(2, "Seats.", kit.rulebook(), low=1, high=2)
    cards = [
        {"name": name, "cost": cost, "points": points, "copies": 8}
        for name, cost, points in [("Peasant", 1, 1), ("Smith", 3, 2), ("Knight", 5, 3), ("Dragon", 6, 50)]
    ]
    policies = (greedy,)
    points: list[int] = kit.column("Points.")

    def setup(self):
        self.supply, self.die = kit.Pile(self, self.cards), kit.Die(self, 6)
        self.mine, self.points = [kit.Pile(self, owner=seat) for seat in self.seats], [0] * self.players
        self.coins = self.die.roll()

    def legal(self, seat):
        return [card for card in self.cards if card.cost <= self.coins and card in self.supply] or ["pass"]

    def play(self, seat, card):
        if card != "pass":
            self.mine[seat].take(card, self.supply)
            self.points[seat] += card.points
        if self.turn == 6:
            return self.end(scores=self.points)
        self.next_turn()
        self.coins = self.die.roll()


def thrifty(view, legal, rng):
    """Takes a card of the best value for its cost."""
    best = max(card.points - card.cost for card in legal)
    return rng.choice([card for card in legal if card.points - card.cost == best])


class Bazaar(Showdown):
    """As Showdown, but each player buys the cards, from open piles. A player has at most one of each."""

    cards = priced()
    policies = (thrifty,)

    def setup(self):
        self.supply, self.die = kit.Supply(self, self.cards, size=2), kit.Die(self, self.sides)
        self.mine, self.points = [kit.Pile(self, owner=seat) for seat in self.seats], [0, 0]

    def legal(self, seat):
        return [card for card in self.supply if card not in self.mine[seat]]

    def play(self, seat, card):
        self.mine[seat].take(card, self.supply)
        if self.turn < 2 * self.hand:
            return self.next_turn()
        self.points = [self.worth(pile) + self.die.roll(seat=seat) for seat, pile in enumerate(self.mine)]
        self.end(scores=self.points)


class Builder(kit.Rules):
    """Players start with two Coins from the supply, buy a card each turn, and score each card that they draw."""

    cards = [{"name": name, "points": points, "copies": 12} for name, points in (("Coin", 1), ("Gem", 5), ("Rag", 0))]

    def setup(self):
        self.supply, self.points = kit.Pile(self, self.cards), [0, 0]
        self.discards = [kit.Pile(self, owner=seat) for seat in self.seats]
        self.decks = [kit.Deck(self, owner=seat, refill=self.discards[seat]) for seat in self.seats]
        self.hands, self.has_bought = [kit.Hand(self, seat) for seat in self.seats], False
        for pile in self.discards * 2:
            pile.take(self.cards[0], self.supply)

    def legal(self, seat):
        return ["draw", "rest"] if self.has_bought else [("buy", card) for card in self.cards]

    def play(self, seat, move):
        self.has_bought = not self.has_bought
        if self.has_bought:
            return self.discards[seat].take(move[1], self.supply)
        for card in self.hands[seat].draw(self.decks[seat], 3 * (move == "draw")):
            self.hands[seat].play(card, to=self.discards[seat])
            self.points[seat] += card.points
        self.next_turn() if self.turn < 8 else self.end(scores=self.points)
