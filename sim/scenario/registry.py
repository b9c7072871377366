"""Finding games and policies by name, through entry points. There is no central list."""

import contextlib
import functools
import importlib.metadata
import importlib.util
import os
import sys
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

from sim.engines.choosing import description_of, engine_for, is_game
from sim.engines.openspiel import game as openspiel
from sim.engines.plan import PolicySpec
from sim.kit._runtime.modules import is_own
from sim.kit.declaring.description import Description
from sim.kit.errors import InputError, did_you_mean
from sim.scenario.user_code import code_digest, load_file

EVERY_GAME = "any"


@functools.cache
def _entry_points() -> Any:
    return importlib.metadata.entry_points()


def game_names() -> list[str]:
    return sorted(_entry_points().select(group="boardsim.games").names)


def is_installed(name: str) -> bool:
    """Whether a name is that of a game which runs none of the user's code."""
    return name in game_names() or name.startswith(openspiel.PREFIX)


def is_file(name: str) -> bool:
    return name.lower().endswith(".py")


def find_game(name: Any, folder: Path = Path()) -> tuple[str, Description]:
    """A game and the name to know it by: its file's full path if it has one, or else its own."""
    if is_game(name):
        game = description_of(name)
        _note_if_installed(game)
        return game.name if game.home.entry_point else game.home.file or game.name, game
    if not isinstance(name, str | os.PathLike):
        raise InputError(f"A game is a name, the path of a .py file, a kit.Rules class or a kit.Game, not {name!r}.")
    name = os.fspath(name).strip()
    if name.lower().startswith(openspiel.PREFIX):
        found = openspiel.named(name.partition(":")[2].strip().lower())
        return found.name, found
    if is_file(name):
        path = folder / name
        module = load_file(path)
        game = description_of(_game_in(module, path))
        _note_if_installed(game)
        if not game.home.entry_point:
            game.home.file, game.home.code = str(path.resolve()), code_digest(module)
        return str(path.resolve()), game
    if name.lower().endswith(".zip"):
        raise InputError(f"{name}: unzip it first, and give the scenario.toml that is in it.")
    for entry in _entry_points().select(group="boardsim.games", name=name.lower()):
        game = description_of(entry.load())
        game.home.entry_point = f"{entry.module}:{entry.attr}"
        return entry.name, game
    raise InputError(
        f'There is no game "{name}".{did_you_mean(name, game_names())} '
        '"boardsim games" lists them; a game of your own is the path of a .py file.'
    )


def _game_in(module: ModuleType, path: Path) -> Any:
    """The file's `GAME`, or else its one game. A class that another extends does not count."""
    if is_game(named := vars(module).get("GAME")):
        return named
    games = {value for value in vars(module).values() if is_game(value)}
    games -= {base for game in games if isinstance(game, type) for base in game.__mro__[1:]}
    if len(games) != 1:
        raise InputError(
            f"{path} defines {len(games)} games. It needs exactly one: a class that extends kit.Rules, or "
            "`GAME = kit.Game(...)`. Of several, name one with `GAME = ...`."
        )
    return games.pop()


def _note_if_installed(game: Description) -> None:
    if game.name in game_names():
        find_game(game.name)


def policies_of(game: Description) -> dict[str, Callable[..., Any]]:
    """Every policy that the game knows by name and that can play it."""
    engine, able = engine_for(game), {}
    for name, policy in named_policies(game).items():
        with contextlib.suppress(InputError):
            if name not in game.policies and is_own(getattr(policy, "__module__", "")):
                engine.admit(PolicySpec(name, policy))
            able[name] = policy
    return able


def named_policies(game: Description) -> dict[str, Callable[..., Any]]:
    """Those, and the general policies that the game's engine will refuse with a reason."""
    _refuse_shadow()
    found: dict[str, Callable[..., Any]] = {}
    for name in [EVERY_GAME, game.name] if game.home.entry_point else [EVERY_GAME]:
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
