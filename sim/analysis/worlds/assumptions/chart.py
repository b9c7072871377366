"""The worlds as a histogram, and the inputs that spread them as bars."""

import math
import textwrap

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from sim.analysis.worlds.assumptions.measure import OverWorlds
from sim.kit import charts

MOST_BARS = 6


def _bars(found: OverWorlds) -> pd.DataFrame:
    ranking, labels = found.ranking, {one.name: one.label for one in found.inputs}
    shown = ranking.table[ranking.table["share"] >= 0.01].head(MOST_BARS if ranking.leaders else 0)
    arrows = {"up": "\N{NO-BREAK SPACE}↑", "down": "\N{NO-BREAK SPACE}↓", "": ""}
    names = [
        textwrap.fill(f"{labels[name]}{arrows[pushes]}", 22, max_lines=2, placeholder="…")
        for name, pushes in shown["pushes"].items()
    ]
    return shown.rename(columns={"share": "estimate"}).assign(input=names)


def size(found: OverWorlds) -> tuple[float, float]:
    return 6.5, 2.6 + 0.4 * len(_bars(found))


def draw(found: OverWorlds, ax: Axes) -> None:
    """The worlds above, and what spreads them below."""
    metric, spread, is_change = found.metric, found.spread, found.is_change
    given, bars = found.given.estimate, _bars(found)
    for lower in charts.split_down(ax, [3.5, len(bars)])[1:] if len(bars) > 1 else ():
        key = "\n(↑↓: which way more pushes)" if bars["pushes"].any() else ""
        charts.bars(lower, bars, "input", f"Share of the spread{key}")
    scale = 100 if is_change and metric.is_rate else 1
    if spread.varies:
        ax.hist(scale * spread.values, 20, color=charts.PALETTE[0], edgecolor="white")
    elif len(spread.values):
        ax.errorbar(scale * spread.typical, 0.5, xerr=2 * scale * spread.standard_error, fmt="o", capsize=3)
        ax.set_ylim(0, 1)
    ax.set_ylim(0, 1.35 * ax.get_ylim()[1])
    marks = [("as given", given, 0.92, ":"), ("middle world", spread.typical, 0.8, "-")][: 1 + spread.varies]
    for text, at, height, style in (mark for mark in marks if math.isfinite(mark[1])):
        ax.axvline(scale * at, ymax=height - 0.04, color=charts.INK, linestyle=style, linewidth=1.2)
        ax.annotate(text, (scale * at, height - 0.03), xycoords=("data", "axes fraction"), ha="center", fontsize=9)
    if is_change:
        charts.limit(ax, "no change", x=0)
    if found.band:
        charts.band(ax, found.band.low, found.band.high, "aim")
    unit = " (points)" if metric.is_rate else ""
    ax.set(yticks=[], ylabel="Plausible\nworlds" if spread.varies else "")
    ax.set_xlabel(charts.plain(f"Change in {metric.label}{unit}" if is_change else metric.axis))
    ax.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    if metric.is_rate and not is_change:
        ax.xaxis.set_major_formatter(PercentFormatter(1.0))
