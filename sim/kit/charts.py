"""The house style, and the few shapes of chart that most findings need. No global setting is touched.

The functions take tables with the columns `estimate`, `low` and `high`, and escape every label.
"""

import textwrap
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator, PercentFormatter

from sim.kit.intervals import enough_digits

__all__ = [
    "FAINT",
    "GREY",
    "INK",
    "LIMIT",
    "PALETTE",
    "axes",
    "bars",
    "changes",
    "heat_map",
    "legend",
    "limit",
    "lines",
    "plain",
    "shades",
    "stacked",
    "stacked_legend",
    "wrapped",
]

# Okabe and Ito's colours, which stay distinct with the common kinds of colour blindness.
PALETTE = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#555555", "#B5A800")
INK, GREY, FAINT = "#22303C", "#6B7780", "#E3E7EA"
LIMIT = "#D55E00"


def plain(text: object) -> str:
    """Text that matplotlib shows as typed, where it would read dollar signs as mathematics."""
    return str(text).replace("$", r"\$")


def wrapped(text: object, width: int = 30) -> str:
    """A long label on several lines."""
    return textwrap.fill(str(text), width)


def _number(value: float, digits: int, sign: str = "") -> str:
    return f"{value:{sign}z,.{enough_digits(value, 0 if abs(value) >= 100 else digits)}f}"


def axes(ax: Axes | None, size: tuple[float, float]) -> Axes:
    """The given axes, or new ones, in the house style."""
    if ax is None:
        from matplotlib import pyplot

        _, ax = pyplot.subplots(figsize=size, layout="constrained")
    ax.set_prop_cycle(color=PALETTE)
    ax.spines[["top", "right"]].set_visible(False)
    ax.spines[["left", "bottom"]].set_color(GREY)
    ax.tick_params(colors=GREY, labelcolor=INK)
    ax.set_axisbelow(True)
    return ax


def split_down(ax: Axes, heights: Sequence[float]) -> list[Axes]:
    """Panels of these heights, one above another, in the place of `ax`, which becomes the first.

    An axes that is no subplot cannot be split, and is given back alone.
    """
    if len(heights) < 2 or not (cell := ax.get_subplotspec()):
        return [ax]
    grid = cell.subgridspec(len(heights), 1, height_ratios=heights)
    ax.set_subplotspec(grid[0])
    return [ax, *(axes(ax.figure.add_subplot(grid[place]), (0, 0)) for place in range(1, len(heights)))]


def legend(ax: Axes, handles: Sequence[Any], names: Iterable[object], title: str = "") -> None:
    """A legend beside the axes, where it hides no data."""
    ax.legend(
        handles,
        [plain(name) for name in names],
        title=plain(title) or None,
        frameon=False,
        loc="upper left",
        bbox_to_anchor=(1.0, 1.0),
        alignment="left",
    )


def _scale(ax: Axes, which: Any, label: str, percent: bool) -> None:
    axis = ax.xaxis if which == "x" else ax.yaxis
    axis.set_label_text(plain(label))
    if percent:
        axis.set_major_formatter(lambda share, _: f"{round(100 * share, 6) + 0:g}%")
    ax.grid(axis=which, color=FAINT)


def _errors(table: pd.DataFrame) -> Any:
    spans = np.array([table["estimate"] - table["low"], table["high"] - table["estimate"]], dtype=float)
    return np.where(np.isfinite(spans), np.maximum(spans, 0), np.nan)


def _groups(table: pd.DataFrame, by: str | None) -> list[tuple[Any, pd.DataFrame]]:
    return list(table.groupby(by, sort=False, observed=True)) if by else [("", table)]


def bars(
    ax: Axes,
    table: pd.DataFrame,
    names: str,
    label: str,
    *,
    by: str | None = None,
    percent: bool = True,
    digits: int = 2,
) -> None:
    """Horizontal bars with intervals and values: one for each entry of the column `names`, grouped `by` another.

    A value that is no `percent` has so many `digits` after the point.
    """
    order = list(dict.fromkeys(table[names]))
    groups = _groups(table, by)
    height = 0.76 / len(groups)
    handles = []
    for index, (_, rows) in enumerate(groups):
        places = np.array([order.index(name) for name in rows[names]]) + (index + 0.5) * height - 0.38
        style = {"ecolor": INK, "elinewidth": 1, "capsize": 2}
        colour = PALETTE[index % len(PALETTE)]
        handles.append(
            ax.barh(places, rows["estimate"], height * 0.92, xerr=_errors(rows), color=colour, error_kw=style)
        )
        for place, row in zip(places, rows.itertuples(), strict=True):
            text = f"{row.estimate:.1%}" if percent else _number(row.estimate, digits)
            end = max(row.high if np.isfinite(row.high) else row.estimate, 0)
            ax.annotate(text, (end, place), (4, 0), textcoords="offset points", va="center", fontsize=8.5)
    ax.set_yticks(range(len(order)), [plain(name) for name in order])
    ax.set_ylim(max(len(order), 1) - 0.5, -0.5)
    ax.margins(x=0.12)
    _scale(ax, "x", label, percent)
    if percent:
        ax.set_xticks([tick for tick in ax.get_xticks() if ax.get_xlim()[0] <= tick <= min(1.001, ax.get_xlim()[1])])
    if by:
        legend(ax, handles, [name for name, _ in groups], by)


def dots(
    ax: Axes,
    table: pd.DataFrame,
    names: str,
    *,
    by: str | None = None,
    colours: Mapping[Any, str] | None = None,
    scale: float = 1,
) -> list[Any]:
    """Dots with intervals, in a row for each entry of the column `names`. Returns a handle for each group.

    Groups `by` another column have their own `colours`, and stand apart where they share a row.
    """
    order, groups, handles = list(dict.fromkeys(table[names])), _groups(table, by), []
    for index, (group, rows) in enumerate(groups):
        shift = 0.5 * ((index + 0.5) / len(groups) - 0.5) if len(table) > len(order) else 0
        places = [order.index(name) + shift for name in rows[names]]
        style: dict[str, Any] = {"color": colours[group] if colours else PALETTE[index % len(PALETTE)], "capsize": 2}
        marker = "o" if colours else "osD^"[index % 4]
        handles.append(ax.errorbar(scale * rows["estimate"], places, xerr=scale * _errors(rows), fmt=marker, **style))
    ax.set_yticks(range(len(order)), [plain(name) for name in order])
    ax.set_ylim(max(len(order), 1) - 0.5, -0.5)
    ax.grid(axis="x", color=FAINT)
    return handles


def changes(ax: Axes, table: pd.DataFrame, names: str, label: str, *, percent: bool = True) -> None:
    """Differences as dots with intervals, around a line at no change. Rates are shown in points."""
    scale = 100 if percent else 1
    ax.axvline(0, color=GREY, linewidth=1)
    dots(ax, table.assign(place=range(len(table))), "place", scale=scale)
    for place, value in enumerate(scale * table["estimate"]):
        text = _number(value, 1 if percent else 2, "+")
        ax.annotate(text, (value, place), (0, 6), textcoords="offset points", ha="center", fontsize=8.5)
    ax.set_yticks(range(len(table)), [plain(name) for name in table[names]])
    ax.set_ylim(len(table) - 0.5, -0.7)
    ax.margins(x=0.1)
    ax.set_xlabel(plain(label))


def band(ax: Axes, low: float, high: float, text: str) -> None:
    """Shade a stretch of the x axis, which is widened to show it. Either end may be infinite."""
    ends = [*ax.get_xlim(), *(end for end in (low, high) if np.isfinite(end))]
    margin = np.ptp(ends) / 12
    left, right = (end if end in ends[:2] else end + way * margin for end, way in ((min(ends), -1), (max(ends), 1)))
    low, high = max(low, left), min(high, right)
    ax.axvspan(low, high, color=PALETTE[2], alpha=0.18, linewidth=0, zorder=0)
    ax.annotate(plain(text), ((low + high) / 2, 1.01), xycoords=("data", "axes fraction"), ha="center", fontsize=9)
    ax.set_xlim(left, right)


def shades(count: int) -> list[Any]:
    """Light to dark, for categories that have an order."""
    return list(colormaps["Blues"](np.linspace(0.22, 0.92, count)))


def stacked(ax: Axes, place: float, shares: pd.DataFrame, ranks: Iterable[int], count: int) -> None:
    """One bar split into shares. `ranks` places each share among `count` ordered categories."""
    left = 0.0
    for share, rank in zip(shares["estimate"], ranks, strict=True):
        ax.barh(place, share, 0.8, left, color=shades(count)[rank], edgecolor="white")
        if share >= 0.05:
            colour = "white" if rank >= count / 2 else INK
            ax.text(left + share / 2, place, f"{share:.0%}", ha="center", va="center", color=colour, fontsize=9)
        left += share
    ax.set_xlim(0, 1)
    ax.xaxis.set_major_formatter(PercentFormatter(1.0))


def stacked_legend(ax: Axes, names: Sequence[object], title: str = "") -> None:
    """The legend for bars drawn with `stacked`."""
    legend(ax, [Patch(color=shade) for shade in shades(len(names))], names, title)


def lines(ax: Axes, table: pd.DataFrame, x: str, label: str, *, by: str | None = None, percent: bool = True) -> None:
    """Lines with interval bands over the numeric column `x`, one for each entry of the column `by`."""
    groups = _groups(table, by)
    handles = []
    for index, (_, unsorted) in enumerate(groups):
        rows, colour = unsorted.sort_values(x), PALETTE[index % len(PALETTE)]
        marker = "osD^vPX*"[index % 8] if len(rows) <= 25 else ""
        handles += ax.plot(rows[x], rows["estimate"], marker=marker, markersize=4.5, color=colour)
        ax.fill_between(rows[x], rows["low"], rows["high"], color=colour, alpha=0.18, linewidth=0)
    ax.set_xlabel(plain(x))
    if pd.api.types.is_integer_dtype(table[x]):
        ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    _scale(ax, "y", label, percent)
    if by:
        legend(ax, handles, [name for name, _ in groups], by)


def heat_map(ax: Axes, table: pd.DataFrame, x: str, y: str, label: str, *, percent: bool = True) -> None:
    """A grid of estimates with their half-widths. Cell (i, j) lies at the i-th `x` and the j-th `y` of the table.

    If the table has a column `even`, the colours show how far each estimate lies above or below that.
    """
    across, up = list(dict.fromkeys(table[x])), list(dict.fromkeys(table[y]))
    values = np.full((len(up), len(across)), np.nan)
    places = [(up.index(b), across.index(a)) for a, b in zip(table[x], table[y], strict=True)]
    for place, value in zip(places, table["estimate"] - table.get("even", 0), strict=True):
        values[place] = value
    reach = max(np.nanmax(np.abs(values)), 0.2 if percent else 1e-9) if "even" in table else 0
    colours: dict[str, Any] = {"cmap": "RdBu", "vmin": -reach, "vmax": reach} if reach else {"cmap": "Blues"}
    image = ax.imshow(values, origin="lower", aspect="auto", **colours)
    scale, unit = (100, "%") if percent else (1, "")
    for (row, column), cell in zip(places, table.itertuples(), strict=True) if len(table) <= 120 else ():
        if np.isnan(value := values[row, column]):
            continue
        digits = (0 if reach else 1) if percent else 2  # a wide grid of pairings must fit a phone
        text = f"{_number(cell.estimate * scale, digits)}{unit}\n±{_number((cell.high - cell.low) / 2 * scale, digits)}"
        is_dark = abs(value) > 0.6 * reach if reach else np.asarray(image.norm(value)) > 0.5
        colour = "white" if is_dark else INK
        ax.text(column, row, text, ha="center", va="center", color=colour, fontsize=8 if len(table) <= 50 else 6)
    ax.set_xticks(range(len(across)), [plain(name) for name in across])
    ax.set_yticks(range(len(up)), [plain(name) for name in up])
    ax.set(xlabel=plain(x), ylabel=plain(y))
    ax.figure.colorbar(image, ax=ax, label=plain(label), format=PercentFormatter(1.0) if percent else None)


def limit(ax: Axes, text: str, *, x: float | None = None, y: float | None = None) -> None:
    """A labelled dashed line for a printed limit or a target."""
    style: dict[str, Any] = {"color": LIMIT, "fontsize": 9, "textcoords": "offset points", "va": "bottom"}
    if x is not None:
        ax.axvline(x, color=LIMIT, linestyle="--", linewidth=1.2)
        ax.annotate(plain(text), (x, 1), (0, 2), xycoords=("data", "axes fraction"), ha="center", **style)
    if y is not None:
        ax.axhline(y, color=LIMIT, linestyle="--", linewidth=1.2)
        ax.annotate(plain(text), (0, y), (4, 2), xycoords=("axes fraction", "data"), **style)
