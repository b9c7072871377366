"""A policy before and after tuning, as bars."""

import pandas as pd
from matplotlib.axes import Axes

from sim.analysis.strength.improve.measure import Improved
from sim.kit import charts


def draw(found: Improved, ax: Axes) -> None:
    names, metric = ["As given", "Tuned" if found.improved else "Tuned: no gain"], found.judged_by.metric
    table = pd.DataFrame([found.before, found.rows["after"]]).assign(policy=names)
    charts.bars(ax, table, "policy", metric.axis, percent=metric.is_rate)
