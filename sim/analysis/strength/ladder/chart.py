"""A ladder as bars."""

from matplotlib.axes import Axes

from sim.analysis.strength.ladder.measure import Ladder
from sim.analysis.strength.ladder.words import against
from sim.engines.standings import seat_columns
from sim.kit import charts


def size(ladder: Ladder) -> tuple[float, float]:
    return 6.5, 1.3 + 0.38 * len(ladder.rungs)


def draw(ladder: Ladder, ax: Axes) -> None:
    table = ladder.table().assign(policy=[charts.wrapped(rung.words.replace('"', "")) for rung in ladder.rungs])
    label = charts.wrapped(ladder.metric.axis + against(ladder), 48)
    charts.bars(ax, table, "policy", label, percent=ladder.metric.is_rate)
    if ladder.judged_by.rotates:
        in_teams = seat_columns(ladder.base.columns, "team") or seat_columns(ladder.base.columns, "payoff")
        if ladder.metric.name == "payoff" and not in_teams:
            charts.limit(ax, "even", x=1 / ladder.base.seats)
        else:
            charts.limit(ax, "as the others play", x=ladder.strength[ladder.usual].estimate)
