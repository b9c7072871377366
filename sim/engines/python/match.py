"""A stepped game, a decision at a time."""

import contextlib
import copy
from collections.abc import Iterator
from typing import Any, Self

from sim.engines.columns import Batch, Events
from sim.engines.match import Match, Sight
from sim.engines.plan import Plan
from sim.engines.python.loop import DECISIONS_IN_A_TURN, Position, distinct, game_key
from sim.engines.python.mistakes import blamed
from sim.engines.python.players import Seating, offered, reseated
from sim.engines.python.rows import Logs, RowWriter
from sim.engines.python.witnessing import witnessed
from sim.kit._runtime.interrupts import Stop
from sim.kit.python.cards import Trail
from sim.kit.python.pieces import Pile
from sim.kit.python.rules import Context


class SteppedMatch(Match):
    """Its `state` is the game's own object."""

    def __init__(self, plan: Plan, seed: int, game: int) -> None:
        super().__init__(plan, seed, game)
        self._log = Trail()
        self._decisions = 0  # in this turn
        with self._blaming():
            key = game_key(seed, game)
            self._position = Position.new(plan, Context(key, self._log))
            Seating(plan, Stop()).seat(self._position, key)

    @contextlib.contextmanager
    def _blaming(self) -> Iterator[None]:
        try:
            yield
        except (Exception, SystemExit) as error:
            position = getattr(self, "_position", None)
            raise blamed(error, self._plan, self._seed, self._game, position, self._log) from error

    @property
    def state(self) -> Any:
        return self._position.game

    @property
    def seat(self) -> int | None:
        with self._blaming():
            return self._position.seat

    @property
    def legal(self) -> tuple[Any, ...]:
        if (seat := self.seat) is None:
            return ()
        with self._blaming():
            return offered(distinct(self._position.legal(seat)), self._plan.policies[seat].without)

    def copy(self) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update(vars(self), _position=self._position.copy(), _log=copy.copy(self._log))
        twin._log.passages = dict(self._log.passages)
        twin.state._context.log = twin._log
        for seat, player in self._position.players.items():
            twin._position.players[seat] = reseated(player, twin._position, seat)
        return twin

    def _name(self, action: Any) -> str:
        return self._position.kind.name_of(self.state, self.seat or 0, action)

    def _step(self, action: Any) -> None:
        position, turn, seat = self._position, self.state.turn, self.seat
        assert seat is not None
        with self._blaming():
            position.step() if action is None else position.play(seat, action)
        self._decisions = self._decisions + 1 if self.state.turn == turn else 0
        if self._decisions > DECISIONS_IN_A_TURN:
            position.cap = -1

    def _view(self, seat: int) -> Any:
        return self._position.kind.view(self._position.copy().game, seat)

    def _sight(self, seat: int | None) -> Sight:
        position, events = self._position, self.events
        with self._blaming():
            parts = position.kind.shown(position.copy().game, seat)
        piles = frozenset(name for name, value in vars(self.state).items() if isinstance(value, Pile))
        return Sight(parts, events if seat is None else events.iloc[witnessed(position, self._log, seat)], piles)

    def _batch(self) -> Batch:
        rows = RowWriter(self._plan)
        with self._blaming():
            rows.add(self._position)
        return rows.batch(self._game)

    def _events(self) -> Events:
        return Logs(self._plan, self._game, [self._log])
