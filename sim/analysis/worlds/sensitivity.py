"""Playing a scenario, or the two of a comparison, in many plausible worlds."""

import collections
import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from sim.analysis.core.differences import standard_error
from sim.analysis.core.doubts import ENDINGS
from sim.analysis.core.rows import played
from sim.analysis.worlds.figures import figure_of
from sim.analysis.worlds.spread import SLIGHT_NOISE, Spread
from sim.engines.plan import Plan
from sim.execution.executor import Executor
from sim.execution.metrics import metric_named
from sim.execution.reducers import ALL, Tally
from sim.kit.errors import InputError
from sim.kit.intervals import Estimate
from sim.kit.phrases import listed
from sim.scenario.worlds import World, draw_worlds, open_dials

WORLDS = 128
WORLDS_IN_A_RUN = 32  # this many worlds together play as many games as the scenario does
FEWEST_GAMES = 16  # in one world
TAIL_GAMES = 5  # that one world must have beyond a percentile
PILOT = 16  # the worlds that show whether the rest need the scenario played beside them

Plans = tuple[Plan, ...]
"""One scenario, or the two of a comparison."""


@dataclass(frozen=True)
class Sample:
    given: dict[str, Estimate]
    spreads: dict[str, Spread]
    endings: list[Tally]  # the unfinished games of each plan as given, and of each over all the worlds


class Worlds:
    """The worlds of some plans. `metrics` are those that will be asked for, where ALL stands for a summary's."""

    def __init__(self, plans: Plans, executor: Executor, metrics: Sequence[str] = (ALL,), count: int = WORLDS) -> None:
        self.plans, self.executor, self.metrics = plans, executor, metrics
        drawn = draw_worlds(plans, count, executor.fresh_seed("worlds"))
        self.fits = {fit.key: fit for fit in drawn[0].fits}
        self.dials = [name for name in drawn[0].shares if name not in self.fits]
        self.held = [name for name in open_dials(plans) if name not in self.dials]
        self.built = [(world, made) for world in drawn if (made := self.within(world))]
        self.refused = len(drawn) - len(self.built)
        self.varied = bool(drawn[0].shares)
        if not self.built:
            raise InputError(
                f"The game refuses every plausible mix of {listed(self.dials)} with what you set. Set some of them too."
            )
        executor.prepare([*plans, *(plan for _, made in self.built for plan in made)])
        self._sample: Sample | None = None
        self._endings: list[Tally] = []

    def within(self, world: World) -> Plans | None:
        plans = tuple(made for plan in self.plans if (made := world.apply(plan)))
        return plans if len(plans) == len(self.plans) else None

    @functools.cached_property
    def cautions(self) -> dict[str, int]:
        """The game's cautions that only some worlds bring, with the number of those worlds."""
        always = {caution for plan in self.plans for caution in plan.cautions}
        each = (dict.fromkeys(caution for plan in plans for caution in plan.cautions) for _, plans in self.built)
        return dict(collections.Counter(caution for found in each for caution in found if caution not in always))

    def sample(self, given: dict[str, Estimate] | None = None) -> Sample:
        """Play each world, once. `given` has the scenario's own estimates."""
        if self._sample is None or not set(given or ()) <= set(self._sample.given):
            self._sample = self._play(given or self._as_given(self.metrics))
        return self._sample

    def spread(self, name: str) -> Spread:
        if name not in (sample := self.sample()).given:
            sample = self.sample(sample.given | self._as_given([name]))
        return sample.spreads[name]

    def _as_given(self, metrics: Sequence[str]) -> dict[str, Estimate]:
        only = [*metrics, *ENDINGS]
        if len(self.plans) == 1:
            self._endings = self.executor.tallies(self.plans, only=only)
            found = self._endings[0].estimates()
        else:
            before, after, found = self.executor.paired(self.plans, only)
            self._endings = [before, after]
        asked = Tally(self.plans[0].columns, metrics).metrics
        return {name: estimate for name, estimate in found.items() if name in asked}

    def adopt(self, tally: Tally) -> Sample:
        """As `sample`, for one plan whose games have been played already."""
        self._endings = [tally]
        return self.sample(tally.estimates())

    def _play(self, given: dict[str, Estimate]) -> Sample:
        """Each world has deals of its own, so that their errors are independent."""
        count, width = len(self.built), len(self.plans)
        metrics = {name: metric_named(self.plans[0].columns, name) for name in given}
        tails = [min(each.percentile, 1 - each.percentile) for each in metrics.values() if each.percentile]
        games = max(FEWEST_GAMES, math.ceil(self.executor.games / WORLDS_IN_A_RUN))
        games = max([games, *(min(math.ceil(TAIL_GAMES / tail), self.executor.games) for tail in tails)])
        # For each world: its figure and noise, those of the scenario as given on its deals, and their covariance.
        figures = {name: np.full((5, count), np.nan) for name in given}
        endings = [Tally(plan.columns, ENDINGS) for plan in self.plans if self.varied]

        def play(places: range, control: Plans) -> None:
            runs = [(self.built[at][1] + control, self.executor.fresh_seed("world", at), games) for at in places]
            for batches, (plans, _, _), place in zip(played(self.executor, runs), runs, places, strict=True):
                for tally, plan, batch in zip(endings, plans, batches, strict=False):
                    tally.merge(Tally(plan.columns, ENDINGS, [batch]))
                for name in given:
                    if figure := figure_of(name, plans[:width], batches[:width]):
                        figures[name][:2, place] = figure.value, figure.noise
                        if control and (own := figure_of(name, control, batches[width:])):
                            figures[name][2:, place] = own.value, own.noise, figure.covariance(own)

        if self.varied:
            play(range(min(PILOT, count)), self.plans)
            subject = next(
                (name for name in (*self.metrics, *self.plans[0].headline) if name in given), next(iter(given))
            )
            values, noise = figures[subject][:2, ~np.isnan(figures[subject][0])]
            slight = len(values) > 2 and noise.mean() < SLIGHT_NOISE * values.var()
            play(range(PILOT, count), () if slight else self.plans)
        inputs, spreads = np.array([list(world.shares.values()) for world, _ in self.built]), {}
        for name, (values, noise, *control) in figures.items():
            least = -math.inf if width == 2 or given[name].low < 0 or (values < 0).any() else 0
            limits = (max(least, -1), 1) if metrics[name].is_rate else (least, math.inf)
            adjusted = with_control_variate(values, noise, control, given[name], games)
            spread = Spread.of(*adjusted[:2], inputs, given[name], adjusted[2], limits)
            # An unchanged world borrows a figure from the others, whose direction need not be its own.
            spreads[name] = (
                replace(spread, unchanged=(values == 0) & (noise == 0)) if width == 2 and spread.varies else spread
            )
        return Sample(given, spreads, [*self._endings, *endings])


def with_control_variate(
    values: Any, noise: Any, control: Sequence[Any], given: Estimate, games: int
) -> tuple[Any, Any, float]:
    """The worlds' figures less the luck of their deals, their noise then, and the standard error that this adds to all.

    The luck shows in the scenario as given, on the same deals. One slope serves all worlds, since a world with few
    events would get its own wrong in a way that leans to one side.
    """
    theirs, their_noise, covariance = control
    has = ~np.isnan(theirs)
    if not (has.any() and their_noise[has].sum() and math.isfinite(error := standard_error(given))):
        return values, noise, 0.0
    slope = covariance[has].sum() / their_noise[has].sum()
    own = given.n / (given.n + games * has.sum())
    known = own * given.estimate + (1 - own) * theirs[has].mean()
    left = np.maximum(noise - 2 * slope * covariance + slope**2 * their_noise, 0)
    adjusted = np.where(has, values - slope * theirs + slope * known, values)
    return adjusted, np.where(has, left, noise), abs(slope) * error * math.sqrt(own) * has.mean()
