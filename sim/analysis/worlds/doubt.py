"""What the plays behind a fitted scenario leave in doubt, for any finding about it."""

from collections.abc import Sequence
from dataclasses import dataclass

from sim.analysis.worlds.sensitivity import Worlds
from sim.analysis.worlds.spread import Spread
from sim.engines.plan import Plan
from sim.execution.executor import Executor
from sim.execution.metrics import Metric

WORLDS = 64


@dataclass(frozen=True)
class FitDoubt:
    """One plan's metric, or the second's minus the first's, over the worlds that so many plays leave."""

    metric: Metric
    spread: Spread
    plays: int
    is_change: bool


def fit_doubt(plans: Sequence[Plan], metric: Metric, executor: Executor) -> FitDoubt | None:
    """None unless a plan was fitted, and that leaves some doubt."""
    if not (fits := {plan.fitted.key: plan.fitted.plays for plan in plans if plan.fitted}):
        return None
    spread = Worlds(tuple(plans), executor, [metric.name], WORLDS).spread(metric.name)
    return FitDoubt(metric, spread, sum(fits.values()), len(plans) == 2) if spread.varies else None
