"""How a table's rows reach the players, noticed from a few games, and whose result a row is judged by."""

import functools
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from sim.analysis.core.contests import has_rivals, yardstick
from sim.analysis.core.wording import chosen_metric
from sim.engines.choosing import is_stepped
from sim.engines.columns import Batch
from sim.engines.holdings import MARKET, Following, Survey, holdings_of
from sim.engines.plan import Plan
from sim.engines.standings import seat_columns
from sim.execution.executor import Executor
from sim.execution.metrics import Metric, metric_named
from sim.execution.reducers import Moments
from sim.execution.work import Work
from sim.inputs.dials import dial_named
from sim.kit.declaring.dials import Table
from sim.kit.declaring.rows import name_key
from sim.kit.errors import InputError
from sim.kit.phrases import counted

DEALT, HANDED, CHOSEN = "dealt", "handed out", "chosen"
SURVEYED, COUNTED = 60, 200  # games
TAKING = 0.3  # of the moves of a kind: a draft's first pick looks like any play from a hand
IMPOSED = 4  # times as many copies as were chosen
TRACED = 0.3  # the correlation between being dealt a row and ending up with it
ENOUGH = 10  # copies, for a row to be judged apart from its table


def table_named(plan: Plan, name: str | None) -> Table[Any]:
    tables = {key: dial for key, dial in plan.game.all_dials.items() if isinstance(dial, Table)}
    dial = dial_named(plan.game, name) if name else next(iter(tables.values())) if len(tables) == 1 else None
    if not isinstance(dial, Table):
        known = f"Name one of: {', '.join(tables)}." if tables else "Its components would have to be a table dial."
        raise InputError(f"{plan.game.name} has {counted(len(tables), 'table')}. {known}")
    if not plan.values[dial.name]:
        raise InputError(f"{dial.name} has no rows to measure.")
    return dial


@dataclass(frozen=True)
class Stake:
    """What rows are judged by. `by_seat` names each seat's own metric, if there is one; `metric` is then the first's.

    `own` words it, as in "share of the wins". A row is otherwise denied to all of `seats` at once.
    """

    metric: Metric
    by_seat: tuple[str, ...]
    own: str
    seats: tuple[int, ...]

    @staticmethod
    def of(plan: Plan, typed: str | None) -> "Stake":
        seats = tuple(range(plan.seats))
        if has_rivals(plan):
            split = name_key(typed or "won") in ("won", "payoff") and not seat_columns(plan.columns, "payoff")
            judged_by = yardstick(plan, "payoff" if split else typed)
            names, metric = tuple(dict.fromkeys(judged_by.names.values())), judged_by.metric
            if len(names) > 1 and not (metric.percentile or metric.column.optional):
                own = "share of the wins" if split or metric.name == "won" else metric.label.removeprefix("the ")
                return Stake(chosen_metric(plan, "win_0" if split else names[0]), names, own, seats)
            seats = tuple(seat for seat in judged_by.names if seat is not None)
        return Stake(chosen_metric(plan, typed), (), "", seats)

    def seatings(self, denied: bool) -> list[list[int]]:
        """The seats that go without a row, in each playing of a deal. Rivals are denied it one at a time."""
        return [[seat] for seat in self.seats] if denied and self.by_seat else [list(self.seats)]

    def spread(self, moments: Moments) -> float:
        """The metric's standard deviation, for judging what gap matters. A rate near 0% or 100% gets a floor."""
        return max(moments.standard_deviation, 1 / 6) if self.metric.is_rate else moments.standard_deviation

    def of_each_seat(self, plan: Plan, batch: Batch) -> Any:
        """By game and seat."""
        return np.column_stack([metric_named(plan.columns, name).values(batch) for name in self.by_seat]).astype(float)


@dataclass(frozen=True)
class Reach:
    """`routes` has one for each row: DEALT, HANDED, or the way that the table's rows are chosen.

    A row is HANDED if who ends up with it is settled after chance has brought it out, and by no move that a seat
    can be denied.
    """

    following: Following
    routes: tuple[str, ...]
    is_held: bool  # whether any row was seen with a holder
    shunned: float  # the share of the rows on offer that no seat took

    def is_chosen(self, place: int) -> bool:
        return self.routes[place] not in (DEALT, HANDED)


def reach_of(executor: Executor, base: Plan, table: Table[Any], stake: Stake) -> Reach:
    seed, kinds, route = executor.fresh_seed("reach"), tuple[str, ...](), ""
    in_play, games = base.game.in_play.get(table.name), max(executor.games, ENOUGH)
    if is_stepped(base.game) and in_play and not in_play.hazard:
        (survey,) = executor.totals([Work((base,), seed, min(SURVEYED, games), _survey, events=Following(table.name))])
        kinds, route = _taking_kinds(survey, has_rivals(base))
    following, reduce = Following(table.name, kinds), functools.partial(_sums, table.name)
    ((offered, taken, arrived, imposed, held, *products),) = executor.totals(
        [Work((base,), seed, min(COUNTED, games), reduce, events=following)]
    )
    if not stake.by_seat:
        imposed = np.where(offered, 0, arrived if route == MARKET else held)
    is_imposed = (imposed > IMPOSED * taken) & (imposed >= min(ENOUGH, games / 20)) | (not kinds)
    dealt, mixed, kept = (np.where(products[2] >= ENOUGH, each, each[is_imposed].sum()) for each in products)
    is_handed = (kept > 0) & (np.abs(mixed) <= TRACED * np.sqrt(dealt * kept))
    is_handed |= (offered > 0) & (not kinds)  # compiled rules note their offers, but no seat can be denied one
    routes = np.where(is_imposed, np.where(is_handed, HANDED, DEALT), route)
    shunned = float((taken[offered > 0] == 0).mean()) if offered.any() else 0.0
    return Reach(following, tuple(routes.tolist()), bool(held.any() or kinds), shunned)


def _survey(_plans: Sequence[Plan], batches: Sequence[Batch]) -> Any:
    return batches[0].holdings.survey


def _taking_kinds(survey: Survey, rivals: bool) -> tuple[tuple[str, ...], str]:
    """The kinds of move by which seats choose rows, and the route that they take."""
    all_claimed = survey.unclaimed < survey.copies / 10 and not survey.counted_supplies
    if not rivals and 2 * survey.forced >= survey.games and all_claimed:
        return (), ""  # the players get every row in the end, so denying one would only put it off
    played, takes, routes = Counter[str](), Counter[str](), Counter[str]()
    for (kind, route), count in survey.chosen.items():
        played[kind] += count
        takes[kind] += count * bool(route)
    kinds = [kind for kind in played if takes[kind] > TAKING * played[kind]]
    for (kind, route), count in survey.chosen.items():
        routes[route] += count * bool(route and kind in kinds)
    # Players may never take what they are offered, and rules may keep cards in lists of their own.
    offers = [kind for kind, count in survey.unheld.items() if count and not (played[kind] and survey.copies)]
    return tuple(sorted(kinds or offers)), routes.most_common(1)[0][0] if kinds else CHOSEN


def counts_of(records: Any, games: int, seats: int, seat: str, weight: str = "") -> Any:
    """By game and seat, how many of some arrivals or offers a seat had."""
    mine = records[records[seat] >= 0]
    weights = mine[weight] if weight else None
    return np.bincount(mine["game"] * seats + mine[seat], weights, games * seats).reshape(games, seats)


def edge(counts: Any) -> Any:
    """A seat's copies count for it only so far as they outnumber its rivals'."""
    return counts - (counts.sum(axis=1, keepdims=True) - counts) / max(counts.shape[1] - 1, 1)


def by_row(records: Any, places: Sequence[int]) -> list[Any]:
    ordered = records[np.argsort(records["row"], kind="stable")]
    starts, ends = (np.searchsorted(ordered["row"], places, side) for side in ("left", "right"))
    return [ordered[start:end] for start, end in zip(starts, ends, strict=True)]


def _sums(table: str, plans: Sequence[Plan], batches: Sequence[Batch]) -> Any:
    """For each row: offers; copies chosen, seen, imposed unevenly and held; and products of holders' edges."""
    plan, size = plans[0], batches[0].size
    found, places, sums = holdings_of(plan, batches[0], table), range(len(plan.values[table])), []
    for arrivals, offers in zip(by_row(found.arrivals, places), by_row(found.offers, places), strict=True):
        first, held = (counts_of(arrivals, size, plan.seats, seat) for seat in ("first", "holder"))
        taken = counts_of(offers, size, plan.seats, "seat", "taken")
        imposed = np.maximum(held - taken, 0)
        uneven = imposed - imposed.min(axis=1, keepdims=True)
        products = edge(first) ** 2, edge(first) * edge(held), edge(held) ** 2
        sums.append([len(offers), taken.sum(), len(arrivals), *(each.sum() for each in (uneven, held, *products))])
    return np.array(sums, float).T
