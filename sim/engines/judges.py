"""A user's function that scores a search's positions."""

import math
import numbers
from collections.abc import Callable
from typing import Any

from sim.engines.plan import Plan, PolicySpec
from sim.engines.standings import rival_count, seat_columns
from sim.kit.errors import InputError


def payoffs_by(judge: PolicySpec, plan: Plan) -> Callable[[Any, int], list[float]]:
    """From the view of the seat to move, each seat's payoff. The function gives those, or only that seat's."""
    own_payoffs, seats = bool(seat_columns(plan.columns, "payoff")), plan.seats
    has_rivals = rival_count(plan.columns) > 1
    one_will_do = not (has_rivals and (own_payoffs or seat_columns(plan.columns, "team")))

    def payoffs(view: Any, seat: int) -> list[float]:
        answer = each = judge.target(view)
        if isinstance(answer, numbers.Real) and one_will_do:
            each = [
                (1 - float(answer)) / (seats - 1) if has_rivals and other != seat else answer for other in range(seats)
            ]
        try:
            values = [float(value) for value in each]
        except (TypeError, ValueError):
            values = []
        if len(values) != seats or not all(
            math.isfinite(value) if own_payoffs else 0 <= value <= 1 for value in values
        ):
            what = "expected payoff" if own_payoffs else "chance of winning, from 0 to 1,"
            whose = "the seat to move, or a list of those of all seats" if one_will_do else "each seat, in a list"
            raise InputError(f'The judge "{judge.short}" returned {answer!r}. It must return the {what} of {whose}.')
        return values

    return payoffs
