"""The memory that the play loop works in, laid out from Python."""

import functools
import threading
from collections.abc import Sequence
from typing import Any

import numpy as np

from sim.engines.chance import DECISIONS, FreshChance
from sim.engines.compiled import imagining, payoffs
from sim.engines.compiled.features import LearnedSeat
from sim.engines.compiled.loop import Lane, Machine, Mode
from sim.engines.compiled.numpy_policies import NumpySeats
from sim.engines.compiled.policies import fresh_mind, lookahead_field, mind_of, mode_of
from sim.engines.compiled.program import Program
from sim.engines.compiled.python_policies import python_seat
from sim.engines.compiled.python_views import ctype_of
from sim.engines.compiled.wording import Moves
from sim.engines.judges import payoffs_by
from sim.engines.learned import Learned
from sim.engines.plan import Plan, PolicySpec
from sim.kit._runtime.interrupts import Stop
from sim.kit.compiled.actions import random
from sim.kit.compiled.mcts import Mcts, SearchTree
from sim.kit.compiled.policy import Lookahead
from sim.kit.compiled.state import MOST_SEATS, NOBODY
from sim.kit.compiled.streams import key_of
from sim.kit.declaring.records import Record, dtype_of, fields_of, offset_of

CHECK_IN_EVERY = 256
STREAMS = [key_of(f"policy of seat {place}") for place in range(MOST_SEATS)]


class Lanes:
    """Lanes, with the states, streams, views, minds and Python policies that they point to."""

    def __init__(self, program: Program, plan: Plan, policies: Sequence[PolicySpec], count: int, stop: Stop) -> None:
        self.program, self.plan, self._stop, game = program, plan, stop, program.game
        self.modes = {mode_of(spec) for spec in policies}
        # A user's Python stays on the caller's thread. So does boardsim's own code, which always returns to check in.
        self.stays_on_thread = bool(self.modes & {Mode.PYTHON, Mode.BATCHED}) or program.is_own(plan)
        self._setup = b"".join(plan.setup)
        self.records = np.zeros(count, dtype_of(Lane))
        self.states = self._with_setup(game.state, count)
        self.chances = np.zeros(count, dtype_of(game.chance))
        self.views = [self._with_setup(game.view, count) for _ in policies]
        self.learned: list[LearnedSeat] = []
        self.minds: list[Any] = []
        self.seated: list[dict[int, Any]] = [{} for _ in policies]
        self._kept: list[Any] = []  # whatever else compiled code holds the address of
        machine = np.zeros((), dtype_of(Machine))
        for name, value in (program.machine(plan) | self._stopping()).items():
            machine[name] = value
        self.records["machine"] = machine
        self._seats = self.records["seats"]
        for name, block in {"address": self.records, "state": self.states, "chance": self.chances}.items():
            self.records[name] = _addresses(block)
        for place, spec in enumerate(policies):
            self._seat(place, spec, policies)
        self.numpy_seats = (
            NumpySeats(plan, game.view, self.records, self.views[0]) if Mode.BATCHED in self.modes else None
        )

    @functools.cached_property
    def moves(self) -> Moves:
        return Moves(self.program.game, self.plan.labels)

    @property
    def is_reusable(self) -> bool:
        """Whether it holds nothing of its plan but the policies, the seats, the setup and the turn cap."""
        is_compiled = self.modes <= {Mode.COMPILED, Mode.COMPILED_WITH_MIND}
        return is_compiled and not any(spec.looks_ahead or spec.player for spec in self.plan.chosen)

    def change_to(self, plan: Plan, stop: Stop) -> bool:
        """Serve another variant, which is quicker than laying out new lanes. False if it differs in too much."""
        if plan.chosen is not self.plan.chosen or plan.seats != self.plan.seats or stop is not self._stop:
            return False
        self.plan, self._setup, game = plan, b"".join(plan.setup), self.program.game
        vars(self).pop("moves", None)
        self.records["machine"]["max_turns"] = plan.values["max_turns"]
        for block, record in [(self.states, game.state), *((views, game.view) for views in self.views)]:
            if "setup" in fields_of(record):
                start = offset_of(record, "setup")
                _bytes_of(block)[start : start + len(self._setup)] = self._setup
        return True

    def draw_anew(self, fresh: FreshChance) -> None:
        """Give other keys to the streams of some sources."""
        salts = np.array([fresh.salt(source) for source in self.program.stream_sources], np.uint64)
        self._kept.append(keys := self.program.stream_keys ^ salts)
        self.records["machine"]["stream_keys"] = keys.ctypes.data
        self._seats["stream"] ^= np.uint64(fresh.salt(DECISIONS))

    def _stopping(self) -> dict[str, int]:
        stop = self._stop

        def check_in(_: int) -> int:
            stop.check()
            return 0

        self._kept.append(check_in)
        on_main = self.stays_on_thread and threading.current_thread() is threading.main_thread()
        return {"stop": stop.address, "check_in": id(check_in), "check_in_every": CHECK_IN_EVERY if on_main else 0}

    def _with_setup(self, record: type[Record], count: int) -> Any:
        if "setup" not in fields_of(record):
            return np.zeros(count, dtype_of(record))
        one = (bytes(offset_of(record, "setup")) + self._setup).ljust(dtype_of(record).itemsize, b"\0")
        return np.ndarray(count, dtype_of(record), bytearray(one) * count)

    def changed_setup(self, block: Any, record: type[Record]) -> bool:
        if "setup" not in fields_of(record):
            return False
        whole, starts = _bytes_of(block), range(offset_of(record, "setup"), block.nbytes, block.itemsize)
        return not all(whole.startswith(self._setup, start) for start in starts)

    def _seat(self, place: int, spec: PolicySpec, policies: Sequence[PolicySpec]) -> None:
        seats, fresh = self._seats[:, place], self._fresh_mind(spec, place)
        seats["lookahead"], seats["rollout_mind"] = NOBODY, len(fresh)
        if (mind := mind_of(spec)) and spec.rollout:
            start = offset_of(mind, lookahead_field(spec))
            fresh = np.append(fresh, self._fresh_mind(spec.rollout, place))
            ahead = fresh[start : start + dtype_of(Lookahead).itemsize].view(dtype_of(Lookahead))
            for name, value in {**self.program.lookahead(spec), "imagination": self._spare(spec, policies)}.items():
                ahead[name] = value
            seats["lookahead"] = start + offset_of(Lookahead, "lane")
        self.minds.append(np.zeros((len(seats), len(fresh) + 8), np.uint8))
        self._kept.append(fresh)
        seats["mode"], seats["decide"], seats["denied"] = mode_of(spec), self.program.decide(spec), self._denied(spec)
        seats["observation"], seats["stream"] = _addresses(self.views[place]), STREAMS[place]
        seats["mind"], seats["fresh_mind"], seats["mind_bytes"] = (
            _addresses(self.minds[-1]),
            fresh.ctypes.data,
            len(fresh),
        )
        seats["at_random"] = spec.target is random and not self.program.is_checked  # checking runs `observe` too
        if mode_of(spec) == Mode.PYTHON:
            self._kept.append(python_seat(spec, place, self.records, self.views[place], self.moves, self.seated[place]))
            seats["decide"] = id(self._kept[-1])

    def _fresh_mind(self, spec: PolicySpec, place: int) -> Any:
        if not spec.player:
            return fresh_mind(spec)
        self.learned.append(seat := LearnedSeat(self.program.game, self.plan, spec, place, self.records.ctypes.data))
        mind = np.zeros(1, dtype_of(Learned))
        mind["think"], mind["seat"] = self.program.think(), seat.address
        if not spec.advisor:
            return mind.view(np.uint8)
        seat.reading["advisor"], seat.reading["advisor_mode"] = self.program.decide(spec.advisor), mode_of(spec.advisor)
        return np.append(mind.view(np.uint8), fresh_mind(spec.advisor))

    def _denied(self, spec: PolicySpec) -> int:
        if not spec.without:
            return 0
        return sum(1 << kind for kind in self.program.game.actions if kind.name.lower() in spec.without)

    def _spare(self, thinker: PolicySpec, policies: Sequence[PolicySpec]) -> int:
        """The address of an Imagination, whose lane has the rollout policy in every seat."""
        row, rollout = self.program.game.row, thinker.rollout
        assert rollout
        spare = Lanes(self.program, self.plan, [rollout] * len(policies), 1, self._stop)
        spare.records["seats"]["denied"][0, : len(policies)] |= [self._denied(spec) for spec in policies]
        imagination, scores = np.zeros(1, dtype_of(imagining.Imagination)), np.zeros(1, dtype_of(row))
        imagination["lane"], imagination["row"] = spare.records.ctypes.data, scores.ctypes.data
        imagination["scoring"] = payoffs.scoring_of(self.plan.columns, row)
        if mind_of(thinker) is Mcts:
            self._kept.append(tree := SearchTree(len(policies), thinker.settings))
            imagination["tree"], imagination["advises"] = tree.address, rollout.target is not random
            imagination["root_only"] = thinker.advises_root_only
        if thinker.judge:
            self._seat_judge(thinker.judge, spare, imagination)
        self._kept += [spare, scores, imagination]
        return int(imagination.ctypes.data)

    def _seat_judge(self, judge: PolicySpec, spare: "Lanes", imagination: Any) -> None:
        seats = range(self.plan.seats)
        if judge.player:
            learned = [LearnedSeat(self.program.game, self.plan, judge, seat, 0) for seat in seats]
            self._kept += [learned, readings := np.array([each.address for each in learned], np.int64)]
            imagination["judge"], imagination["readings"] = self.program.judge(), readings.ctypes.data
            return
        views, ask = [ctype_of(each.dtype).from_buffer(each) for each in spare.views], payoffs_by(judge, self.plan)

        def score(seat: int) -> int:
            imagination["scoring"]["payoffs"][0, : len(seats)] = ask(views[seat], seat)
            return 0

        self._kept.append(score)
        imagination["python_judge"], self.stays_on_thread = id(score), True


def _bytes_of(block: Any) -> bytearray:
    """The memory of records that `_with_setup` made."""
    return block.base  # type: ignore[no-any-return]


def _addresses(block: Any) -> Any:
    start, step = block.ctypes.data, block.strides[0]
    return start if len(block) == 1 else np.arange(start, start + step * len(block), step)
