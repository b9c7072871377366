"""The charts of plain games: their endings, their lengths and their seats; and of a mended table."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from sim.analysis.cards.components import chart as row_chart
from sim.analysis.cards.components.measure import RowRanking
from sim.analysis.cards.price.measure import Prices
from sim.analysis.diagnose.overview import Endings, Length, Seats
from sim.kit import charts
from sim.kit.intervals import Estimate
from sim.kit.phrases import capital, player

MOST_BINS = 40


def endings_table(found: Endings) -> pd.DataFrame:
    """Draws are parted from the other finished games, where those have no endings of their own."""
    shares = {"stopped unfinished" if name == "truncated" else name: each for name, each in found.outcomes.items()}
    if found.draws and found.draws.estimate:
        shares["of those, drawn"] = found.draws
    return pd.DataFrame([(name, *each) for name, each in shares.items()], columns=["ending", *Estimate._fields])


def seats_table(found: Seats) -> pd.DataFrame:
    rows = [(capital(player(seat).removeprefix("the ")), *each) for seat, each in enumerate(found.shares)]
    return pd.DataFrame(rows, columns=["seat", *Estimate._fields])


def length_table(found: Length) -> pd.DataFrame:
    turns, games = np.unique(found.turns, return_counts=True)
    return pd.DataFrame({"turns": turns, "share": games / games.sum()})


def size_of_bars(table: pd.DataFrame) -> tuple[float, float]:
    return 6.5, 1.1 + 0.36 * len(table)


def draw_endings(found: Endings, ax: Axes) -> None:
    charts.bars(ax, endings_table(found), "ending", "Share of games")


def draw_seats(found: Seats, ax: Axes) -> None:
    charts.bars(ax, seats_table(found), "seat", "Share of the wins, with draws split")
    charts.limit(ax, "even", x=found.even)


def draw_length(found: Length, ax: Axes) -> None:
    turns = found.turns
    width = int(np.ptp(turns)) // MOST_BINS + 1
    edges = np.arange(turns.min(), turns.max() + width + 1, width) - 0.5
    ax.hist(turns, edges.tolist(), weights=np.full(len(turns), 1 / len(turns)), rwidth=0.9)
    charts.limit(ax, "the middle game", x=found.middle)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    ax.yaxis.set_major_formatter(PercentFormatter(1.0, decimals=0))
    ax.set(xlabel="Turns", ylabel="Share of finished games")
    ax.grid(axis="y", color=charts.FAINT)


def draw_mended(ranking: RowRanking, found: Prices, ax: Axes) -> None:
    """The ranking, with where each new price takes its row."""
    rows = found.changed[np.isfinite(found.changed["worth_after"].astype(float))]
    mended = {str(name): (f"{row.now:g} → {row.fair:g}", row.worth_after) for name, row in rows.iterrows()}
    row_chart.draw(ranking, ax, mended)
