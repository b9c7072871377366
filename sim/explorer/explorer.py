"""Controls for a game's dials, and an answer that follows them. Jupyter and `boardsim explore` show the same one."""

import functools
import html
import threading
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import ipywidgets
import pandas as pd
from matplotlib.axes import Axes

from sim.analysis.core.wording import chosen_metric
from sim.execution.executor import Executor
from sim.execution.metrics import find_metric, metrics_of
from sim.execution.sizing import DefaultGameCount
from sim.explorer import sheets
from sim.explorer.answer import Games, answer, stages
from sim.explorer.controls import SAME_POLICY, Controls
from sim.explorer.latest import DRAWING, Latest
from sim.explorer.stepping import Stepping
from sim.kit.declaring.dials import Table
from sim.kit.errors import InputError, JobError
from sim.kit.finding import Finding
from sim.kit.phrases import capital, listed
from sim.scenario.planning import changed, default_of, make_plan
from sim.scenario.scenario import Scenario, plan_of, scenario_of

GAMES = DefaultGameCount(5_000)
OLD = "boardsim-old"
STYLE = """<style>
.boardsim-old { opacity: 0.35; }
.boardsim-explorer .widget-label { white-space: normal; line-height: 1.1; align-self: center; height: auto; }
.boardsim-explorer .widget-html-content { line-height: 1.4; }
</style>"""


class Explorer:
    """`.controls` maps dials to their widgets. `.scenario`, `.table`, `.plot()` and `str()` follow them.

    Games are played in the background, and those attributes wait for the answer.
    """

    def __init__(
        self,
        scenario: Scenario,
        executor: Executor,
        metric: str | None,
        reload: Callable[[], Scenario] | None = None,
        files: Sequence[str] = (),
    ) -> None:
        """`reload` gives the scenario anew when one of its tables' files, or of `files`, is saved."""
        plan = plan_of(scenario)
        self.scenario = self._base = scenario
        self._executor, self._start = executor, Games(plan, executor)
        self._reload, self._files = reload or functools.partial(sheets.read_again, scenario), files
        self._changes: dict[str, Any] = {}
        self._freed: set[str] = set()  # dials that the scenario sets, and that now follow their defaults
        self._lock, self._latest = threading.RLock(), Latest()
        self._asked, self._unread = 0, ""
        self._outcome: Finding | Exception | None = None

        self._controls, self._sheets = Controls(plan, self._moved), sheets.Sheets(plan, self._received)
        self._stepping = Stepping(scenario, executor.seed)
        self.controls = self._controls.by_name
        self._metric = self._metric_menu(chosen_metric(plan, metric).name)
        self._box = self._laid_out()
        self._update()
        sheets.watch(self._watched, self._saved)

    def _metric_menu(self, first: str) -> Any:
        plan = self._start.plan
        aims = plan.game.aims(plan.dials) if plan.game.aims else ()
        usual = [name for name, metric in metrics_of(plan.columns).items() if metric.printed]
        found = (find_metric(plan.columns, name) for name in (first, *(aim.metric for aim in aims), *usual))
        labels = {metric.name: capital(metric.label) for metric in found if metric}
        menu = ipywidgets.Dropdown(options=[(label, name) for name, label in labels.items()], description="Show")
        menu.layout.width = "98%"
        menu.observe(lambda _: self._update(), names="value")
        return menu

    def _laid_out(self) -> Any:
        self._words, self._small, self._note, self._download = (ipywidgets.HTML() for _ in range(4))
        self._picture = ipywidgets.Image(format="png", layout={"width": "100%", "max_width": "660px"})
        self._free = ipywidgets.Button(description="Use the defaults", layout={"display": "none"})
        self._free.on_click(lambda _: self._let_follow())
        reset = ipywidgets.Button(description="Start again")
        reset.on_click(lambda _: self._reset())
        tabs = ipywidgets.Tab(
            [ipywidgets.VBox([self._metric, self._picture, self._small]), self._stepping.pane, self._sheets.pane],
            titles=["Chart", "One game", "Tables"],
        )
        tabs.observe(lambda change: self._stepping.open(change["new"] == 1), names="selected_index")
        self._tabs = tabs
        title = ipywidgets.HTML(f"{STYLE}<h3 style='margin:0'>{html.escape(self._start.plan.game.title)}</h3>")
        left = ipywidgets.VBox(self._controls.panes(), layout={"max_height": "610px", "overflow": "hidden auto"})
        right = [self._words, self._note, self._free, tabs]
        columns = [
            ipywidgets.VBox([title, left, ipywidgets.HBox([reset, self._download])], layout={"flex": "2 1 340px"}),
            ipywidgets.VBox(right, layout={"flex": "3 1 400px", "min_width": "0", "padding": "0 0 0 12px"}),
        ]
        return ipywidgets.HBox(columns, layout={"flex_flow": "row wrap"}).add_class("boardsim-explorer")

    def _moved(self, name: str, value: Any) -> None:
        with self._lock:
            self._changes[name] = value
            if name == "policy" and value == SAME_POLICY:
                del self._changes[name]
            self._update(name)

    def _received(self, table: Table[Any], name: str, content: bytes) -> None:
        with self._lock:
            try:
                self._changes[table.name] = sheets.uploaded(table, name, content)
            except InputError as error:
                self._refuse(error)
            else:
                self._update()

    def _watched(self) -> list[str]:
        return [*self._files, *(rows.file for rows in sheets.files_of(plan_of(self._base)).values())]

    def _saved(self) -> None:
        with self._lock:
            try:
                before, self._base, self._unread = plan_of(self._base).given, self._reload(), ""
            except InputError as error:
                self._unread = str(error)
            else:
                # What was just saved is newer than any upload or slider for the same dial.
                now = plan_of(self._base).given
                edited = {name for name in now if now[name] != before.get(name)}
                self._changes = {name: value for name, value in self._changes.items() if name not in edited}
                self._freed -= edited
            self._update()

    def _reset(self) -> None:
        with self._lock:
            self._changes, self._freed = {}, set()
            self._update()

    def _let_follow(self) -> None:
        with self._lock:
            pinned = self._pinned()
            self._freed |= set(pinned)
            self._changes = {name: value for name, value in self._changes.items() if name not in pinned}
            self._update()

    def _pinned(self) -> list[str]:
        """The dials that are set, and whose defaults have moved since the start: a Stormy track on a Calm night."""
        start, now, dials = self._start.plan, plan_of(self.scenario), self._start.plan.game.all_dials
        return [
            name
            for name in now.given
            if name in dials
            and (default := default_of(now.game, dials[name], now.values)) != now.values[name]
            and default != default_of(now.game, dials[name], start.values)
        ]

    def _update(self, moved: str = "") -> None:
        with self._lock:
            try:
                if self._unread:
                    raise InputError(self._unread)
                base = plan_of(self._base)
                if self._freed:
                    given = {name: value for name, value in base.given.items() if name not in self._freed}
                    base = make_plan(base.reference, base.game, given, base.chosen)
                plan = changed(base, self._changes) if self._changes else base
            except InputError as error:
                self._refuse(error)
                return
            dial = plan.game.all_dials.get(moved)
            if dial and moved not in base.given and plan.values[moved] == default_of(plan.game, dial, plan.values):
                del self._changes[moved]  # back at its default, it follows the other dials again
                plan = changed(base, self._changes)
            self.scenario = scenario_of(plan)
            self._dim()
            self._latest.do(functools.partial(self._play, self.scenario, self._metric.value, self._asked))
            self._controls.show(plan, own_policy="policy" in self._changes)
            self._show_pinned()
            self._sheets.show(plan)
            self._stepping.follow(self.scenario)

    def _dim(self) -> None:
        self._asked += 1
        for widget in (self._words, self._picture, self._small, self._download):
            widget.add_class(OLD)
        self._words.value = self._words.value or "<p>Playing. The first time, the rules are compiled too.</p>"

    def _refuse(self, error: Exception) -> None:
        self._dim()
        self._latest.do(lambda: None)
        self._words.value = f'<p style="color:#B3261E;white-space:pre-wrap">{html.escape(str(error))}</p>'
        self._words.remove_class(OLD)

    def _show_pinned(self) -> None:
        labels = [self._start.plan.game.all_dials[name].label for name in self._pinned()]
        words = f"Still as set, though the usual value has changed with these settings: {listed(labels)}."
        self._note.value = f'<p style="color:#8A5A00;margin:0">{html.escape(words)}</p>' if labels else ""
        self._free.layout.display = None if labels else "none"

    def _play(self, scenario: Scenario, metric: str, asked: int) -> None:
        at_start = scenario == scenario_of(self._start.plan)
        now = self._start if at_start else Games(plan_of(scenario), self._executor)
        for count in stages(self._executor.games):
            try:
                finding = answer(now, None if at_start else self._start, metric, count, self._executor.seed)
            except (InputError, JobError) as error:
                with self._lock:
                    if asked == self._asked:
                        self._outcome = error
                        self._refuse(error)
                return
            rough = "" if count == self._executor.games else f" <small>From {count:,} games so far.</small>"
            words = (
                f'<p style="font-size:1.25em;margin:0;min-height:4.2em"><b>{html.escape(str(finding))}</b>{rough}</p>'
            )
            # The words go first, since drawing takes longer than the first games do.
            if not self._put(asked, {self._words: words, self._small: f"<small>{html.escape(finding.detail)}</small>"}):
                return
            self._outcome = finding
            with DRAWING:
                picture = finding._png()
            self._put(asked, {self._picture: picture})
        self._put(asked, {self._download: sheets.download_link(scenario)})

    def _put(self, asked: int, values: dict[Any, Any]) -> bool:
        """Show these, unless something else has been asked for since."""
        with self._lock:
            for widget, value in values.items() if asked == self._asked else ():
                widget.value = value
                widget.remove_class(OLD)
            return asked == self._asked

    @property
    def _finding(self) -> Finding:
        self._latest.wait()
        if not isinstance(self._outcome, Finding):
            raise self._outcome or InputError("No setting has been played. Move the controls to one that is valid.")
        return self._outcome

    @property
    def table(self) -> pd.DataFrame:
        """Every metric of the current setting, as `Result.summary` gives them."""
        return self._finding.table

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the chosen metric's chart."""
        return self._finding.plot(ax)

    def __str__(self) -> str:
        return str(self._finding)

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        # Where widgets cannot run, as in the report, the chart is shown as it stands.
        return {**self._box._repr_mimebundle_(), **self._finding._repr_mimebundle_()}


def quiet_executor(scenario: Scenario, games: Any, seed: int | None, jobs: int | None) -> Executor:
    executor = Executor.checked(games, seed, jobs, None, plan=plan_of(scenario), variants=2)
    return replace(executor, workers=replace(executor.workers, quiet=True))


def explore(
    scenario: Scenario,
    games: int = GAMES,
    *,
    metric: str | None = None,
    seed: int | None = None,
    jobs: int | None = None,
) -> Explorer:
    """Controls for a game's dials in Jupyter, with an answer that follows them.

    Parameters
    ----------
    scenario : Scenario
        The starting point. Tables that came from files are read again whenever those are saved.
    games : int
        The games behind a finished answer. Every setting plays the same deals.
    metric : str, optional
        The one to show first. By default, the game's headline.
    seed, jobs
        As in `sim.run`.

    Returns
    -------
    Explorer
        Leave it as a cell's last line to show it. `.scenario` is the current setting, and `.table` its metrics.

    Examples
    --------
    >>> explorer = sim.explore(sim.Scenario("echo"), 200, seed=1)
    >>> explorer.controls["accuracy"].value = 1
    >>> float(explorer.table.loc["won", "estimate"])
    1.0
    """
    explorer = Explorer(scenario, quiet_executor(scenario, games, seed, jobs), metric)
    explorer.table  # noqa: B018 - a setting that cannot be played is an error here, and the first answer is ready
    return explorer
