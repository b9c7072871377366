"""The learning curve."""

from matplotlib.axes import Axes

from sim.analysis.core.contests import even_share
from sim.kit import charts
from sim.learning.measure import Learning, estimates

SIZE = (7.0, 3.6)


def draw(found: Learning, ax: Axes) -> None:
    metric, rotates = found.judged_by.metric, found.judged_by.rotates
    label = charts.wrapped(metric.axis + (f" against {found.curve_rival}" if rotates else ""), 36)
    curve = estimates(found.curve, "Games of self-play").reset_index()
    charts.lines(ax, curve, "Games of self-play", label, percent=metric.is_rate)
    standing = found.own.get(found.curve_rival, found.at_random)
    if not rotates:
        charts.limit(ax, found.curve_rival, y=standing.theirs.estimate)
    elif metric.is_rate:
        charts.limit(ax, "even play", y=even_share(standing.own, standing.theirs, found.plan.seats))
    ax.set_xlim(left=0)
