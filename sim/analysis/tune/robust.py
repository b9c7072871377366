"""Searching for the change that meets the targets in the most plausible worlds."""

import itertools
import math
import statistics
from collections.abc import Iterable, Sequence

from sim.analysis.core.bands import HIGH, LOW, OPEN
from sim.analysis.tune.search import NO_VALUES, WAYS, Way
from sim.analysis.tune.space import Point
from sim.analysis.tune.targets import Target
from sim.analysis.tune.trials import Trial, Trials
from sim.kit import intervals
from sim.kit.errors import InputError
from sim.kit.intervals import Estimate

WORLDS = 64
STAGES = ((16, 300), (32, 100), (WORLDS, 50))  # the worlds, and `games` over the games in each
FEWEST_GAMES = 32
PRICE_OF_CHANGE = 0.05  # moving a lever across its whole range must add this fraction to the share of worlds
PRICE_OF_A_LEVER = 0.15  # and each lever after the first, this fraction
ENOUGH = 0.5  # the share of worlds at which the targets count as reached


class RobustSearch:
    """Successive halving over settings and worlds. The share that it gives is from other worlds and deals."""

    def __init__(self, trials: Trials, cases: Iterable[int], avoids_cautions: bool = True) -> None:
        self.avoids_cautions = avoids_cautions
        self.trials, self.space, self.cases, self.games = trials, trials.space, tuple(cases), trials.executor.games

    def ways(self) -> list[Way]:
        space, seen = self.space, self.space.screen()

        def losses(points: Sequence[Point]) -> list[float]:
            seen.extend(points)
            return self._losses(points, 0)

        if not (best := self._best(seen, 0)):
            raise InputError(NO_VALUES)
        if space.needs_optimiser and len(space.axes) > 2:
            list(itertools.islice(space.evolve(best[0], losses, self.trials.executor.fresh_seed("evolve")), 8))
        best = self._best(self._best(seen, 0)[:10], 1) or best
        for parts in (16, 32, 64):
            best = self._best([*best, *space.neighbours(best[0], 1 / parts)], 1) or best
        different: list[Point] = []
        for point in best:
            different += [point] if space.is_new_way(point, different) else []
        finalists = self._best([*best[:3], *different[:WAYS]], 2) or best

        chosen: list[Point] = []
        last = self._losses(finalists, 2)
        for point, loss in zip(finalists, last, strict=True):
            if not chosen or (loss < 0.8 * last[0] and space.is_new_way(point, chosen)):
                chosen.append(point)
        if all(len(space.moved(point)) > 1 for point in chosen[:WAYS]):
            chosen = [*chosen[: WAYS - 1], *self._one_lever(seen)]
        now, ways = self.confirmed(space.now), [self.confirmed(point) for point in chosen[:WAYS]]
        if not any(self._met(space.now).values()):
            return [way for way in ways if way is ways[0] or self._gains(way.point)]
        return [way for way in ways if self._gains(way.point)] or [now]

    def _one_lever(self, seen: Sequence[Point]) -> list[Point]:
        """The best change of a single lever. Levers that offset each other can suit more worlds, but spoil the game."""

        def best(points: Iterable[Point], stage: int) -> list[Point]:
            return self._best([point for point in points if len(self.space.moved(point)) == 1], stage)

        found = best(best(seen, 0)[:4], 1)
        return best([*found[:2], *self.space.neighbours(found[0], 1 / 16)], 2)[:1] if found else []

    def _gains(self, point: Point) -> bool:
        """Whether it meets the targets in more worlds than no change does, by more than one standard error."""
        now = self._met(self.space.now)
        changes = [met - now.get(world, False) for world, met in self._met(point).items()]
        return sum(changes) > math.sqrt(sum(map(abs, changes)))

    def _met(self, point: Point) -> dict[int, bool]:
        return {
            world: all(not target.side(figure.estimate) for target, figure in readings)
            for world in range(WORLDS)
            if (readings := self.trials.readings(point, self.cases, True, world))
        }

    def confirmed(self, point: Point) -> Way:
        """Each world is played until it is clear whether the targets are met there."""
        games, worlds = max(FEWEST_GAMES, self.games // 100), list(range(WORLDS))
        while worlds:
            self.trials.play((Trial(point, case, True, world) for world in worlds for case in self.cases), games)
            if 3 * games > max(self.games, 2000) // 3:
                break
            games *= 3
            worlds = [world for world in worlds if _is_open(self.trials.readings(point, self.cases, True, world))]
        met = self._met(point)
        share = intervals.rate(sum(met.values()), len(met))
        return Way(point, self.cases, share.estimate >= ENOUGH, share)

    def _best(self, points: Sequence[Point], stage: int) -> list[Point]:
        losses = dict(zip(points, self._losses(points, stage), strict=True))
        return sorted((point for point in losses if losses[point] < math.inf), key=losses.__getitem__)

    def _losses(self, points: Sequence[Point], stage: int) -> list[float]:
        count, divisor = STAGES[stage]
        trials = (Trial(p, case, False, world) for p in points for case in self.cases for world in range(count))
        self.trials.play(trials, max(FEWEST_GAMES * (stage + 1), self.games // divisor))
        return [self._loss(point, count) for point in points]

    def _loss(self, point: Point, count: int) -> float:
        trials = self.trials
        if self.avoids_cautions and any(trials.caution(point, case) for case in self.cases):
            return math.inf
        worlds = [readings for world in range(count) if (readings := trials.readings(point, self.cases, False, world))]
        cut_short = (trials.is_cut_short(Trial(point, case, False, w)) for case in self.cases for w in range(count))
        if len(worlds) < count / 2 or sum(cut_short) >= count / 2:
            return math.inf
        share = statistics.fmean(math.prod(Target.chance(*reading) for reading in readings) for readings in worlds)
        miss = statistics.median(max(abs(each.off(figure.estimate)) for each, figure in one) for one in worlds)
        # Where no world meets the targets, the miss still says which setting is nearer.
        more_levers = max(0, len(self.space.moved(point)) - 1)
        price = PRICE_OF_CHANGE * self.space.distance(point) + PRICE_OF_A_LEVER * more_levers
        return float(-share / (1 + price) + 1e-4 * math.log1p(miss))


def _is_open(readings: Sequence[tuple[Target, Estimate]]) -> bool:
    verdicts = {target.judge(figure) for target, figure in readings}
    return OPEN in verdicts and not verdicts & {LOW, HIGH}
