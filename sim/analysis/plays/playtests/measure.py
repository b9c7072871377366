"""What `playtests` measures: real plays of two versions, like with like, beside what the model expects."""

import collections
import dataclasses
import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from sim.analysis.core.differences import sign
from sim.analysis.core.doubts import ENDINGS, Doubts, doubts_of
from sim.analysis.core.rows import played
from sim.analysis.core.wording import small_print
from sim.analysis.plays import observations, rivals
from sim.analysis.plays.observations import Stratum, cell_key
from sim.analysis.plays.playtests import small_samples
from sim.analysis.plays.playtests.recorded import other_numbers
from sim.analysis.plays.playtests.small_samples import Sample
from sim.engines.columns import Batch, ColumnSpec
from sim.engines.plan import Plan
from sim.execution.executor import Executor
from sim.execution.metrics import Metric, all_metrics, metric_named
from sim.execution.reducers import Tally
from sim.inputs.logs import Plays
from sim.inputs.words import heading_key
from sim.kit import intervals
from sim.kit.errors import InputError
from sim.kit.intervals import Estimate, correlated_difference

COLUMNS = ["a", "b", "difference", "low", "high", "n_a", "n_b", "expected", "plays_needed", "more_plays"]


@dataclasses.dataclass(frozen=True)
class Expected:
    """What the model gives for a metric: the two means, their difference, and the sum of one play's variances."""

    means: tuple[float, float]
    change: Estimate
    variance: float

    @property
    def needed(self) -> float:
        return small_samples.plays_needed(self.change.estimate, self.variance) if sign(self.change) else math.inf


@dataclasses.dataclass(frozen=True)
class Row:
    metric: Metric
    means: tuple[float, float]
    counts: tuple[int, int]
    change: Estimate
    expected: Expected | None
    needed: float  # plays of each version
    sized_by_model: bool

    @property
    def more(self) -> float:
        """Plays still to make, of both versions together."""
        return sum(max(0, self.needed - count) for count in self.counts)

    def cells(self) -> tuple[Any, ...]:
        expected = self.expected.change.estimate if self.expected else math.nan
        return (*self.means, *self.change[:3], *self.counts, expected, self.needed, self.more)


@dataclasses.dataclass(frozen=True)
class Versions:
    """`rows` are by metric, and `first` names the one to answer for. With no `log`, they are the model's.

    Plays were compared within the `matched` dials. The versions have no value in common for the `unmatched` ones.
    """

    plans: tuple[Plan, Plan]
    names: Sequence[str]
    rows: dict[str, Row]
    first: str
    endings: list[Tally]
    doubts: Doubts
    executor: Executor
    log: Plays | None = None
    matched: Sequence[str] = ()
    unmatched: Sequence[str] = ()

    @property
    def ordered(self) -> list[Row]:
        return [self.rows[self.first], *(row for name, row in self.rows.items() if name != self.first)]

    def table(self) -> pd.DataFrame:
        return pd.DataFrame(
            [row.cells() for row in self.rows.values()], pd.Index(list(self.rows), name="metric"), COLUMNS
        )


def planned(plans: tuple[Plan, Plan], names: Sequence[str], metric: str | None, executor: Executor) -> Versions:
    expected, endings = _expected([[(plan, 1)] for plan in plans], executor)
    metrics = all_metrics(plans[0].columns)
    rows = {
        name: Row(metrics[name], each.means, (0, 0), each.change, each, each.needed, True)
        for name, each in expected.items()
        if (metrics[name].listed and metrics[name].printed) or name == metric
    }
    if not rows:
        raise InputError("The model has played too few games to expect anything. Raise `games`.")
    return Versions(plans, names, rows, _subject(plans[0], rows, metric), endings, doubts_of(plans, endings), executor)


def compared(
    plans: tuple[Plan, Plan],
    names: Sequence[str],
    log: Plays,
    by: str,
    group: str | None,
    mapped: Sequence[str],
    metric: str | None,
    executor: Executor,
) -> Versions:
    """`by` and `group` are headings of the log, and `mapped` those that the user has given a meaning."""
    sides = _sides(log, names, by)
    groups = np.array(observations.group_numbers(log, group))
    others = other_numbers(log, [by, *([group] if group else []), *mapped])
    matched, unmatched, strata = _matching(log, sides, plans)
    for place in np.concatenate(sides):
        if not all((strata[side] == strata[place]).any() for side in sides):
            log.left_out.append((log.kept[place][0], "the other version has no play under the same dials"))
    sides = [side[np.isin(strata[side], strata[other])] for side, other in (sides, sides[::-1])]
    results = [_with_results(plan, log, side) for plan, side in zip(plans, sides, strict=True)]

    weights = np.zeros(len(log.kept))
    weights[sides[0]], weights[sides[1]] = small_samples.shared_mix(strata[sides[0]], strata[sides[1]])
    mixes = [_mix(each, weights) or [(plan, 1.0)] for plan, each in zip(plans, results, strict=True)]
    expected, endings = _expected(mixes, executor, logged=True)

    def row(metric: Metric, values: Any, expected: Expected | None) -> dict[str, Row]:
        known = [side[~np.isnan(values[side])] for side in sides]
        first, second = (side[np.isin(strata[side], strata[other])] for side, other in (known, known[::-1]))
        samples = (Sample(values[side], groups[side], strata[side]) for side in (first, second))
        return {metric.name: _row(metric, next(samples), next(samples), expected)} if len(first) else {}

    rows: dict[str, Row] = {}
    for name, (each, values) in _recorded([*results[0], *results[1]], len(log.kept)).items():
        rows |= row(each, values, expected.get(name)) if name != "truncated" or np.nansum(values) else {}
    for heading, (values, is_rate) in others.items():
        rows |= row(
            Metric(heading, "", ColumnSpec(heading, "", "rate" if is_rate else "number", label=heading)), values, None
        )
    if not rows:
        raise InputError(small_print("No number is recorded for both versions.", *observations.log_notes(log)))
    first, doubts = _subject(plans[0], rows, metric), doubts_of(plans, endings)
    return Versions(plans, names, rows, first, endings, doubts, executor, log, matched, unmatched)


def _sides(log: Plays, names: Sequence[str], by: str) -> list[Any]:
    """For each version, the places of its plays among those kept."""
    if not log.kept:
        raise observations.unusable(log)
    keys, wanted = np.array(observations.keys_under(log, by, "by")), list(map(cell_key, names))
    log.left_out += [
        (label, "it is of another version" if key else "it names no version")
        for (label, _), key in zip(log.kept, keys, strict=True)
        if key not in wanted
    ]
    for name, key in zip(names, wanted, strict=True):
        if key not in keys:
            raise InputError(f'No play has "{name}" in the column "{by}". Name each version as the log does.')
    return [np.flatnonzero(keys == key) for key in wanted]


def _matching(log: Plays, sides: Sequence[Any], plans: Sequence[Plan]) -> tuple[list[str], list[str], Any]:
    """The recorded dials to compare plays within, those for which that leaves no plays, and each play's stratum."""
    matched: list[str] = []
    unmatched: list[str] = []
    keys: list[tuple[Any, ...]] = [()] * len(log.kept)
    for name, usual in plans[0].values.items():
        if usual != plans[1].values.get(name) or not any(name in play for _, play in log.kept):
            continue  # a dial that makes the versions is the subject itself
        finer = [(*key, play.get(name, usual)) for key, (_, play) in zip(keys, log.kept, strict=True)]
        first, second = ({finer[place] for place in side} for side in sides)
        if not first & second:
            unmatched.append(name)
        elif len({key[-1] for key in first | second}) > 1:
            matched, keys = [*matched, name], finer
    return matched, unmatched, np.array(observations.numbered(keys))


def _with_results(plan: Plan, log: Plays, places: Any) -> list[Stratum]:
    """Here a stratum's `groups` are the places of its plays. One with none of the game's results may have a rating."""
    results = {"scores", "winners", *(spec.name for spec in rivals.columns(plan))}
    places = [place for place in places if results & set(log.kept[place][1])]
    return observations.stratified(
        plan, Plays([log.kept[place] for place in places], log.left_out, log.remarks), places
    )


def _mix(strata: Sequence[Stratum], weights: Any) -> list[tuple[Plan, float]]:
    """Each plan that was played, with its weight, in an order that both versions share."""
    totals: dict[Plan, float] = collections.defaultdict(float)
    for stratum in strata:
        for plan in (seated := stratum.seated(stratum.plan)):
            totals[plan] += weights[stratum.groups].sum() / len(seated)
    return sorted(totals.items(), key=lambda pair: (-round(pair[1], 9), repr(list(pair[0].values.values()))))


def _recorded(strata: Sequence[Stratum], plays: int) -> dict[str, tuple[Metric, Any]]:
    """Each of the game's metrics that some play records, with a value or NaN for every play."""
    found: dict[str, tuple[Metric, Any]] = {}
    for stratum in strata:
        for name, metric in all_metrics(rivals.columns(stratum.plan)).items():
            if not metric.standings and metric.column.name in stratum.seen:
                _, values = found.setdefault(name, (metric, np.full(plays, np.nan)))
                values[stratum.groups] = metric.values(Batch(stratum.seen))
    return found


def _expected(
    mixes: Sequence[Sequence[tuple[Plan, float]]], executor: Executor, *, logged: bool = False
) -> tuple[dict[str, Expected], list[Tally]]:
    """Each version is played under the dials that its plays record, in their proportions. Also, its endings."""
    sides, endings = [], []
    for mix in mixes:
        total, gathered = sum(size for _, size in mix), collections.defaultdict(list)
        runs = [
            ((plan,), executor.fresh_seed(at), max(1, round(executor.games * n / total)))
            for at, (plan, n) in enumerate(mix)
        ]
        for (batch,), (plan, _) in zip(played(executor, runs), mix, strict=True):
            endings.append(Tally(plan.columns, ENDINGS, [batch]))
            columns, games = (rivals.columns(plan), rivals.completed(plan, batch)) if logged else (plan.columns, batch)
            for name, metric in all_metrics(columns).items():
                gathered[name].append(metric.values(games).astype(float))
        sides.append({name: np.concatenate(parts) for name, parts in gathered.items()})
    expected = {}
    for name in (name for name in sides[0] if name in sides[1]):
        first, second = (side[name] for side in sides)
        before, after = intervals.mean(first), intervals.mean(second)
        if min(before.n, after.n) > 2:
            paired = len(first) == len(second)
            change = intervals.difference(first, second) if paired else correlated_difference(before, after)
            # A number that only some games have takes that many more plays.
            variance = sum(np.nanvar(each) / np.mean(~np.isnan(each)) for each in (first, second))
            expected[name] = Expected((before.estimate, after.estimate), change, float(variance))
    return expected, endings


def _row(metric: Metric, first: Sample, second: Sample, expected: Expected | None) -> Row:
    change = small_samples.grouped_difference(first, second, is_rate=metric.is_rate)
    counts = len(first), len(second)
    needed, by_model = float(min(counts)), False
    if not sign(change):
        # A difference seen in a few plays is a poor guide to the true one, so the model's comes first.
        by_model = bool(
            expected
            and min(counts) < expected.needed < math.inf
            and change.low <= expected.change.estimate <= change.high
        )
        variance = sum(_variance(each.values, metric) for each in (first, second))
        needed = expected.needed if expected and by_model else small_samples.plays_needed(change.estimate, variance)
        needed = max(needed, min(counts) + 1)
    return Row(metric, small_samples.means(first, second), counts, change, expected, needed, by_model)


def _variance(values: Any, metric: Metric) -> float:
    if metric.is_rate:
        share = (values.sum() + 1) / (len(values) + 2)
        return float(share * (1 - share))
    return math.inf if small_samples.hides_spread(values) else float(values.var(ddof=1))


def _subject(plan: Plan, rows: Mapping[str, Row], metric: str | None) -> str:
    if metric is None:
        return next((name for name in plan.headline if name in rows), next(iter(rows)))
    if found := next((name for name in rows if heading_key(name) == heading_key(metric)), None):
        return found
    raise InputError(
        f'"{metric_named(plan.columns, metric).name}" is not a rate or a mean that both versions record. '
        f"There are: {', '.join(rows)}."
    )
