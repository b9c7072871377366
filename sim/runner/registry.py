"""Finding games and policies by name, through entry points. There is no central list."""

import functools
import importlib.metadata
import importlib.util
import os
import sys
import weakref
from collections.abc import Callable
from pathlib import Path
from typing import Any

from sim.kit.errors import InputError, did_you_mean
from sim.kit.game import Game
from sim.runner.user_code import code_digest, load_file

EVERY_GAME = "any"

game_code: weakref.WeakKeyDictionary[Game, str] = weakref.WeakKeyDictionary()
"""For a game from a user's file, a digest of the code that it was loaded from."""


@functools.cache
def _entry_points() -> Any:
    return importlib.metadata.entry_points()


def game_names() -> list[str]:
    return sorted(_entry_points().select(group="boardsim.games").names)


def is_file(name: str) -> bool:
    return name.lower().endswith(".py")


def find_game(name: Any, folder: Path = Path()) -> tuple[str, Game]:
    """A game and the name to know it by: its own if it is installed, or else its file's full path."""
    if not isinstance(name, str | os.PathLike):
        raise InputError(f"A game is a name or the path of a .py file, not {name!r}.")
    name = os.fspath(name).strip()
    if is_file(name):
        path = folder / name
        module = load_file(path)
        games = {value for value in vars(module).values() if isinstance(value, Game)}
        if len(games) != 1:
            raise InputError(f"{path} defines {len(games)} games. It needs exactly one `GAME = Game(...)`.")
        game = games.pop()
        game_code[game] = code_digest(module)
        return str(path.resolve()), game
    for entry in _entry_points().select(group="boardsim.games", name=name.lower()):
        return entry.name, entry.load()
    raise InputError(
        f'There is no game "{name}".{did_you_mean(name, game_names())} '
        '"boardsim games" lists them; a game of your own is the path of a .py file.'
    )


def policies_of(game: Game) -> dict[str, Callable[..., Any]]:
    """Every policy that the game knows by name."""
    _refuse_shadow()
    found: dict[str, Callable[..., Any]] = {}
    installed = any(entry.load() is game for entry in _entry_points().select(group="boardsim.games", name=game.name))
    for name in [EVERY_GAME, game.name] if installed else [EVERY_GAME]:
        for entry in _entry_points().select(group="boardsim.policies", name=name):
            found.update(entry.load())
    return {**found, **game.policies}


def _refuse_shadow() -> None:
    module = sys.modules.get("policies")
    spec = module.__spec__ if module else importlib.util.find_spec("policies")
    ours = Path(__file__).parents[2] / "policies" / "__init__.py"
    if spec is not None and spec.origin != str(ours) and Path(spec.origin or "").resolve() != ours.resolve():
        raise InputError(
            f'{spec.origin or "A folder"} is imported as "policies", and hides the package of that name in '
            'boardsim. Rename it, for instance to "my_policies.py", and restart Python.'
        )
