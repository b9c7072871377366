"""The keys that sweeps and tuning vary: dials, cells of tables, and policies with their parameters."""

import contextlib
import itertools
import math
from collections.abc import Iterable, Mapping
from enum import Enum
from typing import Any, NamedTuple

from sim.engines.plan import Plan, PolicySpec
from sim.inputs.dials import brief, dial_named
from sim.kit.declaring.dials import Choice, Dial, Switch
from sim.kit.declaring.rows import Rows
from sim.kit.errors import InputError
from sim.kit.phrases import counted, listed, player
from sim.scenario.cells import cell_named, cells_in
from sim.scenario.planning import changed, is_policy_key, policy_key
from sim.scenario.scenario import Scenario, plan_of


def proper_keys(plan: Plan, settings: Mapping[str, Any], example: str) -> dict[str, Any]:
    if not isinstance(settings, Mapping) or not settings:
        raise InputError(f"Name at least one dial to vary, as in {example}.")
    proper = {_proper(plan, key): value for key, value in settings.items()}
    if len(proper) < len(settings):
        raise InputError("A dial is named twice. Keep one.")
    return proper


def _proper(plan: Plan, key: str) -> str:
    if is_policy_key(key):
        return key
    return cell.key if (cell := cell_named(plan.game, key)) else dial_named(plan.game, key).name


def _policies(plan: Plan, key: str) -> tuple[PolicySpec, ...]:
    seat, _ = policy_key(key)
    return plan.chosen if seat is None else plan.policies[seat : seat + 1]


def dial_behind(plan: Plan, key: str) -> Dial[Any] | None:
    """What describes a key's values, if anything does."""
    if not is_policy_key(key):
        return cell.dial if (cell := cell_named(plan.game, key)) else plan.game.all_dials[key]
    _, name = policy_key(key)
    return next((spec.parameters[name] for spec in _policies(plan, key) if name in spec.parameters), None)


def value_of(plan: Plan, key: str) -> Any:
    """What a plan has under a key; None for a Python policy's parameter that was left at its default."""
    if cell := cell_named(plan.game, key):
        return plan.given[key] if key in plan.given else cell.value_in(plan.values[cell.table.name])
    if not is_policy_key(key):
        return plan.values[key]
    _, name = policy_key(key)
    if not name:
        return ", ".join(spec.short for spec in _policies(plan, key))
    for spec in _policies(plan, key):
        if name in spec.typed():
            return spec.settings.get(name, spec.typed()[name])
    dial = dial_behind(plan, key)
    return dial.default if dial else "none" if name == "without" else None


def key_label(plan: Plan, key: str) -> str:
    """A key's name in a sentence."""
    if not is_policy_key(key):
        dial = dial_behind(plan, key)
        return dial.label if dial else key
    seat, name = policy_key(key)
    whose = "the players'" if seat is None else f"{player(seat)}'s"
    return f'{whose} "{name.replace("_", " ")}" setting' if name else f"{whose} strategy"


def label_of(value: Any) -> Any:
    """A value as one cell of a table."""
    if isinstance(value, Rows):
        return value.origin
    return brief(value) if isinstance(value, tuple) else value


def in_words(settings: Mapping[str, Any]) -> str:
    return " and ".join(f"{key} {spoken(value)}" for key, value in settings.items())


def spoken(value: Any) -> str:
    """A value inside a sentence."""
    if isinstance(value, tuple | list) and not isinstance(value, Rows):
        return listed(map(brief, value)) or "none"
    return brief(label_of(value))


def setting_in_words(plan: Plan, settings: Mapping[str, Any]) -> str:
    """As in "the end page at 7 and the night set to stormy"."""

    def one(label: str, value: Any) -> str:
        if isinstance(value, bool):
            return f"{label} switched {'on' if value else 'off'}"
        return f"{label} {'at' if isinstance(value, int | float) else 'set to'} {spoken(value)}"

    return listed(one(key_label(plan, key), value) for key, value in settings.items())


def change_in_words(first: Plan, second: Plan, keys: Iterable[str], names: Mapping[str, str] | None = None) -> str:
    """As in "changing the end page from 6 to 7 and switching on achievements". `names` are for the new values."""
    parts = []
    for key in keys:
        label, old, new = key_label(second, key), value_of(first, key), value_of(second, key)
        if names and key in names:
            parts.append(f'changing {label} to "{names[key]}"')
        elif isinstance(new, bool):
            parts.append(f"switching {'on' if new else 'off'} {label}")
        elif spoken(old) == spoken(new) or isinstance(new, Rows):
            parts.append(f"changing {label}")
        else:
            since = "" if old is None else f" from {spoken(old)}"
            parts.append(f"changing {label}{since} to {spoken(new)}")
    # One verb serves for a run of changes.
    verbs = ["", *(part.split()[0] for part in parts)]
    return listed(
        part.removeprefix("changing ") if verb == "changing" else part for verb, part in zip(verbs, parts, strict=False)
    )


def named_values(key: str, given: Any) -> tuple[list[Any], list[str]]:
    """The values to try for a key, and their names if they were given as a dict."""
    if isinstance(given, Mapping) and given:
        return list(given.values()), list(map(str, given))
    if isinstance(given, str) or hasattr(given, "columns") or not isinstance(given, Iterable) or not (each := [*given]):
        raise InputError(f'{key}: give a list of values to try, as in {{"{key}": [...]}}, or a dict that names each.')
    return each, []


def options_of(dial: Choice | Switch) -> list[Any]:
    return list(dial.options) if isinstance(dial, Choice) else [False, True]


def same_game(a: Scenario, b: Scenario) -> tuple[Plan, Plan]:
    """The plans of two scenarios, which must be of one game."""
    first, second = plan_of(a), plan_of(b)
    if first.game.name != second.game.name:
        raise InputError(f"These scenarios are of different games, {first.game.name} and {second.game.name}.")
    return first, second


def what_changed(first: Plan, second: Plan) -> str:
    """As in "changing night from calm to stormy". Defaults that merely follow another dial are left out."""
    keys = [
        name
        for name, value in second.values.items()
        if name in first.values and value != first.values[name] and (name in first.given or name in second.given)
    ]
    for cell in cells_in(second.game, {**first.given, **second.given}):
        if first.given.get(cell.table.name) == second.given.get(cell.table.name):
            keys = [key for key in keys if key != cell.table.name]
            # A row that one side has and the other lacks has no value to give.
            with contextlib.suppress(InputError):
                keys += [cell.key] if value_of(first, cell.key) != value_of(second, cell.key) else []
    if first.policy_names != second.policy_names and "audience" not in keys:
        keys.append("policy")
    return change_in_words(first, second, keys) or "the second scenario"


class Setting(NamedTuple):
    """One combination of some keys' values, with the names of those that were given one, and its plan."""

    values: dict[str, Any]
    names: dict[str, str]
    plan: Plan

    @property
    def labels(self) -> dict[str, Any]:
        """Each key's value, as a cell of a table."""
        return {key: self.names.get(key, label_of(value_of(self.plan, key))) for key in self.values}


def group_in_words(setting: Setting) -> str:
    """As in "2 players"."""
    cells = setting.labels
    if list(cells) == ["players"] and isinstance(cells["players"], int):
        return counted(cells["players"], "player")
    return f'"{cells["audience"]}" players' if list(cells) == ["audience"] else setting_in_words(setting.plan, cells)


def settings_across(base: Plan, across: Mapping[str, Any] | None, most: int) -> list[Setting]:
    """Every combination that an `across=` lists. Without one, the plan as it is."""
    if not across:
        return [Setting({}, {}, base)]
    given = {key: named_values(key, each) for key, each in proper_keys(base, across, '{"players": [2, 6]}').items()}
    if (count := math.prod(len(each) for each, _ in given.values())) > most:
        raise InputError(
            f"across: this makes {count:,} settings, and the most is {most}. Keep the extremes, such as 2 and 6."
        )
    found = []
    for places in itertools.product(*(range(len(each)) for each, _ in given.values())):
        picked = list(zip(given.items(), places, strict=True))
        chosen = {key: each[place] for (key, (each, _)), place in picked}
        names = {key: each[place] for (key, (_, each)), place in picked if each}
        found.append(Setting(chosen, names, changed(base, chosen)))
    return found


def is_number(value: Any) -> bool:
    """Whether a value is a number, and not a switch or a member of an enum."""
    return isinstance(value, int | float) and not isinstance(value, bool | Enum)
