"""The worlds that real plays left, as the [fitted] table of a scenario file."""

from dataclasses import replace
from typing import Any

from sim.engines.plan import Fitted, Plan
from sim.inputs.dials import read_dial
from sim.kit.declaring.dials import Number, Whole
from sim.kit.errors import InputError


def stored_fit(plan: Plan) -> dict[str, Any] | None:
    """Each world is a line of numbers: the values of `dials`, then the shares of `others`."""
    if not (fit := plan.fitted):
        return None
    return {
        "plays": fit.plays,
        "dials": list(fit.dials),
        "others": list(fit.others),
        "worlds": [" ".join(map(repr, row)) for row in fit.rows],
        "estimates": {name: plan.given[name] for name in fit.standing},
    }


def with_stored_fit(plan: Plan, stored: Any) -> Plan:
    """A fitted dial whose value in the file is no longer its estimate has been set by the user, and is theirs."""
    try:
        plays, dials, others = int(stored["plays"]), tuple(stored["dials"]), tuple(stored["others"])
        rows = tuple(_row(plan, dials, len(others), line) for line in stored["worlds"])
        edited = [name for name in dials if name not in plan.given or stored["estimates"].get(name) != plan.given[name]]
        if not (rows and dials and plays > 0 and all(isinstance(name, str) for name in others)):
            raise ValueError
    except (KeyError, TypeError, ValueError, AttributeError, OverflowError, InputError):
        raise InputError(
            "[fitted] is damaged, or does not suit this game's dials. Fit the plays again, or delete that part of the "
            "file to keep the estimates without their doubt."
        ) from None
    return replace(plan, fitted=Fitted(plays, dials, others, rows).without(edited))


def _row(plan: Plan, dials: tuple[str, ...], others: int, line: str) -> tuple[float, ...]:
    numbers = list(map(float, line.split()))
    fitted, shares = [plan.game.all_dials[name] for name in dials], numbers[len(dials) :]
    if len(numbers) != len(dials) + others or not all(0 <= share < 1 for share in shares):
        raise ValueError
    if not all(isinstance(dial, Number | Whole) for dial in fitted):
        raise ValueError
    return (*(read_dial(dial, value) for dial, value in zip(fitted, numbers, strict=False)), *shares)
