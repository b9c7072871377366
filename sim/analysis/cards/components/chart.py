"""A ranking of rows as a dot plot."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from sim.analysis.cards.components import verdicts
from sim.analysis.cards.components.measure import RowRanking
from sim.analysis.cards.components.words import each_time, subject_of
from sim.analysis.cards.variants import DENIED
from sim.kit import charts
from sim.kit.phrases import counted

MOST_DRAWN = 16
OPEN_COLOUR = "#9AA5AD"
COLOURS = {
    verdicts.STRONG: charts.LIMIT,
    verdicts.MUST_TAKE: "#7A1410",
    verdicts.STRONG_GROUP: charts.PALETTE[2],
    verdicts.WEAK: charts.PALETTE[1],
    verdicts.EXCUSED: charts.PALETTE[4],
    verdicts.IN_LINE: charts.PALETTE[0],
    verdicts.UNTAKEN: charts.PALETTE[3],
    verdicts.TOO_FEW: OPEN_COLOUR,
    verdicts.DECISIVE: charts.INK,
}


def _to_draw(rows: pd.DataFrame) -> pd.DataFrame:
    """The rows that have an effect to show: all, or those that stand out and then those at either end."""
    known = rows[np.isfinite(rows[["in_play_low", "in_play_high"]].astype(float)).all(axis=1)]
    known = known[known["verdict"].isin(list(COLOURS))]
    from_an_end = np.minimum(np.arange(len(known)), np.arange(len(known))[::-1])
    ordinary = ~known["verdict"].isin([verdicts.STRONG, verdicts.STRONG_GROUP, verdicts.WEAK]).to_numpy()
    shown = known.iloc[np.sort(np.lexsort((from_an_end, ordinary))[:MOST_DRAWN])]
    shown.attrs["left_out"] = len(known) - len(shown)
    return shown


def size(study: RowRanking) -> tuple[float, float]:
    return 7.5, 1.5 + 0.27 * len(_to_draw(study.rows))


def draw(study: RowRanking, ax: Axes, mended: Mapping[str, tuple[str, float]] | None = None) -> None:
    """`mended` has for some rows a new price in words, and their worth at it."""
    rows, percent = verdicts.as_shown(_to_draw(study.rows)), study.metric.is_rate
    scale = 100 if percent else 1
    ax.axvline(0, color=charts.GREY, linewidth=1)
    dots = rows[["in_play", "in_play_low", "in_play_high", "verdict"]].set_axis(
        ["estimate", "low", "high", "verdict"], axis=1
    )
    handles = charts.dots(ax, dots.reset_index(), "name", by="verdict", colours=COLOURS, scale=scale)
    ax.set_yticks(range(len(rows)), [charts.plain(name if len(name) < 30 else f"{name[:28]}…") for name in rows.index])
    # A row that was hardly seen has an interval that would squeeze all the others into a dot.
    settled = rows[rows["verdict"] != verdicts.TOO_FEW]
    if 0 < len(settled) < len(rows):
        ends = scale * np.array([0, *settled["in_play_low"], *settled["in_play_high"], *rows["in_play"]])
        ax.set_xlim(ends.min() - 0.1 * np.ptp(ends) - 1e-9, ends.max() + 0.1 * np.ptp(ends) + 1e-9)
    rest = rows.attrs["left_out"]
    when = each_time(study, bool((rows["method"] == DENIED).any()))
    label = f"Change in {subject_of(study)}{' (points)' if percent else ''},\n{when}"
    ax.set_xlabel(charts.plain(label + (f"\n({counted(rest, 'row')} in between not drawn)" if rest else "")))
    names, moved = list(dict.fromkeys(rows["verdict"])), [name for name in rows.index if name in (mended or {})]
    if mended and moved:
        places, after = rows.index.get_indexer(pd.Index(moved)), [scale * mended[name][1] for name in moved]
        ax.hlines(places, after, scale * rows.loc[moved, "in_play"], color=charts.GREY, linewidth=0.8, linestyle=":")
        handles.append(ax.scatter(after, places, facecolors="white", edgecolors=charts.INK, zorder=3))
        names.append("after the change")
        labels = [label.get_text() for label in ax.get_yticklabels()]
        for place, name in zip(places, moved, strict=True):
            labels[place] += charts.plain(f" ({mended[name][0]})")
        ax.set_yticks(range(len(rows)), labels)
    charts.legend(ax, handles, names)
