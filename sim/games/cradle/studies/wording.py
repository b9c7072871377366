"""Words and a chart that the studies share."""

import pandas as pd
from matplotlib.axes import Axes

from sim.kit import charts

STAND_INS = "The rates rest on stand-in maps and decks, so trust the comparisons more."


def rate_bars(ax: Axes, table: pd.DataFrame, names: str, label: str = "Games won", by: str | None = None) -> None:
    """Bars of rates, with few enough ticks to read on a narrow chart."""
    charts.bars(ax, table, names, label, by=by)
    ticks = ax.get_xticks()
    ax.set_xticks(ticks[::2] if len(ticks) > 6 else ticks)
