"""A metric's true values in many worlds, from a few noisy games in each.

The model is Fay and Herriot's (1979): a world's value is a trend in the inputs that clearly matter, plus a part of its
own, and is seen through sampling error. The size of each part is in doubt too, and the draws allow for that.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import special

from sim.analysis.core.bands import HIGH, HOLDS, LOW, Band
from sim.analysis.core.differences import standard_error
from sim.kit.intervals import Estimate

DRAWS = 400
SLIGHT_NOISE = 0.05  # as a share of the variance between worlds
MOST_TRENDS = 3
PLACES_IN_A_SCAN = 10  # a scan for a step along one input is worth about so many separate tests


@dataclass(frozen=True)
class Spread:
    """`by_world` has a metric in each world with sampling error taken out, or NaN where a world lacks it.

    Each row of `draws` is a plausible truth for the worlds that have it. `standard_error` is that of their average.
    It is `rough` if sampling error was much of the spread. `unchanged` marks the worlds of a comparison in which no
    game changed, where the others differ.
    """

    by_world: Any
    draws: Any
    standard_error: float
    rough: bool = False
    unchanged: Any = None

    @staticmethod
    def of(
        values: Any, noise: Any, inputs: Any, given: Estimate, shared_error: float, limits: tuple[float, float]
    ) -> "Spread":
        """From each world's figure, its sampling variance and its row of `inputs`. All share one more error."""
        known, rng = ~np.isnan(values), np.random.default_rng(0)
        normals = special.ndtri((np.arange(DRAWS) + 0.5) / DRAWS)[:, None]
        if (count := int(known.sum())) < 2:
            by_world, error = np.where(known | (count == 0), given.estimate, np.nan), standard_error(given)
            draws = by_world[~np.isnan(by_world)] + min(error, 1e100) * normals
            return Spread(by_world, draws.clip(*limits), error)
        seen, noise = values[known], noise[known]
        total, usual = seen.var(ddof=1), noise.mean()
        trends = _clear_trends(seen, inputs[known])
        draws = _true_values(seen, noise, trends, rng) if usual and total else np.tile(seen, (DRAWS, 1))
        draws, error = (draws + shared_error * normals).clip(*limits), math.sqrt(usual / count + shared_error**2)
        by_world = values.copy()
        if np.ptp(seen) and (trends or total * (count - 1) > usual * special.chdtri(count - 1, 0.01)):
            # Each world's own best guess would understate the spread, so the worlds take its values by rank.
            order = np.flatnonzero(known)[np.argsort(draws.mean(axis=0), kind="stable")]
            by_world[order] = np.sort(draws, axis=1).mean(axis=0) if usual else np.sort(seen)
            return Spread(by_world, draws, error, bool(usual > total / 3))
        # The worlds differ no more than sampling would make them.
        near = abs(seen.mean() - given.estimate) <= 3 * math.hypot(error, standard_error(given))
        by_world[known] = given.estimate if near else seen.mean()
        return Spread(by_world, draws, error)

    @property
    def values(self) -> Any:
        return self.by_world[~np.isnan(self.by_world)]

    @property
    def varies(self) -> bool:
        return bool(len(self.values) and np.ptp(self.values))

    @property
    def typical(self) -> float:
        return float(np.median(self.values)) if len(self.values) else math.nan

    @property
    def ends(self) -> tuple[float, float]:
        """The range that holds nine worlds in ten."""
        low, high = np.quantile(self.values, [0.05, 0.95]) if len(self.values) else (math.nan, math.nan)
        return float(low), float(high)

    @property
    def unseen(self) -> Any:
        """For each of `values`, whether its games were all unchanged, and so show no direction."""
        known = ~np.isnan(self.by_world)
        return np.zeros(known.sum(), bool) if self.unchanged is None else self.unchanged[known]

    def as_known(self, value: float) -> Estimate:
        """A value that words will round to what these worlds can tell."""
        half = max(self.standard_error, (self.ends[1] - self.ends[0]) / 20)
        return Estimate(value, value - half, value + half, len(self.values))

    def sides(self, band: Band) -> Any:
        """For each draw and world: -1 below the band, 0 within it and 1 above it."""
        # A count that is exactly on an end, as a change that does nothing is, stays there whatever its interval.
        exact = np.isin(self.values, [end for end in (band.low, band.high) if end % 1 == 0])
        return np.where(exact | (self.unseen & (band.side(0) == 0)), 0, band.side(self.draws))

    def shares(self, band: Band) -> dict[str, "Share"]:
        """The worlds LOW of the band, within it (HOLDS) and HIGH of it."""
        sides = self.sides(band) if len(self.values) else np.full((1, 1), np.nan)
        return {
            name: Share((sides == side).mean(axis=1), sides.shape[1])
            for name, side in ((HOLDS, 0), (LOW, -1), (HIGH, 1))
        }


@dataclass(frozen=True)
class Share:
    """A share of the worlds, in each of a spread's draws, out of so many `worlds`."""

    draws: Any
    worlds: int

    @property
    def estimate(self) -> float:
        return float(self.draws.mean())

    def quantile(self, share: float) -> float:
        return float(np.quantile(self.draws, share))

    @property
    def interval(self) -> tuple[float, float]:
        """For all plausible worlds. Those that were played are a sample, which can put an edge out by one of them."""
        return max(0.0, self.quantile(0.025) - 1 / self.worlds), min(1.0, self.quantile(0.975) + 1 / self.worlds)

    @property
    def is_sure(self) -> bool:
        """Nineteen worlds in twenty, and not under nine in ten by any likely error."""
        return self.estimate >= 0.95 and self.quantile(0.05) >= 0.9

    @property
    def is_probable(self) -> bool:
        """The least that is said as "75%", and more likely than not to be said so with another seed."""
        return self.estimate >= 0.725 and self.quantile(0.25) >= 0.7


def _clear_trends(values: Any, inputs: Any) -> list[Any]:
    """The inputs along which the values clearly step up or down, clearest first."""
    count, width = inputs.shape
    if not (width and np.ptp(values)):
        return []
    before = np.arange(1, count)[:, None]
    sums = ((values - values.mean()) / values.std())[np.argsort(inputs, axis=0)].cumsum(axis=0)[:-1]
    # One odd world at an end is no step.
    steps = (np.abs(sums) / np.sqrt(np.maximum(before * (count - before) / count, 4))).max(axis=0)
    least = special.ndtri(1 - 0.005 / (width * PLACES_IN_A_SCAN))
    return [inputs[:, place] for place in np.argsort(-steps)[:MOST_TRENDS] if steps[place] > least]


def _true_values(seen: Any, noise: Any, trends: Sequence[Any], rng: np.random.Generator) -> Any:
    """Draws from the posterior. Each trend is a random walk along its input, and the two sizes have flat priors."""
    count, usual, centred = len(seen), noise.mean(), seen - seen.mean()
    centring = np.eye(count) - 1 / count
    walks = sum((-np.abs(each[:, None] - each) for each in trends), np.zeros((count, count)))
    weights, shapes = np.linalg.eigh(centring @ walks @ centring) if trends else (np.zeros(count), np.eye(count))
    # The signs that LAPACK picks must not reach the draws.
    weights, shapes = np.maximum(weights, 0), shapes * np.where(np.arange(1, count + 1) ** 0.5 @ shapes < 0, -1, 1)
    parts, sizes = shapes.T @ centred, max(seen.std(), math.sqrt(usual)) * np.geomspace(0.003, 3, 48)
    walk, own = (each.reshape(-1, 1) for each in np.meshgrid(sizes[::2] if trends else sizes[:1], sizes))
    variances = walk**2 * weights + own**2 + usual
    # The average is not known, which takes one degree of freedom; the grid is even in logs, and the priors in sizes.
    fit = (
        -0.5 * (np.log(variances) + parts**2 / variances).sum(axis=1)
        + np.log(np.sqrt(own**2 + usual) * walk * own)[:, 0]
    )
    picks = rng.choice(len(fit), DRAWS, p=special.softmax(fit))
    prior, own = walk[picks] ** 2 * weights, own[picks] ** 2
    kept = prior / variances[picks]
    trend = (kept * parts + np.sqrt(prior * (1 - kept)) * rng.standard_normal((DRAWS, count))) @ shapes.T
    trend += seen.mean() + np.sqrt((own + usual) / count) * rng.standard_normal((DRAWS, 1))
    # A world with few events cannot measure its own noise, so unless that is slight the worlds share their average.
    noise = noise if usual < SLIGHT_NOISE * seen.var() else usual
    kept = own / (own + noise)
    return trend + kept * (seen - trend) + np.sqrt(kept * noise) * rng.standard_normal((DRAWS, count))
