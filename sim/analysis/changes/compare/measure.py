"""What `compare` measures."""

from dataclasses import dataclass

import pandas as pd

from sim.analysis.core.differences import NO_CHANGE
from sim.analysis.core.doubts import Doubts, doubts_of
from sim.analysis.core.wording import chosen_metric
from sim.analysis.worlds.doubt import FitDoubt, fit_doubt
from sim.engines.plan import Plan
from sim.execution.executor import Executor
from sim.execution.metrics import Metric
from sim.execution.reducers import ALL, Tally
from sim.kit.intervals import Estimate


@dataclass(frozen=True)
class Comparison:
    """`changes` are second minus first, by metric. `fit` is what a fit to real plays leaves in doubt."""

    plans: tuple[Plan, Plan]
    metric: Metric
    before: Tally
    after: Tally
    changes: dict[str, Estimate]
    identical: bool
    doubts: Doubts
    fit: FitDoubt | None
    executor: Executor

    @property
    def change(self) -> Estimate:
        return self.changes[self.metric.name]

    def table(self) -> pd.DataFrame:
        rows = [(self.before[name].estimate, self.after[name].estimate, *each) for name, each in self.changes.items()]
        return pd.DataFrame(
            rows, pd.Index(list(self.changes), name="metric"), ["a", "b", "difference", "low", "high", "n"]
        )


def comparison(plans: tuple[Plan, Plan], equal: bool, name: str | None, executor: Executor) -> Comparison:
    metric = chosen_metric(plans[0], name)
    chosen_metric(plans[1], metric.name)
    before, after, changes = executor.paired(plans, [ALL, metric.name])
    # The same scenario differs from itself in no game at all, played or not.
    identical = equal and not any(change.estimate for change in changes.values() if change.n)
    if identical:
        changes = {name: NO_CHANGE._replace(n=change.n) for name, change in changes.items()}
    fit = None if identical else fit_doubt(plans, metric, executor)
    return Comparison(
        plans, metric, before, after, changes, identical, doubts_of(plans, [before, after]), fit, executor
    )
