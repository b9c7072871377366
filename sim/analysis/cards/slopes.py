"""An effect for each time that a row comes into play, as a figure that merges."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from sim.kit import intervals
from sim.kit.intervals import Estimate


@dataclass
class Slope:
    """The sums for a ratio of two totals over games, or a sum of such ratios, with its interval by the delta method."""

    products: Any  # of 1, and of each numerator and denominator, each with each
    largest: float  # that any one game added to the numerators

    @staticmethod
    def of(top: Any, bottom: Any, *more: Any) -> "Slope":
        columns = np.stack([np.ones(len(top)), top, bottom, *more])
        return Slope(
            (columns[:, None] * columns[None]).sum(axis=2), float(abs(columns[1::2]).sum(axis=0).max(initial=0))
        )

    def merge(self, other: "Slope") -> None:
        self.products, self.largest = self.products + other.products, max(self.largest, other.largest)

    @property
    def denominator(self) -> float:
        return float(self.products[0, 2])

    def estimate(self) -> Estimate:
        games, tops, bottoms = self.products[0, 0], self.products[0, 1::2], self.products[0, 2::2]
        if not bottoms.all():
            return Estimate(math.nan, -math.inf, math.inf, int(games))
        value, bottom = (tops / bottoms).sum(), bottoms[0]
        gradient = np.column_stack([1 / bottoms, -tops / bottoms**2]).ravel()
        spread = math.sqrt(max(gradient @ self.products[1:, 1:] @ gradient, 0))
        unmet = intervals.Z**2 / (abs(bottom) + intervals.Z**2)  # the share of games of a kind that may yet turn up
        # A rare swing that is larger than a win can be most of the figure, and its few cases understate the spread.
        half = max(math.hypot(intervals.Z * spread, unmet * max(self.largest - 1, 0)), unmet)
        return Estimate(value, value - half, value + half, int(games))
