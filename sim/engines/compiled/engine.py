"""The engine protocol for compiled rules."""

import functools
import math
from collections.abc import Iterator, Sequence
from typing import Any

from sim.engines.chance import FreshChance
from sim.engines.columns import Batch
from sim.engines.compiled import hiding, playing, playing_on, policies, setups, trial
from sim.engines.compiled.events import EventLog
from sim.engines.compiled.loop import Mode
from sim.engines.compiled.match import CompiledMatch
from sim.engines.compiled.program import Program, is_users
from sim.engines.holdings import Following
from sim.engines.lookalikes import Lookalikes
from sim.engines.plan import Plan, PolicySpec
from sim.kit._runtime.fingerprint import Fingerprinter, digest
from sim.kit._runtime.interrupts import Stop
from sim.kit._runtime.numba.cache import VERSIONS
from sim.kit._runtime.numba.compiling import is_kernel
from sim.kit.compiled.game import Game
from sim.kit.declaring.dials import Dials
from sim.kit.errors import JobError

BATCH_SECONDS = 0.02  # a game's `batch` is chosen to take about this long


class CompiledEngine:
    """`sim.engines.protocol.Engine` says what each method does."""

    def __init__(self, game: Game, *, checked: bool = False) -> None:
        self._game, self._checked = game, checked
        self._fingerprints: dict[Any, str] = {}

    @functools.cached_property
    def _careful(self) -> Program:
        return Program(self._game, is_kernel if self._checked else is_users, stepped=True)

    @functools.cached_property
    def _program(self) -> Program:
        return self._careful if self._checked else Program(self._game)

    @functools.cached_property
    def _stepped(self) -> Program:
        return self._careful if self._checked else Program(self._game, stepped=True)

    def configure(self, dials: Dials) -> tuple[Any, tuple[str, ...]]:
        return setups.configured(self._game, dials)

    def admit(self, policy: PolicySpec) -> PolicySpec:
        return policies.admitted(self._game, policy)

    def batch_count(self, plan: Plan, games: int) -> int:
        modes, batch = {policies.mode_of(spec) for spec in plan.chosen}, self._game.batch
        if any(spec.looks_ahead for spec in plan.chosen):
            size, least = batch / 1024, 32
        elif any(spec.is_learned for spec in plan.chosen) and not any(spec.records for spec in plan.chosen):
            size, least = batch / 128, 1
        elif Mode.PYTHON in modes:
            size, least = batch / 8, 32
        elif Mode.BATCHED in modes:
            size, least = batch * 4, 4
        else:
            unknown_pace = any(spec.file or not spec.named for spec in plan.chosen)
            size, least = batch, 16 if unknown_pace else 1
        return max(math.ceil(games / size), least)

    def seconds_a_game(self, plan: Plan) -> float:
        return BATCH_SECONDS * self.batch_count(plan, 10**7) / 10**7

    def needs_processes(self, plan: Plan) -> bool:
        return not all(is_kernel(spec.target) for spec in plan.policy_parts)

    def code(self, plan: Plan) -> str:
        kernels = [*self._program.rules, *(spec.target for spec in plan.policy_parts if is_kernel(spec.target))]
        for each in set(kernels) - set(self._fingerprints):
            self._fingerprints[each] = Fingerprinter().value(each)
        return digest(VERSIONS, *(self._fingerprints[each] for each in kernels))

    def setup_digest(self, plan: Plan) -> str:
        return digest(*plan.setup)

    def prepare(self, plan: Plan, seed: int, stop: Stop) -> None:
        if not self._checked and trial.has_users_kernels(self._program, plan):
            trial.try_out(self._careful, plan, seed, stop)
            trial.point_crashes_to_check(plan)
        self._program.load(plan)

    def play(
        self,
        plan: Plan,
        seed: int,
        games: range,
        stop: Stop,
        *,
        events: bool | Following = False,
        fresh: FreshChance | None = None,
    ) -> Batch:
        try:
            log = EventLog(plan, 4096 + 64 * len(games)) if events else None
            batch = playing.play(self._program, plan, seed, games, stop, log, fresh)
            if log and log.overflowed:
                return playing.play(self._program, plan, seed, games, stop, EventLog(plan, log.count))
            return batch
        except JobError as error:
            explainable = error.__cause__ and not (self._checked or self.needs_processes(plan))
            if explainable and trial.has_users_kernels(self._program, plan):
                playing.play(self._careful, plan, seed, games, stop, fresh=fresh)  # it fails again, and names the line
            raise

    def play_on(self, plan: Plan, seed: int, games: range, stop: Stop, *, playouts: int) -> Batch:
        batch = self.play(plan, seed, games, stop)
        batch.prospects = playing_on.prospects(self._stepped, self._program, plan, seed, games, stop, playouts)
        return batch

    def survey(self, plans: Sequence[Plan], seed: int) -> dict[str, Any]:
        return {}  # the view's record says all that is needed

    def start(self, plan: Plan, seed: int, game: int) -> CompiledMatch:
        return CompiledMatch(self._careful, plan, seed, game)

    def check_views(self, plan: Plan, seed: int) -> str:
        return hiding.check_views(self._careful, plan, seed)

    def check_names(self, plan: Plan, seed: int) -> str:
        return ""

    def lookalikes(self, plan: Plan, seed: int) -> Iterator[Lookalikes]:
        return hiding.lookalikes(self._careful, plan, seed)
