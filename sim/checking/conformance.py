"""The check that every game must pass. `boardsim check` runs it on a checked engine."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from sim.checking.isolation import Endless, Isolation
from sim.checking.redraws import check_redraws
from sim.engines.choosing import engine_for
from sim.engines.columns import Batch
from sim.engines.plan import Plan
from sim.engines.protocol import Engine
from sim.execution.pupils import with_players
from sim.execution.workers import workers_for
from sim.kit._runtime.interrupts import Stop
from sim.kit.errors import GameError, InputError, PolicyError
from sim.scenario.planning import changed
from sim.scenario.registry import policies_of
from sim.scenario.worlds import World, assumed_dials

SEED = 20
WORLDS = 8


class Failed(Exception):
    pass


@dataclass(frozen=True)
class Verdict:
    name: str
    passed: bool
    detail: str


class Conformance:
    def __init__(self, plan: Plan, games: int) -> None:
        (plan,) = with_players([plan], workers_for(None))
        self.plan, self.games = plan, games
        self.engine, self.fast = engine_for(plan.game, checked=True), engine_for(plan.game)
        self.by_policy = [plan, *(changed(plan, {"policy": name}) for name in policies_of(plan.game))]
        # A policy that looks ahead plays thousands of games for each real one.
        self.quick = [each for each in self.by_policy if not any(spec.looks_ahead for spec in each.chosen)]

    def verdicts(self) -> Iterator[Verdict]:
        checks: dict[str, Callable[[], str]] = {
            "ends, with a legal move throughout, and stays in bounds": self.ends,
            "is reproducible": self.reproducible,
            "replays": self.replays,
            "leaves seats, winners and chance to boardsim": self.names,
            "keeps hidden things out of views": self.hides,
            "keeps hidden things from searches": self.redraws,
            "plays under other plausible dials": self.other_dials,
        }
        if in_python := [plan for plan in self.quick if self.engine.needs_processes(plan)]:
            checks = {"depends only on its seed": Isolation(in_python, SEED, min(self.games, 40)).check, **checks}
        repeats = True
        for name, check in checks.items():
            if not repeats and check in (self.replays, self.hides, self.redraws):
                continue  # they compare two playings, and would blame whatever happened to differ
            try:
                if detail := check():
                    yield Verdict(name, True, detail)
            except Endless as error:
                yield Verdict("ends", False, str(error))
                return  # no other check would end
            except (Failed, GameError, PolicyError, IndexError, ValueError, ArithmeticError) as error:
                if isinstance(error, InputError) and "cannot be compiled" in str(error):
                    raise
                repeats = repeats and name not in ("depends only on its seed", "is reproducible")
                yield Verdict(name, False, str(error))

    def _play(self, plan: Plan, games: range, *, events: bool = False, engine: Engine | None = None) -> Batch:
        with Stop() as stop:
            return (engine or self.engine).play(plan, SEED, games, stop, events=events)

    def ends(self) -> str:
        counts = []
        for plan in self.quick:
            outcomes = self._play(plan, range(self.games))["outcome"]
            counts.append((plan.policy_names, int((outcomes == len(plan.game.endings)).sum())))
        if counts[0][1] > self.games / 2:
            raise Failed(f"{counts[0][1]} of {self.games} games by {counts[0][0]} were truncated")
        return f"{self.games} games a policy; truncated: " + ", ".join(f"{name} {count}" for name, count in counts[1:])

    def reproducible(self) -> str:
        for plan in self.quick:
            whole = self._play(plan, range(self.games))
            for first, count in (
                (0, 1),
                (self.games - 1, 1),
                (self.games // 2, self.games - self.games // 2),
            ):
                part = {name: values[first : first + count] for name, values in whole.items()}
                _same(
                    part, self._play(plan, range(first, first + count)), f"when {plan.policy_names} plays games apart"
                )
            at_speed = self._play(plan, range(self.games), engine=self.fast)
            _same(whole, at_speed, f"when {plan.policy_names} plays at full speed; look at each `kit.hot` and `inline`")
        return "games are the same alone, in a batch and at full speed"

    def replays(self) -> str:
        count, events = min(self.games, 20), 0
        for plan in self.quick:
            batch = self._play(plan, range(count), events=True)
            _same(self._play(plan, range(count)), batch, "when events are noted")
            assert batch.events
            events += len(batch.events.frame(text=True))
        if not events:
            raise Failed("no event was noted, so a replay would be empty")
        return "noting events changes no game"

    def names(self) -> str:
        return self.engine.check_names(self.plan, SEED)

    def hides(self) -> str:
        return self.engine.check_views(self.plan, SEED)

    def redraws(self) -> str:
        return check_redraws(self.engine, self.plan, SEED)

    def other_dials(self) -> str:
        names, draws, played = assumed_dials(self.plan), np.random.default_rng(SEED), 0
        if not names:
            return "no dial has other plausible values to try"
        for _ in range(WORLDS):
            shares = dict(zip(names, draws.random(len(names)), strict=True))
            for plan in self.quick:
                if other := World(shares).apply(plan):  # a dial that the user set may rule a world out
                    self._play(other, range(max(1, self.games // WORLDS)))
                    played += 1
        if not played:
            raise Failed("the game refuses every combination of the values that it calls plausible")
        return f"{played} combinations of assumed values and policies"


def _same(one: Mapping[str, Any], other: Batch, when: str) -> None:
    for name in one:
        if not np.array_equal(one[name], other[name], equal_nan=True):
            raise Failed(f'the column "{name}" differs {when}')
