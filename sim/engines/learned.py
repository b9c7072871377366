"""The policy `learned`, and what every engine needs to seat it."""

import functools
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from sim.engines.network.layers import FIRST_FEATURE, UNKNOWN, Decision, Entry, Feature, Network, Option, Scored
from sim.engines.network.player import Player
from sim.engines.plan import Plan, PolicySpec
from sim.kit._runtime.numba.compiling import kernel
from sim.kit._runtime.numba.pointers import call
from sim.kit.compiled.actions import Legal
from sim.kit.compiled.policy import parameter
from sim.kit.compiled.streams import Rng
from sim.kit.declaring.dials import Dial, Number
from sim.kit.declaring.records import Long, Record, dtype_of
from sim.kit.declaring.rows import Rows
from sim.kit.declaring.sources import YOURS

SHARPEST = 4.0  # times the scores that it trains with, at full skill
TRAINING_SKILL = (1 / SHARPEST) ** 0.25
PARAMETERS: dict[str, Dial[Any] | None] = {"skill": Number(1.0, "", YOURS, low=0, high=1)}
OPENING = "opening"  # a setting for training alone: the turns that are played at random, and not recorded

# A move's features start with its kind and then the whole move, so that training can tell them in words.
ADVISED, OF_A_MOVE = "move advised", "move "
SMALL_WHOLES = range(-1, 32)  # each is also a feature of its own


class Learned(Record):
    skill: float = parameter(1.0, low=0, high=1)
    think: Long
    seat: Long


@kernel
def learned(view: Any, legal: Legal, rng: Rng, mind: Learned) -> int:
    """Learns the game by playing itself, once for these rules and tables. A `skill` under 1 makes more mistakes."""
    return call(mind.think, (view, legal, rng, mind))


def sharpness_of(spec: PolicySpec) -> float:
    """No skill moves at random, and the first mistakes to go are the worst."""
    return float(SHARPEST * spec.settings.get("skill", 1.0) ** 4)


def named_number(name: str, value: Any) -> list[tuple[str, float]]:
    """A number's features."""
    if not -1e30 < value < 1e30:
        return [(f"{name}={value}", 1.0)]
    return [(name, float(value)), *([(f"{name}={int(value)}", 1.0)] if value in SMALL_WHOLES else [])]


def features_of_settings(plan: Plan, seat: int) -> Iterator[tuple[str, float]]:
    """The dials, and the cells that are set, so that one player can tell its variants apart."""
    settings = {key: value for key, value in plan.given.items() if key not in plan.values}
    for name, value in plan.values.items():
        if plan.game.all_dials[name].per_seat:
            each = getattr(plan.dials, name)
            settings |= {f"{name}[{step}]": each[(seat + step) % len(each)] for step in range(len(each))}
        else:
            settings[name] = value
    for name, value in settings.items():
        if isinstance(value, int | float):
            yield from named_number(f"dial {name}", value)
        elif not isinstance(value, Rows):
            yield f"dial {name}={value}", 1.0


@functools.lru_cache(maxsize=16)
def _places(player: Player) -> dict[str, int]:
    return {name: place for place, name in enumerate(player.names)}


def features_known(player: Player, names: Iterable[str]) -> Any:
    """A Feature for each name."""
    known = _places(player)
    places = np.array([known.get(name, UNKNOWN) for name in names], int)
    features, found = np.zeros(len(places), dtype_of(Feature)), places != UNKNOWN
    features["row"] = np.where(found, FIRST_FEATURE + places, UNKNOWN)
    features["scale"][found] = player.scaling[places[found]]
    return features


@dataclass(frozen=True)
class Journal:
    """One seat's decisions in some games. Their `entries` and `options` are places in these arrays, not addresses.

    `names` has the name of each code that is used, and `words` the kind and the words of each whole move's.
    """

    decisions: Any
    options: Any
    entries: Any
    names: Mapping[int, str]
    words: Mapping[int, tuple[str, str]]


class Memory:
    """A network's working memory, and room for the decisions that it is asked. `make_room` may move all of it."""

    def __init__(self, player: Player) -> None:
        self.player = player
        self.network = np.zeros(1, dtype_of(Network))
        self.network["weights"] = player.weights.ctypes.data
        self.decisions, self.options, self.entries, self._moves = (
            np.zeros(0, dtype_of(record)) for record in (Decision, Option, Entry, Scored)
        )

    def make_room(self, decisions: int, options: int, entries: int, moves: int) -> None:
        for name, count in {"decisions": decisions, "options": options, "entries": entries, "_moves": moves}.items():
            if len(old := getattr(self, name)) < count:
                new = np.zeros(max(count, 2 * len(old)) * old.itemsize, np.uint8)
                new[: old.nbytes] = old.view(np.uint8)  # far quicker than field by field
                setattr(self, name, new.view(old.dtype))
        self.network["moves"] = self._moves.ctypes.data
