"""Figures that a batch is reduced to on a worker, and that merge in constant memory."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from sim.engines.columns import Batch, ColumnSpec
from sim.engines.plan import Plan
from sim.execution.counts import Counts, percentile_change
from sim.execution.metrics import Metric, find_metric, metrics_of
from sim.kit import intervals
from sim.kit.intervals import Estimate
from sim.kit.phrases import stopped

if TYPE_CHECKING:
    import pandas as pd

ALL = "*"
NO_VALUES = np.empty(0)
SMALL_BATCH = 1024  # games, up to which a call to NumPy costs more than its work


def merged(total: Any, part: Any) -> Any:
    """Two figures as one: dicts by key, lists and tuples by place, others by their `merge` or else by `+`."""
    if hasattr(total, "merge") and not hasattr(total, "__add__"):
        total.merge(part)
        return total
    if isinstance(total, dict):
        for key, value in part.items():
            total[key] = merged(total[key], value) if key in total else value
        return total
    if isinstance(total, list | tuple):
        return type(total)(merged(mine, theirs) for mine, theirs in zip(total, part, strict=True))
    return total + part


class MergesByField:
    """A figure whose fields each merge with the same field of a later one."""

    def merge(self, later: Any) -> None:
        for name, theirs in vars(later).items():
            setattr(self, name, merged(getattr(self, name), theirs))


class Total:
    """Batches' figures, merged in pairs, then pairs of pairs, and so on.

    So a worker may merge any run of 2, 4, 8... batches that starts at a multiple of its length, to the same sum.
    """

    def __init__(self) -> None:
        self._runs: list[tuple[int, Any]] = []

    def add(self, figure: Any, batches: int = 1) -> None:
        while self._runs and self._runs[-1][0] == batches:
            figure, batches = merged(self._runs.pop()[1], figure), 2 * batches
        self._runs.append((batches, figure))

    def figure(self) -> Any:
        """Ask once, after the last `add`."""
        return functools.reduce(merged, (figure for _, figure in self._runs))


@dataclass
class Moments:
    """Count, total, and squared and cubed deviations of a stream of values, merged as by Pébay (2008)."""

    n: int = 0
    total: float = 0.0
    squares: float = 0.0
    cubes: float = 0.0

    @staticmethod
    def of(values: Any) -> Moments:
        if values.dtype == bool:
            hits = int(np.count_nonzero(values))
            return Moments(len(values), hits, hits * (1 - hits / max(len(values), 1)))
        total = float(values.sum())
        if total != total:
            values = values[~np.isnan(values)]
            total = float(values.sum())
        deviations = values - total / max(len(values), 1)
        squares = deviations * deviations
        return Moments(len(values), total, float(squares.sum()), float((squares * deviations).sum()))

    @property
    def mean(self) -> float:
        return self.total / self.n if self.n else float("nan")

    @property
    def standard_deviation(self) -> float:
        return math.sqrt(self.squares / max(self.n, 1))

    def merge(self, other: Moments) -> None:
        n = self.n + other.n
        if self.n and other.n:
            gap = other.mean - self.mean
            self.cubes += gap**3 * self.n * other.n * (self.n - other.n) / n**2
            self.cubes += 3 * gap * (self.n * other.squares - other.n * self.squares) / n
            self.squares += gap**2 * self.n * other.n / n
        self.n, self.total = n, self.total + other.total
        self.squares, self.cubes = self.squares + other.squares, self.cubes + other.cubes

    def estimate(self, metric: Metric) -> Estimate:
        """Their mean, as values of that metric."""
        # Shares of a win vary less than wins and losses do, unless each is all or nothing.
        if metric.is_rate and (not self.n or self.squares > self.total * (1 - self.mean) - 1e-6):
            return intervals.rate(self.total, self.n)
        whole = metric.column.kind != "number"
        return intervals.mean_of_moments(self.n, self.mean, self.squares, whole=whole, cubes=self.cubes)


class Measure:
    """One metric of any kind, from its `values` in some games."""

    def __init__(self, metric: Metric, values: Any = NO_VALUES, known: tuple[Moments, bool] | None = None) -> None:
        """`known` has their moments and whether any is negative, if those are worked out already."""
        self.metric, self.games = metric, len(values)
        self.moments, self.has_negatives = known or (
            Moments.of(values),
            values.dtype != bool and bool((values < 0).any()),
        )
        self.counts = Counts(values.astype(float)) if metric.percentile else None

    def merge(self, other: Measure) -> None:
        self.moments.merge(other.moments)
        self.games += other.games
        self.has_negatives |= other.has_negatives
        if self.counts and other.counts:
            self.counts.merge(other.counts)

    def estimate(self) -> Estimate:
        """Its interval stops at 0 unless some game went below that, and at 1 for a share."""
        metric = self.metric
        found = (
            self.counts.percentile(metric.percentile)
            if self.counts and metric.percentile
            else self.moments.estimate(metric)
        )
        if self.has_negatives or not (metric.is_rate or metric.standings or math.isfinite(found.low)):
            return found
        return intervals.clipped(found, 0, 1 if metric.is_rate or metric.standings else math.inf)

    @property
    def is_constant(self) -> bool:
        """Whether every game had the same value."""
        return self.moments.squares <= 1e-18 * self.moments.n * self.moments.mean**2

    def caution(self) -> str:
        """Small print for an average that a rare result may upset, or that is over only some games."""
        moments, label = self.moments, self.metric.label
        if self.metric.is_rate or self.metric.percentile or moments.n < 2:
            return ""
        if intervals.rests_on_few(moments.n, moments.squares, moments.cubes):
            return f"The average of {label} rests on a few unusual games, so play more before you trust it."
        if not moments.squares and not moments.total:
            return f"No game of {moments.n:,} had {label} other than 0, so a rare large value could still be hiding."
        if moments.n < self.games:
            return f"Only {moments.n:,} of {self.games:,} games have {label}, and its average is over those."
        return ""


def _measures(metrics: dict[str, Metric], batch: Batch) -> dict[str, Measure]:
    """A small batch's numbers are stacked and summed together, to the same last bit as one by one."""
    values, known = {name: metric.values(batch) for name, metric in metrics.items()}, {}
    names = [name for name, each in values.items() if each.dtype == float]
    if names and 0 < (games := batch.size) <= SMALL_BATCH:
        stack = np.array([values[name] for name in names])
        totals = stack.sum(axis=1)
        deviations = stack - (totals / games)[:, None]
        squares = deviations * deviations
        sums = totals, squares.sum(axis=1), (squares * deviations).sum(axis=1), (stack < 0).any(axis=1)
        rows = zip(*(each.tolist() for each in sums), strict=True)
        for name, (total, squared, cubed, negative) in zip(names, rows, strict=True):
            if total == total:  # and so no game lacks a value
                known[name] = Moments(games, total, squared, cubed), negative
    return {name: Measure(metric, values[name], known.get(name)) for name, metric in metrics.items()}


class Tally:
    """The metrics of some games: those named in `only` that these columns give, where ALL stands for a summary's."""

    def __init__(
        self, specs: tuple[ColumnSpec, ...], only: Sequence[str] = (ALL,), batches: Iterable[Batch] = ()
    ) -> None:
        named = {metric.name: metric for name in only if name != ALL and (metric := find_metric(specs, name))}
        self.metrics = metrics_of(specs) if ALL in only else {}
        if not named.keys() <= self.metrics.keys():
            self.metrics = self.metrics | named
        self.measures: dict[str, Measure] = {}
        self.games = 0
        for batch in batches:
            self.games += batch.size
            merged(self.measures, _measures(self.metrics, batch))
        self.measures = self.measures or {name: Measure(metric) for name, metric in self.metrics.items()}

    @property
    def moments(self) -> dict[str, Moments]:
        return {name: measure.moments for name, measure in self.measures.items()}

    def merge(self, other: Tally) -> None:
        self.games += other.games
        merged(self.measures, other.measures)

    def __getitem__(self, name: str) -> Estimate:
        return self.measures[name].estimate()

    def estimates(self) -> dict[str, Estimate]:
        return {name: self[name] for name in self.metrics}

    def frame(self) -> pd.DataFrame:
        import pandas as pd

        return pd.DataFrame(list(self.estimates().values()), pd.Index(list(self.metrics), name="metric"))

    def unfinished(self) -> str:
        """A caution if any game was truncated."""
        return stopped(int(self.measures["truncated"].moments.total), self.games)


class Paired:
    """One metric on the same deals under two plans. The estimate is the second's figure minus the first's.

    Each figure is over all the games that have a value under its own plan, such as the games that it won.
    """

    def __init__(self, metric: Metric, first: Any = NO_VALUES, second: Any = NO_VALUES) -> None:
        self.metric, self.first, self.second = metric, Measure(metric, first), Measure(metric, second)
        gaps = second.astype(float) - first
        self.moments = Moments.of(gaps)  # of the games that have a value under both
        self._is_rate = metric.is_rate and not metric.entrant  # a faction plays in only some games
        self._changed = float((gaps * gaps).sum()) if self._is_rate else 0.0  # a rate's values may be split wins
        self._differing = int(np.count_nonzero(gaps)) - (len(gaps) - self.moments.n)
        both = ~np.isnan(gaps) if self.moments.n < len(gaps) else slice(None)
        self._shared = [] if self._is_rate else [Moments.of(first[both]), Moments.of(second[both])]
        self._pairs = Counts.of_pairs(first, second) if metric.percentile else None

    def merge(self, other: Paired) -> None:
        merged([self.first, self.second, self.moments], [other.first, other.second, other.moments])
        merged(self._shared, other._shared)
        self._changed += other._changed
        self._differing += other._differing
        if self._pairs and other._pairs:
            self._pairs.merge(other._pairs)

    def estimate(self) -> Estimate:
        first, second, gaps = self.first, self.second, self.moments
        if self._is_rate:
            return intervals.paired_rates((self._changed + gaps.total) / 2, (self._changed - gaps.total) / 2, gaps.n)
        if first.counts and second.counts and self._pairs and self.metric.percentile:
            return percentile_change(first.counts, second.counts, self._pairs, self.metric.percentile)
        if first.moments.n == second.moments.n == gaps.n:
            # A difference of two shares is no share.
            metric = replace(self.metric, column=ColumnSpec("", "", "number")) if self.metric.entrant else self.metric
            return intervals.of_changed_games(gaps.estimate(metric), self._differing)
        return intervals.correlated_difference(first.estimate(), second.estimate(), self._correlation())

    def _correlation(self) -> float:
        """Between the errors of the two means, which only the games that both have can share."""
        first, second, (one, other) = self.first.moments, self.second.moments, self._shared
        if not (one.n and first.squares and second.squares):
            return 0.0
        products = (one.squares + other.squares - self.moments.squares) / 2
        products += one.n * (one.mean - first.mean) * (other.mean - second.mean)
        return products / math.sqrt(first.squares * second.squares)


def rows(_plans: Sequence[Plan], batches: Sequence[Batch]) -> Batch:
    """One plan's games as they are, for `Executor.stream`."""
    return batches[0]


def tally_of(only: Sequence[str] = (ALL,)) -> Callable[[Sequence[Plan], Sequence[Batch]], Tally]:
    """A reducer of one plan's games to a Tally."""
    return functools.partial(_tally, only)


def _tally(only: Sequence[str], plans: Sequence[Plan], batches: Sequence[Batch]) -> Tally:
    return Tally(plans[0].columns, only, batches[:1])


def paired(
    plans: Sequence[Plan], batches: Sequence[Batch], only: Sequence[str] = (ALL,)
) -> tuple[Tally, Tally, dict[str, Paired]]:
    """Two plans' games as a tally of each, and the difference in each metric that both have."""
    before, after = (Tally(plan.columns, only, [batch]) for plan, batch in zip(plans, batches, strict=True))
    pairs = {
        name: Paired(metric, metric.values(batches[0]), after.metrics[name].values(batches[1]))
        for name, metric in before.metrics.items()
        if name in after.metrics
    }
    return before, after, pairs
