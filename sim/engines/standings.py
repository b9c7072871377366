"""Who won, who drew and what each seat gained, read from a game's columns."""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np

from sim.engines.columns import Batch, ColumnSpec


def seat_columns(specs: Sequence[ColumnSpec], stem: str) -> list[str]:
    """The names of a column that each seat has, in order of seat."""
    return [spec.name for spec in specs if spec.seat is not None and spec.stem == stem]


def rival_count(specs: Sequence[ColumnSpec]) -> int:
    """How many seats compete; 0 in a co-operative game."""
    whole = {spec.name: spec for spec in specs if spec.seat is None}
    if "winner" in whole:
        return len(whole["winner"].labels)
    return 0 if "won" in whole else len(seat_columns(specs, "won") or seat_columns(specs, "payoff"))


def share_of_win(won: Any, winners: Any, sides: Any) -> Any:
    """A seat's share, from whether it won and how many sides won and played. With no winner, rival sides all split it.

    It is plain arithmetic, so that it serves for numbers, for arrays and in compiled code.
    """
    nobody = winners == 0
    return (won + nobody * (sides > 1)) / (winners + nobody * sides)


class Standings:
    """`won` and `payoff` have a row for each game and a column for each seat. `draw` has a value for each game.

    A side is a seat, or a team. Sides that tie for the win split it, and each member of a side gets its whole
    share. A draw is a tie of all sides. A truncated game is split like one, but is not counted as a draw.
    """

    def __init__(self, specs: Sequence[ColumnSpec], batch: Batch, seats: int) -> None:
        self._specs, self._batch, self._seats = specs, batch, seats
        self._contested = rival_count(specs) > 1

    def _by_seat(self, stem: str) -> Any:
        names = seat_columns(self._specs, stem)
        return np.column_stack([self._batch[name] for name in names]) if names else None

    @functools.cached_property
    def _finished(self) -> Any:
        outcome = next(spec for spec in self._specs if spec.name == "outcome")
        return self._batch["outcome"] != outcome.labels.index("truncated")

    @functools.cached_property
    def won(self) -> Any:
        if (flags := self._by_seat("won")) is not None:
            return flags.astype(bool) & self._finished[:, None]
        if "winner" in self._batch:
            return self._batch["winner"][:, None] == np.arange(self._seats)
        if "won" in self._batch:
            return np.repeat(self._batch["won"].astype(bool)[:, None], self._seats, axis=1)
        payoffs = self._by_seat("payoff")
        best = payoffs == payoffs.max(axis=1, keepdims=True)
        ahead = best & ~best.all(axis=1, keepdims=True) if self._contested else payoffs > 0
        return ahead & self._finished[:, None]

    @functools.cached_property
    def _sides(self) -> tuple[Any, Any]:
        """For each game, how many sides won and how many played."""
        teams = self._by_seat("team") if seat_columns(self._specs, "won") else None
        if teams is None:
            return self.won.sum(axis=1), np.full(self._batch.size, self._seats)
        mates = (teams[:, :, None] == teams[:, None, :]) & (teams[:, :, None] >= 0)  # no team is a side of one
        earlier = mates & np.tri(self._seats, k=-1, dtype=bool)
        return (self.won & ~(earlier & self.won[:, None, :]).any(axis=2)).sum(axis=1), (~earlier.any(axis=2)).sum(
            axis=1
        )

    @functools.cached_property
    def draw(self) -> Any:
        if not self._contested:
            return np.zeros(self._batch.size, bool)
        winners, sides = self._sides
        return ((winners == 0) | (winners == sides)) & (sides > 1) & self._finished

    @functools.cached_property
    def payoff(self) -> Any:
        if (own := self._by_seat("payoff")) is not None:
            return own.astype(float)
        return self.share

    @functools.cached_property
    def share(self) -> Any:
        """Each seat's share of the win, which is its payoff unless the game gives its own."""
        if not self._contested:
            return self.won.astype(float)
        return share_of_win(self.won, *(count[:, None] for count in self._sides))
