"""Predicting many noisy figures from the settings tried so far, and choosing the settings to try next.

Factions have dozens of whole numbers, each of which moves a share by several points, so only a combination is even.
A search that took no account of which number moves which share would need far more games.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from sim.analysis.tune.space import Lever, Point

STEPS_IN_A_RANGE = 8
REACH_ALONE, REACH_TOGETHER = 1.5, 2.5  # in steps: how far a lever's curve, and its interplay with others, carry
SLACK = 0.4  # a figure within this share of its limit is good enough
COST_OF_A_STEP = 0.012
MOST_MOVES, BEAM = 6, 60


def step_of(lever: Lever) -> float:
    step = (lever.high - lever.low) / STEPS_IN_A_RANGE
    return 1 if lever.choices else max(1, round(step)) if lever.whole else step


def levels_near(lever: Lever, at: float, steps: Sequence[float]) -> list[float]:
    """So many steps either way, or any other choice."""
    near = (lever.rounded(at + way * size * step_of(lever)) for size in steps for way in (-1, 1))
    return sorted(set(lever.levels(0) if lever.choices else near) - {at})


def miss(figures: Any) -> Any:
    """How uneven some figures are, in units of their limits. The largest count most."""
    return np.cbrt((np.maximum(np.abs(figures) - SLACK, 0) ** 3).sum(axis=-1))


class Model:
    """A Gaussian process for each figure: a slope and a curve for each lever, and their interplay.

    `figures` and their `errors` have a row for each of `points`. The first point is the start, and those that move one
    lever from it say how much each lever matters to each figure. Points with the same `deals` share some of their luck.
    """

    def __init__(
        self, levers: Sequence[Lever], points: Sequence[Point], figures: Any, errors: Any, deals: Sequence[int]
    ) -> None:
        self._levers, self._start = levers, np.array(points[0])
        self._steps = np.array([step_of(lever) for lever in levers], float)
        self._known, self._origin = self._places(points), figures[0]
        alone = (self._known != 0) & (np.count_nonzero(self._known, axis=1) == 1)[:, None]
        slopes = (figures - figures[0]) / np.maximum(np.abs(self._known).sum(axis=1), 1)[:, None]
        weights = alone.T @ slopes**2 / np.maximum(alone.sum(axis=0), 1)[:, None]
        self._weights = (weights + 0.05 * weights.mean() + 1e-6).T
        luck = (np.equal.outer(deals, deals) + np.eye(len(points))) / 2
        self._fitted = [
            np.linalg.solve(kernel + luck * np.outer(error, error), values)
            for kernel, error, values in zip(
                self._kernels(self._known), errors.T + 0.01, (figures - figures[0]).T, strict=True
            )
        ]

    def _places(self, points: Any) -> Any:
        return (np.array(points) - self._start) / self._steps

    def _kernels(self, places: Any) -> Any:
        """For one figure after another, the covariance of some places with those that are known."""
        squares = (places[:, None] - self._known) ** 2
        alone = places[:, None] * self._known + np.exp(-squares / (2 * REACH_ALONE**2)) / 2
        for weights in self._weights:
            most = weights.max()
            yield 1 + alone @ weights + 2 * most * np.exp(squares @ weights / (-2 * most * REACH_TOGETHER**2))

    def figures(self, points: Sequence[Point]) -> Any:
        kernels = self._kernels(self._places(points))
        return self._origin + np.column_stack([each @ fit for each, fit in zip(kernels, self._fitted, strict=True)])

    def losses(self, points: Sequence[Point], figures: Any = None) -> Any:
        """The miss, and a little for each step from the start."""
        figures = self.figures(points) if figures is None else figures
        return miss(figures) + COST_OF_A_STEP * np.abs(self._places(points)).sum(axis=1)

    def promising(self, centre: Point) -> list[list[Point]]:
        """The best settings that move one lever from the centre, then two, and so on (a beam search)."""
        moves = [
            (place, level)
            for place, lever in enumerate(self._levers)
            for level in {*levels_near(lever, centre[place], (0.125, 0.25, 0.5, 1, 2)), lever.start} - {centre[place]}
        ]
        moves.sort()
        shifts = np.zeros((len(moves), len(centre)))
        for row, (place, level) in enumerate(moves):
            shifts[row, place] = level - centre[place]

        def moved(chosen: Sequence[int]) -> Point:
            levels = dict(moves[move] for move in chosen)
            return tuple(levels.get(place, at) for place, at in enumerate(centre))

        now, *after = self.figures([centre, *(moved([move]) for move in range(len(moves)))])
        effects, beam, found = np.array(after) - now, [list[int]()], []
        for _ in range(min(MOST_MOVES, len(centre))):
            # Effects are added up to search, and the whole model then ranks what is found.
            scored: dict[tuple[int, ...], float] = {}
            for chosen in beam:
                points = centre + shifts[chosen].sum(axis=0) + shifts
                losses = self.losses(points, now + effects[chosen].sum(axis=0) + effects)
                free = np.flatnonzero(~(shifts[:, shifts[chosen].any(axis=0)].any(axis=1)))
                best = free[np.argsort(losses[free], kind="stable")[: BEAM // 4]]
                scored |= {tuple(sorted([*chosen, move])): losses[move] for move in best.tolist()}
            if not (beam := [list(chosen) for chosen in sorted(scored, key=scored.__getitem__)[:BEAM]]):
                break
            settings = list(map(moved, beam))
            found.append([settings[place] for place in np.argsort(self.losses(settings), kind="stable")])
        return found
