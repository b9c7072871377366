"""95% intervals. They live in the kit because a game's own studies need them too."""

import math
from typing import Any, NamedTuple

import numpy as np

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
        """As in "7.31 stars (7.28 to 7.34)"."""
        value = f"{self.estimate:z,.{digits}f} {unit}".strip()
        return f"{value} ({self.low:z,.{digits}f} to {self.high:z,.{digits}f})"


def student(n: int, level: float = 0.95) -> float:
    """How many standard errors wide a two-sided interval on a mean of n values is."""
    if n > 200 and level == 0.95:
        # Fisher's expansion is exact to six places here, and spares a short run the import of SciPy.
        return Z + (Z**3 + Z) / (4 * (n - 1)) + (5 * Z**5 + 16 * Z**3 + 3 * Z) / (96 * (n - 1) ** 2)
    from scipy import special

    return float(special.stdtrit(n - 1, 0.5 + level / 2))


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


def mean_of_moments(n: int, average: float, squares: float, *, whole: bool, level: float = 0.95) -> Estimate:
    """A mean with Student's interval; `squares` is the sum of squared deviations."""
    if n < 2:
        return Estimate(average if n else math.nan, -math.inf, math.inf, n)
    half = student(n, level) * math.sqrt(squares / (n - 1) / n)
    if whole:
        # A count that never varied in n games may still be off by one in a rare game.
        half = max(half, Z * Z / (n + Z * Z))
    return Estimate(average, average - half, average + half, n)


def mean(values: Any) -> Estimate:
    """The mean of one value per game. Missing values are left out."""
    numbers = np.asarray(values, dtype=float)
    numbers = numbers[~np.isnan(numbers)]
    average = float(numbers.mean()) if len(numbers) else math.nan
    squares = float(((numbers - average) ** 2).sum())
    return mean_of_moments(len(numbers), average, squares, whole=bool((numbers % 1 == 0).all()))


def paired_rates(gained: float, lost: float, n: int, z: float = Z) -> Estimate:
    """The change in a rate on the same deals, from the games that changed each way (Bonett and Price, 2012)."""
    up, down = (gained + 1) / (n + 2), (lost + 1) / (n + 2)
    half = z * math.sqrt((up + down - (up - down) ** 2) / (n + 2))
    change = (gained - lost) / n if n else math.nan
    return Estimate(change, min(change, max(-1.0, up - down - half)), max(change, min(1.0, up - down + half)), n)


def difference(before: Any, after: Any) -> Estimate:
    """After minus before, for one column of two runs on the same seed."""
    before, after = np.asarray(before), np.asarray(after)
    if before.dtype == after.dtype == bool:
        return paired_rates(int((after & ~before).sum()), int((before & ~after).sum()), len(before))
    return mean(after.astype(float) - before.astype(float))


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
    return Estimate(value, value - half, value + half, len(top))


def quantile(values: Any, share: float) -> Estimate:
    """A median or percentile, with the distribution-free interval from order statistics."""
    from scipy import stats

    ordered = np.sort(np.asarray(values, dtype=float))
    below, above = (int(rank) for rank in stats.binom.ppf([0.025, 0.975], len(ordered), share))
    low = ordered[below - 1] if below >= 1 else -math.inf
    high = ordered[above] if above < len(ordered) else math.inf
    return Estimate(float(np.quantile(ordered, share, method="inverted_cdf")), float(low), float(high), len(ordered))
