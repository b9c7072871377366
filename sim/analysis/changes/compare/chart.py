"""A comparison as a chart: the metric, and the other rates that moved most."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from sim.analysis.changes.compare.measure import Comparison
from sim.analysis.core.differences import sign
from sim.execution.metrics import Metric
from sim.kit import charts

MOST_ROWS_DRAWN = 8


def _drawn(found: Comparison) -> list[Metric]:
    metric, changes = found.metric, found.changes
    moved = [
        found.before.metrics[name]
        for name in sorted(changes, key=lambda name: -abs(np.nan_to_num(changes[name].estimate)))
        if name != metric.name
        and metric.is_rate
        and found.before.metrics[name].is_rate
        and sign(changes[name], len(changes))
    ]
    return [metric, *moved][:MOST_ROWS_DRAWN]


def size(found: Comparison) -> tuple[float, float]:
    return 6.5, 1.2 + 0.52 * len(_drawn(found))


def draw(found: Comparison, ax: Axes) -> None:
    drawn, is_rate = _drawn(found), found.metric.is_rate
    table = pd.DataFrame([found.changes[each.name] for each in drawn]).assign(
        words=[charts.wrapped(each.axis) for each in drawn]
    )
    charts.changes(ax, table, "words", "Change, in points" if is_rate else "Change", percent=is_rate)
