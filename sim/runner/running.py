"""How many games a run plays: a given number, or as many as a precision needs."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from sim.kit.errors import InputError
from sim.kit.intervals import Estimate, Z
from sim.runner import batches
from sim.runner.columns import Batch
from sim.runner.metrics import Tally, metrics_of
from sim.runner.plan import Plan
from sim.runner.workers import Workers, argument, game_count, seed_or_new

DEFAULT_GAMES = 10_000
FEWEST_FOR_PRECISION = 200


@dataclass(frozen=True)
class Run:
    plan: Plan
    seed: int
    games: int | None
    precision: float | None
    workers: Workers

    @staticmethod
    def checked(plan: Plan, games: Any, precision: Any, seed: Any, workers: Workers) -> "Run":
        if games is not None and precision is not None:
            raise InputError("Give either games or precision, not both.")
        if precision is not None:
            return Run(
                plan,
                seed_or_new(seed),
                None,
                argument("precision", precision, 1e-5, 0.5, whole=False),
                workers,
            )
        return Run(plan, seed_or_new(seed), game_count(DEFAULT_GAMES if games is None else games), None, workers)

    def batches(self) -> Iterator[Batch]:
        """The rows, in order."""
        metrics = metrics_of(self.plan.columns)
        rates = [name for name in self.plan.headline if metrics[name].is_rate]
        tally = Tally(self.plan.columns, only=rates or self.plan.headline)
        played, wanted = 0, self.games or self._first_look()
        while wanted > played:
            work = batches.Work((self.plan,), self.seed, wanted - played, played)
            for _, (batch,) in batches.play([work], self.workers):
                if self.precision:
                    tally.add(batch)
                yield batch
            played = wanted
            if self.precision:
                wanted = max(
                    _needed(tally[name], self.precision, played, tally.metrics[name].is_rate) for name in tally.metrics
                )

    def _first_look(self) -> int:
        assert self.precision
        return max(FEWEST_FOR_PRECISION, math.ceil(Z * Z / self.precision))


def _needed(estimate: Estimate, precision: float, played: int, is_rate: bool) -> int:
    """The number of games at the next look. Few looks, planned on the worst case, keep the coverage near 95%."""
    half = (estimate.high - estimate.low) / 2
    if half <= precision:
        return played
    if not is_rate:
        return math.ceil(played * min(100.0, 1.05 * (half / precision) ** 2))
    worst = min(max(0.5, estimate.low), estimate.high)
    return max(math.ceil(played * 1.05), math.ceil(Z * Z * worst * (1 - worst) / precision**2))
