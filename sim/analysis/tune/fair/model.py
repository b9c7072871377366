"""Predicting many noisy figures from the settings tried so far, and choosing the settings to try next.

Factions have dozens of whole numbers, each of which moves a share by several points, so only a combination is even.
A search that took no account of which number moves which share would need far more games.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from sim.analysis.tune.space import Lever, Point

STEPS_IN_A_RANGE = 8
REACH_ALONE, REACH_TOGETHER = 1.5, 2.5  # in steps: how far a lever's curve, and its interplay with others, carry
SLACK = 0.4  # a figure within this share of its limit is good enough
TOGETHER, FLOOR = 2, 0.03  # the variance of interplay, and of a lever that seemed idle, beside that of a slope
DARING = 0.6  # how far the last guess of a round strays, as a share of the model's doubt
MOST_MOVES, BEAM = 3, 20
MOVES = (0.125, 0.25, 0.5, 1)  # in steps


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
        self,
        levers: Sequence[Lever],
        points: Sequence[Point],
        figures: Any,
        errors: Any,
        deals: Sequence[int],
        cost_of_a_step: float,
    ) -> None:
        self._levers, self._start = levers, np.array(points[0])
        self._cost_of_a_step = cost_of_a_step
        self._steps = np.array([step_of(lever) for lever in levers], float)
        self._known, self._origin = self._places(points), figures[0]
        alone = (self._known != 0) & (np.count_nonzero(self._known, axis=1) == 1)[:, None]
        slopes = (figures - figures[0]) / np.maximum(np.abs(self._known).sum(axis=1), 1)[:, None]
        weights = alone.T @ slopes**2 / np.maximum(alone.sum(axis=0), 1)[:, None]
        self._weights = (weights + FLOOR * weights.mean() + 1e-6).T
        luck = (np.equal.outer(deals, deals) + np.eye(len(points))) / 2
        kernels = self._kernels(self._known, self._known)
        self._inverses = [
            np.linalg.inv(kernel + luck * np.outer(error, error))
            for kernel, error in zip(kernels, errors.T + 0.01, strict=True)
        ]
        self._fitted = [
            inverse @ values for inverse, values in zip(self._inverses, (figures - figures[0]).T, strict=True)
        ]

    def _places(self, points: Any) -> Any:
        return (np.array(points) - self._start) / self._steps

    def _kernels(self, places: Any, others: Any) -> Iterator[Any]:
        """For one figure after another, the covariance of some places with others."""
        squares = (places[:, None] - others) ** 2
        alone = places[:, None] * others + np.exp(-squares / (2 * REACH_ALONE**2)) / 2
        for weights in self._weights:
            most = weights.max()
            yield 1 + alone @ weights + TOGETHER * most * np.exp(squares @ weights / (-2 * most * REACH_TOGETHER**2))

    def figures(self, points: Sequence[Point]) -> Any:
        kernels = self._kernels(self._places(points), self._known)
        return self._origin + np.column_stack([each @ fit for each, fit in zip(kernels, self._fitted, strict=True)])

    def _errors(self, points: Sequence[Point], count: int, rng: np.random.Generator) -> Any:
        """So many draws of how far `figures` may be out, by draw, point and figure."""
        places, draws = self._places(points), []
        for own, shared, inverse in zip(
            self._kernels(places, places), self._kernels(places, self._known), self._inverses, strict=True
        ):
            variances, directions = np.linalg.eigh(own - shared @ inverse @ shared.T)
            draws.append(directions * np.sqrt(np.maximum(variances, 0)) @ rng.normal(size=(len(points), count)))
        return np.transpose(draws)

    def losses(self, points: Sequence[Point], figures: Any = None) -> Any:
        """The miss, and a little for each step from the start."""
        figures = self.figures(points) if figures is None else figures
        return miss(figures) + self._cost_of_a_step * np.abs(self._places(points)).sum(axis=1)

    def promising(self, centre: Point, count: int, rng: np.random.Generator) -> list[list[Point]]:
        """For each of so many guesses at what each move from the centre does, the settings that would then be best.

        The first guess is the model's own. The others stray from it as far as it is unsure (Thompson sampling).
        """
        moves = sorted(
            (place, level)
            for place, lever in enumerate(self._levers)
            for level in {*levels_near(lever, centre[place], MOVES), lever.start} - {centre[place]}
        )
        near = [centre, *((*centre[:place], level, *centre[place + 1 :]) for place, level in moves)]
        guesses = self.figures(near) + self._errors(near, count, rng) * np.linspace(0, DARING, count)[:, None, None]
        return [self._combined(np.array(near), guess) for guess in guesses]

    def _combined(self, near: Any, figures: Any) -> list[Point]:
        """The best combinations of moves from the first of some settings to the others, if their effects add up."""
        moved, effects = near[1:] != near[0], figures[1:] - figures[0]
        points, reached, found = near[:1], figures[:1], dict[Point, float]()
        for _ in range(MOST_MOVES):
            # A beam search: each of the best so far is tried with each move of a lever that it has left alone.
            parents, moves = np.nonzero(~((points != near[0]) @ moved.T))
            points = np.where(moved[moves], near[1:][moves], points[parents])
            reached = reached[parents] + effects[moves]
            losses = self.losses(points, reached) if len(points) else np.empty(0)
            order = np.argsort(losses, kind="stable")[: 4 * BEAM]
            kept = list({tuple(points[at]): at for at in order}.values())[:BEAM]
            points, reached = points[kept], reached[kept]
            found |= {tuple(point.tolist()): loss for point, loss in zip(points, losses[kept], strict=True)}
        return sorted(found, key=found.__getitem__)
