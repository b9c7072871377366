"""High Pastures: a game of factions. Each clan keeps sheep for eight seasons, and the most silver wins.

Each season a weather card is turned up, and then all choose at once: graze, for the clan's lambs and the weather's;
sell the whole flock but one, at the clan's price; guard; or raid a rival. A raid takes a sheep for each of the
raider's dogs and each pip of a die, unless the rival guards, when the raider pays it two silver. The sellers of a
season share a bonus from the fair. A flock that outgrows its fold strays. At the end, two sheep are worth a silver.
"""

from sim import kit

WEATHER = (0, 0, 1, 1, 1, 2, 2, 3)  # the extra lambs of each season


def shepherd(view, legal, rng):
    """Sells a full fold, and otherwise mixes grazing, raiding and guarding by what each may bring."""
    me, clan = view.seat, view.clan[view.seat]
    room, lambs = clan.fold - view.flocks[me], clan.lambs + view.weather
    if "sell" in legal and (room < lambs or view.turn == view.seasons):
        return "sell"
    rivals = [seat for seat in view.seats if seat != me]
    richest = max(rivals, key=lambda seat: (view.flocks[seat], (seat - me) % view.players))
    if min(view.flocks[richest], clan.dogs + 1, room) > lambs and rng.random() < 0.7:
        return ("raid", richest)
    threat = min(view.flocks[me], max(view.clan[seat].dogs for seat in rivals) + 1)
    return "guard" if threat > lambs + 1 and rng.random() < 0.4 else "graze"


class HighPastures(kit.Rules):
    players = kit.Whole(2, "How many play.", low=2, high=5)
    clan = kit.OneEach("high_pastures.csv")
    seasons = kit.Whole(8, "How long a game lasts.", low=1, high=len(WEATHER))
    fair = 3
    fine = 2

    policies = (shepherd,)
    move_kinds = ("graze", "sell", "guard", "raid")

    silver: list[int] = kit.column("Silver at the end.", label="silver")
    raids: int = kit.column("Raids that took sheep.")

    def setup(self):
        self.skies = kit.Deck(self, WEATHER, name="weather")
        self.die = kit.Die(self, [0, 1, 2])
        self.flocks = [clan.sheep for clan in self.clan]
        self.silver = [0 for _ in self.seats]
        self.raids = 0
        self.seat = list(self.seats)
        self.weather = self.skies.reveal()

    def legal(self, seat):
        moves = ["graze", "guard"] + [("raid", rival) for rival in self.seats if rival != seat and self.flocks[rival]]
        return [*moves, "sell"] if self.flocks[seat] > 1 else moves

    def play_together(self, moves):
        self.raid(moves)
        sellers = [seat for seat in self.seats if moves[seat] == "sell" and self.flocks[seat] > 1]
        for seat, clan in enumerate(self.clan):
            if seat in sellers:
                self.silver[seat] += (self.flocks[seat] - 1) * clan.price + self.fair // len(sellers)
                self.flocks[seat] = 1
            elif moves[seat] == "graze":
                self.flocks[seat] += clan.lambs + self.weather
            self.flocks[seat] = min(self.flocks[seat], clan.fold)
            self.note("has {sheep} sheep and {silver} silver", seat, sheep=self.flocks[seat], silver=self.silver[seat])
        if self.turn < self.seasons:
            self.next_turn()
            self.weather = self.skies.reveal()
        else:
            self.silver = [silver + flock // 2 for silver, flock in zip(self.silver, self.flocks, strict=True)]
            self.end(scores=self.silver)

    def raid(self, moves):
        """All raids strike the flocks as they stood, and raiders of one flock share it, so no seat goes first."""
        before = list(self.flocks)
        for victim in self.seats:
            raiders = [seat for seat in self.seats if moves[seat] == ("raid", victim)]
            for seat in raiders:
                if moves[victim] == "guard":
                    self.silver[seat] -= self.fine
                    self.silver[victim] += self.fine
                else:
                    taken = min(before[victim] // len(raiders), self.clan[seat].dogs + self.die.roll(seat=seat))
                    self.flocks[victim] -= taken
                    self.flocks[seat] += taken
                    self.raids += taken > 0
