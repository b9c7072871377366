"""Each entrant's distance from an even share, before and after."""

import pandas as pd
from matplotlib.axes import Axes

from sim.analysis.core.settings import group_in_words
from sim.analysis.tune.fair.measure import Evened
from sim.kit import charts
from sim.kit.intervals import Estimate


def _dots(found: Evened) -> pd.DataFrame:
    looks = {"Before": found.start, "After": found.best} if found.best is not found.start else {"Now": found.best}
    groups = [f", {group_in_words(case)}" if found.cases[1:] else "" for case in found.cases]
    rows = [
        (each.entrant + groups[each.case], when, *each.standing.edge)
        for when, look in looks.items()
        for each in look.readings
        if each.rival is None
    ]
    return pd.DataFrame(rows, columns=["entrant", "when", *Estimate._fields])


def size(found: Evened) -> tuple[float, float]:
    return 6.5, 1.3 + 0.32 * _dots(found)["entrant"].nunique()


def draw(found: Evened, ax: Axes) -> None:
    dots = _dots(found)
    colours = {"Before": charts.GREY, "After": charts.PALETTE[0], "Now": charts.PALETTE[0]}
    handles = charts.dots(ax, dots, "entrant", by="when", colours=colours, scale=100)
    charts.band(ax, -100 * found.limit, 100 * found.limit, "target")
    charts.legend(ax, handles, dict.fromkeys(dots["when"]))
    ax.set_xlabel(f"Points above or below {'the average party' if found.are_parties else 'an even share of the wins'}")
