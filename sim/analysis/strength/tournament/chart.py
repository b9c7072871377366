"""A round robin as a heat map."""

from matplotlib.axes import Axes

from sim.analysis.strength.tournament.measure import RoundRobin
from sim.kit import charts

LONGEST_TICK = 9  # characters on one line


def _tick(name: str) -> str:
    return name if len(name) <= LONGEST_TICK else name.replace(":", ":\n", 1).replace(",", ",\n")


def size(results: RoundRobin) -> tuple[float, float]:
    return 6.0, 2.2 + 0.5 * len(results.entrants)


def draw(results: RoundRobin, ax: Axes) -> None:
    table, is_share = results.table(), results.is_share
    ticks = table.assign(policy=table["policy"].map(_tick), rival=table["rival"].map(_tick))
    charts.heat_map(ax, ticks, "rival", "policy", "Share of wins" if is_share else "Mean payoff", percent=is_share)
    ax.invert_yaxis()
    ax.set(xlabel="Against", ylabel="Strategy")
    if ticks["rival"].nunique() > 3:
        ax.tick_params(axis="x", labelrotation=90)
