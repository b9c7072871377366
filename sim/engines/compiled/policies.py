"""The forms of policy that the compiled loop can seat, and the records in which compiled ones keep their minds."""

import functools
import math
from dataclasses import replace
from typing import Any

import numpy as np

from sim.engines.compiled.loop import Mode
from sim.engines.plan import PolicySpec
from sim.engines.python_policies import parameters_of
from sim.kit._runtime.numba.compiling import adopted, is_kernel, parameter_hints
from sim.kit.compiled.game import Game
from sim.kit.compiled.policy import Lookahead, Parameter
from sim.kit.declaring.dials import Choice, Dial, Number, Switch, Whole
from sim.kit.declaring.records import Record, Shaped, dtype_of, fields_of, is_enum, is_record
from sim.kit.declaring.sources import YOURS
from sim.kit.errors import InputError

INT32 = 2**31 - 1


def admitted(game: Game, spec: PolicySpec) -> PolicySpec:
    spec = replace(spec, target=adopted(spec.target))
    if not is_kernel(spec.target):
        return replace(spec, parameters=parameters_of(spec.target))
    hints = parameter_hints(spec.target)
    if len(hints) not in (3, 4) or not all(map(is_record, hints[3:])):
        raise InputError(f'Policy "{spec.short}" must take (view, legal, rng), and may add one annotated record.')
    if is_record(hints[0]) and dtype_of(hints[0]) != dtype_of(game.view):
        raise InputError(f'Policy "{spec.short}" is written for the view of another game, not {game.name}.')
    mind = mind_of(spec)
    parameters = {
        name: _as_dial(field.element, field.declared)
        for name, field in (fields_of(mind) if mind else {}).items()
        if field.declared is not None and type(field.declared) is not Shaped
    }
    if spec.advisor and (spec.advisor.looks_ahead or not is_kernel(spec.advisor.target)):
        raise InputError(
            "In a compiled game a player starts from a compiled policy that does not look ahead, "
            f'not "{spec.advisor.short}".'
        )
    looks_ahead = bool(lookahead_field(spec))
    return replace(spec, parameters=parameters, looks_ahead=looks_ahead, plays_out=not looks_ahead)


def mode_of(spec: PolicySpec) -> Mode:
    if is_kernel(spec.target):
        return Mode.COMPILED_WITH_MIND if mind_of(spec) else Mode.COMPILED
    return Mode.BATCHED if getattr(spec.target, "is_batched", False) else Mode.PYTHON


def mind_of(spec: PolicySpec) -> type[Record] | None:
    """The record in which a compiled policy keeps its parameters and its memory."""
    hints = parameter_hints(spec.target) if is_kernel(spec.target) else []
    return hints[3] if len(hints) > 3 else None


def lookahead_field(spec: PolicySpec) -> str:
    """The name of the mind's Lookahead field, if it has one."""
    fields = fields_of(mind) if (mind := mind_of(spec)) else {}
    return next((name for name, field in fields.items() if field.element is Lookahead), "")


def fresh_mind(spec: PolicySpec) -> Any:
    """The bytes of a mind at the start of a game, padded to whole words."""
    record = mind_of(spec)
    return np.zeros(0, np.uint8) if record is None else _filled_in(dtype_of(record), spec)


@functools.lru_cache(maxsize=64)
def _filled_in(layout: np.dtype[Any], spec: PolicySpec) -> Any:
    mind = np.zeros(1, layout)
    for name, dial in spec.parameters.items():
        assert dial is not None
        value = spec.settings.get(name, dial.default)
        mind[name] = dial.options[value] if isinstance(dial, Choice) else value
    return np.append(mind.view(np.uint8), np.zeros(-mind.itemsize % 8, np.uint8))


def _as_dial(kind: Any, declared: Any) -> Dial[Any]:
    spec = declared if isinstance(declared, Parameter) else Parameter((), declared, -math.inf, math.inf)
    if is_enum(kind):
        return Choice(kind(spec.default).name.lower(), "", YOURS, of=kind)
    if kind is bool:
        return Switch(spec.default, "", YOURS)
    if kind is float:
        return Number(spec.default, "", YOURS, low=spec.low, high=spec.high)
    return Whole(spec.default, "", YOURS, low=int(max(spec.low, -INT32)), high=int(min(spec.high, INT32)))
