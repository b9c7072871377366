"""Differences between two runs on the same deals, and between estimates from any two runs."""

import math
from collections.abc import Sequence
from statistics import NormalDist
from typing import Any

import numpy as np

from sim.kit import intervals
from sim.kit.intervals import Estimate, Z
from sim.runner.metrics import Metric, Moments


class Paired:
    """The running difference in one metric, second minus first, game by game."""

    def __init__(self, metric: Metric) -> None:
        self.metric, self.moments = metric, Moments()
        self._gained = self._lost = 0

    def add(self, first: Any, second: Any) -> None:
        self.moments.add(Moments.of(second.astype(float) - first))
        if self.metric.is_rate:
            self._gained += int(np.count_nonzero(second & ~first))
            self._lost += int(np.count_nonzero(first & ~second))

    def estimate(self) -> Estimate:
        if self.metric.is_rate:
            return intervals.paired_rates(self._gained, self._lost, self.moments.n)
        return self.metric.estimate(self.moments)


def unpaired(first: Estimate, second: Estimate) -> Estimate:
    """Second minus first, by Newcombe's method, which is built from the two intervals and so is sound at 0%."""
    change = second.estimate - first.estimate
    down = math.hypot(second.estimate - second.low, first.high - first.estimate)
    up = math.hypot(second.high - second.estimate, first.estimate - first.low)
    return Estimate(change, change - down, change + up, min(first.n, second.n))


def sign(change: Estimate, comparisons: int = 1) -> int:
    """1 or -1 if a change is clear of zero after allowing for so many comparisons (Bonferroni); else 0."""
    stretch = NormalDist().inv_cdf(1 - 0.025 / max(comparisons, 1)) / Z
    if change.estimate - stretch * (change.estimate - change.low) > 0:
        return 1
    return -1 if change.estimate + stretch * (change.high - change.estimate) < 0 else 0


def ranks(estimates: Sequence[Estimate]) -> list[int]:
    """One more than the number of others that are clearly higher. Equal ranks are ties."""
    pairs = len(estimates) * (len(estimates) - 1) // 2
    return [1 + sum(sign(unpaired(mine, other), pairs) > 0 for other in estimates) for mine in estimates]
