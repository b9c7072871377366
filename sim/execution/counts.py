"""How often each value came up, in bounded memory: what medians and percentiles are worked out from."""

from __future__ import annotations

import functools
import math
from typing import Any

import numpy as np

from sim.kit import intervals
from sim.kit.intervals import Estimate

MOST_VALUES = 8192
DRAWS = 4000


class Counts:
    """Counts of numbers, or of pairs of them held as complex numbers.

    They are exact up to MOST_VALUES different values. Beyond that, as few low bits as will do are dropped from every
    value. The result does not depend on how the games were cut into batches.
    """

    def __init__(self, values: Any) -> None:
        self.values, self.counts = np.unique(values[~np.isnan(values)], return_counts=True)
        self.dropped = 0
        self._shrink()

    @staticmethod
    def of_pairs(first: Any, second: Any) -> Counts:
        """A missing value is held as infinity, so that the other of its pair still counts."""
        return Counts(np.nan_to_num(np.column_stack([first, second]), nan=math.inf).view(complex).ravel())

    @property
    def n(self) -> int:
        return int(self.counts.sum())

    def merge(self, other: Counts) -> None:
        self.dropped = max(self.dropped, other.dropped)
        self._regroup(np.concatenate([self.values, other.values]), np.concatenate([self.counts, other.counts]))
        self._shrink()

    def _regroup(self, values: Any, counts: Any) -> None:
        coarse = (values.view(np.int64) >> self.dropped << self.dropped).view(values.dtype)
        self.values, places = np.unique(coarse, return_inverse=True)
        self.counts = np.bincount(places, counts, len(self.values)).astype(np.int64)

    def _shrink(self) -> None:
        while len(self.values) > MOST_VALUES:
            self.dropped += 2 if self.dropped else 24  # 28 bits are still eight digits
            self._regroup(self.values, self.counts)

    def at(self, ranks: Any) -> Any:
        """The values at these ranks, counted from 1, and infinite beyond either end."""
        padded = np.concatenate([[-math.inf], self.values, [math.inf]])
        return padded[np.searchsorted(np.concatenate([[0], self.counts.cumsum()]), ranks)]

    def rounding_error(self, value: float) -> float:
        """The most by which dropped bits may have moved a value."""
        return math.ulp(value) * 2.0**self.dropped if self.dropped and math.isfinite(value) else 0.0

    def percentile(self, share: float) -> Estimate:
        if not self.n:
            return Estimate(math.nan, -math.inf, math.inf, 0)
        middle, low, high = map(float, self.at(intervals.quantile_ranks(self.n, share)))
        return Estimate(middle, low - self.rounding_error(low), high + self.rounding_error(high), self.n)


def percentile_change(first: Counts, second: Counts, pairs: Counts, share: float) -> Estimate:
    """Second's percentile minus first's, where `pairs` is `Counts.of_pairs` of the same games.

    This is the paired bootstrap in its normal limit: each side's rank varies as a binomial count does, and the two
    move together as far as the same games lie below both percentiles. It stays sound where many games tie.
    """
    before, after = first.percentile(share), second.percentile(share)
    change, n = after.estimate - before.estimate, min(before.n, after.n)
    if not math.isfinite(before.high - before.low + after.high - after.low):
        return Estimate(change, -math.inf, math.inf, n)
    rho = _correlation(pairs, share)
    shared, own = _normal_draws()

    def resampled(side: Counts, z: Any) -> Any:
        ranks = np.ceil(side.n * share + z * math.sqrt(side.n * share * (1 - share)))
        return side.at(ranks.clip(1, side.n))

    changes = resampled(second, rho * shared + math.sqrt(1 - rho**2) * own) - resampled(first, shared)
    low, high = map(float, np.quantile(changes, [0.025, 0.975], method="inverted_cdf"))
    rounding_error = first.rounding_error(before.estimate) + second.rounding_error(after.estimate)
    return Estimate(change, min(low, change) - rounding_error, max(high, change) + rounding_error, n)


@functools.cache
def _normal_draws() -> Any:
    half = np.random.default_rng(0).standard_normal((2, DRAWS // 2))
    return np.hstack([half, -half]) / half.std(axis=1, keepdims=True)


def _correlation(pairs: Counts, share: float) -> float:
    """Between lying below the first side's percentile and lying below the second's."""

    def centred(values: Any) -> Any:
        counts, order = np.where(values < math.inf, pairs.counts, 0), np.argsort(values)
        wanted = share * counts.sum()
        edge = values[order][np.searchsorted(counts[order].cumsum(), wanted)]
        below = min(values <= edge, values < edge, key=lambda part: abs(counts[part].sum() - wanted))
        return np.where(values < math.inf, below - counts[below].sum() / counts.sum(), 0.0)

    one, two = centred(pairs.values.real), centred(pairs.values.imag)
    # Half a game that disagrees each way keeps a few games that happen to agree from looking certain.
    spreads = [float((pairs.counts * side * side).sum()) + 0.5 for side in (one, two)]
    return float((pairs.counts * one * two).sum()) / math.sqrt(spreads[0] * spreads[1])
