"""Differences between estimates, and which of them are clear. `reducers.Paired` works out every paired one."""

import itertools
import math
from collections.abc import Callable, Mapping, Sequence
from statistics import NormalDist
from typing import Any, TypeVar

import numpy as np

from sim.execution.metrics import Metric
from sim.execution.reducers import Measure, Paired
from sim.kit import intervals
from sim.kit.intervals import Estimate, Z

K = TypeVar("K")

MOST_VALUES_KEPT = 8_000_000  # over all the variants of one analysis
POWER = 0.8416  # the normal quantile that gives four chances in five of showing a difference
NO_CHANGE = Estimate(0.0, 0.0, 0.0, 0)
UNKNOWN = Estimate(math.nan, -math.inf, math.inf, 0)


def standard_error(figure: Estimate) -> float:
    """That of a normal estimate whose 95% interval is as wide."""
    return (figure.high - figure.low) / (2 * Z)


def negated(change: Estimate) -> Estimate:
    """The same difference, taken the other way round."""
    return Estimate(0 - change.estimate, 0 - change.high, 0 - change.low, change.n)


def divided(figure: Estimate, by: float) -> Estimate:
    if not by:
        return UNKNOWN
    low, high = sorted([figure.low / by, figure.high / by])
    return Estimate(figure.estimate / by, low, high, figure.n)


def bonferroni_z(comparisons: int) -> float:
    """The standard errors each way at which so many intervals hold together 95% of the time."""
    return NormalDist().inv_cdf(1 - 0.025 / comparisons)


def widened(change: Estimate, comparisons: int) -> Estimate:
    """With an interval that holds together with those of so many comparisons (Bonferroni)."""
    if comparisons <= 1:
        return change
    return _stretched(change, change.estimate, bonferroni_z(comparisons) / Z)


def _stretched(change: Estimate, centre: float, stretch: float) -> Estimate:
    down, up = change.estimate - change.low, change.high - change.estimate
    return Estimate(centre, centre - stretch * down, centre + stretch * up, change.n)


def sign(change: Estimate, comparisons: int = 1) -> int:
    """1 or -1 if a change is clear of zero after allowing for so many comparisons; else 0."""
    _, low, high, _ = widened(change, comparisons)
    return 1 if low > 0 else -1 if high < 0 else 0


def largest(change: Estimate) -> float:
    """The size of the largest change that an interval allows."""
    return max(abs(change.low), abs(change.high)) if math.isfinite(change.high - change.low) else math.inf


class Deals:
    """One variant's metric deal by deal, so that any two variants can be compared afterwards.

    `values` has a row for each playing of the same deals, such as one for each seat. Those are not independent, so
    their average is one trial. Where an average will not do, as for a percentile, they are pooled, and intervals are
    as wide as if each deal had been played once. Only the first `most` deals are kept.
    """

    def __init__(self, metric: Metric, values: Any, most: int = MOST_VALUES_KEPT) -> None:
        values = np.atleast_2d(values)
        self.playings, self.count = values.shape
        self._pooled = bool(metric.percentile or metric.column.optional) and self.playings > 1
        trials = values.T if self._pooled or self.playings == 1 else values.mean(axis=0)[:, None]
        self.measure, self._most = Measure(metric, trials.ravel()), most
        self._kept = [trials[:most].copy()]

    def merge(self, later: "Deals") -> None:
        self._kept += later._kept if self.count < self._most else []
        self.measure.merge(later.measure)
        self.count += later.count

    def _first(self, count: int) -> Any:
        return np.concatenate(self._kept)[:count].ravel()

    def _by_deal(self, figure: Estimate) -> Estimate:
        return _stretched(figure, figure.estimate, math.sqrt(self.playings)) if self._pooled else figure

    def estimate(self) -> Estimate:
        """Its `n` counts games."""
        found = self.measure.estimate()
        if not self._pooled:
            return found._replace(n=found.n * self.playings)
        return intervals.clipped(self._by_deal(found), -math.inf if self.measure.has_negatives else 0)

    def lead_over(self, other: "Deals", comparisons: int = 1) -> Estimate:
        """This figure minus the other's, on the deals that both played, allowing for so many comparisons."""
        metric, kept = self.measure.metric, min(self.count, other.count, self._most)
        change = self._by_deal(Paired(metric, other._first(kept), self._first(kept)).estimate())
        if kept < self.count == other.count:
            # The deals that were kept give the spread, and all the deals give the difference.
            gap = self.measure.estimate().estimate - other.measure.estimate().estimate
            change = _stretched(change, gap, math.sqrt(kept / self.count))
        change = widened(change, comparisons)
        return intervals.clipped(change, -1, 1) if metric.is_rate else change

    def is_same_as(self, other: "Deals") -> bool:
        """Whether no deal that was kept came out differently."""
        return np.array_equal(self._first(self._most), other._first(self._most), equal_nan=True)


def pair_count(variants: int) -> int:
    return variants * (variants - 1) // 2


def leads_among(variants: Mapping[K, Deals], comparisons: int) -> dict[tuple[K, K], Estimate]:
    """Each variant's lead over each, itself included, allowing for so many comparisons."""
    leads = {(key, key): NO_CHANGE for key in variants}
    for one, other in itertools.combinations(variants, 2):
        leads[one, other] = variants[one].lead_over(variants[other], comparisons)
        leads[other, one] = negated(leads[one, other])
    return leads


def ranks(beats: Sequence[Sequence[bool]]) -> list[int]:
    """One more than the number of others that beat each, or that beat one that does. `beats[i][j]` is i over j."""
    above = np.array(beats, dtype=bool)
    for middle in range(len(above)):
        above |= np.outer(above[:, middle], above[middle])
    return [1 + int(count) for count in above.sum(axis=0)]


def circle(names: Sequence[str], beats: Callable[[str, str], bool]) -> tuple[str, ...]:
    """The shortest list in which each beats the next and the last beats the first; empty if there is none."""
    paths: list[tuple[str, ...]] = [(name,) for name in names]
    while paths:
        if closed := next((path for path in paths if beats(path[-1], path[0])), None):
            return closed
        longer = ((*path, name) for path in paths for name in names if name not in path)
        paths = list({(path[0], path[-1]): path for path in longer if beats(*path[-2:])}.values())
    return ()
