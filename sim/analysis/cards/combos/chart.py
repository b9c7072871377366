"""The pairs that were confirmed, as a dot plot."""

import numpy as np
from matplotlib.axes import Axes

from sim.analysis.cards.combos.measure import IN_LINE, INDIRECT, STRONGER, TOO_FEW, WEAKER, Combinations
from sim.analysis.cards.combos.words import subject_of
from sim.analysis.cards.components.chart import OPEN_COLOUR
from sim.kit import charts

COLOURS = {
    STRONGER: charts.LIMIT,
    WEAKER: charts.PALETTE[1],
    INDIRECT: charts.PALETTE[3],
    IN_LINE: charts.PALETTE[0],
    TOO_FEW: OPEN_COLOUR,
}


def size(found: Combinations) -> tuple[float, float]:
    return 7.5, 1.6 + 0.33 * len(found.rows)


def draw(found: Combinations, ax: Axes) -> None:
    rows, percent = found.rows[np.isfinite(found.rows["estimate"].astype(float))], found.stake.metric.is_rate
    rows = rows.assign(place=range(len(rows)))
    ax.axvline(0, color=charts.GREY, linewidth=1)
    handles = charts.dots(ax, rows, "place", by="verdict", colours=COLOURS, scale=100 if percent else 1)
    names = (
        charts.wrapped(f"{first} + {second}", 34) for first, second in zip(rows["first"], rows["second"], strict=True)
    )
    ax.set_yticks(range(len(rows)), list(map(charts.plain, names)))
    ax.set_xlabel(
        charts.plain(f"Change in {subject_of(found)}{' (points)' if percent else ''},\nbeyond each row's own")
    )
    charts.legend(ax, handles, dict.fromkeys(rows["verdict"]))
