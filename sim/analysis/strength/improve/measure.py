"""What `improve` measures: a search, and then its gain on deals that the search never saw."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from sim.analysis.core.contests import Pairing, Yardstick, has_rivals, yardstick
from sim.analysis.core.differences import NO_CHANGE, negated
from sim.analysis.core.doubts import Doubts, doubts_of
from sim.analysis.strength.improve.parameters import Parameters, setting_of
from sim.analysis.strength.improve.search import Search, Settings, try_out
from sim.engines.plan import Plan, PolicySpec
from sim.execution.executor import Executor
from sim.execution.reducers import Tally
from sim.kit.errors import InputError
from sim.kit.intervals import Estimate
from sim.scenario.worlds import draw_worlds

WORLDS = 32


@dataclass(frozen=True)
class Improved:
    """`moved` has the best settings that were tried, and `challenger` their gain, which is positive for better play."""

    plans: Sequence[Plan]
    spec: PolicySpec
    judged_by: Yardstick
    start: dict[str, Any]
    moved: Settings
    before: Estimate
    tuned: Estimate
    challenger: Estimate
    split: bool
    robust: bool
    settings_tried: int
    games_searched: int
    endings: list[Tally]
    doubts: Doubts
    seed: int

    @property
    def improved(self) -> bool:
        return self.challenger.low > 0

    @property
    def rows(self) -> dict[str, Estimate]:
        after, gain = (
            (self.tuned, self.challenger) if self.improved else (self.before, NO_CHANGE._replace(n=self.before.n))
        )
        return {"before": self.before, "after": after, "gain": gain, "challenger": self.challenger}


def improvement(
    plans: Sequence[Plan],
    spec: PolicySpec,
    space: Parameters,
    metric: str | None,
    rounds: int,
    robust: bool,
    executor: Executor,
) -> Improved:
    """Tune `spec` within `space`. A parameter that differs between the plans counts as moved wherever it ends."""
    if any(has_rivals(plan) != has_rivals(plans[0]) for plan in plans):
        raise InputError("Some of these scenarios have rivals and some have none. Improve the two kinds apart.")
    if has_rivals(plans[0]) and metric:
        raise InputError("In a competitive game a policy is tuned to win. Leave out the metric.")
    judged_by = yardstick(plans[0], metric)
    name = None if judged_by.rotates else judged_by.metric.name

    def seatings(purpose: str) -> list[Pairing]:
        each = [
            (plan, seats_of(plan, spec))
            for plan in (_in_worlds(plans, executor.fresh_seed(purpose)) if robust else plans)
        ]
        return [
            Pairing(plan, {"policy": plan.policies[seats[0]]}, yardstick(plan, name), 0, seats=seats)
            for plan, seats in each
        ]

    search, held = Search(executor, seatings("search"), space), differing(plans, spec)
    moved = {key: value for key, value in search.best(rounds).items() if key in held or value != setting_of(spec, key)}
    showings = try_out(executor, seatings("measure"), [{}, moved] if moved else [{}], executor.games, executor.seed)
    before, after, endings = showings[0].own, showings[-1].own, [showing.endings for showing in showings]
    change = after.lead_over(before) if moved else NO_CHANGE
    return Improved(
        plans,
        spec,
        judged_by,
        space.start,
        moved,
        before.measure.estimate(),
        after.measure.estimate(),
        change if judged_by.direction > 0 else negated(change),
        any(showing.split for showing in showings),
        robust,
        len(search.tried),
        search.played,
        endings,
        doubts_of([], endings),
        executor.seed,
    )


def _in_worlds(plans: Sequence[Plan], seed: int) -> list[Plan]:
    """As many worlds of each plan, each repeated by its weight, so that they all count alike."""
    count, varied = max(4, WORLDS // len(plans)), []
    for place, plan in enumerate(plans):
        worlds = [(each.apply(plan), each.weight) for each in draw_worlds([plan], count, seed + place)]
        playable = [(each, weight) for each, weight in worlds if each] or [(plan, 1.0)]
        edges = np.cumsum([weight for _, weight in playable])
        varied += [playable[at][0] for at in np.searchsorted(edges, (np.arange(count) + 0.5) / count * edges[-1])]
    return varied


def seats_of(plan: Plan, spec: PolicySpec) -> tuple[int, ...]:
    """The seats that play this policy as the first of them does."""
    first = next((each for each in plan.policies if each.name == spec.name), None)
    if first is None:
        raise InputError(f'One scenario is played by "{plan.policy_names}". Give them all the policy "{spec.short}".')
    return tuple(seat for seat, each in enumerate(plan.policies) if each == first)


def differing(plans: Sequence[Plan], spec: PolicySpec) -> set[str]:
    """The parameters that tell the scenarios apart."""
    specs = [plan.policies[seats_of(plan, spec)[0]] for plan in plans]
    return {name for name in spec.parameters if any(setting_of(each, name) != setting_of(spec, name) for each in specs)}
