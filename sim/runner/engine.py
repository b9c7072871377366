"""A plan compiled and laid out in memory, ready to play any range of games."""

import functools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from sim.kit.actions import Legal
from sim.kit.compiling import is_kernel
from sim.kit.dials import Choice
from sim.kit.game import Game
from sim.kit.pointers import entry_point
from sim.kit.policy import Lookahead
from sim.kit.records import dtype_of, fields_of, offset_of
from sim.kit.state import Entry, Log
from sim.kit.streams import Rng, key_of
from sim.runner import imagining, loop
from sim.runner.columns import Batch
from sim.runner.lanes import mode_of
from sim.runner.loop import Lane, Machine
from sim.runner.naming import Moves
from sim.runner.plan import Plan
from sim.runner.policy_specs import PolicySpec
from sim.runner.sitting import Sitting

_turn_taker = functools.lru_cache(maxsize=32)(loop.turn_taker)


def _built_in_policy(plan: Plan) -> Any:
    """The policy to compile into the loop, if any. For a large game that would cost much and gain little."""
    policy = plan.chosen[0].target
    plain = all(spec.target is policy and not (spec.without or spec.lookahead) for spec in plan.chosen)
    return policy if plain and is_kernel(policy) and loop.in_one_piece(plan.game) else None


def _compiled(function: Any, hints: Sequence[Any]) -> int:
    return entry_point(function, hints) if function else 0


@functools.lru_cache(maxsize=32)
def stream_keys(game: Game) -> Any:
    """A key for each stream of the chance record, from its name: adding a stream changes no other."""
    layout = dtype_of(game.chance)
    names = [f"{name}[{index}]" for name in fields_of(game.chance) for index in range(math.prod(layout[name].shape))]
    return np.array([key_of(name) for name in names], np.uint64)


def _fresh_mind(spec: PolicySpec) -> Any:
    if spec.mind is None:
        return np.zeros(0, np.uint8)
    mind = np.zeros(1, dtype_of(spec.mind))
    for name, dial in spec.parameters().items():
        assert dial is not None
        value = spec.settings.get(name, dial.default)
        mind[name] = dial.options[value] if isinstance(dial, Choice) else value
    return np.append(mind.view(np.uint8), np.zeros(-mind.itemsize % 8, np.uint8))


class Engine:
    """Making one compiles whatever is not compiled yet. Several threads may then call `play` at once."""

    def __init__(self, plan: Plan) -> None:
        game = self.game = plan.game
        self.plan = plan
        self.stream_keys = stream_keys(game)
        self.machine = np.zeros((), dtype_of(Machine))
        looks_ahead = any(spec.lookahead for spec in plan.chosen)
        for name, value in {
            "start": _compiled(game.start, (game.state, game.chance)),
            "take_turns": _compiled(_turn_taker(game, _built_in_policy(plan)), (Lane,)),
            "score": _compiled(game.score, (game.state, game.row)),
            "redraw": _compiled(looks_ahead and game.redraw, (game.state, int, Rng)),
            "reward": _compiled(looks_ahead and game.reward, (game.state, int)),
            "state_bytes": offset_of(game.state, "setup"),
            "view_bytes": offset_of(game.view, "setup"),
            "row_bytes": dtype_of(game.row).itemsize,
            "stream_keys": self.stream_keys.ctypes.data,
            "streams": len(self.stream_keys),
            "seats": plan.seats,
            "max_turns": plan.values["max_turns"],
        }.items():
            self.machine[name] = value
        specs = [*plan.chosen, *(spec.rollout for spec in plan.chosen if spec.rollout)]
        self.decide = {id(spec): self._address(spec) for spec in specs}
        self.minds = {id(spec): _fresh_mind(spec) for spec in specs}
        self.modes = {mode_of(spec) for spec in plan.chosen}
        self.moves = Moves(plan)
        _compiled(loop.play, (int,))
        if looks_ahead:
            self.play_out = _compiled(imagining.play_out, (Lookahead, int, int))
            self.suggest = _compiled(imagining.suggest, (Lookahead,))

    def _address(self, spec: PolicySpec) -> int:
        hints = (self.game.view, Legal, Rng, *([spec.mind] if spec.mind else []))
        return _compiled(spec.target, hints) if is_kernel(spec.target) else 0

    def play(self, seed: int, first: int, count: int) -> Batch:
        """The rows of `count` games, from game number `first` on."""
        return Sitting(self, seed, first, count).play()

    def play_logged(self, seed: int, first: int, count: int) -> tuple[Batch, Any]:
        """The rows, and every event of those games in order."""
        log = np.zeros(1, dtype_of(Log))
        capacity = 4096 + 64 * count
        while True:
            entries = np.zeros(capacity, dtype_of(Entry))
            log["count"], log["capacity"], log["entries"] = 0, capacity, entries.ctypes.data
            batch = Sitting(self, seed, first, count, log.ctypes.data).play()
            if log["count"][0] <= capacity:
                entries = entries[: log["count"][0]]
                return batch, entries[np.argsort(entries["game"], kind="stable")]
            capacity = int(log["count"][0])
