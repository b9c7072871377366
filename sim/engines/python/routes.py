"""Routing cards at random through a series of shuffles, so that each edge carries a card that it allows.

A junction sends its inputs to its outputs in some order. Every choice of orders that breaks no rule is meant to be as
likely. A first try that breaks none is exact. Any other is repaired and then stirred, by Metropolis swaps.
"""

from random import Random

ANY, NONE = -1, -1
SWEEPS = 8
REPAIRS_AN_EDGE = 200
SETBACK = 0.05  # the chance of a repair that breaks more than it mends, without which some never finish


class Routes:
    """Add each junction before those that feed it. A card is a small number, and a set of cards is a bitmask."""

    def __init__(self, chance: Random) -> None:
        self.cards: list[int] = []
        self._chance = chance
        self._allowed: list[int] = []
        self._next: list[int] = []
        self._before: list[int] = []
        self._beside: dict[int, list[int]] = {}  # for an input, all those of its junction
        self._junctions: list[tuple[list[int], list[int]]] = []

    def edge(self, allowed: int = ANY, *, card: int = NONE) -> int:
        """A new edge. One that no junction feeds needs its `card`."""
        self.cards.append(card)
        self._allowed.append(allowed)
        self._next.append(NONE)
        self._before.append(NONE)
        return len(self.cards) - 1

    def junction(self, inputs: list[int], outputs: list[int]) -> None:
        self._junctions.append((inputs, outputs))
        self._beside.update(dict.fromkeys(inputs, inputs))

    def deal(self) -> bool:
        """Give every edge a card. False if no way was found."""
        for inputs, outputs in reversed(self._junctions):
            for start, end in zip(inputs, self._chance.sample(outputs, len(outputs)), strict=True):
                self._next[start], self._before[end], self.cards[end] = end, start, self.cards[start]
        ruled = [edge for edge, allowed in enumerate(self._allowed) if allowed != ANY]
        for tries in range(REPAIRS_AN_EDGE * len(ruled) + 1):
            broken = [edge for edge in ruled if not self._allowed[edge] >> self.cards[edge] & 1]
            if not broken:
                self.stir(SWEEPS if tries else 0)
                return True
            self._repair(self._chance.choice(broken))
        return False

    def stir(self, sweeps: int) -> None:
        """Swap cards at random, wherever that breaks no rule."""
        uniform, following, cards, broken = self._chance.random, self._next, self.cards, self._broken
        for _ in range(sweeps):
            for inputs, _outputs in self._junctions:
                for one in inputs:
                    other = inputs[int(uniform() * len(inputs))]
                    if not (broken(following[one], cards[other]) or broken(following[other], cards[one])):
                        self._swap(one, other)

    def _repair(self, edge: int) -> None:
        """Swap an edge's card for one that it allows, at some junction on the way there."""
        cards, allowed, way = self.cards, self._allowed[edge], []
        while (edge := self._before[edge]) != NONE:
            way.append(edge)
        swaps = [(one, other) for one in way for other in self._beside[one] if allowed >> cards[other] & 1]
        if not swaps or self._chance.random() < SETBACK:
            one = self._chance.choice(way)
            swaps = [(one, other) for other in self._beside[one]]
        one, other = self._chance.choice(swaps)
        ends = self._next[one], self._next[other]
        now = self._broken(ends[0], cards[one]) + self._broken(ends[1], cards[other])
        then = self._broken(ends[0], cards[other]) + self._broken(ends[1], cards[one])
        if then <= now or self._chance.random() < SETBACK:
            self._swap(one, other)

    def _broken(self, edge: int, card: int) -> int:
        """How many rules a card would break from an edge onwards."""
        count = 0
        while edge != NONE:
            count += not self._allowed[edge] >> card & 1
            edge = self._next[edge]
        return count

    def _swap(self, one: int, other: int) -> None:
        following, cards = self._next, self.cards
        following[one], following[other] = following[other], following[one]
        for start in (one, other):
            edge = following[start]
            self._before[edge] = start
            while edge != NONE:
                cards[edge], edge = cards[start], following[edge]
