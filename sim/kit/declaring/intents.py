"""What a game says of who plays it, what it aims at, and which of its events show a component in play."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from sim.kit.declaring.sources import Source


@dataclass(frozen=True)
class Audience:
    """Who is at the table: `Audience("Children of six to eight.", {"accuracy": 0.6}, policy="noisy")`.

    A game lists them by name in `audiences`, and `replace(audience="children")` picks one. Its values, which may be
    functions of the earlier dials, then stand in for those dials' defaults. They are labelled as assumed.
    `between` gives what else is plausible for those that are numbers, as in `{"accuracy": (0.5, 0.7)}`; its ends may be
    such functions too. `label` is the audience's name in a sentence, as in "a family".
    """

    about: str
    dials: Mapping[str, Any]
    policy: str | None = None
    between: Mapping[str, tuple[Any, Any]] = field(default_factory=dict)
    label: str = ""

    def source_of(self, dial: str) -> Source:
        """Where the value that it gives a dial comes from."""
        ends = self.between.get(dial)
        if ends and not all(isinstance(end, int | float) for end in ends):
            return Source("assumed", self.about, either=ends)  # one value for each seat makes no range to print
        return Source("assumed", self.about, ends)


@dataclass(frozen=True)
class Aim:
    """A band that a game means a metric to lie in: `Aim("won", "Parties win about 70%", source, 0.65, 0.75)`.

    `about` says it in a designer's words, and `source` where it comes from. `audience` names who it is meant for.
    `below` and `above` say what a miss on that side means, as in "too hard" and "too easy".
    A report puts the figure into `says`, as in "the party wins {} of games". It gives it in a `unit`, which is a name
    and how much of the metric makes one, as in `("minutes", 60)` for a metric in seconds.
    """

    metric: str
    about: str
    source: Source
    low: float = -math.inf
    high: float = math.inf
    audience: str = ""
    below: str = "too low"
    above: str = "too high"
    says: str = ""
    unit: tuple[str, float] | None = None


@dataclass(frozen=True)
class InPlay:
    """The events that show a table's row in a game: `InPlay(seen={Event.DRAW: "card"}, used={Event.PLAY: "card"})`.

    Each maps an event, or its name, to the blank of its text that holds the row's name. The event's seat is the one
    that holds the row. A game lists these by table in `in_play`, for `sim.components`. With `hazard`,
    the rows work against the players, as monsters do, so a strong one lowers their wins. Where players choose rows,
    `offered` has the events that show a seat one that it may take or leave, and `seen` those in which it takes one.
    """

    seen: Mapping[Any, str]
    used: Mapping[Any, str] = field(default_factory=dict)
    hazard: bool = False
    offered: Mapping[Any, str] = field(default_factory=dict)
