"""What `fit` measures."""

import collections
import dataclasses
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from sim.analysis.core.axes import Axis
from sim.analysis.core.doubts import ENDINGS, Doubts, doubts_of
from sim.analysis.plays.fit.likelihood import Counts, Likelihood
from sim.analysis.plays.fit.reweighting import reweighted
from sim.analysis.plays.observations import group_numbers, stratified, unusable
from sim.engines.plan import Plan
from sim.execution.executor import Executor
from sim.inputs.logs import Plays
from sim.kit import intervals
from sim.kit.declaring.dials import Number, Whole
from sim.scenario.planning import changed

MISFIT = 0.01


@dataclass(frozen=True)
class Estimation:
    """`plan` has the estimates and the doubt that the plays leave. `table` and `observed` are those of the finding.

    `beyond` has, for each dial, the ends of the search that its interval reaches.
    """

    plan: Plan
    table: pd.DataFrame
    observed: pd.DataFrame
    confounded: list[str]
    beyond: dict[str, dict[str, float]]
    fits: bool
    others_vary: bool
    replaces_a_fit: bool
    log: Plays
    groups: int
    doubts: Doubts
    seed: int


def estimation(plan: Plan, log: Plays, ranges: Mapping[str, Axis], group: str | None, executor: Executor) -> Estimation:
    earlier = plan.fitted
    plan = dataclasses.replace(plan, fitted=earlier and earlier.without(ranges))
    if not (strata := stratified(plan, log, group_numbers(log, group))):
        raise unusable(log)
    likelihood = Likelihood(strata, ranges, executor)
    found = likelihood.estimates()
    simulated = likelihood.simulate(found.best)
    best, sources = changed(plan, found.best), {name: plan.game.all_dials[name].source for name in ranges}
    fitted = reweighted(best, likelihood, {name: each.between for name, each in sources.items() if each.between})
    used = sum(stratum.size for stratum in strata)
    over_worlds = np.quantile(np.array(fitted.rows)[:, : len(ranges)], [0.025, 0.975], axis=0).T
    beyond = {name: _beyond(plan, name, searched, *found.intervals[name]) for name, searched in ranges.items()}
    table = pd.DataFrame(
        [
            (found.best[name], *found.intervals[name], used, found.pinned[name] and not beyond[name], *ends)
            for name, ends in zip(ranges, over_worlds, strict=True)
        ],
        pd.Index(list(ranges), name="dial"),
        ["estimate", "low", "high", "n", "identified", "assumed_low", "assumed_high"],
    )
    return Estimation(
        dataclasses.replace(best, fitted=fitted),
        table,
        _side_by_side(likelihood, simulated),
        found.confounded,
        beyond,
        fits=likelihood.fit_p_value(simulated) >= MISFIT,
        others_vary=bool(fitted.others) or len(fitted.dials) > len(ranges),
        replaces_a_fit=bool(earlier and set(earlier.standing) & set(ranges)),
        log=log,
        groups=likelihood.group_count,
        doubts=doubts_of([best], executor.tallies([best], games=min(executor.games, 200), only=ENDINGS)),
        seed=executor.seed,
    )


def _beyond(plan: Plan, name: str, searched: Axis, low: float, high: float) -> dict[str, float]:
    """The ends of the search that an interval reaches, by the way that the dial could go on from them."""
    dial = plan.game.all_dials[name]
    assert isinstance(dial, Number | Whole)
    ends = {"lower": (low, searched.low, dial.low), "higher": (high, searched.high, dial.high)}
    return {way: edge for way, (end, edge, limit) in ends.items() if math.isclose(end, edge) and edge != limit}


def _side_by_side(likelihood: Likelihood, simulated: Sequence[Counts]) -> pd.DataFrame:
    """For each value of each column, its share of the real plays, with an interval, and of the simulated games."""
    real: collections.Counter[Any] = collections.Counter()
    expected: dict[Any, float] = collections.defaultdict(float)
    plays: collections.Counter[str] = collections.Counter()
    for stratum, seen, counts, games in zip(
        likelihood.strata, likelihood.observed, simulated, likelihood.games, strict=True
    ):
        for place, scale in enumerate(stratum.scales):
            plays[scale.spec.name] += stratum.size
            for cells in set(seen) | set(counts):
                key = (scale.spec.name, cells[place], scale.name(cells[place]))
                real[key] += seen[cells]
                expected[key] += counts[cells] * stratum.size / games
    rows = [
        (key[0], key[2], real[key], *intervals.rate(real[key], plays[key[0]])[:3], expected[key] / plays[key[0]])
        for key in sorted(expected, key=lambda key: (list(plays).index(key[0]), key[1]))
    ]
    return pd.DataFrame(rows, columns=["column", "value", "plays", "observed", "low", "high", "simulated"])
