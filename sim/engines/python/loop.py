"""One game in progress: who is to decide, what they may do, and playing on to the end."""

import itertools
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from sim.engines.plan import Plan
from sim.engines.python.copying import is_flat
from sim.engines.python.stepped import SteppedGame
from sim.engines.standings import share_of_win
from sim.kit._runtime.interrupts import Stop
from sim.kit.errors import GameError
from sim.kit.python.dice import Die
from sim.kit.python.rules import Context, Entry, Rules, sides_of
from sim.kit.python.streams import branch, key_of

DECISIONS_IN_A_TURN = 10_000
DECISIONS_BETWEEN_LOOKS = 500  # at the flag that cancels, and at whether the turn has moved on

Player = tuple[Callable[[Any, tuple[Any, ...], Any], Any], Any, Any]
"""A seat's policy, with the view and the rng that it is given. A search is given the position for its view."""


class BrokenRule(GameError):
    """The rules broke the contract. It is worded to follow "The rules of pig, in game 3, turn 2,"."""


class PolicyFault(Exception):
    """A seat's policy went wrong. Its cause, if it has one, is what the policy raised."""

    def __init__(self, seat: int, what: str = "") -> None:
        self.seat, self.what = seat, what


def game_key(seed: int, number: int) -> int:
    return branch(key_of(f"seed {seed}"), number)


class Position:
    """A game, and the moves that seats who play together have chosen so far. The rules do not hold those."""

    __slots__ = ("_kept", "cap", "chosen", "game", "kind", "players")

    def __init__(self, kind: SteppedGame, game: Rules, cap: int) -> None:
        self.kind, self.game, self.cap = kind, game, cap
        self.chosen: dict[int, Any] = {}
        self.players: dict[int, Player] = {}
        self._kept: dict[str, Any] = {}  # as a view has, since it stands in for one

    @staticmethod
    def new(plan: Plan, context: Context) -> "Position":
        kind: Any = plan.game
        return Position(kind, kind.begin(plan.setup, context), plan.values["max_turns"])

    def copy(self) -> "Position":
        """With the same chance to come, but no players and no log."""
        twin = Position(self.kind, self.kind.copy(self.game), self.cap)
        twin.chosen = dict(self.chosen)
        return twin

    def imagined(self, seat: int, key: int) -> "Position":
        """A copy in which all that the seat cannot see, and all chance to come, follow from the key alone."""
        twin = Position(self.kind, self.kind.copy(self.game), self.cap)
        twin.game._context.reopen(key)
        self.kind.redraw(twin.game, seat, key)
        return twin

    def clear_away(self) -> None:
        """Cut what leads back to a game that is done with, so that it is freed now and not by the garbage collector.

        A view that a policy has kept can still be read.
        """
        self.players.clear()
        for pile in self.game._context.piles:
            pile._game = pile._context = None
        for part in vars(self.game).values():
            if type(part) is Die:
                part._game = None  # type: ignore[assignment]

    @property
    def log(self) -> list[Entry] | None:
        return self.game._context.log

    @property
    def is_together(self) -> bool:
        """Whether the seats are choosing at the same time."""
        return type(seat := self.game.seat) is not int and isinstance(seat, Iterable)

    @property
    def seat(self) -> int | None:
        """Who decides next; None at the end."""
        game = self.game
        if game.over or game.turn > self.cap:
            return None
        if type(seat := game.seat) is int and seat in game.seats:
            return seat
        return next(seat for seat in self._deciders() if seat not in self.chosen)

    def _deciders(self) -> list[int]:
        game = self.game
        seats = list(game.seat) if self.is_together else [game.seat]
        if not seats or any(seat not in game.seats for seat in seats):
            raise BrokenRule(f"set `seat` to {game.seat!r}. The seats are 0 to {len(game.seats) - 1}.")
        return sorted(set(map(int, seats)))

    def shares(self) -> list[float]:
        """Each seat's share of the win, as `Standings.share` gives it from a row."""
        game: Any = self.game
        winners, seats = game._context.winners, game.seats
        if game.cooperative or len(seats) == 1:
            return [float(seat in winners) for seat in seats]
        sides = sides_of(game) or list(seats)
        ahead, count = {sides[seat] for seat in winners}, len(set(sides))
        return [share_of_win(side in ahead, len(ahead), count) for side in sides]

    def legal(self, seat: int) -> tuple[Any, ...]:
        return _listed(self.game.legal(seat), seat)

    def counterparts(self, seat: int, moves: tuple[Any, ...], twin: "Position") -> tuple[Any, ...]:
        """Some legal moves as a copy knows them. A move may hold an object of the state, which the copy has anew."""
        if is_flat(moves):
            return moves
        mine, theirs = self.legal(seat), twin.legal(seat)
        return tuple(theirs[mine.index(move)] for move in moves) if len(mine) == len(theirs) else moves

    def ask(self, seat: int, legal: tuple[Any, ...]) -> Any:
        """The move of the seat's policy."""
        policy, view, rng = self.players[seat]
        view._kept.clear()
        try:
            move = policy(view, legal, rng)
            return move if move in legal else self._named(seat, move, legal)
        except PolicyFault:
            raise
        except (Exception, SystemExit) as error:
            raise PolicyFault(seat) from error

    def _named(self, seat: int, answer: Any, legal: Sequence[Any]) -> Any:
        for move in legal if isinstance(answer, str) else ():
            if self.kind.name_of(self.game, seat, move) == answer:
                return move
        listed = ", ".join(map(repr, legal[:12])) + (", ..." if len(legal) > 12 else "")
        raise PolicyFault(seat, f"chose {answer!r}, which is not legal. It may play: {listed}.")

    def play(self, seat: int, move: Any) -> None:
        game = self.game
        if (log := game._context.log) is not None:
            name = self.kind.name_of(game, seat, move)
            log.append((game.turn, seat, "move", f"chooses {name}", {"move": name}))
        if type(game.seat) is int or not self.is_together:
            game.play(seat, move)
            return
        self.chosen[seat] = move
        if len(self.chosen) == len(self._deciders()):
            moves, self.chosen = dict(sorted(self.chosen.items())), {}
            game.play_together(moves)

    def step(self) -> None:
        seat = self.seat
        assert seat is not None
        self.play(seat, self.ask(seat, self.legal(seat)))

    def finish(self, stop: Stop, until: int | None = None) -> None:
        """Play to the end of the game, or of the turn `until`. It is `step` in a loop, written out for speed."""
        game, cap = self.game, self.cap if until is None else min(until, self.cap)
        players = self.players if game._context.log is None else {}
        list_moves, play = game.legal, game.play
        turn, stuck = game.turn, 0
        policy: Any
        while True:
            stop.check()
            for _ in itertools.repeat(None, DECISIONS_BETWEEN_LOOKS):
                if game.over or game.turn > cap:
                    return
                seat = game.seat
                try:
                    policy, view, rng = players[seat]
                except (KeyError, TypeError):
                    policy = None
                if policy is None:  # moves are being logged, or seats play together
                    self.step()
                    continue
                legal: Any = list_moves(seat)
                legal = tuple(legal) if type(legal) is list and legal else _listed(legal, seat)
                if kept := view._kept:
                    kept.clear()
                try:
                    move = policy(view, legal, rng)
                    if move not in legal:
                        move = self._named(seat, move, legal)
                except PolicyFault:
                    raise
                except (Exception, SystemExit) as error:
                    raise PolicyFault(seat) from error
                play(seat, move)
            turn, stuck = game.turn, stuck + DECISIONS_BETWEEN_LOOKS if game.turn == turn else 0
            if stuck >= DECISIONS_IN_A_TURN:
                self.cap = -1  # as at the turn cap, the game is over and counts as truncated
                return


def distinct(moves: tuple[Any, ...]) -> tuple[Any, ...]:
    """Two copies of a card offer one move."""
    try:
        return tuple(dict.fromkeys(moves))
    except TypeError:
        return tuple(move for place, move in enumerate(moves) if move not in moves[:place])


def _listed(moves: Any, seat: int) -> tuple[Any, ...]:
    if moves is None or isinstance(moves, str):
        raise BrokenRule(f"gave {moves!r} as the moves of seat {seat}. `legal` should return a list.")
    # The order of a set depends on hashing, which differs from one process to the next.
    listed = tuple(sorted(moves, key=repr) if isinstance(moves, set | frozenset) else moves)
    if not listed:
        raise BrokenRule(f'left seat {seat} no legal move. Offer one such as "pass", skip the seat, or end the game.')
    return listed
