"""Metrics: the rates, means and percentiles that a game's columns give."""

from __future__ import annotations

import functools
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from sim.engines.columns import DEALT, Batch, ColumnSpec
from sim.engines.standings import Standings, rival_count, seat_columns
from sim.kit.declaring.rows import name_key
from sim.kit.errors import InputError, did_you_mean
from sim.kit.intervals import Estimate, enough_digits
from sim.kit.phrases import capital, percent, player, points, rounded, with_doubt

MOST_SEAT_SHARES = 16  # a category that each seat has gives seats times labels of them
PERCENTILE = re.compile(r"(?P<of>.+)\.(?:median|p(?P<percent>\d+(?:\.\d+)?))", re.IGNORECASE)


@dataclass(frozen=True)
class Metric:
    name: str
    about: str
    column: ColumnSpec
    index: int | None = None  # the category or seat whose share this is
    standings: tuple[ColumnSpec, ...] = field(default=(), repr=False)  # the columns, if it is a part of Standings
    listed: bool = True  # if not, it is worked out only when asked for by name
    printed: bool = True
    percentile: float | None = None  # 0.9 for `minutes.p90`; a mean or a rate has none
    entrant: tuple[str, int] | None = None  # the column and label of a faction, if this is its share of the win

    @property
    def seat(self) -> int | None:
        """Whose figure it is, if it is one seat's."""
        return self.index if self.standings or self.column.kind == "winner" else self.column.seat

    @property
    def is_rate(self) -> bool:
        return self.column.kind not in ("whole", "number")

    @property
    def label(self) -> str:
        """Its name in a sentence, as in "the first player's win rate"."""
        if self.percentile is None:
            return self._subject
        if self.percentile == 0.5:
            return f"the median {self._subject.removeprefix('the ')}"
        return f"the {self._subject.removeprefix('the ')} that {_so_many_games(self.percentile)} within"

    @property
    def _subject(self) -> str:
        spec, index = self.column, self.index
        words = spec.label or spec.stem.replace("_", " ")
        if index is not None and (spec.kind == "winner" or self.standings):
            return f"{player(index)}'s {'win rate' if self.is_rate else 'payoff'}"
        if self.name in ("won", "draw", "truncated") and self.is_rate and not spec.label:
            return {"won": "the win rate", "draw": "the share of draws"}.get(self.name, "the share of unfinished games")
        if spec.seat is not None:
            words = f"{player(spec.seat)}'s {words.removeprefix('the ')}"
        return words if index is None else f'the share of games in which {words} is "{spec.labels[index]}"'

    def values(self, batch: Batch) -> Any:
        """One value for each game: booleans for a rate, otherwise floats with NaN where there is none.

        Their mean is not the metric if it is a percentile: reduce them with `Measure` or `Paired`.
        """
        if self.entrant:
            held = np.column_stack(
                [batch[name] == self.entrant[1] for name in seat_columns(self.standings, self.entrant[0])]
            )
            shares, seats = Standings(self.standings, batch, held.shape[1]).share, held.sum(axis=1)
            return (shares * held).sum(axis=1) / np.where(seats, seats, np.nan)
        if self.standings:
            part = getattr(Standings(self.standings, batch, rival_count(self.standings)), self.column.name)
            return part if self.index is None else part[:, self.index]
        column = batch[self.column.name]
        if self.is_rate:
            return column if self.index is None else column == self.index
        return np.where(column < 0, np.nan, column) if self.column.optional else column.astype(float)

    def in_words(self, value: Estimate | float) -> str:
        """A value for a sentence, rounded to what is known: "62%", "0.3%", "19.5" or "0.001"."""
        return percent(value) if self.is_rate else rounded(*with_doubt(value))

    def change_in_words(self, change: Estimate | float) -> str:
        """The size of a change for a sentence, without its sign: "7 points", "0.4 points" or "2.5"."""
        if self.is_rate:
            return points(change)
        number, doubt = with_doubt(change)
        return rounded(abs(number), doubt, 3 if isinstance(change, Estimate) else 2)

    def both_in_words(self, first: Estimate, second: Estimate) -> tuple[str, str]:
        """Two values for one sentence, with more digits if they differ and would otherwise read the same."""
        words, gap = (self.in_words(first), self.in_words(second)), abs(second.estimate - first.estimate)
        if words[0] != words[1] or not gap > 1e-12:
            return words
        form = f".{max(0, -math.floor(math.log10(gap * (100 if self.is_rate else 1))))}{'%' if self.is_rate else 'f'}"
        return format(first.estimate, f",{form}"), format(second.estimate, f",{form}")

    def say(self, estimate: Estimate) -> str:
        """A value with its interval, for small print."""
        return estimate.percent() if self.is_rate else estimate.number()

    def say_change(self, estimate: Estimate) -> str:
        """A change with its sign and interval, for small print."""
        if self.is_rate:
            return estimate.points()
        form = f"+z,.{enough_digits(max(map(abs, estimate[:3])), 2)}f"
        return f"{estimate.estimate:{form}} ({estimate.low:{form}} to {estimate.high:{form}})"

    def say_value(self, value: float) -> str:
        """A value for a table."""
        if self.is_rate:
            return f"{value:.{enough_digits(100 * value, 1)}%}"
        return f"{value:z,.{enough_digits(value, 2)}f}"

    @property
    def axis(self) -> str:
        words = capital(self.label.removeprefix("the "))
        return words if self.is_rate or self.percentile else f"{words} (average)"


def _so_many_games(share: float) -> str:
    usual = {0.1: "one game in ten stays", 0.25: "one game in four stays", 0.75: "three games in four stay"}
    usual |= {0.8: "four games in five stay", 0.9: "nine games in ten stay"}
    return usual.get(share, f"{100 * share:g}% of games stay")


def _of_column(spec: ColumnSpec, specs: tuple[ColumnSpec, ...]) -> Iterator[Metric]:
    if spec.kind not in ("category", "winner"):
        yield Metric(spec.name, spec.about, spec)
    seats = sum(other.seat is not None and other.stem == spec.stem for other in specs)
    for index, label in enumerate(spec.labels):
        if spec.kind == "winner":
            yield Metric(f"win_{label}", f"Seat {label} wins.", spec, index)
        elif spec.name == "outcome" and label == "truncated":
            yield Metric(label, "The game was stopped unfinished.", spec, index)
        else:
            printed = seats * len(spec.labels) <= MOST_SEAT_SHARES
            listed = not spec.field.startswith(DEALT)  # how often a faction is dealt says nothing of the game
            yield Metric(f"{spec.name}={label}", spec.about, spec, index, listed=listed, printed=printed and listed)


def _of_standings(specs: tuple[ColumnSpec, ...]) -> Iterator[Metric]:
    seats, one_winner = rival_count(specs), any(spec.name == "winner" for spec in specs)
    won, draw = ColumnSpec("won", "", "rate"), ColumnSpec("draw", "", "rate")
    for seat in range(0 if one_winner else seats):
        yield Metric(f"win_{seat}", f"Seat {seat} wins, alone or with others.", won, seat, specs)
    if seats > 1:
        yield Metric("draw", "The game ended in a tie of all, or with no winner.", draw, None, specs)
    for seat in range(seats):
        about = f"Seat {seat}: 1 for a win and 0 for a loss; a tie is split."
        yield Metric(f"payoff_{seat}", about, ColumnSpec("payoff", "", "number"), seat, specs, listed=not one_winner)
        if seat_columns(specs, "payoff"):  # the game's own payoffs have taken that name
            yield Metric(f"win_share_{seat}", about, ColumnSpec("share", "", "number"), seat, specs, listed=False)


def _of_entrants(specs: tuple[ColumnSpec, ...]) -> Iterator[Metric]:
    dealt = [spec for spec in specs if spec.field.startswith(DEALT) and spec.seat == 0]
    names = [label for spec in dealt for label in spec.labels]
    for spec in dealt:
        for index, label in enumerate(spec.labels):
            name = f"win_{spec.stem}_{label}" if label.isdecimal() or names.count(label) > 1 else f"win_{label}"
            about = f"The share of the win that {label} gets, over the games that it plays in. A tie is split."
            column = ColumnSpec(name, about, "rate", optional=True, label=f"the win rate of {label}")
            yield Metric(name, about, column, standings=specs, entrant=(spec.stem, index))


@functools.lru_cache(maxsize=256)
def all_metrics(specs: tuple[ColumnSpec, ...]) -> dict[str, Metric]:
    """Wins first, then the game's own columns, then turns and outcomes. A column keeps its name against a standing."""
    own = {metric.name: metric for spec in specs for metric in _of_column(spec, specs)}
    standings = [metric for metric in (*_of_standings(specs), *_of_entrants(specs)) if metric.name not in own]
    if "winner" not in {spec.name for spec in specs} and rival_count(specs):
        # `win_N` says the same.
        own |= {name: replace(metric, listed=False) for name, metric in own.items() if metric.column.stem == "won"}

    # A seat's team is a name, of which a mean says nothing.
    teams = [name for name, metric in own.items() if metric.column.stem == "team" and metric.column.seat is not None]
    own |= {name: replace(own[name], listed=False) for name in teams}

    def place(metric: Metric) -> int:
        if not metric.printed:
            return 5
        return 1 if metric.standings else {"won": 0, "winner": 0, "turns": 3, "outcome": 4}.get(metric.column.name, 2)

    return {metric.name: metric for metric in sorted([*own.values(), *standings], key=place)}


@functools.lru_cache(maxsize=256)
def metrics_of(specs: tuple[ColumnSpec, ...]) -> dict[str, Metric]:
    """The metrics of a summary."""
    return {name: metric for name, metric in all_metrics(specs).items() if metric.listed}


def find_metric(specs: tuple[ColumnSpec, ...], name: str) -> Metric | None:
    """The metric of this name, in any case, listed or not. A number also has `.median` and `.pNN`."""
    metrics = all_metrics(specs)
    if name in metrics:
        return metrics[name]
    if (asked := PERCENTILE.fullmatch(name.strip())) and (number := find_metric(specs, asked["of"])):
        place = float(asked["percent"] or 50)
        if not number.is_rate and number.percentile is None and 0 < place < 100:
            ending = f"p{place:g}" if asked["percent"] else "median"
            return replace(number, name=f"{number.name}.{ending}", percentile=place / 100, listed=False)
    return next((each for each in metrics.values() if name_key(each.name) == name_key(name)), None)


def metric_named(specs: tuple[ColumnSpec, ...], name: str) -> Metric:
    if metric := find_metric(specs, name):
        return metric
    stem, dot, _ = name.partition(".")
    if dot and (whole := find_metric(specs, stem)):
        if whole.is_rate:
            raise InputError(f'"{stem}" is a share of games, which has no median or percentile. Use "{whole.name}".')
        raise InputError(f'There is no metric "{name}". Write "{stem}.median", or from "{stem}.p1" to "{stem}.p99".')
    usual = ", ".join(metric.name for metric in metrics_of(specs).values() if metric.printed)
    raise InputError(f'There is no metric "{name}".{did_you_mean(name, all_metrics(specs))} There are: {usual}.')
