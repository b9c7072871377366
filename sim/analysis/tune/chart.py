"""What `tune` found, as a panel for each target: a row for each way, and the band shaded."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from sim.analysis.tune.measure import Tuned
from sim.analysis.tune.words import change, group, in_share
from sim.kit import charts
from sim.kit.phrases import capital


def _dots(found: Tuned) -> pd.DataFrame:
    rows = []
    for way in [*([found.now] if found.best.settings else []), *found.ways, *found.separate]:
        alone = "" if way.alone is None else f"{group(found, way.alone)} alone: "
        label = charts.wrapped(capital(alone + change(way).removeprefix("changing ") + in_share(way)), 28)
        rows += [
            (label, capital(group(found, case)), target.metric.name, figure.estimate, *ends)
            for case, target, figure, ends in way.readings
        ]
    return pd.DataFrame(rows, columns=["way", "group", "metric", "estimate", "low", "high"])


def size(found: Tuned) -> tuple[float, float]:
    return 6.5, 1.5 + sum(0.4 + 0.18 * way.count("\n") for way in set(_dots(found)["way"]))


def draw(found: Tuned, ax: Axes) -> None:
    dots, panels, count = _dots(found), [ax], len(found.targets)
    if count > 1:
        ax.set_axis_off()
        panels = [charts.axes(ax.inset_axes((at / count, 0, 0.9 / count, 1)), (0, 0)) for at in range(count)]
    for panel, target in zip(panels, found.targets, strict=True):
        handles = charts.dots(panel, dots[dots["metric"] == target.metric.name], "way", by="group")
        charts.band(panel, target.low, target.high, "target")
        panel.tick_params(labelleft=panel is panels[0])
        panel.set_xlabel(charts.plain(charts.wrapped(target.metric.axis, 44 // count)))
        panel.xaxis.set_major_locator(MaxNLocator(max(2, 6 // count), steps=[1, 2, 5, 10]))
        if target.metric.is_rate:
            panel.xaxis.set_major_formatter(lambda share, _: f"{100 * share:.6g}%")
    if found.cases[1:]:
        names = [charts.plain(name) for name in dict.fromkeys(dots["group"])]
        ax.legend(handles, names, frameon=False, loc="lower right", bbox_to_anchor=(1, 1.06), ncols=2)
