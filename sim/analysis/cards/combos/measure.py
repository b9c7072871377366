"""Screening every pair of a table's rows cheaply, and confirming the likeliest on fresh deals."""

import functools
import itertools
import math
from dataclasses import dataclass
from typing import Any

import pandas as pd

from sim.analysis.cards.combos import samples, trials
from sim.analysis.cards.combos.samples import Joint, Pair, Sample
from sim.analysis.cards.reach import HANDED, Stake, reach_of
from sim.analysis.cards.variants import RowVariants
from sim.analysis.core import differences
from sim.analysis.core.differences import largest, pair_count, widened
from sim.analysis.core.doubts import Doubts, doubts_of
from sim.engines.choosing import is_stepped
from sim.engines.plan import Plan
from sim.execution import reducers
from sim.execution.executor import Executor
from sim.execution.reducers import Tally
from sim.execution.work import Work
from sim.kit.declaring.dials import Table

STRONGER, WEAKER, INDIRECT = "stronger together", "weaker together", "through other choices"
IN_LINE, TOO_FEW = "in line", "too few games to tell"
APART, UNMEASURABLE = "never together", "cannot be measured"
BY_CHANCE, BY_DENIAL, BY_REMOVAL = "as dealt", "denied", "removed"

CONFIRMED = 8  # pairs
SAMPLED = 4  # times `games`, to screen; and again to confirm pairs as they are dealt
PILOT = 200  # games
WITH_EVENTS = 1000  # games at a time, of compiled rules, whose batches are long
MOST_SAMPLED = 200_000  # games, so that memory is bounded
LEAST_GAP = 0.1  # of the metric's standard deviation: 5 points of an even rate
SHARE_OF_ALONE = 0.25  # so much of two effects may be lost or gained merely because wins are bounded
CAUTION = 3  # times the pairs that are allowed for, so that false alarms stay well under 1 run in 20
ENOUGH = 20  # meetings
COLUMNS = ("first", "second", "estimate", "low", "high", "verdict", "first_alone", "second_alone", "met", "n")


@dataclass(frozen=True)
class Combinations:
    """`rows` is the finding's table. `screened` counts the rows whose pairs were looked at, of `size` in the table."""

    base: Plan
    table: Table[Any]
    stake: Stake
    by_seat: bool
    method: str
    sign: int
    rows: pd.DataFrame
    screened: int
    size: int
    endings: Tally
    doubts: Doubts
    executor: Executor


def combinations(executor: Executor, base: Plan, table: Table[Any], stake: Stake) -> Combinations:
    reach = reach_of(executor, base, table, stake)
    variants, size = RowVariants(executor, base, table, reach, stake), len(reach.routes)
    games, fresh = min(SAMPLED * executor.games, MOST_SAMPLED), executor.fresh_seed("confirm")

    def as_dealt(seed: int, count: int) -> Sample:
        reduce = functools.partial(samples.sample_of, reach, stake, None)
        step = count if is_stepped(base.game) else WITH_EVENTS
        works = [
            Work((base,), seed, min(step, count - at), reduce, at, reach.following) for at in range(0, count, step)
        ]
        sample: Sample = functools.reduce(reducers.merged, executor.totals(works))
        return sample

    sample = as_dealt(executor.fresh_seed("pilot"), min(PILOT, games))
    chosen, tally = [place for place in range(size) if reach.is_chosen(place)], sample.tally
    is_chosen = 2 * len(chosen) >= size and len(chosen) > 1
    method, ways = "", dict[Pair, int | None]()
    if not is_chosen and sample.is_left_to_chance and 2 * reach.routes.count(HANDED) <= size:
        method, sample = BY_CHANCE, as_dealt(executor.seed, games)
        pairs, tally, screened = samples.screened(sample, CONFIRMED), sample.tally, len(samples.commonest(sample))
        del sample
        joints = samples.regressed(as_dealt(fresh, games), pairs, stake.metric.is_rate) if pairs else []
        # With few rows, or rows that come with winning, the deal may not part a pair's effect from the rest.
        if not (stake.by_seat and reach.is_held) and not any(math.isfinite(each.extra.estimate) for each in joints):
            method = ""
    if not method:
        method = BY_DENIAL if is_chosen else BY_REMOVAL
        places = chosen if is_chosen else [place for place in range(size) if place not in chosen]
        pairs, screened = list(itertools.islice(itertools.combinations(places, 2), CONFIRMED)), len(places)
        if is_chosen or pair_count(len(places)) > CONFIRMED:
            works, pairs, screened = trials.screening(variants, places, executor.seed, games), [], 0
            if works:
                sample = functools.reduce(reducers.merged, executor.totals(works))
                pairs = samples.screened(sample, CONFIRMED, set(places))
                if is_chosen and pairs:
                    ways = {each.pair: _way(each) for each in samples.regressed(sample, pairs)}
                    pairs = [pair for pair in pairs if ways[pair] != 0] or pairs[:1]
                screened = len(set(samples.commonest(sample)) & set(places))
        joints = trials.tried(executor, variants, pairs, fresh)

    least, hazard = LEAST_GAP * stake.spread(tally.moments[stake.metric.name]), table.name in base.game.in_play
    sign = -1 if stake.metric.column.less_is_better != (hazard and base.game.in_play[table.name].hazard) else 1
    records = [_record(each, variants.names, len(joints), least, sign, method, ways.get(each.pair)) for each in joints]
    ranks = [STRONGER, WEAKER, INDIRECT]
    records.sort(
        key=lambda row: (ranks.index(row[5]) if row[5] in ranks else 3, -abs(row[2]) if row[2] == row[2] else 0)
    )
    by_seat = bool(stake.by_seat) and reach.is_held and method != BY_REMOVAL
    found = pd.DataFrame(records, columns=list(COLUMNS)), screened, size, tally, doubts_of([base], [tally])
    return Combinations(base, table, stake, by_seat, method, sign, *found, executor)


def _way(joint: Joint) -> int | None:
    """Whether the players who took both rows did better (1) or worse (-1) for it; None if that cannot be told."""
    return differences.sign(joint.extra) if math.isfinite(joint.extra.estimate) else None


def _record(
    joint: Joint, names: list[str], tests: int, least: float, sign: int, method: str, way: int | None
) -> tuple[Any, ...]:
    extra = widened(joint.extra, CAUTION * tests) if math.isfinite(joint.extra.estimate) else joint.extra
    first, second = (names[place] for place in joint.pair)
    verdict = _verdict(Joint(joint.pair, extra, joint.alone, joint.met, joint.expected), least, sign, method)
    # A player who may not take two rows takes others, which may themselves be a pair, or the third best.
    if verdict in (STRONGER, WEAKER) and way not in (None, differences.sign(extra)):
        verdict = INDIRECT
    return first, second, *extra[:3], verdict, *joint.alone, joint.met, extra.n


def _verdict(joint: Joint, least: float, sign: int, method: str) -> str:
    extra, alone = joint.extra, [abs(each) for each in joint.alone]
    if method == BY_DENIAL and not joint.met:
        return APART
    if extra.n < ENOUGH:
        return TOO_FEW
    if not math.isfinite(extra.estimate):
        return UNMEASURABLE
    margin, way = max(least, SHARE_OF_ALONE * sum(alone), 1e-6), 1 if extra.estimate > 0 else -1
    # Two rows that a player needs would seem to need each other, since a share of the wins cannot fall below nothing.
    explained = max(0.0, way * joint.expected) if min(alone) > least else 0.0
    nearest = min(way * extra.low, way * extra.high)
    if nearest > explained and abs(extra.estimate) - explained > margin:
        if way == sign:
            return STRONGER
        # Players who may not take one good row take the next best, so any two good rows overlap.
        return INDIRECT if method == BY_DENIAL and nearest <= min(alone) + least else WEAKER
    return IN_LINE if largest(extra) - explained <= 2 * margin else TOO_FEW
