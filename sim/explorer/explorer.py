"""The workbench, put together. Jupyter and `boardsim explore` show the same one."""

import contextlib
import functools
import html
import threading
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import ipywidgets
import pandas as pd
import pydantic
from matplotlib.axes import Axes

from sim.analysis.core.wording import chosen_metric
from sim.engines.plan import Plan
from sim.execution.executor import Executor
from sim.execution.sizing import DefaultGameCount
from sim.explorer import following
from sim.explorer.answer import Games, answer, stages
from sim.explorer.controls import Controls
from sim.explorer.latest import DRAWING, Latest, message_of
from sim.explorer.metric_menu import MetricMenu
from sim.explorer.panel import OLD, Line, Panel, rendered
from sim.explorer.playing import KeptPlaying, Playing
from sim.explorer.setting import KeptSetting, Setting, is_same
from sim.explorer.sheets import Sheets
from sim.explorer.stepping import Stepping
from sim.kit.errors import InputError
from sim.kit.finding import Finding
from sim.kit.phrases import listed
from sim.scenario.keeping import as_download, whole_scenario
from sim.scenario.scenario import Scenario, plan_of, scenario_of

GAMES = DefaultGameCount(5_000)
TABS = ("Chart", "Sheets", "Watch a game", "Play it yourself")
LEARNING = "A learned player first trains on these rules and numbers, which can take a few minutes."


class Kept(pydantic.BaseModel):
    """What a browser's tab keeps over a reload."""

    setting: KeptSetting
    playing: KeptPlaying
    metric: str | None
    tab: int = pydantic.Field(ge=0, lt=len(TABS))
    sheet: str


class Explorer:
    """`.controls` maps dials to their widgets. `.scenario`, `.table`, `.plot()` and `str()` follow them.

    Games are played in the background, and those attributes wait for the answer. They raise InputError while a control
    has a value that the game refuses.
    """

    def __init__(
        self,
        scenario: Scenario,
        executor: Executor,
        metric: str | None,
        reload: Callable[[], Scenario] | None = None,
        files: Sequence[str] = (),
        page: str = "",
    ) -> None:
        """`reload` gives the scenario anew when one of its files, or of `files`, is saved.

        `page` is the name under which a browser keeps the settings, where a reload would lose them.
        """
        plan = plan_of(scenario)
        self._setting, self._executor, self._start = Setting(scenario), executor, Games(plan, executor)
        self._reload, self._files = reload or functools.partial(following.read_again, scenario), files
        self._lock, self._latest = threading.RLock(), Latest()
        self._asked, self._played = 0, ("", plan)
        self._outcome: Finding | Exception | None = None

        self._controls = Controls(plan, self._moved)
        self.controls = dict(self._controls.by_name)
        self._menu = MetricMenu(metric and chosen_metric(plan, metric).name, self._update)
        self._sheets = Sheets(self._setting, executor, self._lock, self._update)
        self._stepping = Stepping(self._setting, executor, self._lock)
        self._playing = Playing(self._setting, self._lock, self._keep)
        self._header = Panel(self._lock, {"reset": self._reset, "download": self._download})
        self._line = Line(page, self._recall)
        self._box = self._laid_out()
        self._followed = [*files, *following.files_of(plan)]
        following.watch(self._watched, self._saved)
        self._update()

    def _laid_out(self) -> Any:
        self._words, self._small, self._note = (ipywidgets.HTML() for _ in range(3))
        self._picture = ipywidgets.Image(format="png").add_class("boardsim-chart")
        self._free = ipywidgets.Button(description="Use the defaults", layout={"display": "none"})
        self._free.on_click(lambda _: self._let_follow())
        chart = ipywidgets.VBox([self._menu.widget, self._picture, self._small])
        self._tabs = ipywidgets.Tab([chart, self._sheets.panel, self._stepping.panel, self._playing.panel], titles=TABS)
        self._tabs.observe(lambda _: self._opened(), names="selected_index")
        self._dials = ipywidgets.VBox(self._controls.panes()).add_class("boardsim-dials")
        said = ipywidgets.VBox([self._words, self._note, self._free]).add_class("boardsim-answer")
        top = ipywidgets.VBox([self._header, self._line]).add_class("boardsim-top")
        bench = ipywidgets.Box([top, said, self._dials, self._tabs]).add_class("boardsim-bench")
        return ipywidgets.Box([bench]).add_class("boardsim-explorer")

    def _opened(self) -> None:
        with self._lock:
            for place, opened in enumerate((self._sheets.open, self._stepping.open, self._playing.open), 1):
                opened(place == self._tabs.selected_index)
            self._keep()

    def _moved(self, name: str, value: Any) -> None:
        with self._lock:
            self._setting.changes[name] = value
            if value is None:
                del self._setting.changes[name]
            self._update(name)

    def _watched(self) -> list[str]:
        return self._followed

    def _saved(self) -> None:
        with self._lock:
            self._dim()
            self._setting.read_again(self._reload)
            base = self._setting.base
            self._followed = [*self._files, *following.files_of(base)]
            if base.game is not self._controls.game:
                self._controls = Controls(base, self._moved)
                self.controls.clear()
                self.controls.update(self._controls.by_name)
                self._dials.children = self._controls.panes()
            self._played = "", base
            self._update()

    def _reset(self) -> None:
        self._setting.reset()
        self._update()

    def _let_follow(self) -> None:
        with self._lock:
            self._setting.let_follow(self._setting.pinned(self._start.plan))
            self._update()

    def _download(self) -> None:
        """The setting as it is at this moment, zipped with any code of the user's."""
        try:
            suffix, content = as_download(whole_scenario(plan_of(self.scenario)))
        except InputError as error:
            self._show_header(str(error))
        else:
            self._header.offer(f"scenario{suffix}", content)

    def _keep(self) -> None:
        if self._line.key:
            self._line.memory = Kept(
                setting=self._setting.kept(),
                playing=self._playing.kept(),
                metric=self._menu.wanted,
                tab=self._tabs.selected_index,
                sheet=self._sheets.name,
            ).model_dump_json()

    def _recall(self, memory: str) -> None:
        # What another release kept may not fit, and the page then starts afresh.
        with self._lock, contextlib.suppress(pydantic.ValidationError):
            kept = Kept.model_validate_json(memory)
            self._setting.recall(kept.setting, self._controls.policies)
            self._menu.wanted, self._sheets.name = kept.metric, kept.sheet
            self._update()
            self._playing.recall(kept.playing)
            self._tabs.selected_index = kept.tab
            self._keep()

    def _update(self, moved: str = "") -> None:
        with self._lock:
            setting = self._setting
            setting.settle(moved)
            if setting.refusal:
                self._refuse(setting.refusal)
            elif (metric := self._menu.show(setting.plan)) != self._played[0] or not is_same(
                self._played[1], setting.plan
            ):
                self._dim()
                self._played = metric, setting.plan
                self._latest.do(functools.partial(self._play, setting.plan, metric, self._asked))
            self._controls.show(setting.plan, setting.changes, refused=bool(setting.refusal))
            self._show_header()
            self._show_notes()
            for tab in (self._sheets, self._stepping, self._playing):
                tab.show()
            self._keep()

    def _dim(self) -> None:
        self._asked += 1
        for widget in (self._words, self._picture, self._small):
            widget.add_class(OLD)
        self._words.value = self._words.value or "<p>Playing. The first time, the rules are compiled too.</p>"

    def _refuse(self, error: Exception) -> None:
        self._dim()
        self._latest.cancel()
        self._outcome, self._played = error, ("", self._setting.plan)
        self._words.value = f'<p class="problem" role="alert">{html.escape(message_of(error))}</p>'
        self._words.remove_class(OLD)

    def _show_header(self, error: str = "") -> None:
        setting = self._setting
        values = {"is_changed": setting.is_changed, "refused": bool(setting.refusal), "error": error}
        self._header.html = rendered("header.html", title=setting.base.game.title, **values)

    def _show_notes(self) -> None:
        plan = self._setting.plan
        labels = [plan.game.all_dials[name].label for name in self._setting.pinned(self._start.plan)]
        notes = [
            *plan.remarks,
            *([LEARNING] if any(part.is_learned and not part.player for part in plan.policy_parts) else []),
        ]
        if labels:
            notes.append(f"Still as set, though the usual value has changed with these settings: {listed(labels)}.")
        self._note.value = "".join(f'<p class="notice">{html.escape(note)}</p>' for note in notes)
        self._free.layout.display = None if labels else "none"

    def _play(self, plan: Plan, metric: str, asked: int) -> None:
        at_start = is_same(plan, self._start.plan)
        now = self._start if at_start else Games(plan, self._executor)
        try:
            for count in stages(self._executor.games):
                finding = answer(now, None if at_start else self._start, metric, count, self._executor.seed)
                rough = "" if count == self._executor.games else f" <small>From {count:,} games so far.</small>"
                words = f'<p class="tex2jax_ignore mathjax_ignore"><b>{html.escape(str(finding))}</b>{rough}</p>'
                small = f'<p class="hint tex2jax_ignore mathjax_ignore">{html.escape(finding.detail)}</p>'
                # The words go first, since drawing takes longer than the first games do.
                if not self._put(asked, finding, {self._words: words, self._small: small}):
                    return
                with DRAWING:
                    picture = finding._png()
                self._put(asked, finding, {self._picture: picture})
        except Exception as error:
            with self._lock:
                if asked == self._asked:
                    self._refuse(error)

    def _put(self, asked: int, finding: Finding, values: dict[Any, Any]) -> bool:
        """Show these, unless something else has been asked for since."""
        with self._lock:
            if asked != self._asked:
                return False
            self._outcome = finding
            for widget, value in values.items():
                widget.value = value
                widget.remove_class(OLD)
            return True

    @property
    def _finding(self) -> Finding:
        with self._lock:  # a file that was saved may be being read
            pass
        self._latest.wait()
        if not isinstance(self._outcome, Finding):
            raise self._outcome or InputError("No setting has been played. Move the controls to one that is valid.")
        return self._outcome

    @property
    def scenario(self) -> Scenario:
        """The current setting. While a saved file has a mistake, it is the one from before that."""
        with self._lock:
            if self._setting.refusal and not self._setting.unread:
                raise self._setting.refusal
            return scenario_of(self._setting.plan)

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
    """A workbench in Jupyter: controls with an answer that follows them, sheets to edit, and games to watch or play.

    Parameters
    ----------
    scenario : Scenario
        The starting point. Its sheets, rules and policies are read again whenever their files are saved.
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
