"""The cards that a seat does not know: dealing them again, and which may be where.

Both are worked out from what the seat knows alone. The cards of a mix (`sim.kit.python.mixes`) are simply shuffled if
the seat can deduce which they are. Otherwise they are routed again through the mixes that they came by.
"""

import collections
import random
from collections.abc import Collection, Hashable, Iterable, Iterator
from typing import Any

from sim.engines.python.routes import Routes
from sim.kit.python.mixes import Mix, identity
from sim.kit.python.rules import Rules
from sim.kit.python.shuffles import in_order_of
from sim.kit.python.streams import Stream

NO_LOT = -1
Run = tuple[list[Any], int, int]
"""A pile's list of cards, and the start and end of a part of it."""
Places = dict[int, list[Run]]
"""For each mix, the places that now hold those of its cards that the seat does not know."""


def redraw_cards(game: Rules, seat: int, stream: Stream) -> None:
    """Deal again the cards that a seat does not know, in keeping with all that it does."""
    mixes, unknown = game._context.mixes, _unknown(game, seat)
    links = _links(mixes, seat, unknown)
    for number, places in unknown.items():
        if faces := mixes[number].faces:
            _lay(places, [faces[stream.below(len(faces))] for _ in _cards(places)])
        elif number not in links:
            _lay(places, in_order_of(stream.word(), _cards(places)))
    if not links:
        return
    tangle = _Tangle(mixes, seat, unknown, links, stream.word())
    if not tangle.routes.deal():
        # No route was found in time. Forgetting where the cards came from is safe, if less sharp.
        places = [place for number in tangle.live for place in unknown[number]]
        _lay(places, in_order_of(stream.word(), _cards(places)))
        mixes[:] = [Mix(mix.back) if number in links else mix for number, mix in enumerate(mixes)]
        return
    for number, ends in tangle.live.items():
        _lay(unknown[number], list(map(tangle.card_at, ends)))
    for number, inputs in tangle.entered.items():
        cards = [tangle.card_at(inputs[at]) if at in inputs else card for at, card in enumerate(mixes[number].cards)]
        mixes[number] = mixes[number]._replace(cards=tuple(cards))


class Lots:
    """What one seat can work out about hidden piles: it knows which cards a lot has, but not where each lies.

    Mixes that exchanged unknown cards count as one lot, which is safe, if less sharp than a redraw. It follows a game,
    since a learned player asks at every decision.
    """

    def __init__(self, seat: int) -> None:
        self._seat = seat
        self._mixes: list[Mix] = []
        self._joined: list[int] = []
        self._lots: list[int] = []

    def of(self, game: Rules) -> list[int]:
        """Each mix's lot. It is NO_LOT for secret dice, and where what the rules put in differs from game to game."""
        mixes = game._context.mixes
        if mixes is self._mixes and len(mixes) == len(self._lots):
            return self._lots
        if mixes is not self._mixes:
            self._mixes, self._joined = mixes, []
        for number in range(len(self._joined), len(mixes)):
            marks = mixes[number].marks
            hidden = [source for known, source in marks if not known >> self._seat & 1] if marks else ()
            if hidden and (lots := {self._joined[source] for source in hidden} - {NO_LOT}):
                self._joined = [number if lot in lots else lot for lot in self._joined]
            self._joined.append(NO_LOT if mixes[number].faces else number)
        self._lots = self._joined
        if mixes and (secret := game._varying_piles()):  # type: ignore[attr-defined]
            tainted = {self._joined[mix] for mix in _tainted(game, self._seat, secret)}
            self._lots = [NO_LOT if lot in tainted else lot for lot in self._joined]
        return self._lots


def _tainted(game: Rules, seat: int, secret: Collection[int]) -> set[int]:
    """The mixes that may hold the new cards of some piles, unknown to the seat."""
    tainted = {pile._mix for pile in game._context.piles if pile._number in secret}
    for number, mix in enumerate(game._context.mixes):
        if mix.back in secret or any(source in tainted and not known >> seat & 1 for known, source in mix.marks):
            tainted.add(number)
    return tainted


def _unknown(game: Rules, seat: int) -> Places:
    unknown: Places = {}
    bit = 1 << seat
    for pile in game._context.piles:
        if pile._sight & bit or not (marks := pile._marks):
            continue
        run = len(marks) if marks.count(marks[0]) == len(marks) else 1  # most piles are from one mix
        for start in range(0, len(marks), run):
            known, number = marks[start]
            if not known & bit:
                unknown.setdefault(number, []).append((pile._cards, start, start + run))
    return unknown


def _cards(places: Iterable[Run]) -> list[Any]:
    cards = []
    for pile, start, end in places:
        cards += pile[start:end]
    return cards


def _lay(places: Iterable[Run], cards: list[Any]) -> None:
    laid = 0
    for pile, start, end in places:
        pile[start:end] = cards[laid : (laid := laid + end - start)]


def _any_linked(mixes: list[Mix], seat: int, unknown: Places) -> bool:
    """Whether unknown cards link any two of the mixes that are in play, by whatever way. Usually none do."""
    joined_to: dict[int, int] = {}

    def latest(number: int) -> int:
        while number in joined_to:
            number = joined_to[number]
        return number

    for number, mix in enumerate(mixes):
        if mix.marks:
            for known, source in set(mix.marks):
                if not known >> seat & 1 and (last := latest(source)) != number:
                    joined_to[last] = number
    return bool(joined_to) and len(set(map(latest, unknown))) < len(unknown)


def _links(mixes: list[Mix], seat: int, unknown: Places) -> dict[int, set[int]]:
    """For each mix whose cards the seat cannot deduce, the mixes that it exchanged unknown cards with."""
    if len(unknown) < 2 or not _any_linked(mixes, seat, unknown):
        return {}
    links: dict[int, set[int]] = collections.defaultdict(set)
    for number, mix in enumerate(mixes):
        for known, source in mix.marks:
            if not known >> seat & 1:
                links[number].add(source)
                links[source].add(number)
    # Mixes that are used up matter only where they join two that are not.
    spent, settled = links.keys() - unknown.keys(), set[int]()
    while spent:
        region = [spent.pop()]
        for number in region:
            region += (joined := links[number] & spent)
            spent -= joined
        if len({other for number in region for other in links[number] if other in unknown}) < 2:
            settled.update(region)
    return {number: left for number, others in links.items() if number not in settled and (left := others - settled)}


class _Tangle:
    """Linked mixes as `Routes`. `live` and `entered` have the edges of each one's unknown places and unknown inputs."""

    def __init__(self, mixes: list[Mix], seat: int, unknown: Places, links: dict[int, set[int]], key: int) -> None:
        self.routes = Routes(random.Random(key))
        self.live: dict[int, list[int]] = {}
        self.entered: dict[int, dict[int, int]] = {}
        self._key = key
        self._codes: dict[Hashable, int] = {}
        self._by_code: list[Any] = []
        # Each mix's unknown outputs. Only their true cards' total is used, which the seat can deduce.
        outputs: dict[int, list[tuple[int, Any]]] = collections.defaultdict(list)
        for number in sorted(links, reverse=True):
            mix = mixes[number]
            if number in unknown:
                self.live[number] = [self.routes.edge() for _ in _cards(unknown[number])]
                outputs[number] += zip(self.live[number], _cards(unknown[number]), strict=True)
            ends, cards = [edge for edge, _ in outputs[number]], [card for _, card in outputs[number]]
            inputs = [at for at, (known, _) in enumerate(mix.marks) if not (known & mix.watchers) >> seat & 1]
            linked = [at for at in inputs if not mix.marks[at][0] >> seat & 1 and mix.marks[at][1] in links[number]]
            if not linked:
                self.routes.junction(self._sources(cards), ends)
                continue
            seen = set(self._left_over(mix, inputs, cards))
            if len(linked) == len(inputs) and len({mix.marks[at][1] for at in linked}) == 1:
                # All came from one mix, so those that were seen since may as well have been seen there.
                inputs = linked = [at for at in linked if at not in seen]
            else:
                ends += [self.routes.edge(1 << code) for code in self._coded([mix.cards[at] for at in seen])]
            allowed = ~sum({1 << code for code in self._coded(mix.lacks)})
            self.entered[number] = {at: self.routes.edge(allowed) for at in linked}
            for at, edge in self.entered[number].items():
                outputs[mix.marks[at][1]].append((edge, mix.cards[at]))
            known = self._sources([mix.cards[at] for at in inputs if at not in self.entered[number]])
            self.routes.junction([*self.entered[number].values(), *known], ends)

    @staticmethod
    def _left_over(mix: Mix, inputs: list[int], cards: list[Any]) -> Iterator[int]:
        """Those of a mix's inputs that are not among some cards."""
        counts = collections.Counter(map(identity, cards))
        for at in inputs:
            counts[alike := identity(mix.cards[at])] -= 1
            if counts[alike] < 0:
                yield at

    def _coded(self, cards: Iterable[Any]) -> list[int]:
        """A number for each card, in an order that does not depend on the one given."""
        codes = []
        for card in in_order_of(self._key, list(cards)):
            if (code := self._codes.setdefault(identity(card), len(self._by_code))) == len(self._by_code):
                self._by_code.append(card)
            codes.append(code)
        return codes

    def _sources(self, cards: list[Any]) -> list[int]:
        return [self.routes.edge(card=code) for code in self._coded(cards)]

    def card_at(self, edge: int) -> Any:
        return self._by_code[self.routes.cards[edge]]
