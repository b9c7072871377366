"""The memory that the play loop works in, laid out from Python."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from sim.kit.compiling import is_kernel
from sim.kit.policy import Lookahead
from sim.kit.records import Record, dtype_of, fields_of, offset_of
from sim.kit.state import NOBODY
from sim.kit.streams import key_of
from sim.runner import imagining
from sim.runner.loop import Lane, Mode
from sim.runner.policy_specs import PolicySpec

if TYPE_CHECKING:
    from sim.runner.engine import Engine


def mode_of(spec: PolicySpec) -> Mode:
    if is_kernel(spec.target):
        return Mode.COMPILED_WITH_MIND if spec.mind else Mode.COMPILED
    return Mode.BATCHED if getattr(spec.target, "is_batched", False) else Mode.PYTHON


class Lanes:
    """Lanes, with the states, streams, views and minds that they point to."""

    def __init__(self, engine: Engine, policies: Sequence[PolicySpec], count: int) -> None:
        game, self.engine = engine.game, engine
        self.records = np.zeros(count, dtype_of(Lane))
        self.states = self._with_setup(game.state, count)
        self.chances = np.zeros(count, dtype_of(game.chance))
        self.views = [self._with_setup(game.view, count) for _ in policies]
        self.kept: list[Any] = []  # whatever else compiled code holds the address of
        self.records["machine"] = engine.machine
        for name, block in {"address": self.records, "state": self.states, "chance": self.chances}.items():
            self.records[name] = _addresses(block)
        for place, spec in enumerate(policies):
            self._seat(place, spec, policies)

    def _with_setup(self, record: type[Record], count: int) -> Any:
        block = np.zeros(count, dtype_of(record))
        if "setup" in fields_of(record):
            self._setups(block, record)[:] = np.frombuffer(self.engine.plan.setup, np.uint8)
        return block

    def _setups(self, block: Any, record: type[Record]) -> Any:
        start = offset_of(record, "setup")
        return block.view(np.uint8).reshape(len(block), -1)[:, start : start + len(self.engine.plan.setup)]

    def changed_setup(self, block: Any, record: type[Record]) -> bool:
        original = np.frombuffer(self.engine.plan.setup, np.uint8)
        return "setup" in fields_of(record) and not (self._setups(block, record) == original).all()

    def _seat(self, place: int, spec: PolicySpec, policies: Sequence[PolicySpec]) -> None:
        engine, seats = self.engine, self.records["seats"][:, place]
        fresh = engine.minds[id(spec)]
        seats["lookahead"], seats["rollout_mind"] = NOBODY, len(fresh)
        if spec.mind and spec.rollout:
            start = offset_of(spec.mind, spec.lookahead)
            fresh = np.append(fresh, engine.minds[id(spec.rollout)])
            ahead = fresh[start : start + dtype_of(Lookahead).itemsize].view(dtype_of(Lookahead))
            ahead["imagination"] = self._imagination(spec.rollout, policies)
            ahead["play_out"], ahead["suggest"] = engine.play_out, engine.suggest
            seats["lookahead"] = start + offset_of(Lookahead, "lane")
        minds = np.zeros((len(seats), len(fresh) + 8), np.uint8)
        self.kept += [fresh, minds]
        seats["mode"], seats["decide"] = mode_of(spec), engine.decide[id(spec)]
        seats["denied"] = self._denied(spec)
        seats["sight"], seats["stream"] = _addresses(self.views[place]), key_of(f"policy of seat {place}")
        seats["mind"], seats["fresh_mind"], seats["mind_bytes"] = (
            _addresses(minds),
            fresh.ctypes.data,
            len(fresh),
        )

    def _denied(self, spec: PolicySpec) -> int:
        return sum(1 << kind for kind in self.engine.game.actions if kind.name.lower() in spec.without)

    def _imagination(self, rollout: PolicySpec, policies: Sequence[PolicySpec]) -> int:
        row, columns = self.engine.game.row, fields_of(self.engine.game.row)
        spare, scores = Lanes(self.engine, [rollout] * len(policies), 1), np.zeros(1, dtype_of(row))
        spare.records["seats"]["denied"][0, : len(policies)] |= [self._denied(spec) for spec in policies]
        imagination = np.zeros(1, dtype_of(imagining.Imagination))
        imagination["lane"], imagination["row"] = spare.records.ctypes.data, scores.ctypes.data
        for name in ("won", "winner"):
            imagination[name] = offset_of(row, name) if name in columns else NOBODY
        self.kept += [spare, scores, imagination]
        return int(imagination.ctypes.data)


def _addresses(block: Any) -> Any:
    return block.ctypes.data + block.strides[0] * np.arange(len(block))
