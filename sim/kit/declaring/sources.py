"""Where an input's value came from."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Source:
    label: str
    note: str = ""
    between: tuple[float, float] | None = None
    either: Sequence[Any] = ()
    vary: Callable[[Any, np.random.Generator], Any] | None = None

    @property
    def varies(self) -> bool:
        """Whether it says what else is plausible."""
        return bool(self.between or self.either or self.vary)


YOURS = Source("yours")


def rulebook(note: str = "") -> Source:
    """The game's own rulebook prints the value."""
    return Source("rulebook", note)


def published(address: str, note: str = "") -> Source:
    """A public source gives the value."""
    return Source("published", f"{note} {address}".strip())


def assumed(
    note: str,
    *,
    between: tuple[float, float] | None = None,
    either: Sequence[Any] = (),
    vary: Callable[[Any, np.random.Generator], Any] | None = None,
) -> Source:
    """Nobody gives the value. Say what else is plausible, in one of three ways.

    `between` is a range. `either` lists the plausible values, the default among them; each may be a function
    of the earlier dials. `vary(default, rng)` draws a plausible value, such as a table with other numbers;
    the note should then say how far it strays.
    """
    if (between is not None) + bool(either) + (vary is not None) != 1:
        raise TypeError("An assumed value takes exactly one of between=, either= and vary=.")
    return Source("assumed", note, between, tuple(either), vary)
