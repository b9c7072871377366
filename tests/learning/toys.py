"""Games whose best play is known, and that are learned in a few hundred games."""

from sim import kit


class Doors(kit.Rules):
    """One seat wins by opening the door that the sign names."""

    players, cooperative = 1, True
    lies = False

    def setup(self):
        self.sign = self.chance("sign").choice(["red", "green", "blue"])

    def legal(self, seat):
        return [("open", door) for door in ("red", "green", "blue")] + [("wait", "a while")]

    def play(self, seat, move):
        self.end(won=move[0] == "open" and (move[1] == self.sign) != self.lies)


def reader(view, legal, rng):
    return ("open", view.sign)


def gambler(view, legal, rng):
    return legal[0]


class SignedDoors(Doors):
    policies = (gambler, reader)


class Shop(kit.Rules):
    """Each seat buys one card. The better buy wins, so a card's worth depends on its price."""

    cards = ({"name": "Sword", "power": 5, "cost": 1}, {"name": "Stick", "power": 3, "cost": 1})

    def setup(self):
        self._bought = []

    def legal(self, seat):
        return [("buy", card) for card in self.cards]

    def play(self, seat, move):
        self._bought.append(move[1].power - move[1].cost)
        self.end(scores=self._bought) if self._bought[1:] else self.next_turn()


class Climb(kit.Rules):
    """Twelve right steps in a row win, which random play does once in half a million games."""

    players, cooperative = 1, True
    height: int = kit.column("Steps climbed.")

    def setup(self):
        self.height, self.hold = 0, self.chance("holds").choice("abc")

    def legal(self, seat):
        return list("abc")

    def play(self, seat, move):
        self.height += move == self.hold
        if move != self.hold or self.height == 12:
            return self.end(won=self.height == 12)
        self.hold = self.chance("holds").choice("abc")


class Discards(kit.Rules):
    """The first seat saw all but one card leave the game, and wins by naming the one that the other seat holds."""

    def setup(self):
        self.deck, self.hand = kit.Deck(self, "abcd"), kit.Hand(self, 1, name="hand")
        self.hand.draw(self.deck)
        self._gone = kit.Pile(self)
        self._gone.draw(self.deck, 3)

    def legal(self, seat):
        return list("abcd")

    def play(self, seat, move):
        self.end(winner=0 if move in self.hand else 1)


class Partners(kit.Rules):
    """Two teams of two bid at once, and the team with the higher total wins."""

    players = 4
    team: list[int] = kit.column("The seat's team.")

    def setup(self):
        self.team, self.seat = [0, 1, 0, 1], [0, 1, 2, 3]

    def legal(self, seat):
        return [0, 1, 2]

    def play_together(self, moves):
        self.end(scores=[moves[seat % 2] + moves[seat % 2 + 2] for seat in self.seats])


class Corridor(kit.Rules):
    """Walk round a ring to the treasure in the fewest steps."""

    players, cooperative = 1, True

    def setup(self):
        self.at, self.steps = "room 0", 0
        self.treasure = f"room {self.chance('treasure').choice([2, 3, 4, 7, 8, 9])}"

    def legal(self, seat):
        return [("walk", f"room {(int(self.at[5:]) + way) % 11}") for way in (-1, 1)]

    def play(self, seat, move):
        self.at, self.steps = move[1], self.steps + 1
        if self.at == self.treasure or self.steps == 4:
            self.end(won=self.at == self.treasure)
