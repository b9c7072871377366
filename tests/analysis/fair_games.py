"""Games of factions and of luck whose every figure is known exactly."""

from sim import kit

CLANS = ("Rock", "Paper", "Scissors", "Plain")


class Circle(kit.Rules):
    """Paper beats Rock, Scissors Paper and Rock Scissors, `edge` more often than not. The first seat adds `tempo`."""

    clan = kit.OneEach([{"name": name} for name in CLANS])
    edge, tempo = 0.2, 0.15

    def legal(self, seat):
        return ["go"]

    def play(self, seat, move):
        first, second = (CLANS.index(clan.name) for clan in self.clan)
        lead = 0 if 3 in (first, second) else (0, 1, -1)[(first - second) % 3]
        self.end(winner=int(self.chance("toss").random() >= 0.5 + self.tempo + lead * self.edge))


class Raffle(kit.Rules):
    """A seat wins in proportion to its tickets. `crowd` more come with each player beyond two."""

    players = kit.Whole(2, "How many play.", low=2, high=3)
    guild = kit.OneEach(
        [{"name": name, "tickets": n, "crowd": 0} for name, n in (("A", 2), ("B", 4), ("C", 4), ("D", 7))]
    )

    def legal(self, seat):
        return ["go"]

    def play(self, seat, move):
        tickets = [guild.tickets + guild.crowd * (self.players - 2) for guild in self.guild]
        self.end(winner=self.chance("raffle").choices(self.seats, tickets)[0])


def raffle(tickets, crowd=None, **dials):
    """The dials of a Raffle with these guilds."""
    rows = zip("ABCDEFGHIJKL", tickets, crowd or [0] * len(tickets), strict=False)
    return {"guilds": [{"name": name, "tickets": n, "crowd": more} for name, n, more in rows], **dials}


class Quest(kit.Rules):
    """A party of two wins a tenth of its games for each point of might, and a tenth more if the leader has over 2."""

    cooperative = True
    hero = kit.OneEach([{"name": name, "might": n} for name, n in (("Ann", 1), ("Bo", 2), ("Cy", 4))], table="heroes")

    def legal(self, seat):
        return ["go"]

    def play(self, seat, move):
        might = sum(hero.might for hero in self.hero) + (self.hero[0].might > 2)
        self.end(won=self.chance("toss").random() < might / 10)


def best(view, legal, rng):
    return max(legal)


class Harvest(kit.Rules):
    """The score is `soil` times a card dealt at setup, plus `rain` times a die, plus a move. Each is 0 or 1.

    So with random moves their shares of its variance are as soil squared, rain squared and 1. `both` is the card times
    the die, and the card and the die each make a third of its variance alone, and a third together.
    """

    players, cooperative, policies = 1, True, (best,)
    soil, rain = 2, 3
    score: int = kit.column("The harvest.")
    both: int = kit.column("The card times the die.")
    late: int | None = kit.column("The die, in the games in which the wind blew.")
    fertile: bool = kit.column("The card is 1.")
    hilly: bool = kit.column("It changes nothing.")

    def setup(self):
        self.fertile = bool(kit.Deck(self, [0, 1], name="fields").reveal())
        self.hilly = self.chance("hills").random() < 0.5

    def legal(self, seat):
        return [0, 1]

    def play(self, seat, move):
        wet, windy = kit.Die(self, [0, 1], name="weather").roll(), kit.Die(self, [0, 1], name="wind").roll()
        self.score, self.both = self.soil * self.fertile + self.rain * wet + move, self.fertile * wet
        self.late = wet if windy else None
        self.end(won=self.score >= 4)


class Bidding(kit.Rules):
    """A bid of 1 or 0, plus a die of 0 or 1. A random bidder gets 5/16 of the wins against one that always bids 1."""

    policies = (best,)

    def setup(self):
        self.totals, self.die = [], kit.Die(self, [0, 1])

    def legal(self, seat):
        return [0, 1]

    def play(self, seat, move):
        self.totals.append(move + self.die.roll())
        self.end(scores=self.totals) if seat else self.next_turn()
