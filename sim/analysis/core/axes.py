"""A range of numbers to search, and the one optimiser that searches several."""

import functools
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

FURTHEST = 8.0  # bold steps from the start of an axis that has no end; some thousand times the starting value
NARROW = 12  # a range of at most so many times a typical value is searched evenly
WORST = 1e30  # CMA-ES takes no infinity


@dataclass(frozen=True)
class Axis:
    """The values from `low` to `high`. A place runs from 0 to 1 through them, with a stretch for each whole number.

    With a `unit`, a step multiplies values above that size and adds to smaller ones, so that a wide range is searched
    as finely near zero as far from it. Without one, steps are even.
    """

    low: float
    high: float
    whole: bool
    unit: float = 0.0

    @staticmethod
    def around(typical: float, low: float, high: float, whole: bool) -> "Axis":
        """Even if the range is narrow beside a typical value. Either end may be infinite."""
        if high - low <= NARROW * max(abs(typical), 1 if whole else 0.1):
            return Axis(low, high, whole)
        unit = max(abs(typical) / 3, 2) if whole else abs(typical) / 3 or 0.5
        least, most = (unit * math.sinh(math.asinh(typical / unit) + way * FURTHEST) for way in (-1, 1))
        least, most = (math.ceil(least), math.floor(most)) if whole else (least, most)
        return Axis(low if math.isfinite(low) else least, high if math.isfinite(high) else most, whole, unit)

    def _stretched(self, value: Any) -> Any:
        return np.arcsinh(value / self.unit) if self.unit else value

    @functools.cached_property
    def _start_and_length(self) -> tuple[float, float]:
        start = self._stretched(self.low - self.whole / 2)
        return start, self._stretched(self.high + self.whole / 2) - start

    @property
    def bold_step(self) -> float:
        """As a share of the axis: a third of an even one, or what about triples a value."""
        length = self._start_and_length[1]
        return 1 / length if self.unit else max(1 / 3, self.whole / length)

    def place(self, value: Any) -> Any:
        start, length = self._start_and_length
        return (self._stretched(value) - start) / length

    def value(self, place: Any) -> Any:
        start, length = self._start_and_length
        at = start + place * length
        value = np.clip(self.unit * np.sinh(at) if self.unit else at, self.low, self.high)
        return np.round(value) if self.whole else value

    def snap(self, place: Any) -> Any:
        """The nearest place that has a value."""
        return self.place(self.value(place)) if self.whole else place

    def rounded(self, value: float) -> float:
        """As a person would type it: three significant digits, or more if the range is narrow."""
        if value and not self.whole:
            digits = max(2 - math.floor(math.log10(abs(value))), -math.floor(math.log10((self.high - self.low) / 200)))
            value = round(value, min(digits, 12))
        value = min(max(value, self.low), self.high)
        return round(value) if self.whole else float(value)


def evolve(
    axes: Sequence[Axis],
    start: Sequence[float],
    losses: Callable[[list[tuple[float, ...]]], Sequence[float]],
    seed: int,
    *,
    boldness: float,
    population: int | None = None,
) -> Iterator[tuple[Any, float]]:
    """CMA-ES, which asks for the losses of rounded values. Each generation gives its centre and least loss.

    The centre is a place on each axis. `boldness` is the first step, in bold steps. The caller decides when to stop.
    """
    from cmaes import CMA

    steps = np.array([axis.bold_step for axis in axes])
    centre = np.clip([axis.place(value) for axis, value in zip(axes, start, strict=True)], 0, 1) / steps
    bounds = np.column_stack([0 * steps, 1 / steps])
    optimiser = CMA(centre, boldness, bounds, n_max_resampling=1, seed=seed % 2**32, population_size=population)
    while True:
        asked = [optimiser.ask() for _ in range(optimiser.population_size)]
        found = losses([values_at(axes, point * steps) for point in asked])
        optimiser.tell([(point, min(loss, WORST)) for point, loss in zip(asked, found, strict=True)])
        yield optimiser.mean * steps, min(found)
        if optimiser.should_stop():
            return


def values_at(axes: Sequence[Axis], places: Any) -> tuple[float, ...]:
    """The rounded value at a place on each axis."""
    return tuple(axis.rounded(float(axis.value(place))) for axis, place in zip(axes, places, strict=True))
