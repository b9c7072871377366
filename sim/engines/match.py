"""One game, stepped a decision at a time. Each engine fills in the abstract parts."""

from __future__ import annotations

import abc
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

from sim.engines.columns import Batch, Events, frame_of
from sim.engines.plan import Plan
from sim.engines.standings import Standings
from sim.inputs.values import shown
from sim.kit.errors import InputError

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Sight:
    """What a person in one seat is shown: the parts of its view by name, and the events that it saw.

    `piles` names the parts that are one pile of cards each.
    """

    parts: dict[str, Any]
    events: pd.DataFrame
    piles: frozenset[str] = frozenset()


class Match(abc.ABC):
    """A game in progress, from `Scenario.start`. Left to its policies, it is that game of `sim.run`.

    To test a rule, set fields of `state`, make a move with `play`, and look at `state`, `events` or `row`.
    """

    def __init__(self, plan: Plan, seed: int, game: int) -> None:
        self._plan, self._seed, self._game = plan, seed, game

    @property
    @abc.abstractmethod
    def state(self) -> Any:
        """The whole game, hidden parts too. It is live: what you change here counts."""

    @property
    @abc.abstractmethod
    def seat(self) -> int | None:
        """Who decides next, counting from 0; None once the game is over."""

    @property
    @abc.abstractmethod
    def legal(self) -> tuple[Any, ...]:
        """That seat's actions, less the kinds that its policy plays `without`; empty once the game is over."""

    @property
    def over(self) -> bool:
        """Whether the game has ended, or was stopped at the turn cap."""
        return self.seat is None

    @property
    def payoffs(self) -> tuple[float, ...] | None:
        """What each seat gained, as in `result.seats`; None until the game is over."""
        if not self.over:
            return None
        return tuple(Standings(self._plan.columns, self._batch(), self._plan.seats).payoff[0].tolist())

    @property
    def row(self) -> pd.Series:
        """The game's row of `result.games`. Before the end, it is the row of a game that was truncated here."""
        return frame_of(self._plan.columns, self._batch()).iloc[0]

    @property
    def events(self) -> pd.DataFrame:
        """All that has happened so far, as in a replay: `turn`, `seat`, `event`, `text` and each event's details."""
        return self._events().frame(text=True).drop(columns="game")

    def view(self, seat: int | None = None) -> Any:
        """A copy of what a seat can see now; by default, the seat that decides next."""
        if seat is None:
            seat = self.seat or 0
        if seat not in range(self._plan.seats):
            raise InputError(f"There is no seat {shown(seat)}. The seats are 0 to {self._plan.seats - 1}.")
        return self._view(seat)

    def play(self, action: Any = None) -> None:
        """Play one of `legal`, or the action of that name. With no action, the seat's own policy decides."""
        if self.over:
            raise InputError("The game is over, so there is no move to play. Start another with scenario.start().")
        if action is None:
            self._step(None)
            return
        legal = self.legal
        found = [each for each in legal if each == action] or [each for each in legal if self._name(each) == action]
        if not found:
            listed = ", ".join(map(self._name, legal[:12])) + (", ..." if len(legal) > 12 else "")
            raise InputError(f"{action!r} is not legal for seat {self.seat} now. It may play: {listed}.")
        self._step(found[0])

    @abc.abstractmethod
    def copy(self) -> Self:
        """The same position, with the same chance to come and policies that remember the same. They then part."""

    def __copy__(self) -> Self:
        return self.copy()

    def __deepcopy__(self, _memo: object) -> Self:
        return self.copy()

    def __repr__(self) -> str:
        now = "over" if self.over else f"seat {self.seat} to play"
        return f"<{self._plan.game.title}, game {self._game} of seed {self._seed}: {now}>"

    def _name(self, action: Any) -> str:
        return str(action)

    def _words(self, action: Any) -> str:
        """A legal action, for the person who may play it."""
        return self._name(action)

    @abc.abstractmethod
    def _sight(self, seat: int | None) -> Sight:
        """With None, for an onlooker who may see everything."""

    @abc.abstractmethod
    def _step(self, action: Any) -> None:
        """Play a legal action, or with None the policy's."""

    @abc.abstractmethod
    def _view(self, seat: int) -> Any: ...

    @abc.abstractmethod
    def _batch(self) -> Batch:
        """The game's row as it stands."""

    @abc.abstractmethod
    def _events(self) -> Events: ...
