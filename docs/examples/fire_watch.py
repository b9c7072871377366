"""Fire Watch: a co-operative game on a map. The wardens win if the valley holds out until the rain comes.

On your turn, take three actions: walk to a neighbouring place, or douse a flame where you stand. Then sparks fall:
turn up cards, and add a flame to each place named. A place with more flames than fuel is burnt out. Nobody may enter
it again, and each of its neighbours gains a flame. A Gale lies in each layer of the deck: after it, more sparks fall
each turn, and the cards that were turned up are shuffled and put back on top. The Rain is among the last few cards.
"""

from sim import kit


def warden(view, legal, rng):
    """Douses where it stands, or else heads for the place that is nearest to burning out, allowing for the walk."""
    if "douse" in legal:
        return "douse"
    here = view.at[view.seat]
    ways = [view.map.path(here, place, avoiding=view.burnt) for place in view.map if view.flames[place]]
    ways = [way for way in ways if way]
    if not ways:
        return "wait"
    return ("walk", min(ways, key=lambda way: len(way) + way[-1].fuel - 2 * view.flames[way[-1]])[0])


class FireWatch(kit.Rules):
    cooperative = True
    players = kit.Whole(2, "How many play.", low=1, high=4)
    places = "fire_watch.csv"
    actions = 3
    gales = 2
    sparks = kit.Whole(1, "Cards turned up each turn, before any Gale.", low=1)
    first_flames = 4
    most_burnt = 2

    policies = (warden,)
    hazards = ("places",)
    outcomes = ("rain", "valley burnt", "warden trapped")
    move_kinds = ("walk", "douse")

    lost: int = kit.column("Places burnt out.", less_is_better=True, label="the places lost")

    def setup(self):
        self.map = kit.Map(self, self.places)
        self.flames = dict.fromkeys(self.map, 0)
        self.burnt, self.lost = [], 0
        self.at = [self.map["Station"] for _ in self.seats]
        self.fallen = kit.Pile(self, name="fallen sparks")
        self.deck = kit.Deck(self, list(self.places) * 2, name="sparks")
        for _ in range(self.first_flames):
            self.kindle(self.deck.reveal(to=self.fallen))
        self.deck.layer(["Gale"] * self.gales)
        self.deck.shuffle(["Rain"], bottom=3)
        self.wind, self.actions_left = self.sparks, self.actions

    def legal(self, seat):
        here = self.at[seat]
        moves = ["wait"] + [("walk", place) for place in self.map.neighbours(here) if place not in self.burnt]
        return [*moves, "douse"] if self.flames[here] else moves

    def play(self, seat, move):
        match move:
            case "douse":
                self.flames[self.at[seat]] -= 1
            case ("walk", place):
                self.at[seat] = place
        self.actions_left = 0 if move == "wait" else self.actions_left - 1
        if not self.actions_left:
            self.let_sparks_fall()
            self.actions_left = self.actions
            if not self.over:
                self.next_turn()

    def let_sparks_fall(self):
        for _ in range(self.wind):
            card = self.deck.reveal(to=self.fallen)
            if card == "Rain":
                self.end(won=True, outcome="rain")
            elif card == "Gale":
                self.fallen.discard(card)
                self.deck.shuffle(self.fallen, top=0)
                self.wind += 1
            else:
                self.kindle(card)
            if self.over:
                return

    def kindle(self, place):
        if place in self.burnt or self.over:
            return
        self.flames[place] += 1
        if self.flames[place] <= place.fuel:
            return
        self.note("{place} burns out", place=place)
        self.burnt.append(place)
        self.flames[place], self.lost = 0, self.lost + 1
        safe = [near for near in self.map.neighbours(place) if near not in self.burnt]
        if self.lost > self.most_burnt:
            self.end(won=False, outcome="valley burnt")
        elif place in self.at and not safe:
            self.end(won=False, outcome="warden trapped")
        else:
            self.at = [safe[0] if each == place else each for each in self.at]
            for near in safe:
                self.kindle(near)
