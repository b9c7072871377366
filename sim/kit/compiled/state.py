"""What every game's state has, and the log that replays are made from."""

from typing import TypeVar

from sim.kit._runtime.numba.compiling import kernel
from sim.kit._runtime.numba.pointers import reader_of
from sim.kit.declaring.records import Array, Long, Record, array, dtype_of

NOBODY = -1
"""No seat. As an index it would reach the last one, so test for it first."""

PLAYING = 0
TRUNCATED = -1
"""The outcome of a game that was stopped unfinished. The turn cap sets it, and rules may too."""

MOST_SEATS = 8
EVENT_VALUES = 5


class GameState(Record):
    """Base of a game's state. A field `setup` holds what the dials fix for the whole run."""

    seat: int  # who decides next
    turn: int  # counts from 1; the rules advance it
    outcome: int  # PLAYING until the rules set one of the game's outcomes
    log: Long  # the engine's; rules reach it through `note`


AnyState = TypeVar("AnyState", bound=GameState)


class Entry(Record):
    game: Long
    turn: int
    seat: int
    event: int
    values: Array[float] = array(EVENT_VALUES)


class Log(Record):
    game: Long
    count: Long  # keeps counting past the capacity, so that the engine knows how much room to make
    capacity: Long
    entries: Long


ENTRY_BYTES = dtype_of(Entry).itemsize
log_at = reader_of(Log)
entry_at = reader_of(Entry)


@kernel
def _write(log: Log, turn: int, seat: int, event: int, a: float, b: float, c: float, d: float, e: float) -> None:
    if log.count < log.capacity:
        entry = entry_at(log.entries + log.count * ENTRY_BYTES)
        entry.game, entry.turn, entry.seat, entry.event = log.game, turn, seat, event
        entry.values[0], entry.values[1], entry.values[2], entry.values[3], entry.values[4] = a, b, c, d, e
    log.count += 1


@kernel
def note(
    state: AnyState,
    event: int,
    seat: int,
    a: float = 0,
    b: float = 0,
    c: float = 0,
    d: float = 0,
    e: float = 0,
) -> None:
    """Record an event for replays; the values fill the blanks of its text, in order. Free when not replaying."""
    if state.log:
        _write(log_at(state.log), state.turn, seat, event, a, b, c, d, e)
