"""Each source's share as a bar, with the setup's apart."""

import pandas as pd
from matplotlib.axes import Axes

from sim.analysis.luck.measure import Luck
from sim.kit import charts

MOST_BARS = 24


def _bars(found: Luck) -> pd.DataFrame:
    shares = [(charts.wrapped(name), *each.share[:3]) for name, each in found.shares.items()][:MOST_BARS]
    rows = [*shares, ("The setup alone\n(overlaps the others)", *found.setups.share[:3])]
    return pd.DataFrame(rows, columns=["source", "estimate", "low", "high"]).fillna(0)


def size(found: Luck) -> tuple[float, float]:
    return 6.5, 1.2 + 0.33 * len(_bars(found))


def draw(found: Luck, ax: Axes) -> None:
    bars = _bars(found)
    charts.bars(ax, bars, "source", charts.wrapped(f"Share of the variance in {found.metric.label}", 60))
    ax.patches[-1].set_facecolor(charts.GREY)
    ax.axhline(len(bars) - 1.5, color=charts.GREY, linewidth=0.8)
    ax.set_xlim(left=0)
