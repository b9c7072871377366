"""The menu of metrics, which follows the setting: more players bring more seats, and other rules other columns."""

from collections.abc import Callable

import ipywidgets

from sim.engines.plan import Plan
from sim.execution.metrics import Metric, find_metric, metrics_of
from sim.kit.phrases import capital


class MetricMenu:
    """It shows the game's headline until another metric is `wanted`, and whenever the setting lacks that one."""

    def __init__(self, wanted: str | None, chosen: Callable[[], None]) -> None:
        self.wanted, self._chosen, self._showing = wanted, chosen, False
        self.widget = ipywidgets.Dropdown(description="Show").add_class("boardsim-metric")
        self.widget.observe(lambda change: None if self._showing else self._choose(change["new"]), names="value")

    def _choose(self, name: str) -> None:
        self.wanted = name
        self._chosen()

    def show(self, plan: Plan) -> str:
        """Gives the metric that is shown."""
        aims = plan.game.aims(plan.dials) if plan.game.aims else ()
        usual = [name for name, metric in metrics_of(plan.columns).items() if metric.printed]
        wanted = find_metric(plan.columns, self.wanted) if self.wanted else None
        names = [plan.headline[0], *(aim.metric for aim in aims), *usual, *([wanted.name] if wanted else [])]
        found = (find_metric(plan.columns, name) for name in names)
        labels = {each.name: capital(each.label) for each in found if each and not _is_foregone(plan, each)}
        shown = wanted.name if wanted and wanted.name in labels else next(iter(labels))
        options = tuple((label, name) for name, label in labels.items())
        self._showing = True
        try:
            if self.widget.options != options:
                self.widget.options = options
            self.widget.value = shown
        finally:
            self._showing = False
        return shown


def _is_foregone(plan: Plan, metric: Metric) -> bool:
    """In a game for rivals, someone who plays alone beats nobody. Its headline is then something else."""
    is_standing = metric.column.kind == "winner" or bool(metric.standings)
    return plan.seats == 1 and plan.competitive and is_standing and not {"win_0", "payoff_0"} & set(plan.headline)
