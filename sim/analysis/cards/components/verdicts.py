"""Whether a row stands out from the rest of its table, allowing for the many rows and looks."""

import math
from collections.abc import Mapping
from statistics import NormalDist, median

from sim.analysis.core.differences import standard_error
from sim.kit.intervals import Estimate, Z

STRONG, WEAK, IN_LINE = "too strong", "weak", "in line"
NEVER, NO_EFFECT, TOO_FEW, UNMEASURABLE = "never in play", "no effect", "too few games to tell", "cannot be measured"
DECISIVE, UNSEEN = "decides the game", "acts without being seen"

SHARE_OF_TYPICAL = 0.25
FEWEST_FOR_SPREAD = 8  # rows; with fewer, the odd ones out would set the spread themselves
SPREADS = 2.5
MAD_TO_DEVIATION, MEDIAN_ERROR = 1.4826, 1.2533  # for normal values


def typical_of(strengths: Mapping[str, Estimate]) -> tuple[float, float]:
    """The middle of the better known half of the rows and those known nearly as well, and its standard error."""
    known = [each for each in strengths.values() if math.isfinite(standard_error(each))]
    if len(known) < 2:
        return 0.0, 0.0
    usual = median(map(standard_error, known))
    known = [each for each in known if standard_error(each) <= 4 * usual]
    return median(each.estimate for each in known), MEDIAN_ERROR * usual / math.sqrt(len(known))


def judged(
    strengths: Mapping[str, Estimate], typical: tuple[float, float], least: float, tests: int, sign: int
) -> dict[str, str]:
    """A verdict for each row, from its effect each time that it comes into play.

    A row stands out if it clearly differs from the `typical` one after a Bonferroni correction for so many `tests`,
    and by more than the margin: `least`, a quarter of the typical effect, and the table's own spread. It is in line
    if its 95% interval lies within twice that margin and its estimate within it. `sign` is 1 if more is stronger.
    """
    centre, centre_error = typical
    margin = max(least, SHARE_OF_TYPICAL * abs(centre), SPREADS * _spread(strengths, centre))
    strict = NormalDist().inv_cdf(1 - 0.025 / tests)

    def verdict(strength: Estimate) -> str:
        gap, error = strength.estimate - centre, math.hypot(standard_error(strength), centre_error)
        if abs(gap) > max(margin, strict * error):
            return STRONG if gap * sign > 0 else WEAK
        return IN_LINE if abs(gap) <= margin and abs(gap) + Z * error <= 2 * margin else TOO_FEW

    return {name: verdict(strength) for name, strength in strengths.items()}


def _spread(strengths: Mapping[str, Estimate], centre: float) -> float:
    """How far ordinary rows truly differ: a robust deviation, less sampling error."""
    known = [each for each in strengths.values() if math.isfinite(standard_error(each))]
    if len(known) < FEWEST_FOR_SPREAD:
        return 0.0
    seen = MAD_TO_DEVIATION * median(abs(each.estimate - centre) for each in known)
    return math.sqrt(max(seen**2 - median(map(standard_error, known)) ** 2, 0))
