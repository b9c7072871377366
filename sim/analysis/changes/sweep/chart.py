"""A sweep as a line, bars or a heat map."""

import pandas as pd
from matplotlib.axes import Axes

from sim.analysis.changes.sweep.measure import SweptGrid
from sim.analysis.core.settings import key_label
from sim.inputs.dials import brief
from sim.kit import charts
from sim.kit.phrases import capital


def _is_numeric(column: pd.Series) -> bool:
    return bool(pd.api.types.is_numeric_dtype(column) and not pd.api.types.is_bool_dtype(column))


def size(grid: SweptGrid) -> tuple[float, float]:
    first, *others = grid.cells[0][0]
    if not others and _is_numeric(grid.table[first]):
        return 6.5, 3.4
    rows = len(grid.table[others or [first]].drop_duplicates())
    return 6.5, min(14, 1.3 + (0.55 if others else 0.32) * max(rows, 2))


def draw(grid: SweptGrid, ax: Axes) -> None:
    metric, table = grid.metric, grid.table[grid.table["metric"] == grid.metric.name]
    labels = {key: capital(key_label(grid.base, key)) for key in grid.cells[0][0]}
    first, *others = labels
    if others:
        rest = ", ".join(others)
        table = table.assign(**{rest: table[others].map(brief).agg(", ".join, axis=1)})
        charts.heat_map(ax, table, first, rest, charts.wrapped(metric.axis), percent=metric.is_rate)
        ax.set_ylabel(charts.plain(charts.wrapped(", ".join(labels[key] for key in others))))
        ax.set_xlabel(charts.plain(labels[first]))
    elif _is_numeric(table[first]):
        charts.lines(ax, table, first, charts.wrapped(metric.axis, 36), percent=metric.is_rate)
        ax.set_xlabel(charts.plain(labels[first]))
    else:
        table = table.assign(**{first: table[first].map(brief)})
        charts.bars(ax, table, first, metric.axis, percent=metric.is_rate)
        ax.set_ylabel(charts.plain(charts.wrapped(labels[first], 20)))
