"""Each row's worth against its price, with an arrow to where a new price takes it."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from sim.analysis.cards.components.chart import COLOURS
from sim.analysis.cards.components.words import subject_of
from sim.analysis.cards.price.measure import Prices
from sim.kit import charts
from sim.kit.phrases import capital

SIZE = (7.5, 4.6)
MOST_NAMED, LINES = 24, 26  # rows; and lines of text that the axes have room for


def draw(found: Prices, ax: Axes) -> None:
    scale = 100 if found.before.metric.is_rate else 1
    rows = found.rows.join(found.before.rows[["in_play_low", "in_play_high", "typical"]])
    rows = rows[rows["verdict"].isin(list(COLOURS)) & np.isfinite(rows["worth"].astype(float))]
    handles = {}
    for verdict, part in rows.groupby("verdict", sort=False):
        errors = scale * np.abs(part[["in_play_low", "in_play_high"]].to_numpy(float).T - part["worth"].to_numpy(float))
        errors[~np.isfinite(errors)] = np.nan
        handles[verdict] = ax.errorbar(
            part["now"], scale * part["worth"], errors, fmt="o", color=COLOURS[str(verdict)], elinewidth=0.8
        )
    moved = rows[rows.index.isin(found.changed.index) & np.isfinite(rows["worth_after"].astype(float))]
    for _, row in moved.iterrows():
        arrow = {"arrowstyle": "->", "color": charts.GREY, "shrinkA": 4, "shrinkB": 4}
        ax.annotate("", (row.fair, scale * row.worth_after), (row.now, scale * row.worth), arrowprops=arrow)
    if len(moved):
        style = {"facecolors": "white", "edgecolors": charts.INK, "zorder": 3}
        handles["at its new price"] = ax.scatter(moved["fair"], scale * moved["worth_after"], **style)  # type: ignore[arg-type,assignment]
    if len(rows):
        ax.axhline(scale * rows["typical"].median(), color=charts.GREY, linewidth=1, linestyle="--")
    ax.margins(x=0.15, y=0.1)
    named = rows.loc[(rows["worth"] - rows["typical"]).abs().nlargest(MOST_NAMED).index]
    gap = np.ptp(ax.get_ylim()) / LINES
    for price, part in named.sort_values("worth").groupby("now"):
        height = -np.inf
        for name, worth in part["worth"].items():
            height = max(scale * worth + gap / 2, height + gap)  # rows of one price are named one above another
            text = charts.plain(name if len(str(name)) < 22 else f"{str(name)[:20]}…")
            ax.annotate(text, (price, height), (6, 0), textcoords="offset points", va="center", fontsize=8.5)
        ax.set_ylim(top=max(ax.get_ylim()[1], height + gap))
    ax.xaxis.set_major_locator(MaxNLocator(integer=found.scale.power >= 0))
    ax.set_xlabel(charts.plain(capital(found.scale.column.replace("_", " "))))
    worth = f"Worth: change in {subject_of(found.before)}{' (points)' if scale > 1 else ''}"
    ax.set_ylabel(charts.plain(charts.wrapped(worth, 45)))
    ax.grid(color=charts.FAINT)
    charts.legend(ax, list(handles.values()), handles)
