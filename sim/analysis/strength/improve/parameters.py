"""A policy's parameters as a space to search: numbers lie on axes, and the rest are lists of options."""

import inspect
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from sim.analysis.core.axes import Axis
from sim.analysis.core.settings import options_of
from sim.engines.plan import PolicySpec
from sim.inputs.arguments import argument
from sim.kit.declaring.dials import Choice, Number, Switch, Whole
from sim.kit.errors import InputError, did_you_mean


@dataclass(frozen=True)
class Parameters:
    """Those of a policy that may move, and where they start."""

    start: dict[str, Any]
    axes: dict[str, Axis]
    options: dict[str, tuple[Any, ...]]

    def neighbours(self, settings: Mapping[str, Any], *, wholes: bool) -> list[dict[str, Any]]:
        """The settings with one option changed or, with `wholes`, one whole number moved by one."""
        moves = [(name, each) for name, options in self.options.items() for each in options if each != settings[name]]
        for name, axis in self.axes.items():
            steps = (settings[name] - 1, settings[name] + 1) if wholes and axis.whole else ()
            moves += [(name, step) for step in steps if axis.low <= step <= axis.high]
        return [{**settings, name: value} for name, value in moves]


def setting_of(spec: PolicySpec, name: str) -> Any:
    """A parameter's value: as set, or else its default."""
    if name in spec.settings:
        return spec.settings[name]
    dial = spec.parameters[name]
    return dial.default if dial else inspect.signature(spec.target).parameters[name].default


def movable(spec: PolicySpec) -> list[str]:
    """The parameters that are numbers, switches or choices. A search's budget is not one: more is always better."""
    return [
        name
        for name, dial in spec.parameters.items()
        if (dial or isinstance(setting_of(spec, name), int | float)) and not (spec.looks_ahead and name == "budget")
    ]


def parameters_of(spec: PolicySpec, asked: str | Sequence[str] | Mapping[str, Any]) -> Parameters:
    """`asked` lists names, or maps each to its (low, high) or to None."""
    ranges = dict(asked) if isinstance(asked, Mapping) else dict.fromkeys([asked] if isinstance(asked, str) else asked)
    found = Parameters({}, {}, {})
    for name, ends in ranges.items():
        if name not in spec.parameters:
            known = ", ".join(spec.parameters) or "none"
            raise InputError(
                f'Policy "{spec.short}" has no parameter "{name}".{did_you_mean(name, spec.parameters)} It has {known}.'
            )
        dial, start = spec.parameters[name], setting_of(spec, name)
        if isinstance(dial, Switch | Choice):
            if ends is not None:
                raise InputError(f'The parameter "{name}" is not a number, so it takes no range.')
            found.options[name] = tuple(options_of(dial))
        elif not isinstance(start, int | float):
            raise InputError(f'The parameter "{name}" is not a number, a switch or a choice, so it cannot be tuned.')
        else:
            start, axis = _on_an_axis(name, dial, start, ends)
            if axis.low < axis.high:
                found.axes[name] = axis
        found.start[name] = start
    return found


def _on_an_axis(name: str, dial: Any, start: float, ends: Any) -> tuple[float, Axis]:
    """The nearest start that is allowed, and the axis."""
    declared = isinstance(dial, Whole | Number)
    whole = isinstance(dial, Whole) if declared else isinstance(start, int)
    low, high = (dial.low, dial.high) if declared else (-math.inf, math.inf)
    if ends is not None:
        if isinstance(ends, str) or not isinstance(ends, Sequence) or len(ends) != 2:
            raise InputError(f'The range of "{name}" is a low and a high end, as in (1, 30), not {ends!r}.')
        low, high = (argument(f"the range of {name}", end, low, high, whole=whole and declared) for end in ends)
        if low >= high:
            raise InputError(f'The range of "{name}" runs from {low:g} to {high:g}. Put the low end first.')
        whole = whole and (declared or not any("." in str(end) for end in ends))
    elif not declared and start > 0:
        low = 1 if whole else 0  # a Python policy declares no limits, and may not expect another sign
    if not math.isfinite(start) and not math.isfinite(min(max(start, low), high)):
        raise InputError(f'The parameter "{name}" starts at {start}. Give it a range, or leave it out.')
    start = min(max(start, low), high)
    return start, Axis.around(start, low, high, whole)
