"""The arguments that every analysis takes, checked."""

import re
import secrets
from typing import Any

from sim.inputs import values
from sim.kit.errors import InputError

MOST_GAMES = 10**12


def argument(name: str, value: Any, low: float, high: float, *, whole: bool = True) -> Any:
    try:
        return values.number(value, low, high, whole=whole)
    except values.Unreadable as error:
        raise InputError(f"{name}: {error}") from None


def game_count(games: Any) -> int:
    if isinstance(games, str) and re.fullmatch(r"\s*[1-9]\d{0,2}([,.])\d{3}(\1\d{3})*\s*", games):
        games = re.sub("[,.]", "", games)  # nobody means a decimal here
    return int(argument("games", games, 1, MOST_GAMES))


def seed_or_new(seed: Any) -> int:
    """The seed given, or a new one that JSON and spreadsheets hold exactly."""
    if seed is None:
        return secrets.randbelow(10**15)
    if isinstance(seed, bool) or not hasattr(seed, "__index__") or not 0 <= seed < 2**128:
        raise InputError(f"seed: {values.shown(seed)} is not a whole number from 0 to 2**128 - 1.")
    return int(seed)
