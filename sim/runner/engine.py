"""A plan compiled and laid out in memory, ready to play any range of games."""

import functools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from sim.kit.actions import Legal
from sim.kit.compiling import is_kernel
from sim.kit.dials import Choice
from sim.kit.errors import GameError, PolicyError
from sim.kit.game import Game
from sim.kit.pointers import entry_point
from sim.kit.policy import Lookahead
from sim.kit.records import Record, dtype_of, fields_of, offset_of
from sim.kit.state import NOBODY, Entry, Log
from sim.kit.streams import Rng, key_of
from sim.runner import imagining, loop
from sim.runner.columns import Batch, batch_of
from sim.runner.loop import End, Lane, Machine, Mode, Order, Phase
from sim.runner.naming import Moves
from sim.runner.numpy_policies import NumpySeats
from sim.runner.plan import Plan
from sim.runner.policy_specs import PolicySpec
from sim.runner.python_policies import python_seat

MOST_LANES = 2048
LANE_MEMORY = 64 * 1024 * 1024

_turn_taker = functools.lru_cache(maxsize=32)(loop.turn_taker)


def mode_of(spec: PolicySpec) -> Mode:
    if is_kernel(spec.target):
        return Mode.COMPILED_WITH_MIND if spec.mind else Mode.COMPILED
    return Mode.BATCHED if getattr(spec.target, "is_batched", False) else Mode.PYTHON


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


class Sitting:
    """One range of games being played."""

    def __init__(self, engine: Engine, seed: int, first: int, count: int, log: int = 0) -> None:
        self.engine, self.plan = engine, engine.plan
        # A stateful Python policy follows one game at a time.
        side_by_side = Mode.BATCHED in engine.modes and Mode.PYTHON not in engine.modes
        each = dtype_of(engine.game.state).itemsize + self.plan.seats * dtype_of(engine.game.view).itemsize
        width = max(1, min(count, MOST_LANES, LANE_MEMORY // each)) if side_by_side else 1
        self.lanes = Lanes(engine, self.plan.policies, width)
        self.rows, self.ends = np.zeros(count, dtype_of(engine.game.row)), np.zeros(count, dtype_of(End))
        self.order = np.zeros(1, dtype_of(Order))
        self.order[0] = (
            key_of(f"seed {seed}"),
            *(first, first, first + count),
            *(self.lanes.records.ctypes.data, width),
            *(self.rows.ctypes.data, self.ends.ctypes.data, log),
        )

    def play(self) -> Batch:
        lanes, game = self.lanes, self.engine.game
        for place, spec in enumerate(self.plan.policies):
            if mode_of(spec) == Mode.PYTHON:
                lanes.kept.append(python_seat(spec, place, lanes.records, lanes.views[place], game, self.engine.moves))
                lanes.records["seats"]["decide"][0, place] = id(lanes.kept[-1])
        waiting = NumpySeats(self.plan, lanes.records, lanes.views[0]) if Mode.BATCHED in self.engine.modes else None
        self._advance()
        while waiting and waiting.answer():
            self._advance()
        if lanes.changed_setup(lanes.states, game.state):
            raise GameError(f"{game.name}: the rules wrote to `state.setup`, which every game of a run shares.")
        for spec, views in zip(self.plan.policies, lanes.views, strict=True):
            if lanes.changed_setup(views, game.view):
                raise PolicyError(f'Policy "{spec.short}" wrote to `view.setup`. It may only read its view.')
        return batch_of(self.plan.columns, self.ends, self.rows)

    def _advance(self) -> None:
        try:
            failed = loop.play(self.order.ctypes.data)
        except Exception as error:
            phases = self.lanes.records["phase"]
            failed = int(np.argmax((phases == Phase.DECIDING) | (phases == Phase.RULES) | (phases == Phase.OVER)))
            raise self._blame(failed, f"raised {type(error).__name__}: {error}") from error
        if failed != NOBODY:
            raise self._blame(failed, "")

    def _blame(self, number: int, what: str) -> Exception:
        lane, state = self.lanes.records[number], self.lanes.states[number]
        where = f"in game {lane['game']}, turn {state['turn']}, seat {state['seat']}"
        if lane["phase"] == Phase.ILLEGAL:
            what = self.engine.moves.refusal(lane["answer"], lane["choices"]["actions"][: lane["choices"]["count"]])
        if lane["phase"] in (Phase.ILLEGAL, Phase.DECIDING):
            return PolicyError(f'Policy "{self.plan.policies[state["seat"]].short}", {where}, {what}')
        faults = {
            Phase.NO_MOVE: "offered no legal move",
            Phase.NO_SUCH_SEAT: "gave the move to a seat not at the table",
        }
        return GameError(f"The rules of {self.engine.game.name}, {where}, {faults.get(lane['phase'], what)}.")
