"""A control for each dial, which always shows the value that is played."""

import math
from collections.abc import Callable
from typing import Any

import ipywidgets
import traitlets

from sim.engines.plan import Plan
from sim.inputs.dials import as_typed
from sim.kit.declaring.dials import Choice, Dial, Number, Switch, Table, Whole
from sim.kit.phrases import capital
from sim.scenario.policies import read_policy
from sim.scenario.registry import policies_of

SAME_POLICY = "as given"
HEADINGS = {"lever": "What you can print", "audience": "Who is playing"}
FOLDED = "Unknowns and definitions"
BESIDE = "boardsim-beside"  # the class of a box for typing, where it stands beside a slider or a menu


class _Stretching(traitlets.HasTraits):
    """A slider that is given a value beyond its ends grows. Others would quietly take the nearest end."""

    min: Any
    max: Any

    @traitlets.validate("value")
    def _validate_value(self, proposal: Any) -> Any:
        self.min, self.max = min(self.min, proposal["value"]), max(self.max, proposal["value"])
        return proposal["value"]


class _IntSlider(_Stretching, ipywidgets.IntSlider):  # type: ignore[misc]
    pass


class _FloatSlider(_Stretching, ipywidgets.FloatSlider):  # type: ignore[misc]
    pass


class Controls:
    """`by_name` maps dials, and "policy", to widgets. `moved(name, value)` is called when a person moves one.

    The value is None if they go back to what was given. What is typed goes as it is to the reader of dials, which
    knows "80%" and "0,8". None of these dials takes a path.
    """

    def __init__(self, plan: Plan, moved: Callable[[str, Any], None]) -> None:
        self.game, self._moved, self._showing = plan.game, moved, False
        self._dials = {name: dial for name, dial in plan.game.all_dials.items() if not isinstance(dial, Table)}
        self._singles = {name: made for name, dial in self._dials.items() if (made := _single(dial))}
        self.typed = {
            name: ipywidgets.Text(continuous_update=False, **_look(dial)) for name, dial in self._dials.items()
        }
        self.policies = [name for name in policies_of(plan.game) if not read_policy(plan.game, name).looks_ahead]
        self._policy = ipywidgets.Dropdown(options=[SAME_POLICY, *self.policies], description="How they play")
        self.show(plan, {})
        self.by_name = {name: self._widget(name, plan.values[name]) for name in self._dials} | {"policy": self._policy}
        for name, widget in [*self._singles.items(), *self.typed.items(), ("policy", self._policy)]:
            widget.observe(lambda change, name=name: self._changed(name, change["new"]), names="value")

    def _changed(self, name: str, value: Any) -> None:
        if not self._showing:
            is_cleared = name in self._singles and isinstance(value, str) and not value.strip()
            self._moved(name, None if is_cleared or (name, value) == ("policy", SAME_POLICY) else value)

    def _widget(self, name: str, value: Any) -> Any:
        single = self._singles.get(name)
        fits = single and not isinstance(value, tuple) and value in getattr(single, "options", [value])
        return single if fits else self.typed[name]

    def _with_role(self, *roles: str) -> list[Any]:
        dials = [name for name, dial in self._dials.items() if dial.role in roles]
        return [_row(*(kind[name] for kind in (self._singles, self.typed) if name in kind)) for name in dials]

    def panes(self) -> list[Any]:
        """Levers, then the audience, then the rest folded away."""
        panes = []
        for role, heading in HEADINGS.items():
            rows = self._with_role(role) + ([_row(self._policy)] if role == "audience" else [])
            panes += [ipywidgets.HTML(f"<h3>{heading}</h3>"), *rows] if rows else []
        return [
            *panes,
            ipywidgets.Accordion([ipywidgets.VBox(self._with_role("unknown", "definition"))], titles=[FOLDED]),
        ]

    def show(self, plan: Plan, changes: dict[str, Any], *, refused: bool = False) -> None:
        """Move every control to the plan's value, since one dial may change another's default.

        If the `changes` were `refused`, those are shown as they were given, so that they can be mended.
        """
        self._showing = True
        try:
            for name, dial in self._dials.items():
                if refused and name in changes:
                    self.typed[name].value = as_typed(changes[name])
                elif name in plan.values:
                    self._show_dial(dial, name, plan.values[name])
            self._policy.value = changes["policy"] if changes.get("policy") in self.policies else SAME_POLICY
        finally:
            self._showing = False

    def _show_dial(self, dial: Dial[Any], name: str, value: Any) -> None:
        text, single, shown = self.typed[name], self._singles.get(name), self._widget(name, value)
        is_number = isinstance(dial, Whole | Number)
        text.value, text.placeholder = ("", "by seat") if shown is single and not is_number else (as_typed(value), "")
        if shown is not text:
            if isinstance(dial, Whole | Number):
                _fit(shown, dial, value)
            shown.value = value
        if single:
            single.layout.display = None if shown is single else "none"
        text.layout.display = None if shown is text or is_number or dial.per_seat else "none"
        (text.add_class if shown is single else text.remove_class)(BESIDE)


def _row(*widgets: Any) -> Any:
    return ipywidgets.HBox(widgets).add_class("boardsim-dial")


def _look(dial: Dial[Any]) -> dict[str, Any]:
    each = " For a value for each seat, type them with semicolons between." if dial.per_seat else ""
    return {"description": capital(dial.label.removeprefix("the ")), "tooltip": f"{dial.name}: {dial.about}{each}"}


def _single(dial: Dial[Any]) -> Any:
    if isinstance(dial, Switch):
        return ipywidgets.Checkbox(indent=False, **_look(dial))
    if isinstance(dial, Choice):
        return ipywidgets.Dropdown(options=list(dial.options), **_look(dial))
    if isinstance(dial, Whole):
        return _IntSlider(min=0, max=0, continuous_update=False, **_look(dial))
    if isinstance(dial, Number):
        return _FloatSlider(min=0, max=0, readout_format=".3g", continuous_update=False, **_look(dial))
    return None


def _fit(slider: Any, dial: Whole | Number, value: float) -> None:
    """A dial's limits may lie far beyond any value worth dragging to. A slider grows when a value needs it to."""
    if dial.low <= slider.min < slider.max <= dial.high and slider.min <= value <= slider.max:
        return
    reach = max(3 * max(abs(value), *map(abs, dial.source.between or (0,))), 1)
    low, high = max(dial.low, -reach), min(dial.high, reach)
    slider.value = value
    slider.min, slider.max = low, high
    if isinstance(dial, Number) and high > low:
        slider.step = 10 ** math.floor(math.log10((high - low) / 50))
