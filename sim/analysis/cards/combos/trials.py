"""Pairs of rows that chance does not vary: games with both, with either one and with neither, on the same deals."""

import functools
import random
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from sim.analysis.cards.combos.samples import Joint, Pair, on_probit_curve, sample_of
from sim.analysis.cards.reach import Stake, by_row, counts_of
from sim.analysis.cards.slopes import Slope
from sim.analysis.cards.variants import DENIED, UNMEASURED, RowVariants
from sim.engines.columns import Batch
from sim.engines.holdings import holdings_of
from sim.engines.plan import Plan
from sim.execution.executor import Executor
from sim.execution.metrics import metric_named
from sim.execution.work import Work

FEWEST_DESIGNS, MOST_DESIGNS = 48, 160  # random sets of rows to withhold
WITHHELD = 0.3  # the share of rows, which is halved for as long as the game refuses
TRIES = 3


def screening(variants: RowVariants, places: Sequence[int], seed: int, games: int) -> list[Work]:
    """Games in which a random set of the rows at some places is withheld: from each seat its own, if it chooses."""
    reach, stake, chance = variants.reach, variants.stake, random.Random(seed)
    usable = [each for place in places if (each := variants[place]).method != UNMEASURED]
    count, works = min(max(FEWEST_DESIGNS, 3 * len(usable)), MOST_DESIGNS, games), []
    for number in range(count if usable else 0):
        first, last = (games * each // count for each in (number, number + 1))
        if usable[0].method == DENIED:
            sets = [[each for each in usable if chance.random() < WITHHELD] for _ in stake.by_seat or [0]]
            plans = [variants.without(each, stake.seats) for each in sets]
            policies = tuple(plans[seat % len(plans)].policies[seat] for seat in range(variants.base.seats))
            reduce = functools.partial(sample_of, reach, stake, None)
            works.append(
                Work((replace(plans[0], chosen=policies),), seed, last - first, reduce, first, reach.following)
            )
            continue
        for halvings in range(TRIES):
            some = [each for each in usable if chance.random() < WITHHELD / 2**halvings]
            if plan := variants.playable_without(some):
                reduce = functools.partial(sample_of, reach, stake, [each.place for each in some])
                works.append(Work((plan,), seed, last - first, reduce, first))
                break
    return works


def tried(executor: Executor, variants: RowVariants, pairs: Sequence[Pair], seed: int) -> list[Joint]:
    """A pair that the game cannot do without is left out."""
    stake, plans, kept = variants.stake, [variants.base], []
    denied = bool(pairs) and variants[pairs[0][0]].method == DENIED
    seatings = stake.seatings(denied)
    for pair in pairs:
        first, second = (variants[place] for place in pair)
        lacks = ([second], [first], [first, second])
        some = [variants.playable_without(rows, seats) for rows in lacks for seats in seatings]
        if UNMEASURED not in (first.method, second.method) and all(some):
            plans += filter(None, some)
            kept.append(pair)
    if not kept:
        return []
    table, deals = variants.table.name, max(2, executor.games // len(seatings))
    reduce = functools.partial(_cells, table, stake, kept, denied)
    (totals,) = executor.totals([Work(tuple(plans), seed, deals, reduce, events=denied and variants.reach.following)])
    return [_joint(pair, slope, sums, stake.metric.is_rate) for pair, (slope, sums) in zip(kept, totals, strict=True)]


def _cells(
    table: str, stake: Stake, pairs: Sequence[Pair], denied: bool, plans: Sequence[Plan], batches: Sequence[Batch]
) -> list[tuple[Slope, Any]]:
    """For each pair, the contrast over the times that it met; and the totals of the four cells, and of their games."""
    base, size = plans[0], batches[0].size
    seats = base.seats if denied and stake.by_seat else 1

    def results(place: int, seat: int) -> Any:
        name = stake.by_seat[seat] if seats > 1 else stake.metric.name
        return metric_named(plans[place].columns, name).values(batches[place]).astype(float)

    offers, figures = holdings_of(base, batches[0], table).offers if denied else None, []
    for number, pair in enumerate(pairs):
        start = 1 + 3 * seats * number
        places = [[0] * seats, *(range(start + cell * seats, start + (cell + 1) * seats) for cell in range(3))]
        cells = np.array(
            [np.mean([results(place, seat) for seat, place in enumerate(each)], axis=0) for each in places]
        )
        met = np.ones(size)
        if denied:
            had = [counts_of(each, size, base.seats, "seat", "taken")[:, stake.seats] for each in by_row(offers, pair)]
            first, second = ((each if seats > 1 else each.sum(axis=1, keepdims=True)) > 0 for each in had)
            met = (first & second).mean(axis=1)
        known = ~np.isnan(cells).any(axis=0)
        both, only_first, only_second, neither = cells = cells[:, known]
        slope = Slope.of(both - only_first - only_second + neither, met[known])
        figures.append((slope, np.array([*cells.sum(axis=1), known.sum()])))
    return figures


def _joint(pair: Pair, slope: Slope, totals: Any, is_rate: bool) -> Joint:
    games = max(totals[-1], 1)
    both, only_first, only_second, neither = totals[:-1] / games
    met, expected = slope.denominator / games, 0.0
    if is_rate:
        expected = on_probit_curve(both, only_first, only_second)
    scale = met or np.nan
    alone = (only_first - neither) / scale, (only_second - neither) / scale
    return Joint(pair, slope.estimate()._replace(n=round(slope.denominator)), alone, met, expected / scale)
