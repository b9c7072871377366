"""The policy `mcts`, and the memory of its tree. Each engine plays the simulations in its own way."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from sim.kit._runtime.numba.compiling import kernel
from sim.kit._runtime.numba.pointers import call
from sim.kit.compiled import tree
from sim.kit.compiled.actions import MOST_CHOICES, Legal
from sim.kit.compiled.policy import Lookahead, parameter
from sim.kit.compiled.streams import Rng
from sim.kit.compiled.tree import (
    LEFT,
    PROVEN,
    back_up,
    begin,
    best_place,
    choose,
    next_simulation,
    note_length,
    tree_at,
)
from sim.kit.declaring.dials import Dial, Number, Whole
from sim.kit.declaring.records import Record, dtype_of, fields_of
from sim.kit.declaring.sources import YOURS

__all__ = ["LEFT", "PARAMETERS", "PROVEN", "Mcts", "SearchTree", "mcts"]

EDGES_A_SIMULATION = 16  # on average; once they are used up, the tree grows no deeper


class Mcts(Record):
    budget: int = parameter(200, low=1, high=1_000_000)  # simulations for each decision
    exploration: float = parameter(2.0, low=0, high=100)  # the weight of trying what is little tried
    caution: float = parameter(2.0, low=0, high=10)  # standard errors by which an action must lead the advised one
    ahead: Lookahead


PARAMETERS: dict[str, Dial[Any]] = {
    name: (Whole if field.element is int else Number)(given.default, "", YOURS, low=given.low, high=given.high)
    for name, field in fields_of(Mcts).items()
    if (given := field.declared)
}


@kernel
def mcts(view: Any, legal: Legal, rng: Rng, mind: Mcts) -> int:
    """Grows a tree of imagined games, which `rollout` advises on and plays out, unless a `judge` scores them."""
    return call(mind.ahead.search_tree, (mind.ahead,))


class SearchTree:
    """One seat's tree, sized by its budget. Compiled code uses it by `address`, and Python through the methods."""

    def __init__(self, seats: int, settings: Mapping[str, Any]) -> None:
        self._block = np.zeros(1, dtype_of(tree.Tree))
        self.address = int(self._block.ctypes.data)
        self._arrays: dict[str, Any] = {}
        self._certain = False
        for name, dial in PARAMETERS.items():
            self._block[name] = settings.get(name, dial.default)
        self._budget = int(self._block["budget"][0])
        slots = 1 << (2 * self._budget).bit_length()
        self._block["seats"], self._block["slot_count"] = seats, slots
        self._lay_out("nodes", tree.Node, self._budget + 1)
        self._lay_out("slots", tree.Slot, slots)
        self._lay_out("results", tree.Value, (self._budget + 1) * seats)
        self._lay_out("spans", tree.Span, seats)
        self._lay_out("baselines", tree.Baseline, self._budget)
        self._widen(MOST_CHOICES)
        self._results = self._arrays["results"]["of"].reshape(-1, seats, tree.MEASURES)
        self._simulation, self._world = self._block["simulation"], self._block["world"]

    def _lay_out(self, name: str, record: type[Record], count: int) -> None:
        self._arrays[name] = np.zeros(count, dtype_of(record))
        self._block[name] = self._arrays[name].ctypes.data

    def _widen(self, actions: int) -> None:
        self._block["edge_room"] = room = EDGES_A_SIMULATION * self._budget + 4 * actions
        self._lay_out("edges", tree.Edge, room)
        self._lay_out("leads", tree.Lead, actions)

    def begin(self, seat: int, count: int, advised: int, salt: int, ceiling: float = math.inf) -> None:
        """Start a decision among `count` actions. `advised` is a place among them, or -1; `salt` seeds the search."""
        if count > len(self._arrays["leads"]):
            self._widen(count)
        _begin(self.address, seat, count, advised, salt, ceiling)

    def next_trial(self) -> tuple[int, int] | None:
        """The next simulation's first place, and the number that seeds all its chance. None when the search is over."""
        place = _next_simulation(self.address)
        return None if place == tree.NONE else (place, int(self._world[0]))

    def choose(self, mover: int, key: int, count: int, advised: int, certain: bool) -> int:
        """The place to play at a later decision, or LEFT, or PROVEN. `key` names what the mover knows."""
        self._certain = certain
        return _choose(self.address, mover, key, count, advised)

    def back_up(
        self,
        payoffs: Sequence[float] | None = None,
        certain: bool = False,
        rewards: Sequence[float] | None = None,
        turns: int = 0,
        shares: bool = True,
    ) -> None:
        """End a simulation. After PROVEN it takes no arguments.

        `turns` is how many it lasted, the present one included, or 0 if it was cut short. `shares` says that the
        payoffs are shares of the win, and not the game's own.
        """
        if payoffs is not None:
            values = self._results[self._simulation[0]]
            values[:, tree.PAYOFF], values[:, tree.REWARD] = payoffs, 0 if rewards is None else rewards
        _back_up(self.address, self._certain if payoffs is None else certain, turns, shares)

    def best(self) -> int:
        """The place to play in the real game."""
        return _best_place(self.address)


# Python passes an address to a kernel much faster than a record.
@kernel
def _begin(address: int, seat: int, count: int, advised: int, salt: int, ceiling: float) -> None:
    begin(tree_at(address), seat, count, advised, salt, ceiling)


@kernel
def _next_simulation(address: int) -> int:
    return next_simulation(tree_at(address))


@kernel
def _choose(address: int, mover: int, key: int, count: int, advised: int) -> int:
    return choose(tree_at(address), mover, np.uint64(key % 2**62), count, advised)


@kernel
def _back_up(address: int, certain: bool, turns: int, shares: bool) -> None:
    note_length(tree_at(address), turns, shares)
    back_up(tree_at(address), certain)


@kernel
def _best_place(address: int) -> int:
    return best_place(tree_at(address))
