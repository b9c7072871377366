"""River Trade: a deck-builder. Each trader's fleet is a deck, and whoever has the most renown in theirs wins.

On your turn, sail your whole hand of four for its coins, drawing more where a card says so. Then either buy one card,
or scrap a Raft that you sailed. A purchase goes to your discards, or with a Broker on top of your deck. After a
Lookout you see your next card, and may discard it. The game ends with the round in which the Guildhalls or any two
piles run out.
"""

from sim import kit


def merchant(view, legal, rng, rush=4):
    """Buys coins and cards until `rush` Guildhalls are left, and then renown. It always buys a Guildhall."""
    if "keep" in legal:
        return "keep" if view.decks[view.seat][0].coins > 1 else "discard"
    late = view.supply.left("Guildhall") <= rush

    def worth(card):
        return card.renown * (2 if late or card.renown > 5 else 0.1) + card.coins + 0.9 * card.cards

    buys = [move for move in legal if move[0] == "buy" and worth(move[1]) > 1.5]
    if buys:
        return max(buys, key=lambda move: worth(move[1]))
    return "scrap" if "scrap" in legal and view.rafts[view.seat] > 4 else "pass"


class RiverTrade(kit.Rules):
    players = kit.Whole(2, "How many play.", low=2, high=4)
    hand_size = 4
    first_rafts = 7
    last_round = 30
    cards = "river_trade.csv"

    policies = (merchant,)
    move_kinds = ("buy", "scrap")

    renown: list[int] = kit.column("Renown in the seat's fleet.", label="renown")

    def setup(self):
        self.supply = kit.Supply(self, self.cards, {"Guildhall": {2: 6, 3: 9, 4: 12}})
        self.discards = [kit.Pile(self, owner=seat, name="discards") for seat in self.seats]
        self.sailed = [kit.Pile(self, owner=seat, name="river") for seat in self.seats]
        self.hands = [kit.Hand(self, seat) for seat in self.seats]
        fleet = [self.supply["Raft"]] * self.first_rafts + [self.supply["Skiff"]] * 2
        self.decks = [kit.Deck(self, fleet, owner=seat, refill=self.discards[seat]) for seat in self.seats]
        self.rafts = [self.first_rafts for _ in self.seats]
        self.renown = [sum(card.renown for card in fleet) for _ in self.seats]
        for seat in self.seats:
            self.hands[seat].draw(self.decks[seat], self.hand_size)
        self.sail(0)

    def sail(self, seat):
        hand, deck = self.hands[seat], self.decks[seat]
        while hand:
            card = hand[0]
            hand.play(card, to=self.sailed[seat])
            hand.draw(deck, card.cards)
        self.coins = sum(card.coins for card in self.sailed[seat])
        self.sorting = self.has_sailed(seat, "sort") and len(deck) > 0
        if self.sorting:
            deck.show(seat, deck[:1])

    def has_sailed(self, seat, effect):
        return any(card.effect == effect for card in self.sailed[seat])

    def legal(self, seat):
        if self.sorting:
            return ["keep", "discard"]
        moves = ["pass"] + [("buy", card) for card in self.supply if card.cost <= self.coins]
        return [*moves, "scrap"] if self.supply["Raft"] in self.sailed[seat] else moves

    def play(self, seat, move):
        match move:
            case "keep" | "discard":
                if move == "discard":
                    self.decks[seat].reveal(to=self.discards[seat])
                self.sorting = False
                return
            case "scrap":
                self.sailed[seat].discard(self.supply["Raft"], to=self.supply)
                self.rafts[seat] -= 1
            case ("buy", card):
                if self.has_sailed(seat, "hurry"):
                    self.decks[seat].put_on_top(card, self.supply)
                else:
                    self.discards[seat].take(card, self.supply)
                self.renown[seat] += card.renown
                self.rafts[seat] += card.name == "Raft"
        self.end_turn(seat)

    def end_turn(self, seat):
        for card in self.sailed[seat]:
            self.sailed[seat].discard(card, to=self.discards[seat])
        self.hands[seat].draw(self.decks[seat], self.hand_size)
        sold_out = "Guildhall" not in self.supply or len(self.supply.empty) >= 2
        if seat == self.seats[-1] and (sold_out or self.turn >= self.last_round * self.players):
            self.end(scores=self.renown)
        else:
            self.next_turn()
            self.sail(self.seat)
