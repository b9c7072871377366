"""From what a user gave to the value of every dial of a game."""

import functools
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from sim.inputs import values
from sim.inputs.portable import command_line
from sim.inputs.tables import plain as plain
from sim.inputs.tables import read_table
from sim.kit.declaring.description import Description
from sim.kit.declaring.dials import Choice, Dial, Dials, Names, Number, Switch, Table, Text, Whole, Wholes
from sim.kit.declaring.rows import Rows, name_key
from sim.kit.errors import InputError, did_you_mean, refuse
from sim.kit.python.dealt import OneEach


def dial_named(game: Description, name: object) -> Dial[Any]:
    if name in game.all_dials:
        return game.all_dials[str(name)]
    for dial in game.all_dials.values():
        if name_key(dial.name) == name_key(name):
            return dial
    subject = game.name if game.home.entry_point else game.home.file
    lister = command_line("boardsim", "dials", subject) if subject else "Scenario(game).inputs()"
    raise InputError(f'{game.name} has no dial "{name}".{did_you_mean(name, game.all_dials)} "{lister}" lists them.')


def read_dial(dial: Dial[Any], value: Any, folder: Path = Path()) -> Any:
    """One dial's value. Paths are relative to `folder`."""
    if isinstance(dial, Table):
        return read_table(value, dial, folder)
    try:
        if dial.per_seat and _is_one_each(dial, value):
            return tuple(read_single(dial, item) for item in values.items(value, spaces=not isinstance(dial, OneEach)))
        return read_single(dial, value)
    except values.Unreadable as error:
        raise InputError(f"{dial.name}: {error}") from None


def _is_one_each(dial: Dial[Any], value: Any) -> bool:
    if not isinstance(value, str):
        return values.is_list(value)
    if isinstance(dial, Number) and re.fullmatch(r"\s*\d+,\d+\s*%?\s*", value):
        # "0,8" is a decimal comma or two seats. It is refused only where both readings are valid.
        one, two = value.strip().replace(",", "."), value.strip().replace(",", ";")
        as_one, *each = (dial.low <= values.number_or_nan(text) <= dial.high for text in (one, *value.split(",")))
        if as_one and all(each):
            raise values.Unreadable(f'"{value}" could be one number or one for each seat. Write "{one}" or "{two}".')
        return all(each)
    return len(values.items(value)) > 1


def read_single(dial: Dial[Any], value: Any) -> Any:
    if isinstance(dial, Whole | Number):
        return values.number(value, dial.low, dial.high, whole=isinstance(dial, Whole))
    if isinstance(dial, Switch):
        return values.switch(value)
    if isinstance(dial, Choice):
        own = " ".join(values.text(value).casefold().split())
        if dial.others and own and name_key(own) not in map(name_key, dial.options):
            return own
        return values.choice(value, dial.options)
    if isinstance(dial, Wholes):
        return tuple(read_single(dial.item, item) for item in values.items(value, spaces=True))
    if isinstance(dial, Text):
        return value if isinstance(value, str) else values.text(value)
    if isinstance(dial, Names):
        return tuple(values.text(item) for item in values.items(value))
    raise TypeError(f"{dial.name}: {type(dial).__name__} is not a kind of dial.")


def read_given(game: Description, given: Mapping[str, Any], folder: Path = Path()) -> dict[str, Any]:
    """The dials that the user set, under their proper names. Every fault is reported in one InputError."""
    read, problems = {}, []
    for name, value in given.items():
        try:
            dial = dial_named(game, name)
            if dial.name in read:
                raise InputError(f'The dial "{dial.name}" is set twice. Keep one.')
            read[dial.name] = read_dial(dial, value, folder)
        except InputError as error:
            problems += str(error).splitlines()
    refuse(problems)
    return read


@functools.cache
def _bundled_table(dial: Table[Any], path: Path) -> Rows[Any]:
    rows = read_table(path, dial, announce=False)
    return Rows(rows, path.name, rows.numbers)


def read_declared(dial: Dial[Any], declared: Any, earlier: Mapping[str, Any]) -> Any:
    """A default or an alternative that a game declares, which may depend on the earlier dials."""
    value = declared(Dials(earlier)) if callable(declared) else declared
    if isinstance(dial, Table) and isinstance(value, Path):
        return _bundled_table(dial, value)
    return read_dial(dial, value)


def applying(dial: Dial[Any], value: Any, earlier: Mapping[str, Any]) -> Any:
    """A value as it applies under the earlier dials: for some tables, only a part of the rows."""
    if isinstance(dial, Table) and dial.select:
        dials = Dials(earlier)
        return value.only(dial.select(row, dials) for row in value)
    return value


def brief(value: Any) -> str:
    """A dial's value in a few words."""
    if isinstance(value, Rows) or (isinstance(value, list) and value and isinstance(value[0], dict)):
        return f"table of {len(value)} {'row' if len(value) == 1 else 'rows'}"
    if isinstance(value, tuple | list):
        return ", ".join(map(brief, value))
    if isinstance(value, bool):
        return "yes" if value else "no"
    return f"{value:.6g}" if isinstance(value, float) else str(value)


def as_typed(value: Any) -> str:
    """A dial's value as a person would type it. A comma between numbers could be read as a decimal one."""
    return "; ".join(map(brief, value)) if isinstance(value, tuple) else brief(value)


def accepts(dial: Dial[Any]) -> str:
    """What a dial takes, in a few words."""
    if isinstance(dial, Table):
        return "table: " + ", ".join(dial.row._fields)
    if isinstance(dial, Whole | Number):
        kind = f"{'whole ' if isinstance(dial, Whole) else ''}number {values.span(dial.low, dial.high)}"
    elif isinstance(dial, Wholes):
        kind = f"list of whole numbers {values.span(dial.item.low, dial.item.high)}"
    elif isinstance(dial, Choice):
        is_open = dial.others and not isinstance(dial, OneEach)
        kind = ", ".join([*dial.options, "or a name of your own"] if is_open else dial.options)
    else:
        kind = "yes or no" if isinstance(dial, Switch) else "list of names" if isinstance(dial, Names) else "text"
    return f"{kind}, or one per seat" if dial.per_seat else kind
