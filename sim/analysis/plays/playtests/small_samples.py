"""The difference between two small sets of real plays, and how many plays it takes to show one."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import special, stats

from sim.analysis.core.differences import POWER
from sim.kit import intervals
from sim.kit.intervals import Estimate, Z, correlated_difference

FEWEST_ALIKE = 5  # fewer plays than this may all have one value by chance
FEWEST_ORDERS = 40  # ways to share plays between two versions; with fewer, none is as rare as 1 in 20 either way


@dataclass(frozen=True)
class Sample:
    """One version's plays: each has a value, the number of its group, and that of its stratum of recorded dials."""

    values: Any
    groups: Any
    strata: Any

    def only(self, keep: Any) -> "Sample":
        return Sample(self.values[keep], self.groups[keep], self.strata[keep])

    def __len__(self) -> int:
        return len(self.values)


def shared_mix(first: Any, second: Any) -> tuple[Any, Any]:
    """From the strata of two versions' plays, a weight for each play that gives both the same mix of strata.

    A stratum counts by how well it is known in both (Mantel and Haenszel).
    """
    size = 1 + max(first.max(initial=0), second.max(initial=0))
    ours, theirs = np.bincount(first, minlength=size), np.bincount(second, minlength=size)
    mix = ours * theirs / np.maximum(ours + theirs, 1)
    mix = mix / (mix.sum() or math.nan)
    return mix[first] / ours[first], mix[second] / theirs[second]


def means(first: Sample, second: Sample) -> tuple[float, float]:
    """On the shared mix."""
    ours, theirs = shared_mix(first.strata, second.strata)
    return round(float(ours @ first.values), 12), round(float(theirs @ second.values), 12)


def hides_spread(values: Any) -> bool:
    """Whether these plays are too few and too alike to show how much a number varies."""
    return len(values) < FEWEST_ALIKE and not np.ptp(values)


def difference(first: Sample, second: Sample, *, is_rate: bool) -> Estimate:
    """Second minus first on the shared mix: Newcombe's interval for rates, and Welch's for other numbers.

    It holds zero whenever sharing the same plays between the versions by chance could well have made it.
    """
    weights, levels = shared_mix(first.strata, second.strata), means(first, second)
    sizes = [1 / (each**2).sum() for each in weights]  # so many plays of equal weight would say as much
    if is_rate:
        change = correlated_difference(_rate(first, weights[0], levels[0]), _rate(second, weights[1], levels[1]))
    else:
        change = _welch(first, second, sizes, levels[1] - levels[0])
    change = change._replace(n=min(len(first), len(second)))
    strata = [
        (first.values[first.strata == each], second.values[second.strata == each]) for each in np.unique(first.strata)
    ]
    orders = math.prod(math.comb(len(ours) + len(theirs), len(ours)) for ours, theirs in strata)
    if orders < FEWEST_ORDERS or (is_rate and _mid_p_value(strata) > 0.05):
        return change._replace(low=min(change.low, 0.0), high=max(change.high, 0.0))
    return change


def _rate(sample: Sample, weights: Any, level: float) -> Estimate:
    """Wilson's interval, for as many plain plays as would have the same variance (Korn and Graubard)."""
    within = ((np.bincount(sample.strata, sample.values) + 1) / (np.bincount(sample.strata) + 2))[sample.strata]
    overall = weights @ within
    size = overall * (1 - overall) / (weights**2 @ (within * (1 - within)))
    return intervals.rate(level * size, size)


def _mid_p_value(strata: Sequence[tuple[Any, Any]]) -> float:
    """Of the exact test that two rates are equal in every stratum, two-sided."""
    chances = np.ones(1)
    for ours, theirs in strata:
        plays, hits = len(ours) + len(theirs), int(ours.sum() + theirs.sum())
        chances = np.convolve(chances, stats.hypergeom.pmf(np.arange(len(ours) + 1), plays, hits, len(ours)))
    seen = int(sum(ours.sum() for ours, _ in strata))
    return float(2 * min(chances[:seen].sum(), chances[seen + 1 :].sum()) + chances[seen])


def _welch(first: Sample, second: Sample, sizes: Sequence[float], change: float) -> Estimate:
    pair, fewer = (first, second), min(sizes)
    freedoms = np.array([len(each) - len(np.unique(each.strata)) for each in pair])
    centres = (np.bincount(each.strata, each.values) / np.maximum(np.bincount(each.strata), 1) for each in pair)
    ours, theirs = (np.round(each.values - centre[each.strata], 12) for each, centre in zip(pair, centres, strict=True))
    varies, whole = ours.any() or theirs.any(), not (np.concatenate([first.values, second.values]) % 1).any()
    if freedoms.min() < 1 or (not varies and (round(fewer) < FEWEST_ALIKE or not (whole or change))):
        return Estimate(change, -math.inf, math.inf, 0)
    # With no spread to go by, some plays may still be as far off as the other version's are.
    half = abs(change) * Z * Z / (fewer + Z * Z)
    if varies:
        spreads = np.array([ours @ ours, theirs @ theirs]) / freedoms
        # A version whose plays hide their spread takes the other's.
        variances = np.where([hides_spread(ours), hides_spread(theirs)], spreads[::-1], spreads) / sizes
        half = _half_width(variances, freedoms)
    if whole:
        # A count that never varied in so few plays may still be off by one in some.
        half = max(half, Z * Z / (fewer + Z * Z))
    return Estimate(change, change - half, change + half, 0)


def _half_width(variances: Any, freedoms: Any) -> float:
    """Of the 95% interval for a sum of independent means, by Welch and Satterthwaite's degrees of freedom."""
    freedom = variances.sum() ** 2 / (variances**2 / freedoms).sum()
    return float(special.stdtrit(freedom, 0.975) * math.sqrt(variances.sum()))


def grouped_difference(first: Sample, second: Sample, *, is_rate: bool) -> Estimate:
    """As `difference`, where the plays of one group are alike, by the jackknife over groups.

    A rate is never surer than for separate plays, and nor is a number unless every group played both versions.
    """
    groups = first.groups, second.groups
    plain, everyone = difference(first, second, is_rate=is_rate), np.union1d(*groups)
    sizes = [len(np.unique(each)) for each in groups]
    if len(everyone) == 1 or math.isinf(plain.high):
        return plain
    unknown = (-1.0, 1.0) if is_rate else (-math.inf, math.inf)
    if min(sizes) < 2:
        return Estimate(plain.estimate, *unknown, plain.n)
    without = np.diff([means(first.only(groups[0] != one), second.only(groups[1] != one)) for one in everyone])[:, 0]
    if np.isnan(without).any():  # one group is all that the versions have in common
        return Estimate(plain.estimate, *unknown, plain.n)
    apart = sum(sizes) == len(everyone)
    # With no group in both versions, each version's mean is a sample of its own.
    parts = [without[np.isin(everyone, each)] for each in groups] if apart else [without]
    variances = np.array([(len(part) - 1) * part.var() for part in parts])
    if not variances.any():
        return plain
    half = _half_width(variances, [len(part) - 1 for part in parts])
    low, high = plain.estimate - half, plain.estimate + half
    if is_rate or min(sizes) < len(everyone):
        low, high = min(low, plain.low), max(high, plain.high)
    return Estimate(plain.estimate, *((max(low, -1.0), min(high, 1.0)) if is_rate else (low, high)), plain.n)


def plays_needed(change: float, variance: float) -> float:
    """Of each version, to show a change four times in five. `variance` is the sum of the two versions' own."""
    if not abs(change) > 1e-12 or not math.isfinite(variance):
        return math.inf
    # Guenther's term allows for Student's interval.
    return max(4, math.ceil((Z + POWER) ** 2 * variance / change**2 + Z * Z / 4))
