"""Real plays beside simulated ones."""

import pandas as pd
from matplotlib.axes import Axes

from sim.analysis.plays.fit.measure import Estimation
from sim.kit import charts


def _first_column(found: Estimation) -> pd.DataFrame:
    return found.observed[found.observed["column"] == found.observed["column"].iloc[0]]


def size(found: Estimation) -> tuple[float, float]:
    return 7.5, 1.4 + 0.36 * min(len(_first_column(found)), 30)


def draw(found: Estimation, ax: Axes) -> None:
    observed = _first_column(found)
    shown = observed[(observed["plays"] > 0) | (observed["simulated"] >= 0.002)]
    real = shown.assign(estimate=shown["observed"], games="real")
    made = shown.assign(**dict.fromkeys(["estimate", "low", "high"], shown["simulated"]), games="simulated")
    charts.bars(ax, pd.concat([real, made]), "value", "Share of plays", by="games")
    ax.set_ylabel(charts.plain(observed["column"].iloc[0]))
