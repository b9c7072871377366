"""The chance of winning through the first few games."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from sim.analysis.drama.measure import Tension
from sim.kit import charts


def draw(found: Tension, ax: Axes) -> None:
    curves, contest = found.curves, found.is_contest
    handles = []
    for chances in curves.values():
        followed = chances[:, chances[-1].argmax() if contest else 0]
        handles += ax.plot(np.arange(len(followed)), followed, linewidth=1.5, marker="o", markevery=[-1], markersize=5)
    label = "The winner's chance" if contest else "Chance of winning"
    ax.set(xlabel="Turns played", ylabel=label, ylim=(-0.03, 1.03))
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.yaxis.set_major_formatter(PercentFormatter(1.0))
    ax.grid(axis="y", color=charts.FAINT)
    ties = {game: ", tied" if 0 < chances[-1].max() < 1 else "" for game, chances in curves.items()}
    charts.legend(ax, handles, [f"Game {game}{tied}" for game, tied in ties.items()])
