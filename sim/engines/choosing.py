"""Which engine plays which kind of game."""

from typing import Any

from sim.engines.compiled.engine import CompiledEngine
from sim.engines.protocol import Engine
from sim.engines.python.describing import described
from sim.engines.python.engine import SteppedEngine
from sim.engines.python.stepped import SteppedGame
from sim.kit.compiled.game import Game
from sim.kit.declaring.description import Description
from sim.kit.python.rules import Rules


def engine_for(game: Description, *, checked: bool = False) -> Engine:
    """A new engine. A `checked` one gives up speed to catch every mistake that it can."""
    if isinstance(game, SteppedGame):
        return SteppedEngine(game)
    assert isinstance(game, Game)
    return CompiledEngine(game, checked=checked)


def is_stepped(game: Description) -> bool:
    """Whether Python steps through the rules, which is far slower than machine code."""
    return isinstance(game, SteppedGame)


def is_game(value: object) -> bool:
    """Whether a value is a `kit.Game`, or a `kit.Rules` class or object."""
    is_class = isinstance(value, type) and issubclass(value, Rules) and value is not Rules
    return is_class or isinstance(value, Description | Rules)


def description_of(game: Any) -> Description:
    """`game` is a value that `is_game` accepts."""
    return game if isinstance(game, Description) else described(game)
