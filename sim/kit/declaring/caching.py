"""Caching what a game's `configure` works out from its tables, which most variants of a scenario share."""

import functools
from collections.abc import Callable
from typing import Any, TypeVar, cast

from sim.kit.declaring.rows import Rows

F = TypeVar("F", bound=Callable[..., Any])

KEPT = 256


def cached_with_origins(function: F) -> F:
    """Like `functools.lru_cache`, for a function of tables whose answer may name their files and rows.

    Equal tables from two files are equal keys to `lru_cache`, so its messages could name the wrong one.
    """
    cached = functools.lru_cache(KEPT)(lambda arguments, origins: function(*arguments))

    @functools.wraps(function)
    def call(*arguments: Any) -> Any:
        return cached(arguments, tuple((each.origin, each.numbers) for each in arguments if isinstance(each, Rows)))

    return cast(F, call)
