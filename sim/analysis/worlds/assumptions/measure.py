"""What `assumptions` measures."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from sim.analysis.core.bands import HIGH, HOLDS, LOW, Band, aims_for
from sim.analysis.core.doubts import Doubts, doubts_of
from sim.analysis.core.settings import label_of
from sim.analysis.core.wording import chosen_metric
from sim.analysis.worlds.influence import Input, Ranking, inputs_of, rankings
from sim.analysis.worlds.sensitivity import Plans, Sample, Worlds
from sim.analysis.worlds.spread import Share, Spread
from sim.analysis.worlds.verdicts import Verdict, verdicts
from sim.engines.plan import Plan
from sim.execution.executor import Executor
from sim.execution.metrics import Metric, metric_named
from sim.execution.reducers import ALL
from sim.kit.declaring.rows import Rows
from sim.kit.intervals import Estimate

NEAR_RATE, NEAR_NUMBER = 0.05, 0.1  # a target of one value means within five points, or within a tenth of it
MOST_MISSES = 3


@dataclass(frozen=True)
class OverWorlds:
    """One plan's metric, or the change between two. `leading` are the verdicts to tell, and `band` is the metric's own.

    `held` are the assumed dials that no world varies, and `cautions` counts the worlds that draw each of the game's.
    """

    plans: Plans
    metric: Metric
    sample: Sample
    ranking: Ranking
    inputs: list[Input]
    verdicts: list[Verdict]
    leading: list[Verdict]
    band: Band | None
    by_world: pd.DataFrame
    held: list[str]
    refused: int
    weighed_together: bool
    cautions: dict[str, int]
    doubts: Doubts
    seed: int

    @property
    def varied(self) -> bool:
        return bool(self.inputs)

    @property
    def is_change(self) -> bool:
        return len(self.plans) == 2

    @property
    def spread(self) -> Spread:
        return self.sample.spreads[self.metric.name]

    @property
    def given(self) -> Estimate:
        return self.sample.given[self.metric.name]

    def around(self, value: float) -> dict[str, Share]:
        """The worlds LOW of a value, on it (HOLDS) and HIGH of it."""
        return self.spread.shares(Band(self.metric, value, value))

    @property
    def keeps_sign(self) -> float | None:
        if not self.is_change:
            return None
        if not len(self.spread.values):
            return 1.0
        if not self.given.estimate:
            return self.around(0)[HOLDS].estimate
        return self.around(0)[HIGH if self.given.estimate > 0 else LOW].estimate + float(self.spread.unseen.mean()) / 2


def over_worlds(plans: Plans, name: str | None, target: Any, executor: Executor) -> OverWorlds:
    if isinstance(target, Mapping):
        name = name or next(iter(target), None)
    metric = chosen_metric(plans[0], name)
    chosen_metric(plans[-1], metric.name)
    bands = aims_for(plans[0]) if target is None and len(plans) == 1 else []
    if target is not None:
        given = target if isinstance(target, Mapping) else {metric.name: target}
        bands = [Band.read(metric_named(plans[0].columns, key), each, _near) for key, each in given.items()]
    worlds = Worlds(plans, executor, [metric.name, *(band.metric.name for band in bands), ALL])
    worlds.spread(metric.name)
    told = [band for band in bands if target is not None or band.metric.name == metric.name]
    if name is None:
        told = told or bands[:1]
    # The game's other aims come without advice, which would cost a ranking each.
    ranked = rankings(worlds, list(dict.fromkeys([metric.name, *(band.metric.name for band in told)])))
    judged = verdicts(worlds, bands, ranked)
    leading = [verdict for verdict in judged if verdict.band in told]
    if name is None:
        misses = [verdict for verdict in judged if verdict.band not in told and verdict.side in (LOW, HIGH)]
        leading += misses[:MOST_MISSES]
    return OverWorlds(
        plans,
        metric,
        worlds.sample(),
        ranked[metric.name],
        inputs_of(worlds),
        judged,
        leading,
        next((band for band in told if band.metric.name == metric.name), None),
        _worlds_table(worlds),
        worlds.held,
        worlds.refused,
        any(fit.others for fit in worlds.fits.values()),
        worlds.cautions,
        doubts_of(plans, worlds.sample().endings),
        executor.seed,
    )


def _near(metric: Metric, value: float) -> float:
    return NEAR_RATE if metric.is_rate else NEAR_NUMBER * abs(value)


def spread_table(plan: Plan, sample: Sample) -> pd.DataFrame:
    rows = []
    for name, given in sample.given.items():
        spread = sample.spreads[name]
        deviation = float(spread.values.std(ddof=1)) if spread.varies else 0.0
        shares = spread.shares(Band(metric_named(plan.columns, name), given.estimate, given.estimate))
        below = (1 + shares[LOW].estimate - shares[HIGH].estimate) / 2
        rows.append((*given, *spread.ends, deviation, spread.typical, below))
    columns = [*Estimate._fields, "assumed_low", "assumed_high", "assumed_sd", "typical", "worlds_below"]
    return pd.DataFrame(rows, pd.Index(list(sample.given), name="metric"), columns)


def _worlds_table(worlds: Worlds) -> pd.DataFrame:
    """A table that is drawn at random is named by its source and the number of the draw."""
    columns: dict[str, Any] = {}
    for name in [*(name for fit in worlds.fits.values() for name in fit.standing), *worlds.dials]:
        each = [plans[0].values[name] for _, plans in worlds.built]
        draws = {rows: place for place, rows in enumerate(dict.fromkeys(each), 1)}
        columns[name] = [f"table {draws[value]}" if isinstance(value, Rows) else label_of(value) for value in each]
    columns |= {name: spread.by_world for name, spread in worlds.sample().spreads.items()}
    weights = np.array([world.weight for world, _ in worlds.built])
    return pd.DataFrame(columns | {"weight": weights / weights.sum()}).rename_axis("world")
