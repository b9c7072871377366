"""A control for each dial, which always shows the value that is played."""

import math
from collections.abc import Callable
from typing import Any

import ipywidgets

from sim.engines.plan import Plan
from sim.inputs.dials import brief
from sim.kit.declaring.dials import Choice, Dial, Number, Switch, Table, Whole
from sim.kit.phrases import capital
from sim.scenario.policies import read_policy
from sim.scenario.registry import policies_of

SAME_POLICY = "as given"
HEADINGS = {"lever": "What you can print", "audience": "Who is playing"}
FOLDED = "Unknowns and definitions"
LOOK: dict[str, Any] = {"style": {"description_width": "50%"}, "layout": {"width": "98%", "flex": "none"}}


class Controls:
    """`by_name` maps dials, and "policy", to widgets. `moved(name, value)` is called when a person moves one."""

    def __init__(self, plan: Plan, moved: Callable[[str, Any], None]) -> None:
        self._moved, self._showing = moved, False
        self._dials = {name: dial for name, dial in plan.game.all_dials.items() if not isinstance(dial, Table)}
        self._singles = {name: made for name, dial in self._dials.items() if (made := _single(dial))}
        # A list, a value for each seat or a name of one's own is typed. None of these dials takes a path.
        self._lists = {
            name: ipywidgets.Text(continuous_update=False, **_look(dial))
            for name, dial in self._dials.items()
            if dial.per_seat or isinstance(dial, Choice) or name not in self._singles
        }
        quick = [name for name in policies_of(plan.game) if not read_policy(plan.game, name).looks_ahead]
        policy = ipywidgets.Dropdown(options=[SAME_POLICY, *quick], description="How they play", **LOOK)
        self.show(plan)
        self.by_name = {name: self._widget(name, plan.values[name]) for name in self._dials} | {"policy": policy}
        for name, widget in [*self._singles.items(), *self._lists.items(), ("policy", policy)]:
            widget.observe(lambda change, name=name: self._showing or self._moved(name, change["new"]), names="value")

    def _widget(self, name: str, value: Any) -> Any:
        single = self._singles.get(name)
        fits = single and not isinstance(value, tuple) and value in getattr(single, "options", [value])
        return single if fits else self._lists[name]

    def _with_role(self, *roles: str) -> list[Any]:
        dials = [name for name, dial in self._dials.items() if dial.role in roles]
        return [kind[name] for name in dials for kind in (self._singles, self._lists) if name in kind]

    def panes(self) -> list[Any]:
        """Levers, then the audience, then the rest folded away."""
        panes = []
        for role, heading in HEADINGS.items():
            widgets = self._with_role(role) + ([self.by_name["policy"]] if role == "audience" else [])
            panes += [ipywidgets.HTML(f"<b>{heading}</b>", layout={"flex": "none"}), *widgets] if widgets else []
        rest = ipywidgets.VBox(self._with_role("unknown", "definition"))
        return [*panes, ipywidgets.Accordion([rest], titles=[FOLDED], layout={"flex": "none"})]

    def show(self, plan: Plan, *, own_policy: bool = True) -> None:
        """Move every control to the plan's value, since one dial may change another's default."""
        self._showing = True
        try:
            for name, dial in self._dials.items():
                value, shown = plan.values[name], self._widget(name, plan.values[name])
                if isinstance(dial, Whole | Number) and not isinstance(value, tuple):
                    _widen(shown, dial, value)
                shown.value = _typed(value) if isinstance(shown, ipywidgets.Text) else value
                for kind in (self._singles, self._lists):
                    if name in kind:
                        kind[name].layout.display = None if kind[name] is shown else "none"
            if not own_policy:
                self.by_name["policy"].value = SAME_POLICY
        finally:
            self._showing = False


def _typed(value: Any) -> str:
    """Semicolons, since a comma between numbers may be read as a decimal one."""
    return "; ".join(map(brief, value)) if isinstance(value, tuple) else brief(value)


def _look(dial: Dial[Any]) -> dict[str, Any]:
    return {"description": capital(dial.label.removeprefix("the ")), "tooltip": f"{dial.name}: {dial.about}", **LOOK}


def _single(dial: Dial[Any]) -> Any:
    if isinstance(dial, Switch):
        return ipywidgets.Checkbox(indent=False, **_look(dial) | {"style": {"description_width": "initial"}})
    if isinstance(dial, Choice):
        return ipywidgets.Dropdown(options=list(dial.options), **_look(dial))
    if isinstance(dial, Whole):
        return ipywidgets.IntSlider(min=0, max=0, continuous_update=False, **_look(dial))
    if isinstance(dial, Number):
        return ipywidgets.FloatSlider(min=0, max=0, readout_format=".3g", continuous_update=False, **_look(dial))
    return None


def _widen(slider: Any, dial: Whole | Number, value: float) -> None:
    """A dial's limits may lie far beyond any value worth dragging to. A slider grows when a value needs it to."""
    if slider.min < slider.max and slider.min <= value <= slider.max:
        return
    reach = max(3 * max(abs(value), *map(abs, dial.source.between or (0,))), 1)
    low, high = max(dial.low, -reach), min(dial.high, reach)
    slider.max = max(high, slider.min)
    slider.min, slider.max = low, high
    if isinstance(dial, Number) and high > low:
        slider.step = 10 ** math.floor(math.log10((high - low) / 50))
