"""Each seat's payoff in one finished game, in compiled code. It agrees with `sim.engines.standings`."""

from collections.abc import Sequence
from enum import IntEnum
from typing import Any

import numpy as np

from sim.engines.columns import ColumnSpec
from sim.engines.compiled.numbers import flag_at, number_at, whole_at, wide_at
from sim.engines.standings import rival_count, share_of_win
from sim.kit._runtime.numba.compiling import kernel
from sim.kit.compiled.state import MOST_SEATS
from sim.kit.declaring.records import Array, Record, array, dtype_of, offset_of


class Kind(IntEnum):
    ABSENT = 0
    FLAG = 1
    WHOLE = 2
    LONG = 3
    NUMBER = 4


class Source(Record):
    """Where a column lies in the row."""

    kind: Kind
    start: int
    step: int  # from one seat's value to the next; 0 if the table has one value


class Scoring(Record):
    payoff: Source
    won: Source
    winner: Source
    team: Source
    contested: bool
    payoffs: Array[float] = array(MOST_SEATS)


_share_of_win = kernel(share_of_win)


def scoring_of(specs: Sequence[ColumnSpec], row: type[Record]) -> Any:
    """A Scoring that reads the columns that `Standings` would."""
    by_seat = {spec.stem: spec.field for spec in specs if spec.seat == 0}
    whole = {spec.name: spec.field for spec in specs if spec.seat is None}
    read = {"payoff": by_seat.get("payoff")}
    if "won" in by_seat:
        read |= {"won": by_seat["won"], "team": by_seat.get("team")}
    else:
        read |= {"winner": whole["winner"]} if "winner" in whole else {"won": whole.get("won")}
    scoring = np.zeros((), dtype_of(Scoring))
    scoring["contested"] = rival_count(specs) > 1
    for name, field in read.items():
        if field:
            layout = dtype_of(row)[field]
            size = layout.base.itemsize
            kind = Kind.NUMBER if layout.base.kind == "f" else {1: Kind.FLAG, 4: Kind.WHOLE, 8: Kind.LONG}[size]
            scoring[name] = kind, offset_of(row, field), size if layout.shape else 0
    return scoring


@kernel
def _read(source: Source, row: int, seat: int) -> float:
    address = row + source.start + seat * source.step
    if source.kind == Kind.FLAG:
        return 1.0 if flag_at(address).value else 0.0
    if source.kind == Kind.WHOLE:
        return float(whole_at(address).value)
    return float(wide_at(address).value) if source.kind == Kind.LONG else number_at(address).value


@kernel
def _has_won(scoring: Scoring, row: int, seat: int, finished: bool) -> bool:
    if scoring.winner.kind != Kind.ABSENT:
        return _read(scoring.winner, row, 0) == seat
    return _read(scoring.won, row, seat) != 0 and (finished or scoring.won.step == 0)


@kernel
def settle(scoring: Scoring, row: int, seats: int, finished: bool) -> None:
    """Fill in `scoring.payoffs` from the row at an address."""
    payoffs = scoring.payoffs
    if scoring.payoff.kind != Kind.ABSENT:
        for seat in range(seats):
            payoffs[seat] = _read(scoring.payoff, row, seat)
        return
    winners, sides = 0, 0
    for seat in range(seats):
        payoffs[seat] = 1.0 if _has_won(scoring, row, seat, finished) else 0.0
        new_side, new_winner = True, payoffs[seat] > 0
        if scoring.team.kind != Kind.ABSENT and _read(scoring.team, row, seat) >= 0:
            for earlier in range(seat):
                if _read(scoring.team, row, earlier) == _read(scoring.team, row, seat):
                    new_side, new_winner = False, new_winner and payoffs[earlier] == 0
        winners, sides = winners + int(new_winner), sides + int(new_side)
    if scoring.contested:
        for seat in range(seats):
            payoffs[seat] = _share_of_win(payoffs[seat], winners, sides)
