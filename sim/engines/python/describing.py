"""Reading a `kit.Rules` class: its dials, columns and policies, in their short forms and their long ones."""

import copy
import dis
import inspect
import math
import re
import sys
import threading
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from types import FunctionType, NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

from sim.engines.columns import DEALT
from sim.engines.python.game import PythonGame
from sim.inputs.dials import plain
from sim.inputs.tables import read_table
from sim.inputs.tables.inferred import is_sheet, table_from
from sim.kit.compiled.state import MOST_SEATS
from sim.kit.declaring.columns import Column
from sim.kit.declaring.dials import Dial, Dials, Names, Number, Switch, Table, Whole, Wholes
from sim.kit.declaring.intents import InPlay
from sim.kit.declaring.records import Field
from sim.kit.declaring.sources import YOURS
from sim.kit.errors import InputError
from sim.kit.python.dealt import OneEach
from sim.kit.python.pieces import SEEN, USED
from sim.kit.python.rules import Rules

PASSED_ON = (
    *("name", "title", "version", "max_turns", "default_policy", "known_as", "move_kinds", "sign_of_progress"),
    *("headline", "audiences", "aims", "studies", "draw_replay"),
)
SETTINGS = (*PASSED_ON, "policies", "cooperative", "outcomes", "announced", "hazards")
TAKEN = {*vars(Rules), "seat", "turn", "over"} - set(SETTINGS)
MOST_KEPT = 64

_described: dict[type[Rules], tuple[object, PythonGame]] = {}
_lock = threading.Lock()


def described(rules: type[Rules] | Rules) -> PythonGame:
    """The game of a class. It is the same object for as long as the class and its sheets stay as they are."""
    if isinstance(rules, Rules):
        kind, own = type(rules), vars(rules)
        rules = type(kind.__name__, (kind,), dict(own)) if own else kind
    members = {
        name: value for base in reversed(rules.__mro__[:-1]) if base is not Rules for name, value in vars(base).items()
    }
    dials = dict(_dials(rules, members))
    content = (
        [(name, id(value)) for name, value in members.items() if not name.startswith("__")],
        [plain(dial.default) for dial in dials.values() if isinstance(dial, Table)],
    )
    with _lock:
        if rules not in _described or _described[rules][0] != content:
            _described[rules] = content, _game(rules, members, dials)
        if len(_described) > MOST_KEPT:
            del _described[next(iter(_described))]
        return _described[rules][1]


def _game(rules: type[Rules], members: Mapping[str, Any], dials: dict[str, Dial[Any]]) -> PythonGame:
    if "__init__" in members:
        raise InputError(f"{rules.__name__} has an __init__, which is never called. Lay the game out in setup(self).")
    if "legal" not in members or not {"play", "play_together"} & set(members):
        raise InputError(f"{rules.__name__} needs the methods legal(self, seat) and play(self, seat, move).")
    if isinstance(rules.outcomes, str) or "truncated" in rules.outcomes:
        raise InputError(f'{rules.__name__}.outcomes lists the ways to end, as in ("escaped", "caught").')
    title = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", " ", rules.__name__)
    own = members.get("policies", ())
    policies = (
        dict(own) if isinstance(own, Mapping) else {each.__name__: each for each in ([own] if callable(own) else own)}
    )
    settings = {
        "name": title.lower().replace(" ", "_"),
        "title": title,
        "version": 1,
        "default_policy": next(iter(policies), "random"),
        **{name: getattr(rules, name) for name in PASSED_ON if name in members},
    }
    for name in {"headline", "aims"} & set(settings):
        if not callable(listed := settings[name]):
            settings[name] = lambda _, listed=listed: [listed] if isinstance(listed, str) else listed
    columns, options = _columns(rules, members)
    for name, dial in dials.items():
        if isinstance(dial, OneEach):
            columns[DEALT + name] = Field(int, Column((MOST_SEATS,), dial.about, labels=dial.table, name=name))
    tables = {name: dial for name, dial in dials.items() if isinstance(dial, Table)}
    hazards = members.get("hazards", ())
    if isinstance(hazards, str) or set(hazards) - set(tables):
        raise InputError(f'{rules.__name__}.hazards lists tables by name, as in ("monsters",).')
    in_play = {name: InPlay(dict.fromkeys(SEEN, name), dict.fromkeys(USED, name), name in hazards) for name in tables}

    def labels(values: Dials) -> dict[str, Any]:
        return {name: table.row_names(getattr(values, name)) for name, table in tables.items()} | options

    for name, field in columns.items():
        if field.declared.labels and field.declared.labels not in (*tables, *options):
            raise InputError(f'{rules.__name__}.{name}: labels="{field.declared.labels}" does not name a table.')
    return PythonGame(
        rules=rules,
        dials=type("Dials", (Dials,), dials),
        seats=(lambda values: values.players) if "players" in dials else 2,
        columns=columns,
        outcomes=tuple(rules.outcomes) or (("won", "lost") if rules.cooperative else ("finished",)),
        events={},
        labels=labels,
        in_play=in_play,
        policies=policies,
        cannot_redraw=_cannot_redraw(members),
        **settings,
    )


def _dials(rules: type[Rules], members: Mapping[str, Any]) -> Iterator[tuple[str, Dial[Any]]]:
    for name, value in members.items():
        if name.startswith("__") or name.isupper() or name in SETTINGS or callable(value):
            continue
        if hasattr(value, "__get__") and not isinstance(value, Dial):
            continue
        where = f"{rules.__name__}.{name}"
        if name in TAKEN and name != "_file":
            instead = "Give the number of seats as `players`." if name == "seats" else "Give yours another."
            raise InputError(f"{where}: kit.Rules uses this name. {instead}")
        owner = next(base for base in rules.__mro__ if name in vars(base))
        folder = Path(getattr(owner, "_file", "")).parent
        if isinstance(value, OneEach):
            yield from _dealt(name, value, members, folder, where)
            continue
        dial = None if name.startswith("_") else _dial(name, value, folder, cooperative=rules.cooperative)
        if dial is not None:
            yield name, dial
        elif type(value).__hash__ is None:
            raise InputError(
                f"{where} would be shared by all games. Make it in setup, as self.{name} = ..., or write its name "
                "in capitals if it never changes."
            )


def _dealt(
    name: str, dial: OneEach, members: Mapping[str, Any], folder: Path, where: str
) -> Iterator[tuple[str, Dial[Any]]]:
    """A dial that gives each seat a row, after its table if the class does not list that."""
    sheet = dial.sheet
    listed = (key for key, each in members.items() if each is sheet or (isinstance(sheet, str) and key == sheet))
    own = next(listed, "")
    called = own or dial.table or f"{name}s"
    if not own and called in members:
        raise InputError(f'{where}: its sheet would be called "{called}", which is taken. Give another as table=.')
    table = _dial(called, members[own] if own else sheet, folder, cooperative=False)
    if not isinstance(table, Table):
        raise InputError(f'{where}: give a sheet, as in kit.OneEach("factions.csv"), or the name of a table.')
    if not own:
        table.name = called
        yield called, table
    yield name, dial._of_table(called, [] if callable(table.default) else table.row_names(table.default))


def _dial(name: str, value: Any, folder: Path, *, cooperative: bool) -> Dial[Any] | None:
    about = f"{name.replace('_', ' ').capitalize()}."
    if isinstance(value, Table) and is_sheet(value.default):
        table = copy.copy(value)
        table.default = read_table(value.default, value, folder, announce=False)
        return table
    if isinstance(value, Dial):
        value.about = value.about or about
        return value
    if is_sheet(value):
        return table_from(value, name, folder)
    if isinstance(value, bool):
        return Switch(value, about, YOURS)
    if name == "players" and isinstance(value, int):
        return Whole(value, about, YOURS, low=1 if cooperative or value == 1 else 2, high=MOST_SEATS)
    if isinstance(value, int):
        return Whole(value, about, YOURS, low=0 if value >= 0 else -(10**9), high=max(value, 10**9))
    if isinstance(value, float):
        return Number(value, about, YOURS, low=0 if value >= 0 else -math.inf)
    if isinstance(value, list | tuple) and value and all(type(item) is int for item in value):
        return Wholes(tuple(value), about, YOURS, low=0 if min(value) >= 0 else -(10**9))
    if isinstance(value, list | tuple) and value and all(type(item) is str for item in value):
        return Names(tuple(value), about, YOURS)
    return None


def _columns(rules: type[Rules], members: Mapping[str, Any]) -> tuple[dict[str, Field], dict[str, tuple[str, ...]]]:
    """The fields of a row, and the options of each column that is annotated with a Literal."""
    about = "The table won." if rules.cooperative else "The seat won, alone or with others."
    columns = {"won": Field(bool, Column(() if rules.cooperative else (MOST_SEATS,), about))}
    options: dict[str, tuple[str, ...]] = {}
    for name, declared in members.items():
        if not isinstance(declared, Column):
            continue
        if name in ("won", "winner"):
            raise InputError(f"{rules.__name__}.{name}: who won comes from self.end(...). Leave this column out.")
        hint = _hint(rules, name)
        if get_origin(hint) in (list, tuple, dict) or hint in (list, tuple, dict):
            inner = [each for each in get_args(hint) if each is not ...]
            hint, declared = inner[-1] if inner else float, replace(declared, shape=(MOST_SEATS,))
        if get_origin(hint) in (Union, UnionType) and NoneType in get_args(hint):
            hint, declared = (
                next(each for each in get_args(hint) if each is not NoneType),
                replace(declared, optional=True),
            )
        if get_origin(hint) is Literal:
            options[f"options of {name}"] = tuple(map(str, get_args(hint)))
            declared = replace(declared, labels=f"options of {name}")
        if not declared.labels and hint not in (int, float, bool):
            raise InputError(
                f"{rules.__name__}.{name}: a column is an int, a float, a bool or a Literal of its names, or a list "
                f"of those with one for each seat, not {getattr(hint, '__name__', hint)}."
            )
        columns[name] = Field(hint, declared)
    return columns, options


def _hint(rules: type[Rules], name: str) -> Any:
    owner = next(base for base in rules.__mro__ if name in vars(base))
    if sys.version_info >= (3, 14):
        import annotationlib

        # Annotations are worked out late, and another one may name what only a type checker imports.
        annotations = annotationlib.get_annotations(owner, format=annotationlib.Format.FORWARDREF)
    else:
        annotations = inspect.get_annotations(owner)
    written = annotations.get(name, float)
    alone = type("Column", (), {"__annotations__": {name: written}, "__module__": owner.__module__})
    return get_type_hints(alone)[name]


def _cannot_redraw(members: Mapping[str, Any]) -> str:
    steps = (
        pair
        for member in members.values()
        if isinstance(member, FunctionType)
        for pair in pairwise(dis.get_instructions(member))
    )
    stored = {
        step.argval
        for before, step in steps
        if step.opname == "STORE_ATTR" and step.argval[0] == "_" and "self" in str(before.argval)
    }
    if not stored or "redraw" in members:
        return ""
    return f"it hides {', '.join(sorted(stored))} and has no method redraw(self, seat, chance)"
