"""Whether a row stands out from the rest of its table, allowing for the many rows and looks."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import median

import pandas as pd

from sim.analysis.core.differences import bonferroni_z, standard_error
from sim.kit.intervals import Estimate, Z

STRONG, WEAK, IN_LINE = "too strong", "weak", "in line"
STRONG_GROUP = "too strong as a group"
MUST_TAKE = "too strong: all must take it"
EXCUSED = "stands out, but no fault"  # only in a diagnosis
NEVER, NO_EFFECT, TOO_FEW, UNMEASURABLE = "never in play", "no effect", "too few games to tell", "cannot be measured"
DECISIVE, UNSEEN = "decides the game", "acts without being seen"
UNTAKEN, ALIKE, UNHELD = "never taken", "held by all alike", "held by nobody"

SHARE_OF_TYPICAL = 0.25
FEWEST_FOR_SPREAD = 8  # rows; with fewer, the odd ones out would set the spread themselves
SPREADS = 2.5
GROUPS_APART = 2  # margins between two groups of rows
MAD_TO_DEVIATION, MEDIAN_ERROR = 1.4826, 1.2533  # for normal values


def as_shown(rows: pd.DataFrame) -> pd.DataFrame:
    """A ranking for people to read. Programs find every row that is too strong under one verdict."""
    return rows.assign(verdict=rows["verdict"].mask(rows["must_take"], MUST_TAKE))


def typical_of(strengths: Mapping[str, Estimate]) -> tuple[float, float]:
    """The middle of the better known half of the rows and those known nearly as well, and its standard error."""
    known = [each for each in strengths.values() if math.isfinite(standard_error(each))]
    if len(known) < 2:
        return 0.0, 0.0
    usual = median(map(standard_error, known))
    known = [each for each in known if standard_error(each) <= 4 * usual]
    return median(each.estimate for each in known), MEDIAN_ERROR * usual / math.sqrt(len(known))


@dataclass(frozen=True)
class Line:
    """What rows are judged against: the typical effect with its standard error, and the margin round it.

    `groups` has the names of the lower and the higher rows, if the table falls into two.
    """

    centre: float
    error: float
    margin: float
    tests: int
    groups: tuple[tuple[str, ...], ...] = ()

    def gap(self, strength: Estimate) -> tuple[float, float]:
        """How far a row lies above the typical one, and the standard error of that."""
        return strength.estimate - self.centre, math.hypot(standard_error(strength), self.error)

    def verdict(self, strength: Estimate, sign: int) -> str:
        """`sign` is 1 if more is stronger.

        A row stands out if it differs by more than the margin, and clearly so after a Bonferroni correction. It is in
        line if its 95% interval lies within twice the margin and its estimate within it.
        """
        gap, error = self.gap(strength)
        if abs(gap) > max(self.margin, bonferroni_z(self.tests) * error):
            return STRONG if gap * sign > 0 else WEAK
        return IN_LINE if abs(gap) <= self.margin and abs(gap) + Z * error <= 2 * self.margin else TOO_FEW


def line_of(strengths: Mapping[str, Estimate], typical: tuple[float, float], least: float, tests: int) -> Line:
    """The margin is the largest of `least`, a quarter of the typical effect, and the table's own spread."""
    known = sorted((each, name) for name, each in strengths.items() if math.isfinite(standard_error(each)))
    figures, names = [each for each, _ in known], tuple(name for _, name in known)
    margin = max(least, SHARE_OF_TYPICAL * abs(typical[0]))
    # Two groups would each pass for the other's ordinary spread.
    cuts = range(max(2, math.ceil(len(known) / 4)), min(len(known) - 2, 3 * len(known) // 4) + 1)
    if cut := max(cuts, key=lambda place: figures[place].estimate - figures[place - 1].estimate, default=0):
        below, above = figures[cut - 1 : cut + 1]
        within = max(margin, *(SPREADS * _spread(part) for part in (figures[:cut], figures[cut:])))
        clear = bonferroni_z(tests) * math.hypot(standard_error(below), standard_error(above))
        if above.estimate - below.estimate > max(GROUPS_APART * within, clear):
            return Line(*typical, within, tests, (names[:cut], names[cut:]))
    spread = _spread(figures, typical[0]) if len(figures) >= FEWEST_FOR_SPREAD else 0.0
    return Line(*typical, max(margin, SPREADS * spread), tests)


def _spread(strengths: Sequence[Estimate], centre: float | None = None) -> float:
    """How far ordinary rows truly differ: a robust deviation, less sampling error."""
    centre = median(each.estimate for each in strengths) if centre is None else centre
    seen = MAD_TO_DEVIATION * median(abs(each.estimate - centre) for each in strengths)
    return math.sqrt(max(seen**2 - median(map(standard_error, strengths)) ** 2, 0))
