"""Two versions as a chart: each number's change, or with no log the plays that each needs."""

import math
import textwrap
from collections.abc import Sequence

import pandas as pd
from matplotlib.axes import Axes

from sim.analysis.core.differences import sign
from sim.analysis.plays.playtests.measure import Row, Versions
from sim.analysis.plays.playtests.words import TOO_MANY, version_names
from sim.execution.metrics import Metric
from sim.kit import charts

MOST_DRAWN = 4


def _drawn(found: Versions) -> list[Row]:
    first, *others = found.ordered
    return [first, *sorted(others, key=lambda row: -abs(sign(row.change)) if found.log else row.more)][:MOST_DRAWN]


def size(found: Versions) -> tuple[float, float]:
    return 6.5, 1.0 + (0.85 if found.log else 0.5) * len(_drawn(found))


def draw(found: Versions, ax: Axes) -> None:
    if found.log:
        _draw_changes(ax, _drawn(found), version_names(found))
    else:
        _draw_plan(ax, _drawn(found))


def _wrapped(metric: Metric) -> str:
    return textwrap.fill(metric.label.removeprefix("the "), 20, max_lines=3, placeholder="…")


def _draw_plan(ax: Axes, rows: Sequence[Row]) -> None:
    shown = [row for row in rows if row is rows[0] or row.needed <= max(TOO_MANY, rows[0].needed)]
    shown = [row for row in shown if math.isfinite(row.needed)]
    if not shown:
        ax.text(0.5, 0.5, "No change is expected", ha="center", color=charts.GREY)
        ax.set_axis_off()
        return
    bars = ax.barh(range(len(shown)), [row.needed for row in shown], 0.7, color=charts.PALETTE[0])
    ax.bar_label(bars, fmt="{:,.0f}", padding=3)
    ax.set_yticks(range(len(shown)), [charts.plain(_wrapped(row.metric)) for row in shown])
    ax.set(xlabel="Plays of each version", ylim=(len(shown) - 0.5, -0.5))
    ax.margins(x=0.2)


def _draw_changes(ax: Axes, rows: Sequence[Row], names: Sequence[str]) -> None:
    """Each number has a scale of its own."""
    panels = charts.split_down(ax, [1] * len(rows))
    for panel, row in zip(panels, rows, strict=False):
        label = _wrapped(row.metric) + (" (points)" if row.metric.is_rate else "")
        charts.changes(panel, pd.DataFrame([row.change]).assign(name=label), "name", "", percent=row.metric.is_rate)
        if row.expected:
            at = row.expected.change.estimate * (100 if row.metric.is_rate else 1)
            panel.plot(at, 0.3, "^", color=charts.PALETTE[1])
            panel.annotate("model", (at, 0.3), (6, -3), textcoords="offset points", fontsize=8.5)
        panel.set_ylim(0.6, -0.7)
    panels[-1].set_xlabel(charts.plain(f"{names[1]} minus {names[0]}, in real plays"))
