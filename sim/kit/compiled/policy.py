"""What an author of a policy uses beyond the view: parameters, batches and looking ahead."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from sim.kit._runtime.numba.compiling import kernel
from sim.kit._runtime.numba.pointers import call, call_for_float
from sim.kit.declaring.records import Long, Record, Shaped

F = TypeVar("F", bound=Callable[..., Any])


@dataclass(frozen=True)
class Parameter(Shaped):
    default: Any
    low: float
    high: float


def parameter(default: Any, *, low: float = -math.inf, high: float = math.inf) -> Any:
    """Make a field of a compiled policy's record a parameter, set as in "hold:at=25"."""
    return Parameter((), default, low, high)


def batched(policy: F) -> F:
    """Mark a NumPy policy `policy(views, legal, rng) -> actions`, which decides for many games at once."""
    policy.is_batched = True  # type: ignore[attr-defined]
    return policy


class Lookahead(Record):
    """A field of this type lets a compiled policy try actions in imagined games. The engine fills it in."""

    lane: Long
    imagination: Long
    play_out: Long
    suggest: Long
    search_tree: Long


@kernel
def play_out(ahead: Lookahead, action: int, world: int) -> float:
    """What the seat gains by an action in one imagined game, played to its end by the rollout policy.

    `world` names the game: it redraws all that the seat cannot see, and all future chance.
    """
    return call_for_float(ahead.play_out, (ahead, action, world))


@kernel
def suggestion(ahead: Lookahead) -> int:
    """What the rollout policy would do now."""
    return call(ahead.suggest, (ahead,))
