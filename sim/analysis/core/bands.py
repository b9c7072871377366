"""A band: what a target or an aim comes to. It is read, judged and put into words here and nowhere else."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from statistics import NormalDist
from typing import Any

from sim.analysis.core.differences import standard_error
from sim.engines.plan import Plan
from sim.execution.metrics import Metric, find_metric
from sim.execution.reducers import Measure
from sim.inputs import values
from sim.kit.declaring.description import AUDIENCE
from sim.kit.declaring.intents import Aim
from sim.kit.declaring.sources import YOURS
from sim.kit.errors import InputError
from sim.kit.intervals import Estimate
from sim.kit.phrases import rounded

HOLDS, LOW, HIGH, OPEN = "holds", "too low", "too high", "cannot tell yet"
ON_THE_EDGE = 1e-9  # a value that is this near to an end, as a share of it, is on it
FEWEST_FOR_CONSTANT = 10  # games; fewer may be alike by chance
HOW_TO_WRITE = 'Give a band as (low, high) or LOW:HIGH, as in "60%:70%" or ":20", with the lower end first.'


@dataclass(frozen=True)
class Band:
    """The values that a metric should take, with both ends inside. An open end is infinite.

    `value` is set if the band was given as one value, and `aim` says what the band and a miss of it mean.
    """

    metric: Metric
    low: float
    high: float
    value: float | None = None
    aim: Aim = field(default=Aim("", "", YOURS), compare=False)

    @staticmethod
    def read(metric: Metric, given: Any, near: Callable[[Metric, float], float] | None = None) -> "Band":
        """From (low, high), "LOW:HIGH" or an Aim; or from one value, if `near` says how near to it is near enough."""
        if isinstance(given, Aim):
            return Band(metric, given.low, given.high, aim=given)
        typed = given.split(":") if isinstance(given, str) else list(given) if values.is_list(given) else [given]
        least, most = (0, 1) if metric.is_rate else (-math.inf, math.inf)
        try:
            ends = [
                None if values.is_blank(end) or end in (-math.inf, math.inf) else float(values.number(end, least, most))
                for end in typed
            ]
        except values.Unreadable as error:
            raise InputError(f"The target for {metric.name}: {error} {HOW_TO_WRITE}") from None
        if near and len(ends) == 1 and (value := ends[0]) is not None:
            slack = near(metric, value)
            return Band(metric, max(least, value - slack), min(most, value + slack), value)
        if len(ends) == 2 and ends != [None, None]:
            low, high = -math.inf if ends[0] is None else ends[0], math.inf if ends[1] is None else ends[1]
            if low <= high:
                return Band(metric, low, high)
        raise InputError(f"The target for {metric.name} is not a band. {HOW_TO_WRITE}")

    @property
    def ends(self) -> list[float]:
        """Those that a value could lie beyond."""
        least, most = (0, 1) if self.metric.is_rate else (-math.inf, math.inf)
        return [end for end, binds in ((self.low, self.low > least), (self.high, self.high < most)) if binds]

    def side(self, value: Any) -> Any:
        """-1 below the band, 1 above it and 0 within it, for a value or an array of them."""
        low, high = (end + way * ON_THE_EDGE * abs(end) for end, way in ((self.low, -1), (self.high, 1)))
        return (value > high) * 1 - (value < low) * 1

    def judge(self, figure: Estimate) -> str:
        """HOLDS if the whole interval lies in the band, LOW or HIGH if none of it does, and otherwise OPEN."""
        side = self.side(figure.low)
        return (HOLDS, HIGH, LOW)[side] if figure.n and side == self.side(figure.high) else OPEN

    def figure_of(self, measure: Measure) -> Estimate:
        """Its estimate. A value that lay on an end in every game is exact, or no number of games could settle it."""
        found = measure.estimate()
        on_an_end = any(math.isclose(found.estimate, end, rel_tol=ON_THE_EDGE) for end in self.ends)
        if on_an_end and measure.is_constant and found.n >= FEWEST_FOR_CONSTANT:
            return found._replace(low=found.estimate, high=found.estimate)
        return found

    def chance(self, figure: Estimate) -> float:
        """That the true value lies in the band."""
        if not 0 < (error := standard_error(figure)) < math.inf:
            return float(not self.side(figure.estimate))
        normal = NormalDist(figure.estimate, error)
        return normal.cdf(self.high) - normal.cdf(self.low)

    @property
    def words(self) -> str:
        """As in "65% to 75%" or "at most 20"."""
        low, high = (
            f"{round(100 * end, 1 if 0.01 < end < 0.99 else 4):g}%" if self.metric.is_rate else rounded(end, digits=6)
            for end in (self.low, self.high)
        )
        if math.isinf(self.low) or math.isinf(self.high):
            return f"at most {high}" if math.isinf(self.low) else f"at least {low}"
        return low if low == high else f"{low} to {high}"

    def figure_in_words(self, figure: Estimate) -> str:
        """With more digits if rounding would make it read like an end that it is not on."""
        words = self.metric.in_words(figure)
        others = [end for end in self.ends if not math.isclose(end, figure.estimate)]
        is_close = any(self.metric.in_words(figure._replace(estimate=end)) == words for end in others)
        return self.metric.say_value(figure.estimate) if is_close else words


def stated_aims(plan: Plan) -> list[Band]:
    """The game's aims for every audience, in its own order."""
    aims = plan.game.aims(plan.dials) if plan.game.aims else ()
    return [Band.read(metric, aim) for aim in aims if (metric := find_metric(plan.columns, aim.metric))]


def aims_for(plan: Plan) -> list[Band]:
    """One aim for each metric: that of the plan's audience. With no audience, the first that is stated will do."""
    who, chosen = plan.values[AUDIENCE] if plan.game.audience_in(plan.values) else "", dict[str, Band]()
    for band in sorted(stated_aims(plan), key=lambda band: band.aim.audience not in ("", who)):
        rival = chosen.get(band.metric.name)
        if (not who or band.aim.audience in ("", who)) and (not rival or (who and band.aim.audience == who)):
            chosen[band.metric.name] = band
    return list(chosen.values())
