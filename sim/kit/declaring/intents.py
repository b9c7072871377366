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
    """

    about: str
    dials: Mapping[str, Any]
    policy: str | None = None


@dataclass(frozen=True)
class Aim:
    """A band that a game means a metric to lie in: `Aim("won", "Parties win about 70%", source, 0.65, 0.75)`.

    `about` says it in a designer's words, and `source` where it comes from. `audience` names who it is meant for.
    `below` and `above` say what a miss on that side means, as in "too hard" and "too easy".
    """

    metric: str
    about: str
    source: Source
    low: float = -math.inf
    high: float = math.inf
    audience: str = ""
    below: str = "too low"
    above: str = "too high"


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
