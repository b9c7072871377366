"""95% intervals. They live in the kit because a game's own studies need them too."""

import functools
import math
from typing import Any, NamedTuple

import numpy as np

__all__ = [
    "Estimate",
    "Z",
    "correlated_difference",
    "difference",
    "enough_digits",
    "mean",
    "mean_of_moments",
    "of_changed_games",
    "paired_rates",
    "quantile",
    "quantile_ranks",
    "rate",
    "ratio",
    "rests_on_few",
    "share",
    "student",
]

Z = 1.959963984540054


class Estimate(NamedTuple):
    estimate: float
    low: float
    high: float
    n: int

    @staticmethod
    def in_row(row: Any) -> "Estimate":
        """From a row of a table that has these four columns."""
        return Estimate(row["estimate"], row["low"], row["high"], row["n"])

    def percent(self) -> str:
        """As in "61.6% (60.9 to 62.3)"."""
        return f"{100 * self.estimate:.1f}% ({100 * self.low:.1f} to {100 * self.high:.1f})"

    def points(self) -> str:
        """A difference between rates, as in "+1.2 points (+0.4 to +2.0)"."""
        return f"{100 * self.estimate:+z.1f} points ({100 * self.low:+z.1f} to {100 * self.high:+z.1f})"

    def number(self, digits: int = 2, unit: str = "") -> str:
        """As in "7.31 stars (7.28 to 7.34)", with more digits if all three would print as zero."""
        digits = enough_digits(max(map(abs, self[:3])), digits)
        value = f"{self.estimate:z,.{digits}f} {unit}".strip()
        return f"{value} ({self.low:z,.{digits}f} to {self.high:z,.{digits}f})"


def enough_digits(value: float, digits: int) -> int:
    """So many decimal places, or two significant digits for a value that they would round to nothing."""
    return 1 - math.floor(math.log10(abs(value))) if 1e-12 < abs(value) < 0.5 * 10.0**-digits else digits


@functools.lru_cache(maxsize=1024)
def student(n: int, level: float = 0.95) -> float:
    """How many standard errors wide a two-sided interval on a mean of n values is."""
    if n > 200 and level == 0.95:
        # Fisher's expansion is exact to six places here, and spares a short run the import of SciPy.
        return Z + (Z**3 + Z) / (4 * (n - 1)) + (5 * Z**5 + 16 * Z**3 + 3 * Z) / (96 * (n - 1) ** 2)
    from scipy import special

    return float(special.stdtrit(n - 1, 0.5 + level / 2))


def clipped(figure: Estimate, least: float, most: float = math.inf) -> Estimate:
    """With its interval cut back to the values that are possible."""
    if least < figure.low and figure.high < most:
        return figure
    return Estimate(figure.estimate, max(figure.low, float(least)), min(figure.high, float(most)), figure.n)


def rate(hits: float, n: int, z: float = Z) -> Estimate:
    """A share with Wilson's interval, which stays inside 0 to 1 and has a width at both ends."""
    if n == 0:
        return Estimate(math.nan, 0.0, 1.0, 0)
    centre = (hits + z * z / 2) / (n + z * z)
    half = z * math.sqrt(hits * (n - hits) / n + z * z / 4) / (n + z * z)
    return Estimate(
        float(hits / n), float(centre - half) if hits else 0.0, float(centre + half) if hits < n else 1.0, n
    )


def share(happened: Any) -> Estimate:
    """The rate of one boolean per game."""
    return rate(int(np.count_nonzero(happened)), len(happened))


def rests_on_few(n: int, squares: float, cubes: float) -> bool:
    """Whether a few far-out values make most of the spread, as a payout does that came up under about 50 times."""
    return squares > 1e-100 and n * (cubes / squares**1.5) ** 2 > max(n / 50, 9)


def mean_of_moments(
    n: int, average: float, squares: float, *, whole: bool, level: float = 0.95, cubes: float = 0.0
) -> Estimate:
    """A mean with Student's interval. `squares` and `cubes` are the sums of those powers of the deviations.

    A mean that rests on a few large values reaches further on their side, as far as the score interval does.
    The other side stays, since rare values may yet fall that way too.
    """
    if n < 2:
        return Estimate(average if n else math.nan, -math.inf, math.inf, n)
    half = student(n, level) * math.sqrt(squares / (n - 1) / n)
    lean = student(n, level) ** 2 * cubes / squares / (2 * n) if rests_on_few(n, squares, cubes) else 0.0
    down, up = math.hypot(lean, half) - lean, math.hypot(lean, half) + lean
    # A count that never varied in n games may still be off by one in a rare game.
    least = max(half, Z * Z / (n + Z * Z)) if whole else half
    return Estimate(average, average - max(down, least), average + max(up, least), n)


def mean(values: Any) -> Estimate:
    """The mean of one value per game. Missing values are left out, and if none is negative nor is the interval."""
    found = _mean(values)
    return found if math.isinf(found.low) or (np.asarray(values, dtype=float) < 0).any() else clipped(found, 0)


def _mean(values: Any) -> Estimate:
    numbers = np.asarray(values, dtype=float)
    numbers = numbers[~np.isnan(numbers)]
    average = float(numbers.mean()) if len(numbers) else math.nan
    squares, cubes = (float(((numbers - average) ** power).sum()) for power in (2, 3))
    return mean_of_moments(len(numbers), average, squares, whole=bool((numbers % 1 == 0).all()), cubes=cubes)


def paired_rates(gained: float, lost: float, n: int, z: float = Z) -> Estimate:
    """The change in a rate on the same deals, from the games that changed each way (Bonett and Price, 2012)."""
    up, down = (gained + 1) / (n + 2), (lost + 1) / (n + 2)
    half = z * math.sqrt((up + down - (up - down) ** 2) / (n + 2))
    change = (gained - lost) / n if n else math.nan
    return Estimate(change, min(change, max(-1.0, up - down - half)), max(change, min(1.0, up - down + half)), n)


def of_changed_games(change: Estimate, changed: int) -> Estimate:
    """A paired mean, stretched to hold zero if too few games changed for a sign test ever to rule it out."""
    return change if changed >= 6 else change._replace(low=min(change.low, 0.0), high=max(change.high, 0.0))


def difference(before: Any, after: Any) -> Estimate:
    """After minus before, for one column of two runs on the same seed. Each mean is over the games that have it."""
    before, after = np.asarray(before), np.asarray(after)
    if before.dtype == after.dtype == bool:
        return paired_rates(int((after & ~before).sum()), int((before & ~after).sum()), len(before))
    before, after = before.astype(float), after.astype(float)
    if (np.isnan(before) == np.isnan(after)).all():
        return of_changed_games(_mean(after - before), int(np.count_nonzero(np.nan_to_num(after - before))))
    first, second = mean(before), mean(after)
    products = float(np.nansum((before - first.estimate) * (after - second.estimate)))
    spread = math.sqrt(np.nansum((before - first.estimate) ** 2) * np.nansum((after - second.estimate) ** 2))
    return correlated_difference(first, second, products / spread if spread else 0.0)


def correlated_difference(first: Estimate, second: Estimate, correlation: float = 0.0) -> Estimate:
    """Second minus first, built from their two intervals (Newcombe, 1998), and so sound for lopsided ones."""

    def reach(one: float, other: float) -> float:
        if not math.isfinite(one + other):
            return math.inf
        return math.sqrt(max(one * one + other * other - 2 * correlation * one * other, 0.0))

    change, n = second.estimate - first.estimate, min(first.n, second.n)
    if math.isnan(change):
        return Estimate(change, -math.inf, math.inf, n)
    down = reach(second.estimate - second.low, first.high - first.estimate)
    up = reach(second.high - second.estimate, first.estimate - first.low)
    return Estimate(change, change - down, change + up, n)


def ratio(numerators: Any, denominators: Any) -> Estimate:
    """A ratio of totals, such as crashes per flight, from one pair of counts per game (delta method).

    Events within a game are not independent, so counting them as separate trials would be too sure.
    """
    top, bottom = np.asarray(numerators, dtype=float), np.asarray(denominators, dtype=float)
    if not bottom.sum() or len(top) < 2:
        return Estimate(float(top.sum() / bottom.sum()) if bottom.sum() else math.nan, -math.inf, math.inf, len(top))
    value = float(top.sum() / bottom.sum())
    spread = student(len(top)) * math.sqrt((top - value * bottom).var(ddof=1) / len(top)) / bottom.mean()
    half = float(max(spread, Z * Z / (bottom.sum() + Z * Z)))
    found = Estimate(value, value - half, value + half, len(top))
    return found if (top < 0).any() or (bottom < 0).any() else clipped(found, 0)


def quantile_ranks(n: int, share: float) -> tuple[int, int, int]:
    """Among n sorted values, counted from 1: a percentile's rank, and its interval's, which may be 0 or n + 1."""
    from scipy import special

    below, above = (math.ceil(special.bdtrik(chance, n, share)) for chance in (0.025, 0.975))
    if (1 - share) ** n >= 0.025:
        below = 0
    return max(1, math.ceil(round(n * share, 6))), below, above + 1


def quantile(values: Any, share: float) -> Estimate:
    """A median or percentile, with the distribution-free interval from order statistics."""
    ordered = np.concatenate([[-math.inf], np.sort(np.asarray(values, dtype=float)), [math.inf]])
    middle, low, high = (float(ordered[rank]) for rank in quantile_ranks(len(ordered) - 2, share))
    return Estimate(middle, low, high, len(ordered) - 2)
