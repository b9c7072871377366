"""A metric's value in a few games, in a form that can be set against another's on the same deals."""

import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from sim.engines.columns import Batch
from sim.engines.plan import Plan
from sim.execution.metrics import all_metrics, find_metric

FEWEST_VALUES = 3


@dataclass(frozen=True)
class Figure:
    """A rate, mean or percentile. Its sampling error is the sum of `errors`, one for each game (its influence)."""

    value: float
    errors: Any

    @staticmethod
    def of(values: Any, percentile: float | None = None) -> "Figure | None":
        """None if too few games have a value."""
        values = values.astype(float)
        known = ~np.isnan(values)
        if (count := int(known.sum())) < FEWEST_VALUES:
            return None
        if percentile is None:
            value = float(values[known].sum()) / count
            return Figure(value, np.where(known, values - value, 0) / math.sqrt(count * (count - 1)))
        step = 2 * math.sqrt(percentile * (1 - percentile) / count)
        shares = np.clip([percentile - step, percentile, percentile + step], 0, 1)
        # Hazen's rule leans neither way in a small sample.
        low, value, high = np.quantile(values[known], shares, method="hazen")
        # Ranks, with ties in the order of the games, so that whole numbers have an error too.
        above = np.argsort(np.argsort(values, kind="stable")) >= percentile * count
        slope = (high - low) / (shares[2] - shares[0])
        return Figure(float(value), np.where(known, above - (1 - percentile), 0) * slope / count)

    def __sub__(self, other: "Figure") -> "Figure":
        return Figure(self.value - other.value, self.errors - other.errors)

    @property
    def noise(self) -> float:
        """The variance that sampling alone gives it."""
        return self.covariance(self)

    def covariance(self, other: "Figure") -> float:
        """With another figure from the same deals."""
        return float((self.errors * other.errors).sum())


def figure_of(name: str, plans: Sequence[Plan], batches: Sequence[Batch]) -> Figure | None:
    """One plan's metric, or the second plan's minus the first's. None if either lacks it."""
    figures = []
    for plan, batch in zip(plans, batches, strict=True):
        metric = _metric(plan, name)
        if not metric or not (figure := Figure.of(metric.values(batch), metric.percentile)):
            return None
        figures.append(figure)
    return figures[0] if len(figures) == 1 else figures[1] - figures[0]


@functools.lru_cache(maxsize=64)
def _known(plan: Plan) -> dict[str, Any]:
    return dict(all_metrics(plan.columns))


def _metric(plan: Plan, name: str) -> Any:
    return _known(plan).get(name) or find_metric(plan.columns, name)
