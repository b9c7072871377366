"""The simulated likelihood of real plays, and the dial values and worlds that it supports."""

import collections
import functools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import special

from sim.analysis.core.axes import Axis
from sim.analysis.core.rows import played
from sim.analysis.plays import rivals
from sim.analysis.plays.fit.surfaces import PSEUDO_COUNT, SEARCH_DEPTH, Surface, first_points
from sim.analysis.plays.observations import Scale, Stratum, cell_counts
from sim.engines.columns import Batch
from sim.engines.plan import Plan
from sim.execution.executor import Executor
from sim.execution.work import Work
from sim.kit.intervals import Z
from sim.scenario.planning import changed
from sim.scenario.worlds import World

Counts = collections.Counter[tuple[int, ...]]

NEGLIGIBLE_ERROR = 0.25  # an error in the log-likelihood that is too small to matter
MOST_VARIANCE_INFLATION = 10.0  # how many times the variance of one dial may grow for not knowing the others
UNPINNED = 0.5  # an interval over this share of a dial's range does not pin it down


@dataclass(frozen=True)
class Effort:
    """How finely to search. Each tuple has an entry for one, two and three dials."""

    first: tuple[int, ...]  # points along each dial
    more: tuple[int, ...]  # points in each later round
    rounds: int
    power: tuple[int, ...]  # of two, for the number of draws
    share_of_games: float
    games_per_play: int


AS_GIVEN = Effort((11, 6, 4), (5, 16, 32), 7, (11, 14, 15), 1.0, 10)
IN_A_WORLD = Effort((5, 3, 3), (2, 4, 6), 2, (9, 11, 12), 0.05, 4)
MOST_DIALS = len(AS_GIVEN.first)


@dataclass(frozen=True)
class Estimated:
    best: dict[str, Any]
    intervals: dict[str, tuple[float, float]]
    pinned: dict[str, bool]
    confounded: list[str]


class Likelihood:
    """Every setting is played on the same deals, so the surface is smooth although it is simulated."""

    def __init__(self, strata: Sequence[Stratum], ranges: Mapping[str, Axis], executor: Executor) -> None:
        self.strata, self.ranges, self.executor = strata, ranges, executor
        self.games = self._games(AS_GIVEN)
        for index, stratum in enumerate(strata):
            if len(stratum.scales) > 1:
                ((pilot,),) = played(
                    executor, [((stratum.plan,), executor.fresh_seed("fit", index), self.games[index])]
                )
                stratum.narrow(pilot)
        self.observed = [cell_counts(stratum.scales, stratum.seen) for stratum in strata]
        self._cells = [(index, cell) for index, seen in enumerate(self.observed) for cell in seen]
        self._plays = np.array([self.observed[index][cell] for index, cell in self._cells], float)
        self._by_group = self._plays_by_group()
        self._counts: list[list[Counts]] = []  # at each point of the scenario's own surface
        self.overdispersion = 1.0  # of the variance, for plays that come in groups
        self.surface: Surface = self.surfaces([None], AS_GIVEN)[0]

    def _games(self, effort: Effort) -> list[int]:
        plays, games = sum(stratum.size for stratum in self.strata), self.executor.games * effort.share_of_games
        least = [
            max(math.ceil(games * max(stratum.size / plays, 0.1)), effort.games_per_play * stratum.size, 16)
            for stratum in self.strata
        ]
        # Each seating gets the same number.
        return [count + -count % (len(each.seatings) or 1) for count, each in zip(least, self.strata, strict=True)]

    def dispersion(self, effort: Effort = AS_GIVEN) -> float:
        """What to divide a log-likelihood by. The simulation has sampling error too, which widens every interval."""
        sizes = np.array([stratum.size for stratum in self.strata])
        return self.overdispersion * float(1 + (sizes**2 / self._games(effort)).sum() / sizes.sum())

    def _plays_by_group(self) -> Any:
        rows: dict[int, Any] = collections.defaultdict(lambda: np.zeros(len(self._cells)))
        places = {cell: place for place, cell in enumerate(self._cells)}
        for index, stratum in enumerate(self.strata):
            for group in np.unique(stratum.groups):
                own = {name: column[stratum.groups == group] for name, column in stratum.seen.items()}
                for cell, plays in cell_counts(stratum.scales, own).items():
                    rows[group][places[index, cell]] += plays
        return np.array(list(rows.values()))

    @property
    def group_count(self) -> int:
        return len(self._by_group)

    def settings_at(self, place: Any) -> dict[str, Any]:
        each = zip(self.ranges.items(), place, strict=True)
        return {name: (int if one.whole else float)(one.value(at)) for (name, one), at in each}

    def _plans(self, world: World | None, settings: Mapping[str, Any]) -> list[Plan] | None:
        """One for each stratum. None if the world is refused, or lacks a column that the plays have."""
        if world is None:
            return [changed(stratum.plan, settings) for stratum in self.strata]
        plans = []
        for stratum in self.strata:
            plan = world.apply(stratum.plan, settings)
            labels = {spec.name: spec.labels for spec in rivals.columns(plan)} if plan else {}
            if not plan or any(labels.get(scale.spec.name) != scale.spec.labels for scale in stratum.scales):
                return None
            plans.append(plan)
        return plans

    def _simulate(self, variants: Sequence[Sequence[Plan]], games: Sequence[int]) -> list[list[Counts]]:
        """For each variant, each stratum's simulated games by cell."""
        reduces = [functools.partial(_by_cell, stratum.scales) for stratum in self.strata]
        seeds = [self.executor.fresh_seed("fit", index) for index in range(len(self.strata))]
        works = [
            [Work((one,), seeds[at] + turn, games[at] // len(seated), reduces[at]) for turn, one in enumerate(seated)]
            for each in variants
            for at, seated in enumerate(map(Stratum.seated, self.strata, each))
        ]
        totals = iter(self.executor.totals([work for each in works for work in each]) if works else [])
        counts = [sum((next(totals) for _ in each), Counts()) for each in works]
        return [counts[start : start + len(reduces)] for start in range(0, len(counts), len(reduces))]

    def simulate(self, settings: Mapping[str, Any]) -> list[Counts]:
        return self._simulate([self._plans(None, settings) or []], self.games)[0]

    def surfaces(self, worlds: Sequence[World | None], effort: Effort) -> dict[int, Surface]:
        """By its place, the surface of each world that the game allows. None is the scenario as given."""
        ranges, games, kind = list(self.ranges.values()), self._games(effort), len(self.ranges) - 1
        cell_games = np.array([games[index] for index, _ in self._cells])
        found = {at: Surface(ranges, self._plays, cell_games, effort.power[kind]) for at in range(len(worlds))}
        due = dict.fromkeys(found, first_points(ranges, effort.first[kind]))
        for later in range(effort.rounds, -1, -1):
            plans = {at: [self._plans(worlds[at], self.settings_at(point)) for point in due[at]] for at in due}
            found = {at: surface for at, surface in found.items() if all(plans.get(at, ()))}
            due = {at: points for at, points in due.items() if at in found}
            counts = iter(self._simulate([each for at in due for each in plans[at] if each], games))
            for at, points in due.items():
                own = [next(counts) for _ in points]
                found[at].add(
                    points, np.array([[each[i][cell] for i, cell in self._cells] for each in own]) / cell_games
                )
                if worlds[at] is None:
                    self._counts += own
                    self.overdispersion = self._overdispersion(found[at])
            scale = self.dispersion(effort)
            unsettled = [at for at in due if later and found[at].error > NEGLIGIBLE_ERROR * scale]
            wanted = {at: found[at].next_points(effort.more[kind], SEARCH_DEPTH * scale) for at in unsettled}
            due = {at: points for at, points in wanted.items() if len(points)}
        return found

    def _overdispersion(self, surface: Surface) -> float:
        """Quasi-likelihood: how much more the groups disagree than chance would make them, on Student's scale."""
        if (groups := self.group_count) < 2:
            return 1.0
        logs = np.vstack([surface.draws(depth)[1] for depth in (math.inf, SEARCH_DEPTH)])
        own = sum((logs @ plays).max() for plays in self._by_group)
        excess = 2 * (own - (logs @ self._plays).max()) / (groups - 1)
        sizes = self._by_group.sum(axis=1)
        weighted = (sizes**2).sum() / sizes.sum()
        if excess > 1:
            # Large groups weigh more in the estimate than they do in the disagreement.
            excess = 1 + (excess - 1) * weighted * (groups - 1) / (sizes.sum() - weighted)
        freedom = max(sizes.sum() / weighted - 1, 1)
        return max(1.0, float(excess * (special.stdtrit(freedom, 0.975) / Z) ** 2))

    def estimates(self) -> Estimated:
        """Each dial's most likely value and profile-likelihood interval, with the other inputs as given."""
        names, ranges = list(self.ranges), list(self.ranges.values())
        places, logs, _ = self.surface.draws(SEARCH_DEPTH * self.dispersion())
        heights = logs @ self._plays
        below = (heights.max() - heights) / self.dispersion()
        inside = places[below <= Z * Z / 2]
        unbounded = np.ptp(inside, axis=0).max() >= UNPINNED or np.abs(inside - 0.5).max() > 0.48
        confounded = self._confounded(inside) if unbounded else []
        if confounded:
            # The joint region: along a ridge, small errors of the surface would otherwise cut the intervals short.
            inside = places[below <= special.chdtri(len(names), 0.05) / 2]
        # On a flat top, the middle says no more than the data do.
        tops = places[below <= (0.2 if confounded else 1e-6)]
        best = self.settings_at(tops[np.linalg.norm(tops - tops.mean(axis=0), axis=1).argmin()])
        ends = np.array([inside.min(axis=0), inside.max(axis=0)])
        # Draws stop a little short of the ends of the range.
        ends = np.where(np.abs(ends - 0.5) > 0.4995, ends.round(), ends)
        intervals, pinned = {}, {}
        for place, (name, one) in enumerate(zip(names, ranges, strict=True)):
            low, high = map(float, one.value(ends[:, place]))
            if not one.whole:
                best[name] = min(max(float(f"{best[name]:.4g}"), one.low), one.high)
            intervals[name] = min(low, best[name]), max(high, best[name])
            pinned[name] = np.ptp(ends[:, place]) < UNPINNED and place not in confounded
        return Estimated(best, intervals, pinned, [names[place] for place in confounded])

    def _confounded(self, likely: Any) -> list[int]:
        """The dials that matter, but whose effect the others can mimic (by the inflation of Fisher's variance)."""
        width = likely.shape[1]
        steps = 0.03 * np.eye(width)
        inflation, strength = [], []
        for place in likely[:: max(1, len(likely) // 32)].clip(0.03, 0.97):
            slopes = (self.surface.chances(place + steps) - self.surface.chances(place - steps)) / 0.06
            sizes = np.array([self.strata[index].size for index, _ in self._cells])
            information = (slopes * sizes / self.surface.chances(place[None])) @ slopes.T + 1e-3 * np.eye(width)
            inflation.append(np.diag(information) * np.diag(np.linalg.inv(information)))
            strength.append(np.diag(information))
        inflated = (np.median(inflation, axis=0) > MOST_VARIANCE_INFLATION) & (np.median(strength, axis=0) > 1)
        return np.flatnonzero(inflated).tolist() if inflated.sum() > 1 else []

    def fit_p_value(self, simulated: Sequence[Counts]) -> float:
        """The chance that plays from the fitted model would stray from it as far as these do (a G-test)."""
        rng, draws = np.random.default_rng(self.executor.fresh_seed("surprise")), 2000
        real, made_up = 0.0, np.zeros(draws)
        expected = self._mixed() if self.group_count > 1 else simulated
        for observed, counts, games in zip(self.observed, expected, self.games, strict=True):
            cells, plays = sorted(set(observed) | set(counts)), observed.total()
            shares = np.array([counts[cell] for cell in cells]) / counts.total()
            real += _deviance(np.array([observed[cell] for cell in cells]), shares * games, games)
            made_up += _deviance(rng.multinomial(plays, shares, draws), rng.multinomial(games, shares, draws), games)
        return float((1 + (made_up >= real - 1e-9).sum()) / (1 + draws))

    def _mixed(self) -> list[Counts]:
        """Each stratum's simulated games, with every group playing at the point that suits it best."""
        mixed: list[Counts] = [collections.Counter() for _ in self.strata]
        logs = self.surface.logs_of(self.surface.played)
        for plays in self._by_group:
            counts = self._counts[int((logs @ plays).argmax())]
            for (index, _), times in zip(self._cells, plays, strict=True):
                if times:
                    mixed[index].update({cell: int(times) * count for cell, count in counts[index].items()})
        return mixed


def _by_cell(scales: Sequence[Scale], plans: Sequence[Plan], batches: Sequence[Batch]) -> Counts:
    wanted = {scale.spec.name for scale in scales}
    return cell_counts(scales, batches[0] if wanted <= set(batches[0]) else rivals.completed(plans[0], batches[0]))


def _deviance(plays: Any, simulated: Any, games: int) -> Any:
    expected = plays.sum(axis=-1, keepdims=True) * np.maximum(simulated, PSEUDO_COUNT) / games
    return 2 * (plays * np.log(np.maximum(plays, 1) / expected)).sum(axis=-1)
