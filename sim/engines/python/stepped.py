"""What the play loop and the search ask of a kind of game."""

import abc
import math
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from sim.engines.lookalikes import Lookalikes
from sim.engines.plan import Plan
from sim.engines.python.copying import copy_game
from sim.kit.declaring.description import Description
from sim.kit.declaring.dials import Dials
from sim.kit.declaring.records import Field
from sim.kit.python.rules import Context, Rules, words_for


@dataclass(frozen=True, eq=False, kw_only=True)
class SteppedGame(Description):
    """A game whose position is a `kit.Rules` object, which Python steps through."""

    columns: Mapping[str, Field]
    outcomes: Sequence[str]
    move_kinds: Sequence[str] = ()
    cannot_redraw: str = ""  # why not, if what is hidden cannot be drawn again
    names_moves: bool = False  # whether `name_of` says more than a move itself does
    seconds_a_call: float = 5e-7  # of the rules and the loop, on average

    @property
    def row_fields(self) -> Mapping[str, Field]:
        return self.columns

    @property
    def endings(self) -> Mapping[int, str]:
        return dict(enumerate(self.outcomes, 1))

    @property
    def action_kinds(self) -> Sequence[str]:
        return self.move_kinds

    @abc.abstractmethod
    def configure(self, dials: Dials) -> tuple[Any, tuple[str, ...]]:
        """A plan's setup, and cautions."""

    @abc.abstractmethod
    def begin(self, setup: Any, context: Context) -> Rules:
        """A new game, at its first decision."""

    @abc.abstractmethod
    def view(self, game: Rules, seat: int) -> Any:
        """A live view. Its dict `_kept` is cleared whenever the game has moved on."""

    @abc.abstractmethod
    def sight(self, game: Rules, seat: int) -> dict[str, Any]:
        """What a view would show, by name and not copied. A pile is whole, so ask it what the seat sees."""

    @abc.abstractmethod
    def shown(self, game: Rules, seat: int | None) -> dict[str, Any]:
        """The parts of a seat's view that change in play, by name, for a person. With None, nothing is hidden."""

    @abc.abstractmethod
    def knowledge(self, game: Rules, seat: int) -> Hashable:
        """A value that is equal for two positions if the seat cannot tell them apart."""

    @abc.abstractmethod
    def hides(self, game: Rules) -> bool:
        """Whether any of the position is hidden from any seat."""

    @abc.abstractmethod
    def redraw(self, game: Rules, seat: int, key: int) -> None:
        """Draw again all that the seat cannot see."""

    @abc.abstractmethod
    def check_views(self, plan: Plan, seed: int) -> str:
        """As `Engine.check_views`."""

    @abc.abstractmethod
    def lookalikes(self, plan: Plan, seed: int) -> Iterator[Lookalikes]:
        """As `Engine.lookalikes`."""

    def secret_in_view(self, plan: Plan) -> str:
        """Why a policy that uses all of its view would be peeking, as `check` finds it. Empty if it would not."""
        return ""

    def would_peek(self, plan: Plan) -> str:
        """Why a redraw would keep a secret under this plan, in sentences, where `cannot_redraw` does not say."""
        return ""

    def copy(self, game: Rules) -> Rules:
        """The same position and the same chance to come. The copy keeps no log."""
        return copy_game(game, {})

    def name_of(self, game: Rules, seat: int, move: Any) -> str:
        return words_for(move)

    def ceiling(self, game: Rules) -> float:
        """The best that a seat can gain, in a game with payoffs of its own."""
        return math.inf

    def code(self) -> str:
        """What decides its games beyond the user's files and boardsim's own."""
        return ""


def blank(kind: type[Rules], context: Context) -> Rules:
    """A game that is yet to be set up."""
    game = object.__new__(kind)
    game._context, game.seat, game.turn, game.over = context, 0, 1, False
    return game
