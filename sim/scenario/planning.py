"""Working a scenario out in full, into the plan that an engine plays."""

import functools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from sim.engines.choosing import engine_for
from sim.engines.plan import Plan, PolicySpec
from sim.inputs.dials import applying, read_declared, read_given
from sim.kit.compiled.state import MOST_SEATS
from sim.kit.declaring.description import Description
from sim.kit.declaring.dials import Dial, Dials, Table
from sim.kit.declaring.rows import Rows, name_key
from sim.kit.errors import GameError, InputError, refuse
from sim.scenario.cells import cell_named, cells_in, with_cells
from sim.scenario.policies import read_policies, read_policy, with_settings
from sim.scenario.registry import find_game


def plan_from(game: Any, policy: Any, dials: Mapping[str, Any], folder: Path = Path()) -> Plan:
    """The plan for what a user typed. Paths are relative to `folder`."""
    reference, found = find_game(game, folder)
    changes = dials if policy is None else {"policy": policy, **dials}
    return _plan(reference, found, {}, read_policies(found, None), changes, folder)


def changed(plan: Plan, changes: Mapping[str, Any], folder: Path = Path()) -> Plan:
    """A plan with other dials, cells of tables, or policies.

    The key `policy` sets them all, `policy.0` one seat's, `policy.NAME` a parameter and `policy.0.NAME` one seat's.
    """
    made = _plan(plan.reference, plan.game, plan.given, plan.chosen, changes, folder)
    if plan.remarks:
        made = replace(made, remarks=plan.remarks)
    if not plan.fitted:
        return made
    keys = set(map(name_key, changes))
    return replace(made, fitted=plan.fitted.without(name for name in plan.fitted.dials if name_key(name) in keys))


def _plan(
    reference: str,
    game: Description,
    given: Mapping[str, Any],
    chosen: tuple[PolicySpec, ...],
    changes: Mapping[str, Any],
    folder: Path,
) -> Plan:
    before = game.audience_in(given)
    given = read_settings(game, given, {key: value for key, value in changes.items() if not is_policy_key(key)}, folder)
    after = game.audience_in(given)
    if "policy" in changes:
        chosen = read_policies(game, changes["policy"] or (after and after.policy), folder)
    elif before != after and chosen == read_policies(game, before and before.policy):
        chosen = read_policies(game, after and after.policy)  # a policy that the user chose stays
    for key in sorted((key for key in changes if key.startswith("policy.")), key=_narrowness):
        seat, name = policy_key(key)
        if seat is not None:
            chosen = _with_seat(make_plan(reference, game, given, chosen), seat, name, changes[key], folder)
        else:
            # A parameter goes to the seats that have it. If none has, the first one says so.
            takers = [spec for spec in chosen if spec.takes(name)] or chosen
            chosen = tuple(
                with_settings(game, spec, {name: changes[key]}) if spec in takers else spec for spec in chosen
            )
    return make_plan(reference, game, given, chosen)


def is_policy_key(key: object) -> bool:
    return str(key).partition(".")[0] == "policy"


def policy_key(key: str) -> tuple[int | None, str]:
    """The seat and the parameter that a key such as `policy.0.at` names. Either may be absent."""
    first, _, rest = key.removeprefix("policy").removeprefix(".").partition(".")
    return (int(first), rest) if first.isdecimal() else (None, f"{first}.{rest}" if rest else first)


def _narrowness(key: str) -> tuple[bool, bool]:
    seat, name = policy_key(key)
    return bool(name), seat is not None


def _with_seat(plan: Plan, seat: int, name: str, value: Any, folder: Path) -> tuple[PolicySpec, ...]:
    if seat >= plan.seats:
        raise InputError(f"policy.{seat}: there is no such seat. The seats are 0 to {plan.seats - 1}.")
    each = list(plan.policies)
    each[seat] = with_settings(plan.game, each[seat], {name: value}) if name else read_policy(plan.game, value, folder)
    return tuple(each)


def read_settings(
    game: Description, given: Mapping[str, Any], changes: Mapping[str, Any], folder: Path = Path()
) -> dict[str, Any]:
    """`given` with some more dials and cells, read. A whole new table drops the cells that were set in the old one."""
    cells = {key: cell for key in changes if (cell := cell_named(game, key))}
    dials = read_given(game, {key: value for key, value in changes.items() if key not in cells}, folder)
    again = {name_key(cell.key) for cell in cells.values()}
    if len(again) < len(cells):
        raise InputError("A cell is set twice. Keep one.")
    stale = {cell.key for cell in cells_in(game, given) if cell.table.name in dials or name_key(cell.key) in again}
    kept = {key: value for key, value in given.items() if key not in stale}
    return kept | dials | {cell.key: cell.read(changes[key]) for key, cell in cells.items()}


def default_of(game: Description, dial: Dial[Any], earlier: Mapping[str, Any]) -> Any:
    """A dial's value if it is not set: the audience's, or else the game's. A table has all its rows."""
    audience = game.audience_in(earlier)
    if audience and dial.name in audience.dials:
        return declared_value(dial, audience.dials[dial.name], earlier)
    return declared_value(dial, dial.default, earlier) if callable(dial.default) else _fixed_default(dial)


@functools.lru_cache(maxsize=1024)
def _fixed_default(dial: Dial[Any]) -> Any:
    return read_declared(dial, dial.default, {})


def declared_value(dial: Dial[Any], declared: Any, earlier: Mapping[str, Any]) -> Any:
    """As `read_declared`, but the same rows are checked only once."""
    value = declared(Dials(earlier)) if callable(declared) else declared
    if isinstance(dial, Table) and isinstance(value, list | tuple) and _are_plain_rows(dial, value):
        return _checked_rows(dial, tuple(value), getattr(value, "origin", None), getattr(value, "numbers", ()))
    return read_declared(dial, value, earlier)


def _are_plain_rows(dial: Table[Any], rows: Sequence[Any]) -> bool:
    """Whether they are of the table's own type, with nothing in them that can change."""
    try:
        hash(tuple(rows))
    except TypeError:
        return False
    return all(type(row) is dial.row for row in rows)


@functools.lru_cache(maxsize=2048)
def _checked_rows(dial: Table[Any], rows: tuple[Any, ...], origin: str | None, numbers: tuple[int, ...]) -> Any:
    return read_declared(dial, list(rows) if origin is None else Rows(rows, origin, numbers), {})


def make_plan(
    reference: str,
    game: Description,
    given: Mapping[str, Any],
    chosen: tuple[PolicySpec, ...],
    *,
    drawn: Mapping[str, Callable[[Mapping[str, Any]], Any]] | None = None,
) -> Plan:
    """`given` holds values that `read_settings` has read. `drawn` gives more of them, from the earlier dials."""
    given, drawn = dict(given), drawn or {}
    values: dict[str, Any] = {}
    edited, cells = set(), cells_in(game, given)
    for name, dial in game.all_dials.items():
        if name in drawn:
            given[name] = drawn[name](values)
        values[name] = applying(dial, given[name] if name in given else default_of(game, dial, values), values)
        # A copy of a bundled table that nobody has edited is still the stand-in that it was.
        may_be_copy = name in given and name not in drawn and isinstance(dial, Table)
        if name in given and not (
            may_be_copy and values[name] == applying(dial, default_of(game, dial, values), values)
        ):
            edited.add(name)
        if isinstance(dial, Table):
            values[name] = with_cells(dial, values[name], cells)

    seats = game.seats(Dials(values)) if callable(game.seats) else game.seats
    if not 1 <= seats <= MOST_SEATS:
        raise GameError(f"{game.name}: a game has 1 to {MOST_SEATS} seats, not {seats}.")
    seated = {name: _for_each_seat(values[name], seats) for name, dial in game.all_dials.items() if dial.per_seat}
    counts = {name: len(value) for name, value in seated.items()} | {"policy": len(_for_each_seat(chosen, seats))}
    refuse(
        f"{name}: {count} values for {seats} seats. Give one for all, or one for each."
        for name, count in counts.items()
        if count != seats
    )
    dials = game.dials({**values, **seated})
    setup, cautions = engine_for(game).configure(dials)
    return Plan(reference, game, given, frozenset(edited), values, dials, seats, chosen, setup, cautions)


def _for_each_seat(value: Any, seats: int) -> tuple[Any, ...]:
    each = value if isinstance(value, tuple) else (value,)
    return each * seats if len(each) == 1 else each
