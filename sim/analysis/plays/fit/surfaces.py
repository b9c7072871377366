"""The chances of real plays' results over the fitted dials: played at a few points, and interpolated between them.

New points go wherever the plays are likely and nothing has been played, so a ridge is followed to both of its ends.
"""

import functools
import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.interpolate import RBFInterpolator
from scipy.spatial.distance import cdist
from scipy.stats import qmc

from sim.analysis.core.axes import Axis

SEARCH_DEPTH = 8.0  # log-likelihood below the best at which a point is still worth looking at
PSEUDO_COUNT = 0.5  # simulated games credited to a cell that none fell in
ZOOMS = 3


@functools.cache
def _sobol_points(width: int, power: int) -> Any:
    """Points spread evenly through the unit cube, with its corners."""
    corners = list(itertools.product((0.0, 1.0), repeat=width))
    return np.vstack([qmc.Sobol(width, rng=0).random_base2(power), corners])


def first_points(ranges: Sequence[Axis], each: int) -> Any:
    return np.array(list(itertools.product(*(np.unique(one.snap(np.linspace(0, 1, each))) for one in ranges))))


class Surface:
    """`plays` and `games` have an entry for each cell in which a real play fell. There are 2**`power` draws."""

    def __init__(self, ranges: Sequence[Axis], plays: Any, games: Any, power: int) -> None:
        self.ranges, self.plays, self._least, self._power = ranges, plays, PSEUDO_COUNT / games, power
        self.points, self.played = np.empty((0, len(ranges))), np.empty((0, len(plays)))
        self.error = np.inf  # how far out the interpolated log-likelihood was at the points added last

    def add(self, points: Any, chances: Any) -> None:
        if len(self.points):
            real, guessed = self.logs_of(chances) @ self.plays, self.logs(points) @ self.plays
            best = max(real.max(), guessed.max(), (self.logs_of(self.played) @ self.plays).max())
            floor = best - 2 * SEARCH_DEPTH
            self.error = float(np.abs(np.maximum(real, floor) - np.maximum(guessed, floor)).max())
        self.points, self.played = np.vstack([self.points, points]), np.vstack([self.played, chances])
        self._between = RBFInterpolator(self.points, self.played, kernel="cubic", degree=1)

    def chances(self, places: Any) -> Any:
        return np.clip(self._between(places), self._least, 1)

    def logs_of(self, chances: Any) -> Any:
        return np.log(np.maximum(chances, self._least))

    def logs(self, places: Any) -> Any:
        """For each place, the log of each cell's chance."""
        return np.log(self.chances(places))

    def draws(self, depth: float) -> tuple[Any, Any, float]:
        """Places spread evenly over a box that holds all within `depth` of the best, their logs, and its volume."""
        points = _sobol_points(len(self.ranges), self._power)
        low, high = np.zeros(len(self.ranges)), np.ones(len(self.ranges))
        for _ in range(ZOOMS):
            spread, volume = low + points * (high - low), float(np.prod(high - low))
            places = np.column_stack([one.snap(each) for one, each in zip(self.ranges, spread.T, strict=True)])
            logs = self.logs(places)
            likely = spread[(heights := logs @ self.plays) >= heights.max() - depth]
            margin = (high - low) * max(0.05, 3 / len(points) ** (1 / len(self.ranges)))
            low, high = np.maximum(likely.min(axis=0) - margin, low), np.minimum(likely.max(axis=0) + margin, high)
            if np.prod(high - low) > volume / 3:
                break
        return places, logs, volume

    def next_points(self, count: int, depth: float) -> Any:
        """The likeliest place, and then the likely ones that lie farthest from all that is played."""
        depth += min(self.error, depth)
        places, logs, _ = self.draws(depth)
        heights = logs @ self.plays
        likely = heights >= heights.max() - depth
        places, heights = places[likely], heights[likely]
        gaps = cdist(places, self.points).min(axis=1)
        chosen: list[Any] = []
        # Points that nearly coincide would turn the simulation's noise into steep slopes.
        least = max(float(np.ptp(places, axis=0).max()) / 40, 1e-6)
        at = int(heights.argmax())
        for _ in range(count + 1):
            if gaps[at] > least and len(chosen) < count:
                chosen.append(places[at])
                gaps = np.minimum(gaps, np.linalg.norm(places - places[at], axis=1))
            at = int(gaps.argmax())
        return np.reshape(chosen, (-1, len(self.ranges)))
