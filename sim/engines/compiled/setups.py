"""A plan's setup record: filled in from the dials, and kept in pages that variants share."""

import functools
from typing import Any

import numpy as np

from sim.kit.compiled.game import Game
from sim.kit.declaring.dials import Choice, Dials, Names, Table, Wholes
from sim.kit.declaring.records import dtype_of, fields_of
from sim.kit.errors import InputError

PAGE = 2048

Pages = tuple[bytes, ...]


def configured(game: Game, dials: Dials) -> tuple[Pages, tuple[str, ...]]:
    """The setup, and the game's cautions."""
    setup = np.zeros(1, dtype_of(game.setup))
    _copy_dials(game, dials, setup[0])
    cautions = tuple(game.configure(dials, setup[0]) or ()) if game.configure else ()
    whole = setup.tobytes()
    return tuple(_shared(whole[start : start + PAGE]) for start in range(0, len(whole), PAGE)), cautions


@functools.lru_cache(maxsize=2048)
def _shared(page: bytes) -> bytes:
    """The first page seen with this content. A variant then holds, and sends, only the pages in which it differs."""
    return page


def _copy_dials(game: Game, dials: Dials, setup: Any) -> None:
    """A setup field with the name of a number, switch or choice gets its value, so simple games need no code."""
    fields = fields_of(game.setup)
    for name, dial in game.all_dials.items():
        if name not in fields or isinstance(dial, Table | Names | Wholes):
            continue
        each = getattr(dials, name) if dial.per_seat else (getattr(dials, name),)
        numbers = [dial.options[value] for value in each] if isinstance(dial, Choice) else each
        if not dial.per_seat:
            setup[name] = numbers[0]
        elif len(numbers) <= len(setup[name]):
            setup[name][: len(numbers)] = numbers
        else:
            raise InputError(f"{name}: {game.name} has room for {len(setup[name])} seats. Use fewer.")
