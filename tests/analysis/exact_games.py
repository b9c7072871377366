"""One-move games whose every figure is known exactly."""

from sim import kit


class OneMove(kit.Rules):
    players, cooperative = 1, True

    def legal(self, seat):
        return ["go"]


class Rounds(OneMove):
    """The length is exactly twice the rounds, and the win rate is `skill` plus a tenth for each help."""

    rounds, help = 10, 0
    skill = kit.Number(0.15, "Skill.", kit.assumed("A guess.", between=(0.1, 0.2)), low=0, high=1)
    length: int = kit.column("Length.")
    captures: int = kit.column("Captures.")

    def play(self, seat, move):
        self.length, self.captures = 2 * self.rounds, 0
        self.end(won=self.chance("toss").random() < self.skill + 0.1 * self.help)


class RareWins(OneMove):
    """The win rate is `luck`, which is at most 0.7% in 13 worlds of 19."""

    luck = kit.Number(0.003, "Luck.", kit.assumed("A guess.", between=(0.0005, 0.01)), low=0, high=1)

    def play(self, seat, move):
        self.end(won=self.chance("toss").random() < self.luck)


class Shy(OneMove):
    """The new rule gains 10 points, but loses 5 in one world of ten. It also deals other luck."""

    new_rule = False
    boldness = kit.Number(0.5, "Boldness.", kit.assumed("A guess.", between=(0, 1)), low=0, high=1)

    def play(self, seat, move):
        change = self.new_rule * (0.1 if self.boldness > 0.1 else -0.05)
        self.end(won=self.chance("toss", int(self.new_rule)).random() < 0.45 + change)


class Waiting(OneMove):
    """The 99th percentile of the minutes is 41.4 to 50.7, by the pace."""

    pace = kit.Number(10.0, "Pace.", kit.assumed("A guess.", between=(9, 11)))
    minutes: float = kit.column("Length.")

    def play(self, seat, move):
        self.minutes = self.pace * self.chance("wait").expovariate(1)
        self.end(won=True)


class Ridge(OneMove):
    """Only skill times knack shows in a score, and knack has no upper limit."""

    skill = kit.Number(0.5, "Skill.", kit.assumed("A guess.", between=(0.2, 0.8)), low=0, high=1)
    knack = kit.Number(1.0, "Knack.", kit.assumed("A guess.", between=(0.5, 2)))
    score: int = kit.column("Points.")

    def play(self, seat, move):
        self.score = round(10 * min(1, self.skill * self.knack) + self.chance("luck").gauss(0, 1.5))
        self.end(won=self.score > 5)


class Crowd(OneMove):
    """Two players win 10% of games and more win 80%, plus the bonus."""

    players, bonus = 2, 0.0

    def play(self, seat, move):
        self.end(won=self.chance("toss").random() < (0.1 if self.players == 2 else 0.8) + self.bonus)


def trader(view, legal, rng):
    return legal[0]


def raider(view, legal, rng):
    return "raid"


class OddOneOut(kit.Rules):
    """Three seats choose at once. A lone seat wins or loses, or under "raiders lose" loses only if it raids."""

    players = 3
    lone = kit.Choice("loses", of=["loses", "wins", "raiders lose"])
    policies, move_kinds = (trader, raider), ("trade", "raid")

    def setup(self):
        self.seat = list(self.seats)

    def legal(self, seat):
        return ["trade", "raid"]

    def play_together(self, moves):
        alone = [seat for seat in self.seats if list(moves.values()).count(moves[seat]) == 1]
        pool = list(self.seats)
        if alone and self.lone == "wins":
            pool = alone
        elif alone and (self.lone == "loses" or moves[alone[0]] == "raid"):
            pool.remove(alone[0])
        self.end(winner=self.chance("tie").choice(pool))
