"""An OpenSpiel state, in the form that the play loop steps, and what a seat sees of it."""

from typing import Any

from sim.engines.openspiel.redrawing import drawn
from sim.kit.python.rules import Rules

CHANCE, TOGETHER, OVER = -1, -2, -4  # what OpenSpiel gives for the current player


class Spiel(Rules):
    """`state` is the `pyspiel.State`. A turn lasts while one seat keeps moving."""

    state: Any
    best: float  # the most that a seat can gain

    @property
    def payoff(self) -> list[float]:
        return self.state.returns()  # type: ignore[no-any-return]

    def setup(self) -> None:
        self.seat = None
        self._advance()
        self.turn = 1

    def legal(self, seat: int) -> list[int]:
        return self.state.legal_actions(seat)  # type: ignore[no-any-return]

    def play(self, seat: int, move: int) -> None:
        self.state.apply_action(move)
        self._advance()

    def play_together(self, moves: dict[int, int]) -> None:
        self.state.apply_actions([moves.get(seat, 0) for seat in self.seats])
        self._advance()

    def _advance(self) -> None:
        """Play what chance decides, and find who is next."""
        state = self.state
        while (seat := state.current_player()) == CHANCE:
            self._draw()
        if seat == OVER or state.is_terminal():
            self._finish()
        elif seat == TOGETHER:
            self.next_turn([each for each in self.seats if state.legal_actions(each)])
        elif seat != self.seat or len(self.seats) == 1:
            self.next_turn(seat)

    def _draw(self) -> None:
        chosen = drawn(self.state, self._context.stream("chance").uniform)
        if self._context.log is not None:
            words = self.state.action_to_string(CHANCE, chosen)
            self._context.log.append((self.turn, None, "chance", f"Chance: {words}", {"move": words}))
        self.state.apply_action(chosen)

    def _finish(self) -> None:
        if self.cooperative:
            self.end(won=self.payoff[0] >= self.best - 1e-9)
        else:
            self.end(scores=self.payoff)


class View:
    """What OpenSpiel lets a seat see. Not every game gives every form."""

    __slots__ = ("_game", "_kept", "seat")

    def __init__(self, game: Spiel, seat: int) -> None:
        self._game, self.seat = game, seat
        self._kept: dict[str, Any] = {}

    @property
    def observation(self) -> str:
        return str(self._game.state.observation_string(self.seat))

    @property
    def information(self) -> str:
        """The information state: all that the seat has seen so far."""
        return str(self._game.state.information_state_string(self.seat))

    @property
    def observation_tensor(self) -> list[float]:
        return list(self._game.state.observation_tensor(self.seat))

    @property
    def information_tensor(self) -> list[float]:
        return list(self._game.state.information_state_tensor(self.seat))

    @property
    def state(self) -> Any:
        """A copy of the `pyspiel.State`, in a game that hides nothing."""
        if hides(self._game.state.get_game()):
            raise AttributeError("this game hides things, so a view has no state. Use its information or observation")
        return self._game.state.clone()

    def name(self, move: int) -> str:
        """One of the seat's legal moves, in words."""
        return str(self._game.state.action_to_string(self.seat, move))

    def __repr__(self) -> str:
        kind = self._game.state.get_game().get_type()
        if kind.provides_observation_string:
            return f"View(seat={self.seat}, observation={self.observation!r})"
        known = f", information={self.information!r}" if kind.provides_information_state_string else ""
        return f"View(seat={self.seat}{known})"


def hides(loaded: Any) -> bool:
    return bool(loaded.get_type().information.name == "IMPERFECT_INFORMATION")
