"""Searching for the smallest changes that meet the targets. A setting is played only until its answer is settled."""

import functools
import itertools
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from sim.analysis.tune.space import Point
from sim.analysis.tune.targets import Target
from sim.analysis.tune.trials import Trial, Trials
from sim.kit.errors import InputError
from sim.kit.intervals import Estimate

WAYS = 3
LINE_STEPS = 16
MOST_SEARCHING, MOST_CONFIRMING = 64, 128  # games for one setting, as multiples of `games`
EFFORT, EFFORT_ON_OTHER_WAYS = 20, 8  # games for one stage, likewise
NO_VALUES = "No setting in these ranges gives a value for every target. Try other ranges."
SHARES = np.linspace(0, 1, 1001)


class Way(NamedTuple):
    """A setting, as confirmed in some cases."""

    point: Point
    cases: tuple[int, ...]
    reached: bool
    share: Estimate | None = None  # of the worlds, in a robust search


class Crossing(NamedTuple):
    """Where, between two neighbours that differ in one lever, the targets seem to be met."""

    near: Point
    far: Point
    share: float


class Search:
    """Screen the levers, follow each line that crosses the targets, and confirm the nearest on other deals."""

    def __init__(self, trials: Trials, cases: Iterable[int], avoids_cautions: bool = True) -> None:
        """If `avoids_cautions`, it passes over settings that the game warns of."""
        self.avoids_cautions = avoids_cautions
        self.trials, self.space, self.cases, self.games = trials, trials.space, tuple(cases), trials.executor.games
        self.first_look = min(self.games, max(200, self.games // 64))
        self.effort = min(max(self.games, 4000), trials.most // 8) * len(self.cases)
        self.seen: dict[Point, None] = {}

    def ways(self) -> list[Way]:
        """A few different ways, smallest first; or else the setting that comes nearest."""
        if not self._look(self.space.screen()):
            raise InputError(NO_VALUES)
        found = self._choose()
        if not found:
            self._look(self.space.around(self._best()[0]))
            found = self._choose()
        if not found and self.space.needs_optimiser:
            self._look(self.space.around(self._evolved()))
            found = self._choose()
        if found:
            return [Way(point, self.cases, True) for point in sorted(found, key=self.space.distance)]
        for count, games in ((8, 4 * self.first_look), (3, self.games // 2)):
            self._play(self._best()[:count], games)
        nearest = min(self._best()[:3], key=self._loss)
        return [Way(nearest, self.cases, self._confirm(nearest))]

    def _play(self, points: Iterable[Point], games: int, fresh: bool = False) -> None:
        self.trials.play((Trial(point, case, fresh) for point in points for case in self.cases), games)

    def _look(self, points: Sequence[Point]) -> list[Point]:
        """Returns those that the game allows and that give every target a value."""
        self._play(points, self.first_look)
        valid = [point for point in points if self._readings(point)]
        self.seen |= dict.fromkeys(valid)
        return valid

    def _readings(self, point: Point, fresh: bool = False) -> list[tuple[Target, Estimate]]:
        return self.trials.readings(point, self.cases, fresh)

    def _miss(self, point: Point) -> float:
        """The worst target's distance from its aim, in margins."""
        return max(abs(float(target.off(figure.estimate))) for target, figure in self._readings(point))

    def _loss(self, point: Point) -> float:
        return self._miss(point) + self.space.distance(point) / 2

    def _fails(self, point: Point, fresh: bool = False) -> bool:
        return any(target.fails(figure) for target, figure in self._readings(point, fresh))

    def _is_warned(self, point: Point) -> bool:
        return any(
            self.trials.is_cut_short(Trial(point, case)) or (self.avoids_cautions and self.trials.caution(point, case))
            for case in self.cases
        )

    def _best(self) -> list[Point]:
        return sorted([point for point in self.seen if not self._is_warned(point)] or self.seen, key=self._loss)

    def _settle(self, point: Point, settled: Callable[[Target, Estimate], bool], fresh: bool = False) -> None:
        """Double a setting's games until every figure is settled, or it clearly fails."""
        most = min(self.games * (MOST_CONFIRMING if fresh else MOST_SEARCHING), self.trials.most)
        while not (fresh and self._fails(point, fresh)):
            open_trials = [
                trial
                for trial in (Trial(point, case, fresh) for case in self.cases)
                if self.trials.games(trial) < most
                and not all(map(settled, self.trials.targets, self.trials.figures(trial)))
            ]
            if not open_trials:
                return
            self.trials.play(open_trials, min(most, 2 * min(map(self.trials.games, open_trials))))

    def _confirm(self, point: Point) -> bool:
        self._play([point], self.games, fresh=True)
        self._settle(point, lambda target, figure: target.holds(figure) or target.is_known(figure, 1 / 4), fresh=True)
        readings = self._readings(point, fresh=True)
        return bool(readings) and all(target.holds(figure) for target, figure in readings)

    def _works(self, point: Point) -> bool:
        if not self._look([point]) or self._is_warned(point):
            return False
        self._settle(
            point, lambda target, figure: self._fails(point) or target.holds(figure) or target.is_known(figure, 1)
        )
        return self._miss(point) <= 1.25 and self._confirm(point)

    def _choose(self) -> list[Point]:
        """Try the settings and the crossings that may work, nearest first, each time with other levers."""
        space, begun = self.space, self.trials.played
        found: list[Point] = []
        queue: list[tuple[Point, tuple[int, Point] | None]] = []
        passed_over: set[Point] = set()
        for place, member in space.lines(self.seen):
            line = space.line(self.seen, place, member)
            if crossing := self._crossing(place, line):
                queue.append((space.between(*crossing), (place, member)))
                # A point that is merely close should not beat the crossing on its own line.
                passed_over |= {point for point in line if point[place] != space.start[place]}
        rest = [point for point in self.seen if not self._fails(point)]
        queue += [(point, None) for point in rest if point not in passed_over]
        queue.sort(key=lambda entry: (space.distance(entry[0]), entry[1] is not None))
        queue += [(point, None) for point in sorted(passed_over.intersection(rest), key=self._loss)]
        for guess, on_line in queue:
            effort = (EFFORT_ON_OTHER_WAYS if found else EFFORT) * self.effort
            if len(found) == WAYS or self.trials.played - begun > effort:
                break
            if space.is_new_way(guess, found):
                points = sorted(self._follow(*on_line) if on_line else [guess], key=space.distance)
                if point := next(
                    (each for each in points if space.is_new_way(each, found) and self._works(each)), None
                ):
                    begun = begun if found else self.trials.played
                    found.append(self._simplified(point, self._works))
        return list(dict.fromkeys(found))

    def _simplified(self, point: Point, will_do: Callable[[Point], bool]) -> Point:
        """With every lever put back that it can do without, but for the last."""
        space = self.space
        for place in sorted(space.moved(point), key=lambda place: space.axes[place].cost(point[place])):
            if len(space.moved(point)) > 1 and will_do(simpler := space.at(point, place, space.start[place])):
                point = simpler
        return point

    def _crossing(self, place: int, line: Sequence[Point]) -> Crossing | None:
        """The nearest on a line, if each figure runs straight from one point to the next."""
        found = []
        for pair in itertools.pairwise(line):
            near, far = sorted(pair, key=lambda point: abs(point[place] - self.space.start[place]))
            ends = zip(self._readings(near), self._readings(far), strict=True)
            offs = [target.off(a.estimate + SHARES * (b.estimate - a.estimate)) for (target, a), (_, b) in ends]
            misses = np.abs(offs).max(axis=0)
            best = int(misses.argmin())
            if best and misses[best] <= max(1, min(misses[0], misses[-1]) / 3) and (misses[best] == 0 or best < 1000):
                found.append(Crossing(near, far, float(SHARES[best])))
        return min(found, key=lambda each: self.space.distance(self.space.between(*each)), default=None)

    def _follow(self, place: int, member: Point) -> list[Point]:
        """Close in on a line's crossing by false position. Returns the settings to try there."""

        def side_is_known(target: Target, figure: Estimate) -> bool:
            is_on_one_side = np.sign(target.off(figure.low)) == np.sign(target.off(figure.high))
            return bool(is_on_one_side) or target.is_known(figure, 0.5)

        space, found = self.space, []
        for _ in range(LINE_STEPS):
            if not (crossing := self._crossing(place, space.line(self.seen, place, member))):
                break
            near, far, share = crossing
            found, before = [space.between(*crossing), near, far], self.trials.played
            for end in (near, far):
                self._settle(end, side_is_known)
            if self.trials.played > before:
                continue
            ends = zip(self._readings(near), self._readings(far), strict=True)
            rise = max(abs(b.estimate - a.estimate) / max(target.margin, 1e-9) for (target, a), (_, b) in ends)
            if min(share, 1 - share) * rise < 0.5 and not space.axes[place].whole:
                return found[:1]
            # A step close to one end would narrow the line too slowly.
            inside = (space.between(near, far, each) for each in (min(max(share, 0.15), 0.85), 0.5))
            if not self._look([point for point in inside if point not in (near, far)][:1]):
                break
        return found if space.axes[place].whole else found[:1]

    def _evolved(self) -> Point:
        """The best that CMA-ES finds, with every lever put back that it can do without."""
        begun = self.trials.played

        def losses(points: Sequence[Point]) -> list[float]:
            if valid := self._look(points):
                # Far from the targets, a few games are enough to tell which way they lie.
                for point in sorted(valid, key=self._loss)[: len(points) // 2]:
                    self._settle(point, functools.partial(Target.is_known, margins=max(1.0, self._miss(point) / 2)))
            return [self._loss(p) if p in valid and not self._is_warned(p) else np.inf for p in points]

        for _ in itertools.islice(
            self.space.evolve(self._best()[0], losses, self.trials.executor.fresh_seed("evolve")), 60
        ):
            if self.trials.played - begun > EFFORT * self.effort:
                break
        best = self._best()[0]

        def is_as_good(point: Point) -> bool:
            self._play([point], self.trials.games(Trial(best, self.cases[0])))
            return bool(self._look([point])) and self._miss(point) <= self._miss(best) + 0.25

        return self._simplified(best, is_as_good)
