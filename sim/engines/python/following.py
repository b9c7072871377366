"""Following one table's cards through a game: who gets them and how, and which moves would take them."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from sim.engines.holdings import ARRIVAL, DRAFTED, MARKET, NOBODY, OFFER, SUPPLY, USE, Following, Holdings, Survey
from sim.engines.python.loop import Position, distinct
from sim.kit.declaring.rows import name_key
from sim.kit.python.cards import Card, Passage, Trail
from sim.kit.python.pieces import Hand

UNNAMED = "?"
"""Ends the kind of a move that names no row, such as `("buy", 2)`. Only playing it shows what it takes."""
MOST_MOVES_KEPT = 20_000

Reading = tuple[str, frozenset[str]]


class MoveReader:
    """A move's kind, and the rows of one table that it names or would take."""

    def __init__(self, game: Any, table: str) -> None:
        self.table, self.names = table, [card._name for card in getattr(type(game), table)]
        self._by_key = {name_key(name): name for name in self.names}
        self._known: dict[Any, Reading] = {}

    def read(self, move: Any) -> Reading:
        try:
            return self._known[move]
        except KeyError:
            if len(self._known) > MOST_MOVES_KEPT:
                self._known.clear()
            return self._known.setdefault(move, self._read(move))
        except TypeError:
            return self._read(move)

    def _read(self, move: Any) -> Reading:
        parts = list(_flat(move))
        if isinstance(move, str) and name_key(move) not in self._by_key:
            parts = name_key(move.replace(":", " ")).split(" ", 1)  # as in "buy Dragon"
        rows = frozenset(row for part in parts if (row := self._row(part)))
        kind = parts[0] if parts and isinstance(parts[0], str) and not self._row(parts[0]) else ""
        return (kind if rows else kind + UNNAMED), rows

    def _row(self, part: Any) -> str | None:
        if isinstance(part, Card):
            return part._name if part._table == self.table else None
        return self._by_key.get(name_key(part)) if isinstance(part, str) else None

    def rows_taken(self, position: Position, seat: int, move: Any) -> frozenset[str]:
        """The rows that a move names; or else the one that it brings the seat from among those it sees, on a copy.

        There the other seats give way, so a bid takes the lot that it is for.
        """
        kind, rows = self.read(move)
        if not kind.endswith(UNNAMED):
            return rows
        twin = position.copy()
        (move,) = position.counterparts(seat, (move,), twin)
        twin.game._context.log = trail = Trail()
        twin.chosen = {}  # what the others have chosen in secret is no part of the offer
        twin.play(seat, move)
        while twin.chosen and (other := twin.seat) is not None:
            twin.play(other, self._giving_way(twin, other, kind))
        for _ in range(len(twin.game.seats) - 1):
            if self._brought(trail, seat) or (other := twin.seat) in (None, seat):
                break
            twin.play(other, self._giving_way(twin, other, kind))
        return self._brought(trail, seat)

    def _giving_way(self, position: Position, seat: int, kind: str) -> Any:
        legal = position.legal(seat)
        return next((move for move in legal if self.read(move)[0] != kind), legal[0])

    def _brought(self, trail: Trail, seat: int) -> frozenset[str]:
        moved = [
            (passage is not None and passage.giver == seat, details[self.table])
            for place, (_, mover, event, _, details) in enumerate(trail)
            if mover == seat and self.table in details and event != "roll"
            if (passage := trail.passages.get(place)) is None or passage.sight >> seat & 1
        ]
        # Cards of its own that go first are the payment.
        return frozenset([min(moved, key=lambda each: each[0])[1]] if moved else ())


def _flat(move: Any) -> Iterable[Any]:
    if isinstance(move, tuple | list | frozenset) and not isinstance(move, Card):
        return [part for item in move for part in _flat(item)]
    return [move]


@dataclass
class _Copy:
    first: int | None
    holder: int | None
    pile: Any
    route: str = ""  # by which a seat would get it from where it lies; "" once it is a seat's own
    attacker: int | None = None  # who played it into another seat's pile, and so counts as its holder
    is_played: bool = False  # to where it lies


class Follower:
    """Makes the `Holdings` of one game after another."""

    def __init__(self, asked: Following) -> None:
        self._table, self._kinds = asked.table, asked.kinds
        self._reader: MoveReader | None = None
        self._arrivals: list[tuple[int, ...]] = []
        self._uses: list[tuple[int, ...]] = []
        self._offers: list[tuple[int, ...]] = []
        self._survey = Survey()

    def follow(self, position: Position) -> Position:
        """The same new game, whose steps are noted. Its log is a Trail. Call `close` when it is over."""
        if self._reader is None:
            self._reader = MoveReader(position.game, self._table)
            self._places = {name: place for place, name in enumerate(self._reader.names)}
        self._game: Any = position.game
        self._trail: Any = position.log
        self._read, self._was_forced, self._has_supply = 0, False, False
        self._copies: dict[str, list[_Copy]] = {}
        self._acquired: set[tuple[str, int]] = set()  # so drawing it from the seat's own deck is no arrival
        self._offered: dict[tuple[str, int], list[int]] = {}
        self._pending: list[tuple[int, Reading, bool, int]] = []
        self._claims: list[tuple[str, int, int]] = []  # the row, seat and turn of moves that are yet to be carried out
        self.settle()
        followed = _Followed(position.kind, position.game, position.cap)
        followed.follower = self
        return followed

    def decides(self, position: Position, seat: int, legal: tuple[Any, ...], move: Any) -> None:
        reader, moves = self._reader, distinct(legal)
        assert reader
        if self._kinds is None:
            self._survey_choice(reader, seat, moves, move)
        if not self._kinds:
            return
        takes = [
            reader.rows_taken(position, seat, each) if reader.read(each)[0] in self._kinds else frozenset()
            for each in moves
        ]
        taken = takes[moves.index(move)]
        for row in frozenset.union(*takes) - frozenset.intersection(*takes):
            counts = self._offered.setdefault((row, seat), [0, 0, 0, 0])
            counts[0] += 1
            if row in taken:
                counts[3] += 1
                self._claims.append((row, seat, self._game.turn))

    def _settle_claims(self, is_over: bool = False) -> None:
        """A move takes its row unless, as with a losing bid, only other seats that asked for the row received it.

        Bids that are made in turn wait for as long as their lot lies where it is.
        """
        received = {
            (details.get(self._table), passage.receiver)
            for place, (*_, details) in enumerate(self._trail[self._read :], self._read)
            if (passage := self._trail.passages.get(place))
        }
        won = {row for row, seat, _ in self._claims if (row, seat) in received}
        moved = {row for row, _ in received}
        lots = {row for row, _, _ in self._claims if not is_over and row not in moved and self._lies_in_market(row)}
        for row, seat, turn in self._claims:
            if row not in lots and (row not in won or (row, seat) in received):
                counts = self._offered[row, seat]
                counts[1:3] = counts[1] + 1, counts[2] or turn
                self._acquired.add((row, seat))
                received.discard((row, seat))  # however often it bid
        self._claims = [claim for claim in self._claims if claim[0] in lots]

    def _lies_in_market(self, row: str) -> bool:
        return any(copy.route == MARKET and copy.holder is None for copy in self._copies.get(row, ()))

    def _survey_choice(self, reader: MoveReader, seat: int, moves: tuple[Any, ...], move: Any) -> None:
        for copy in (copy for copies in self._copies.values() for copy in copies):
            if copy.holder is not None and getattr(copy.pile, "owner", None) not in (None, copy.holder):
                copy.route = DRAFTED  # its hand has been passed on
        named = {(kind, row) for kind, rows in map(reader.read, moves) for row in rows}
        fresh = [(kind, row) for kind, row in named if (row, seat) not in self._offered]
        for kind, row in fresh if len(moves) > 1 else ():
            self._offered[row, seat] = [0, 0, 0, 0]
            self._survey.unheld[kind] += not self._count(seat, [row])
        reading = reader.read(move)
        self._pending.append((seat, reading, len(moves) > 1, self._count(seat, reading[1])))

    def _count(self, seat: int, rows: Collection[str]) -> int:
        """How many copies of some rows lie in the seat's piles."""
        assert self._reader
        cards = (card for pile in self._game._context.piles if rows and pile.owner == seat for card in pile._cards)
        return sum(self._reader._row(card) in rows for card in cards)

    def settle(self) -> None:
        """Read what has happened since the last decision was carried out."""
        if self._claims:
            self._settle_claims()
        gains = []
        for place in range(self._read, len(self._trail)):
            _, seat, event, _, details = self._trail[place]
            self._survey.counted_supplies += event == "supply"
            if (row := details.get(self._table)) in self._places:
                gains.append((seat, row, self._moved(row, seat, event, self._trail.passages.get(place))))
                if event == "play":
                    self._uses.append((self._survey.games, self._places[row]))
        self._read = len(self._trail)
        for seat, (kind, rows), is_free, before in self._pending:
            routes = (way for taker, row, way in gains if way and taker == seat and (row in rows or not rows))
            route = next(routes, SUPPLY if self._count(seat, rows) > before else "")
            self._survey.chosen[kind, route] += is_free
            self._was_forced |= bool(route) and not is_free
        self._pending.clear()

    def _moved(self, row: str, seat: int | None, event: str, passage: Passage | None) -> str:
        """Note where a copy is now. Gives its route, if `seat` got it from among cards that others might have had."""
        copies = self._copies.setdefault(row, [])
        if passage is None:  # it is laid out, rolled, new to the game, or from a supply
            if event in ("start", "roll", "take"):
                copies.append(_Copy(seat, seat, None, SUPPLY if seat is None else ""))
            if event == "take" and seat is not None:
                self._acquired.add((row, seat))
            return SUPPLY if event == "take" else ""
        keeper = seat if passage.receiver is None else passage.receiver
        copy = _found(copies, passage)
        if not passage.sight and not (copy and (row, passage.giver) in self._acquired):
            if (row, passage.giver) not in self._acquired:
                copies.append(_Copy(keeper, keeper, passage.to, MARKET if keeper is None else ""))
            return ""
        if passage.giver is None and keeper is not None and (copy is None or copy.holder is not None):
            if event not in ("draw", "take") or (copy and copy.is_played and self._is_trick(passage)):
                return ""  # what was played is cleared away
            if copy:
                copy.pile = _GONE
            copies.append(copy := _Copy(None, None, None, MARKET))  # out of the discards, it is in play anew
        if copy is None and (copy := next((each for each in copies if each.pile is None and not each.route), None)):
            copy.route = DRAFTED  # a starting hand that was passed on
        if copy is None:
            return ""
        route, copy.is_played = copy.route, event == "play"
        copy.pile = _GONE if passage.to is None else passage.to
        if keeper is not None:
            handed_on = passage.giver is not None and passage.giver != keeper
            copy.holder, copy.route = keeper, DRAFTED if handed_on else ""
            if event == "play":
                copy.attacker = passage.giver if handed_on else None
            self._has_supply |= route == SUPPLY
            if route or handed_on:
                self._acquired.add((row, keeper))
        return route

    def _is_trick(self, passage: Passage) -> bool:
        """Whether the last decision swept a whole pile away. A card that is later drawn from there arrives anew."""
        if isinstance(passage.to, Hand) or len(passage.source):
            return False
        moves = (self._trail.passages.get(place) for place in range(self._read, len(self._trail)))
        return sum(each is not None and each.source is passage.source for each in moves) > 1

    def close(self) -> None:
        game = self._survey.games
        self._settle_claims(is_over=True)
        for row, copies in self._copies.items():
            for copy in copies:
                holder = owner if (owner := getattr(copy.pile, "owner", None)) is not None else copy.holder
                holder = holder if copy.attacker is None else copy.attacker
                self._survey.unclaimed += holder is None
                if copy.route == SUPPLY and self._has_supply:
                    continue  # it was never bought
                seats = (NOBODY if seat is None else seat for seat in (copy.first, holder))
                self._arrivals.append((game, self._places[row], *seats))
        for (row, seat), counts in self._offered.items():
            self._offers += [(game, self._places[row], seat, *counts)] if counts[0] else []
        self._survey.games += 1
        self._survey.forced += self._was_forced
        self._survey.copies += sum(map(len, self._copies.values()))

    def holdings(self) -> Holdings:
        arrays = np.array(self._arrivals, ARRIVAL), np.array(self._uses, USE), np.array(sorted(self._offers), OFFER)
        return Holdings(*arrays, self._survey)


_GONE = object()  # in place of a pile


def _found(copies: list[_Copy], passage: Passage) -> _Copy | None:
    """The copy that moves. No event tells where one is laid out, or that a shuffle has moved it."""
    here = (each for each in reversed(copies) if each.pile is passage.source)
    owned = [each for each in copies if each.holder == passage.giver and each.pile is not _GONE]
    unplaced = (each for each in owned if each.pile is None)
    return next(here, None) or next(unplaced, owned[0] if owned and passage.giver is not None else None)


class _Followed(Position):
    __slots__ = ("follower",)
    follower: Follower

    def step(self) -> None:
        seat = self.seat
        assert seat is not None
        legal = self.legal(seat)
        move = self.ask(seat, legal)
        self.follower.decides(self, seat, legal, move)
        self.play(seat, move)
        if not self.chosen:
            self.follower.settle()
