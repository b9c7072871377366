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
MOST_NAMED = 24  # rows
LINES, LETTERS = 26, 66  # that the axes have room for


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
    _name(ax, [(str(name), row.now, scale * row.worth) for name, row in named.sort_values("worth").iterrows()])
    ax.xaxis.set_major_locator(MaxNLocator(integer=found.scale.power >= 0))
    ax.set_xlabel(charts.plain(capital(found.scale.column.replace("_", " "))))
    worth = f"Worth: change in {subject_of(found.before)}{' (points)' if scale > 1 else ''}"
    ax.set_ylabel(charts.plain(charts.wrapped(worth, 45)))
    ax.grid(color=charts.FAINT)
    charts.legend(ax, list(handles.values()), handles)


def _name(ax: Axes, points: list[tuple[str, float, float]]) -> None:
    """From the lowest up. A name that would cover another goes above it, with a line back to its point."""
    gap, letter = np.ptp(ax.get_ylim()) / LINES, np.ptp(ax.get_xlim()) / LETTERS
    placed: list[tuple[float, float, float]] = []
    for name, price, worth in points:
        text = name if len(name) < 22 else f"{name[:20]}…"
        left, right = price + 2 * letter, price + (len(text) + 3) * letter
        height = max([worth, *(level + gap for start, end, level in placed if start < right and left < end)])
        line = {"arrowstyle": "-", "color": charts.GREY, "linewidth": 0.4, "relpos": (0, 0.5), "shrinkA": 0}
        ax.annotate(charts.plain(text), (price, worth), (left, height), va="center", fontsize=8.5, arrowprops=line)
        placed.append((left, right, height))
    ax.set_ylim(top=max([ax.get_ylim()[1], *(level + gap for *_, level in placed)]))
