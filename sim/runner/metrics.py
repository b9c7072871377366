"""Metrics: the rates and means that the columns give, and running totals of them."""

from __future__ import annotations

import functools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from sim.kit import intervals
from sim.kit.errors import InputError, did_you_mean
from sim.kit.intervals import Estimate
from sim.kit.rows import name_key
from sim.runner.columns import Batch, ColumnSpec

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Metric:
    name: str
    about: str
    column: ColumnSpec
    index: int | None = None  # the category or seat whose share this is

    @property
    def is_rate(self) -> bool:
        return self.column.kind not in ("whole", "number")

    def values(self, batch: Batch) -> Any:
        """One value for each game: booleans for a rate, otherwise floats with NaN where there is none."""
        column = batch[self.column.name]
        if self.is_rate:
            return column if self.index is None else column == self.index
        return np.where(column < 0, np.nan, column) if self.column.optional else column.astype(float)

    def estimate(self, moments: Moments) -> Estimate:
        if self.is_rate:
            return intervals.rate(moments.total, moments.n)
        return intervals.mean_of_moments(moments.n, moments.mean, moments.squares, whole=self.column.kind == "whole")

    def say(self, estimate: Estimate) -> str:
        return estimate.percent() if self.is_rate else estimate.number()

    def say_change(self, estimate: Estimate) -> str:
        if self.is_rate:
            return estimate.points()
        return f"{estimate.estimate:+,.2f} ({estimate.low:+,.2f} to {estimate.high:+,.2f})"

    def say_value(self, value: float) -> str:
        return f"{value:.1%}" if self.is_rate else f"{value:z,.2f}"

    @property
    def axis(self) -> str:
        return f"{self.name} (share of games)" if self.is_rate else f"{self.name} (mean per game)"


def _metrics(spec: ColumnSpec) -> Iterator[Metric]:
    if spec.kind not in ("category", "winner"):
        yield Metric(spec.name, spec.about, spec)
    for index, label in enumerate(spec.labels):
        if spec.kind == "winner":
            yield Metric(f"win_{label}", f"Seat {label} wins.", spec, index)
        elif spec.name == "outcome" and label == "truncated":
            yield Metric(label, "The game was stopped unfinished.", spec, index)
        else:
            yield Metric(f"{spec.name}={label}", spec.about, spec, index)


@functools.lru_cache(maxsize=256)
def metrics_of(specs: tuple[ColumnSpec, ...]) -> dict[str, Metric]:
    """Wins first, then the game's own columns, then turns and outcomes."""
    ordered = sorted(specs, key=lambda spec: {"won": 0, "winner": 0, "turns": 2, "outcome": 3}.get(spec.name, 1))
    return {metric.name: metric for spec in ordered for metric in _metrics(spec)}


def metric_named(specs: tuple[ColumnSpec, ...], name: str) -> Metric:
    metrics = metrics_of(specs)
    for metric in metrics.values():
        if name_key(metric.name) == name_key(name):
            return metric
    raise InputError(f'There is no metric "{name}".{did_you_mean(name, metrics)} There are: {", ".join(metrics)}.')


@dataclass
class Moments:
    """Count, total and squared deviations of a stream of values, merged as by Chan, Golub and LeVeque."""

    n: int = 0
    total: float = 0.0
    squares: float = 0.0

    @staticmethod
    def of(values: Any) -> Moments:
        if values.dtype == bool:
            hits = int(np.count_nonzero(values))
            return Moments(len(values), hits, hits * (1 - hits / max(len(values), 1)))
        total = float(values.sum())
        if total != total:
            values = values[~np.isnan(values)]
            total = float(values.sum())
        deviations = values - total / max(len(values), 1)
        return Moments(len(values), total, float((deviations * deviations).sum()))

    @property
    def mean(self) -> float:
        return self.total / self.n if self.n else float("nan")

    def add(self, other: Moments) -> None:
        if self.n and other.n:
            self.squares += (other.mean - self.mean) ** 2 * self.n * other.n / (self.n + other.n)
        self.n, self.total, self.squares = (
            self.n + other.n,
            self.total + other.total,
            self.squares + other.squares,
        )


class Tally:
    """All metrics of a stream of batches, in constant memory."""

    def __init__(self, specs: tuple[ColumnSpec, ...], only: Sequence[str] = ()) -> None:
        self.metrics = {name: metric for name, metric in metrics_of(specs).items() if not only or name in only}
        self.moments = {name: Moments() for name in self.metrics}
        self.games = 0

    def add(self, batch: Batch) -> None:
        self.games += len(batch["turns"])
        for name, metric in self.metrics.items():
            self.moments[name].add(Moments.of(metric.values(batch)))

    def __getitem__(self, name: str) -> Estimate:
        return self.metrics[name].estimate(self.moments[name])

    def estimates(self) -> dict[str, Estimate]:
        return {name: self[name] for name in self.metrics}

    def frame(self) -> pd.DataFrame:
        import pandas as pd

        return pd.DataFrame(list(self.estimates().values()), pd.Index(list(self.metrics), name="metric"))

    def unfinished(self) -> str:
        """A caution if any game was truncated."""
        count = int(self.moments["truncated"].total)
        return (
            f"{count:,} of {self.games:,} games were stopped unfinished (truncated). "
            "They stay in every rate, as games that nobody won."
        ) * bool(count)
