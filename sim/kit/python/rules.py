"""A game whose rules are plain Python."""

import sys
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from random import Random
from typing import Any

from sim.kit.declaring.columns import Column
from sim.kit.errors import did_you_mean
from sim.kit.python.mixes import Mix
from sim.kit.python.streams import Stream, StreamRandom

Entry = tuple[int, int | None, str, str, Mapping[str, Any]]
"""An event's turn, seat, name, text with blanks, and details."""


class Context:
    """What the engine keeps beside one game's own state."""

    # For `check`: what stacks a deck.
    after_shuffle: Callable[[list[Any]], list[Any]] | None = None

    def __init__(self, key: int, log: list[Entry] | None) -> None:
        self.key, self.log = key, log
        self.streams: dict[str, Stream] = {}
        self.piles: list[Any] = []
        self.box: Any = None  # the pile of cards that left the game unseen
        self.mixes: list[Mix] = []
        self.unchecked: list[Any] = []  # cards that might change, as far as any copy of the game has found
        self.names: list[str] = []
        self.outcome = ""
        self.winners: tuple[int, ...] = ()
        # Only `check` keeps these.
        self.shuffled: list[tuple[Any, int]] | None = None  # the plain lists that were shuffled, and their lengths
        self.new_cards: list[tuple[int, tuple[Any, ...]]] | None = None  # put straight into hidden piles, by pile
        self.turned_up: list[Any] | None = None  # every card that all have seen come out of hiding

    def stream(self, name: str, source: str = "") -> Stream:
        """`source` is what the rules call the deck, die or stream that this is a part of."""
        if name not in self.streams:
            self.streams[name] = Stream(self.key, name)
        return self.streams[name]

    def unique(self, name: str) -> str:
        """A second deck or die of the same name is "deck 2", so that it has chance of its own."""
        self.names.append(name)
        return name if (count := self.names.count(name)) == 1 else f"{name} {count}"

    def reopen(self, key: int) -> None:
        """Replace all the chance to come."""
        self.key = key
        for stream in self.streams.values():
            stream.open(key)

    @property
    def has_drawn(self) -> bool:
        return any(stream.position is not None for stream in self.streams.values())


class Rules:
    """Base of a game in plain Python. Write `setup`, `legal` and `play`, and keep the state on `self`.

    In the class, a number or a switch is a dial, the path of a sheet is a table, and a `kit.column` is a column of
    the results, read from the attribute of that name. docs/adding-a-game.md is the guide.

    Attributes
    ----------
    seat : int
        Who decides next, from 0. Set it to a list of seats to have them choose at the same time.
    seats : range
        All the seats: two, unless the game has a dial `players`.
    turn : int
        Counts from 1. `next_turn` advances it.

    Examples
    --------
    >>> class Nim(kit.Rules):
    ...     stones = 9
    ...     def setup(self):
    ...         self.left = self.stones
    ...     def legal(self, seat):
    ...         return [take for take in (1, 2, 3) if take <= self.left]
    ...     def play(self, seat, take):
    ...         self.left -= take
    ...         self.next_turn() if self.left else self.end(winner=seat)
    >>> len(sim.run(sim.Scenario(Nim, stones=12), 100, seed=1).games)
    100
    """

    seat: Any
    turn: int
    over: bool
    _context: Context
    _file = ""

    seats: range = range(2)
    cooperative: bool = False
    outcomes: Sequence[str] = ()

    def __init_subclass__(cls) -> None:
        cls._file = sys._getframe(1).f_globals.get("__file__") or ""  # the paths of its sheets start there

    def configure(self) -> Iterable[str] | None:
        """Check the dials, once for a run. Refuse them with `kit.refuse(messages)`, or return cautions."""
        return None

    def setup(self) -> None:
        """Lay out a new game."""

    def legal(self, seat: int) -> Iterable[Hashable]:
        """The seat's moves, which may be any hashable values: `"pass"`, `3`, `("play", card)`."""
        raise NotImplementedError("the game needs a method legal(self, seat), which lists the moves")

    def play(self, seat: int, move: Any) -> None:
        """Carry out a move and all that follows from it, up to the next decision."""
        raise NotImplementedError("the game needs a method play(self, seat, move)")

    def play_together(self, moves: dict[int, Any]) -> None:
        """Carry out the moves, by seat, that were chosen at the same time because `self.seat` was a list."""
        raise NotImplementedError("`self.seat` lists seats, so the game needs a method play_together(self, moves)")

    def knows(self, seat: int) -> Mapping[str, Any]:
        """What this seat alone sees of the hidden attributes, which start with "_". It is added to the seat's view."""
        return {}

    def redraw(self, seat: int, chance: Random) -> None:
        """Draw the hidden attributes again, in keeping with what the seat knows. A search needs this."""

    def next_turn(self, seat: int | Collection[int] | None = None) -> None:
        """Begin the next turn: that of the next seat round the table, or of `seat`. Seats that play together stay."""
        self.turn += 1
        if seat is not None:
            self.seat = seat
        elif type(self.seat) is int or not hasattr(self.seat, "__len__"):
            self.seat = (self.seat + 1) % len(self.seats)

    def end(
        self,
        *,
        winner: int | Iterable[int] | None = None,
        scores: Sequence[Any] | Mapping[int, Any] | None = None,
        won: bool | None = None,
        outcome: str = "",
    ) -> None:
        """End the game. The method that calls this runs on to its own end, and the first ending stands.

        Parameters
        ----------
        winner : int or list of int, optional
            The seat that wins, or those that share the win. With neither this nor `scores`, it is a draw.
        scores : list, optional
            One for each seat, and the highest wins. Tuples break ties, as in `(points, coins)`.
        won : bool, optional
            In a game with `cooperative = True`: whether the table won.
        outcome : str, optional
            How it ended: one of the game's `outcomes`, if it lists any.
        """
        if self.over:
            return
        if self.outcomes and outcome not in self.outcomes:
            listed = ", ".join(self.outcomes)
            raise ValueError(f"end needs outcome= to be one of: {listed}.{did_you_mean(outcome, self.outcomes)}")
        if outcome and not self.outcomes:
            raise ValueError(f'list the ways to end in the class, as in outcomes = ("{outcome}", ...)')
        if self.cooperative:
            if won is None or winner is not None or scores is not None:
                raise ValueError("a cooperative game ends with end(won=True) or end(won=False)")
            winners, usual = tuple(self.seats) if won else (), "won" if won else "lost"
        elif won is not None:
            raise ValueError("end(won=...) needs `cooperative = True` in the class. Otherwise give winner= or scores=")
        else:
            winners, usual = _winners(self, winner, scores), "finished"
        self.over, self._context.winners, self._context.outcome = True, winners, outcome or usual

    def chance(self, name: str, *place: object) -> Random:
        """A named stream, with the methods of Python's `random`: `self.chance("weather").choice(skies)`.

        Further arguments, such as the turn, name a stream of their own. What it gives then does not depend on how
        much was drawn before, so two variants of the game keep the same luck.
        """
        stream = self._context.stream(f"{name}: {words_for(place)}", name)
        return StreamRandom(stream, self._context.shuffled)

    def note(self, text: str, /, seat: int | None = None, **details: Any) -> None:
        """Record an event for replays: `self.note("scores {points}", seat, points=3)`.

        The words before the first blank are its name in `result.events()`, and each detail is a column there.
        """
        if (log := self._context.log) is not None:
            if taken := details.keys() & {"game", "turn", "event", "text"}:
                raise ValueError(f'an event cannot have a detail called "{min(taken)}"')
            details = {name: each if _is_plain(each) else words_for(each) for name, each in details.items()}
            said = text.format_map(details) if details else text
            name = text.partition("{")[0].strip(" :,") if details else text
            log.append((self.turn, seat, name or "note", said, details))


def _is_plain(value: object) -> bool:
    return value is None or hasattr(value, "__float__")


def words_for(move: object) -> str:
    """A move or a card in words: `("play", card)` is "play Dragon"."""
    if type(move) is str or type(move) is int:
        return str(move)
    if type(move) is tuple:
        return " ".join(map(words_for, move))
    if isinstance(move, (list, set, frozenset)):
        words = list(map(words_for, move))
        return ", ".join(words if isinstance(move, list) else sorted(words))
    kind: Any = type(move)
    if kind.__repr__ is object.__repr__ and kind.__str__ is object.__str__:  # which would give an address
        return str(getattr(move, "name", kind.__name__))
    return str(move)


def sides_of(game: Any) -> list[Any]:
    """Each seat's team, if the game has the column `team`. A seat with None or a negative number is on its own."""
    if not isinstance(getattr(type(game), "team", None), Column):
        return []
    if isinstance(game.team, Column):
        raise ValueError("self.team is never set. Give each seat its team in setup, as in self.team = [0, 1, 0, 1]")
    teams = [game.team[seat] for seat in game.seats]
    return [
        team if isinstance(team, str) or (team is not None and team >= 0) else -1 - seat
        for seat, team in enumerate(teams)
    ]


def _winners(game: Rules, winner: Any, scores: Any) -> tuple[int, ...]:
    seats = game.seats
    if scores is not None:
        if winner is not None or len(scores) != len(seats):
            raise ValueError(f"end takes either winner=, or scores= with one for each of the {len(seats)} seats")
        best = max([scores[seat] for seat in seats])
        named = [seat for seat in seats if scores[seat] == best]
    else:
        named = [] if winner is None else list(winner) if hasattr(winner, "__iter__") else [winner]
    for seat in named:
        if isinstance(seat, bool) or seat not in seats:
            raise ValueError(f"the winner {seat!r} is not a seat. The seats are 0 to {len(seats) - 1}")
    if sides := sides_of(game):
        named += [seat for seat in seats if sides[seat] in [sides[each] for each in named]]
    elif isinstance(teams := getattr(game, "team", None), (list, tuple, dict)) and len(teams) == len(seats):
        raise ValueError('self.team counts only as a column. Add to the class: team: list[int] = kit.column("Team.")')
    winners = tuple(sorted(set(named)))
    return () if len(winners) == len(seats) > 1 else winners  # a tie of all is a draw
