"""A compiled game's view and actions as named numbers, and the learned player in the compiled loop.

Every number that a view could hold has a code, worked out from its place. So has every kind of action with its details.
"""

import collections
import functools
from collections.abc import Iterator
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from sim.engines.compiled.loop import Mode, header_at, lane_at
from sim.engines.compiled.numbers import byte_at, number_at, whole_at, wide_at
from sim.engines.compiled.payoffs import Scoring
from sim.engines.compiled.wording import Moves
from sim.engines.learned import (
    ADVISED,
    OF_A_MOVE,
    OPENING,
    SMALL_WHOLES,
    Journal,
    Learned,
    Memory,
    features_known,
    features_of_settings,
    named_number,
    sharpness_of,
)
from sim.engines.network.layers import (
    DECISION_BYTES,
    ENTRY_BYTES,
    OPTION_BYTES,
    UNKNOWN,
    WIDTH,
    Decision,
    Entry,
    Feature,
    choose,
    decision_at,
    entry_at,
    look,
    network_at,
    option_at,
    value,
)
from sim.engines.network.player import Player
from sim.engines.plan import Plan, PolicySpec
from sim.kit._runtime.numba.compiling import kernel
from sim.kit._runtime.numba.pointers import call, call_python, copy_bytes, reader_of
from sim.kit.compiled.actions import MOST_CHOICES, Legal, act, first_of, kind_of, pick, second_of
from sim.kit.compiled.game import Game
from sim.kit.compiled.state import MOST_SEATS
from sim.kit.compiled.streams import Rng, uniform
from sim.kit.declaring.records import Long, Record, dtype_of

BLOCK = 64  # codes for one number: itself and then each small whole value, or else its bits
LEAST, MOST = SMALL_WHOLES[0], SMALL_WHOLES[-1]
# The codes of one kind of action: the kind, its two details, each whole action, and then what a detail points to.
FIRST, SECOND, WHOLE, POINTED = BLOCK, 2 * BLOCK, 3 * BLOCK, 3 * BLOCK + 2048
LONE_DETAILS, SECONDS = 1024, 16


class Type(IntEnum):
    BYTE = 0
    WHOLE = 1
    BITS = 2
    NUMBER = 3


FORMS = {(False, 1): Type.BYTE, (False, 4): Type.WHOLE, (False, 8): Type.BITS, (True, 8): Type.NUMBER}


class Cell(Record):
    """A number in the view, or a row of them. To an action, a lone one shows whether its first detail is that."""

    offset: int
    form: Type
    length: int
    step: int


class Reading(Record):
    """One learned seat: where its tables are, and how much of its memory is used."""

    network: Long
    features: Long
    cells: Long
    rows: Long
    fixed: Long  # the entries that never change
    lane: Long
    advisor: Long
    grow: Long  # a Python function
    decisions: Long
    options: Long
    entries: Long
    cell_count: int
    row_count: int
    fixed_count: int
    decision_count: int
    option_count: int
    entry_count: int
    entry_room: int
    option_room: int
    advised: int  # its code
    advisor_mode: Mode
    seat: int
    seats: int
    opening: int  # turns that it plays at random
    records: bool
    sharpness: float
    payoff_scale: float


CELL_BYTES, LEARNED_BYTES = dtype_of(Cell).itemsize, dtype_of(Learned).itemsize
cell_at, reading_at, learned_at = reader_of(Cell), reader_of(Reading), reader_of(Learned)


@kernel
def _note(decision: Decision, count: int, code: int, value: float) -> int:
    entry = entry_at(decision.entries + count * ENTRY_BYTES)
    entry.code, entry.value = code, value
    return count + 1


@kernel
def _note_whole(decision: Decision, count: int, code: int, value: int) -> int:
    """Zero needs no entry as a number, since it is a small whole value too."""
    count = _note(decision, count, code, value) if value else count
    return _note(decision, count, code + 1 + value - LEAST, 1.0) if LEAST <= value <= MOST else count


@kernel
def _note_cell(decision: Decision, count: int, code: int, form: int, address: int) -> int:
    if form == Type.NUMBER:
        number = number_at(address).value
        return _note(decision, count, code, number) if abs(number) < 1e30 else count
    if form == Type.BITS:
        bits = wide_at(address).value
        for bit in range(BLOCK):
            if (bits >> bit) & 1:
                count = _note(decision, count, code + bit, 1.0)
        return count
    return _note_whole(decision, count, code, byte_at(address).value if form == Type.BYTE else whole_at(address).value)


@kernel
def _note_action(decision: Decision, count: int, reading: Reading, view: int, action: int) -> int:
    first, second = first_of(action), second_of(action)
    code = reading.cell_count * BLOCK + kind_of(action) * (POINTED + reading.row_count * BLOCK)
    whole = LONE_DETAILS + first % BLOCK * SECONDS + second % SECONDS if second else first % LONE_DETAILS
    count = _note(decision, _note(decision, count, code, 1.0), code + WHOLE + whole, 1.0)
    count = _note_whole(decision, _note_whole(decision, count, code + FIRST, first), code + SECOND, second)
    for place in range(reading.row_count):
        row, pointed = cell_at(reading.rows + place * CELL_BYTES), code + POINTED + place * BLOCK
        if row.length == 0 and whole_at(view + row.offset).value == first:
            count = _note(decision, count, pointed, 1.0)
        elif first < row.length:
            count = _note_cell(decision, count, pointed, row.form, view + row.offset + first * row.step)
    return count


@kernel
def describe(reading: Reading, view: int, legal: Legal, advice: int) -> Decision:
    """The next decision in the seat's memory, with the features of the view and of each legal action."""
    if reading.entry_count > reading.entry_room or reading.option_count > reading.option_room:
        call_python(reading.grow, 0)
    decision = decision_at(reading.decisions + reading.decision_count * DECISION_BYTES)
    decision.entries = reading.entries + reading.entry_count * ENTRY_BYTES
    decision.options = reading.options + reading.option_count * OPTION_BYTES
    decision.features, decision.seat, decision.count, decision.advised = (
        reading.features,
        reading.seat,
        len(legal),
        UNKNOWN,
    )
    count = reading.fixed_count
    copy_bytes(decision.entries, reading.fixed, count * ENTRY_BYTES)
    for place in range(reading.cell_count):
        cell = cell_at(reading.cells + place * CELL_BYTES)
        count = _note_cell(decision, count, place * BLOCK, cell.form, view + cell.offset)
    option_at(decision.options).end = count
    for place in range(len(legal)):
        count = _note_action(decision, count, reading, view, legal[place])
        if legal[place] == advice:
            decision.advised, count = place, _note(decision, count, reading.advised, 1.0)
        option_at(decision.options + (place + 1) * OPTION_BYTES).end = count
    return decision


@kernel
def think(view: int, legal: Legal, rng: Rng, mind: int) -> int:
    """The policy `learned`, given its view and its mind by address. An advisor's mind follows its own."""
    reading, advice = reading_at(learned_at(mind).seat), UNKNOWN
    if reading.advisor and reading.advisor_mode == Mode.COMPILED:
        advice = call(reading.advisor, (view, legal, rng))
    elif reading.advisor:
        advice = call(reading.advisor, (view, legal, rng, mind + LEARNED_BYTES))
    if len(legal) == 1:
        return legal[0]
    if reading.opening and header_at(lane_at(reading.lane).state).turn <= reading.opening:
        return pick(rng, legal)
    decision = describe(reading, view, legal, advice)
    chosen = choose(network_at(reading.network), decision, reading.sharpness, uniform(rng))
    if reading.records:
        lane = lane_at(reading.lane)
        decision.game, decision.turn = lane.game, header_at(lane.state).turn
        decision.entries, decision.options = reading.entry_count, reading.option_count
        reading.entry_count += option_at(reading.options + (reading.option_count + len(legal)) * OPTION_BYTES).end
        reading.option_count += len(legal) + 1
        reading.decision_count += 1
    return legal[chosen]


@kernel
def judge(address: int, view: int, none: Legal, scoring: Scoring) -> int:
    """Write the payoffs that the player with this reading expects of its view."""
    reading = reading_at(address)
    network = network_at(reading.network)
    look(network, describe(reading, view, none, UNKNOWN), WIDTH)
    for step in range(reading.seats):
        scoring.payoffs[(reading.seat + step) % reading.seats] = reading.payoff_scale * value(network, 1 + step)
    return 0


class _Place(NamedTuple):
    name: str
    offset: int
    form: Type
    length: int = 0
    step: int = 0


def _places(name: str, layout: np.dtype[Any], offset: int) -> Iterator[_Place]:
    """Every number in a record, and after each array the rows that run through its items."""
    if layout.subdtype:
        item, (length, *rest) = layout.subdtype
        item = np.dtype((item, tuple(rest))) if rest else item
        for index in range(length):
            yield from _places(f"{name}[{index}]", item, offset + index * item.itemsize)
        lone = (
            each
            for each in _places(f"{name}[]", item, offset)
            if not each.length and each.name.count("[") == name.count("[") + 1
        )
        yield from (each._replace(length=length, step=item.itemsize) for each in lone)
    elif layout.fields:
        for field, (inner, start, *_) in layout.fields.items():
            if name or field != "setup":
                yield from _places(f"{name}.{field}".lstrip("."), inner, offset + start)
    elif (form := FORMS.get((layout.kind == "f", layout.itemsize))) is not None:
        yield _Place(name, offset, form)


def _block(name: str, form: Type = Type.WHOLE) -> list[str]:
    if form == Type.BITS:
        return [f"{name} has {bit}" for bit in range(BLOCK)]
    return [name, *(f"{name}={value}" for value in range(LEAST, LEAST + BLOCK - 1))]


def _details(whole: int) -> tuple[int, int]:
    return (whole, 0) if whole < LONE_DETAILS else divmod(whole - LONE_DETAILS, SECONDS)


def _table(places: list[_Place]) -> Any:
    return np.array([each[1:] for each in places], dtype_of(Cell))


class _Layout:
    """The cells of a game's view, and the name of every code but those of the settings."""

    def __init__(self, game: Game) -> None:
        places = list(_places("", dtype_of(game.view), 0))
        self.own = [each for each in places if 1 < each.length <= MOST_SEATS]  # these may have a number for each seat
        self.cells = [each for each in places if not each.length]
        self.rows = [
            each for each in places if each.length > 1 and each.form != Type.BITS and each.name.count("[") == 1
        ]
        self.rows += [each for each in self.cells if each.form == Type.WHOLE and each.name.isidentifier()]
        self.names = [name for each in self.cells for name in _block(each.name, each.form)]
        self.names += [name for each in self.own for name in _block(f"own {each.name}", each.form)]
        self.actions: dict[int, tuple[int, int, int]] = {}  # the kind and details of each code for a whole action
        kinds = {int(kind): kind.name.lower() for kind in game.actions}
        for number in range(max(kinds) + 1):
            kind, wholes = f"{OF_A_MOVE}{kinds.get(number, number)}", list(map(_details, range(POINTED - WHOLE)))
            self.names += [*_block(kind), *_block(f"{kind}: first"), *_block(f"{kind}: second")]
            self.actions |= {code: (number, *details) for code, details in enumerate(wholes, len(self.names))}
            self.names += [f"{kind} {first} {second}" for first, second in wholes]
            self.names += [name for each in self.rows for name in _block(f"{kind}: {each.name}")]
        self.names.append(ADVISED)
        self.codes: dict[str, list[int]] = collections.defaultdict(list)
        for code, name in enumerate(self.names):
            self.codes[name].append(code)
        self.row_table, self.cell_tables = _table(self.rows), [self._cells_for(seat) for seat in range(MOST_SEATS)]

    def _cells_for(self, seat: int) -> Any:
        own = (each._replace(offset=each.offset + seat % each.length * each.step) for each in self.own)
        return _table([*self.cells, *own])


_layout_of = functools.lru_cache(maxsize=16)(_Layout)


@functools.lru_cache(maxsize=16)
def _features(layout: _Layout, player: Player) -> Any:
    """A Feature for each code. A player knows few of them, so only those are looked up."""
    codes = [code for name in player.names for code in layout.codes.get(name, ())]
    features = np.zeros(len(layout.names), dtype_of(Feature))
    features["row"], features[codes] = UNKNOWN, features_known(player, [layout.names[code] for code in codes])
    return features


class LearnedSeat:
    """The memory of one learned seat. Its mind holds `address`."""

    def __init__(self, game: Game, plan: Plan, spec: PolicySpec, seat: int, lane: int) -> None:
        assert spec.player
        self.records = spec.records
        self._layout, self._memory = _layout_of(game), Memory(spec.player)
        fixed = [*named_number("deciding seat", seat), *features_of_settings(plan, seat)]
        self._fixed_names, first = [name for name, _ in fixed], len(self._layout.names)
        features = _features(self._layout, spec.player), features_known(spec.player, self._fixed_names)
        self._tables = {
            "features": np.concatenate([each.view(np.uint8) for each in features]),  # quicker than field by field
            "cells": self._layout.cell_tables[seat],
            "rows": self._layout.row_table,
            "fixed": np.array([(first + place, value) for place, (_, value) in enumerate(fixed)], dtype_of(Entry)),
            "network": self._memory.network,
        }
        self.reading, self._grower = np.zeros(1, dtype_of(Reading)), self._grow
        self.address = int(self.reading.ctypes.data)
        values: dict[str, float] = {name: table.ctypes.data for name, table in self._tables.items()}
        values |= {f"{name.removesuffix('s')}_count": len(self._tables[name]) for name in ("cells", "rows", "fixed")}
        values |= {"lane": lane, "grow": id(self._grower), "advised": first - 1, "seat": seat, "records": spec.records}
        values |= {
            "seats": plan.seats,
            "opening": spec.settings.get(OPENING, 0),
            "sharpness": sharpness_of(spec),
            "payoff_scale": spec.player.schooling.payoff_scale,
        }
        for name, each in values.items():
            self.reading[name] = each
        self._grow(0)

    def _grow(self, _: int) -> int:
        """Leave room for the largest decision. Each takes two options at least, so there is room for it too."""
        memory, reading, tables = self._memory, self.reading, self._tables
        entries = len(tables["fixed"]) + BLOCK * len(tables["cells"]) + MOST_CHOICES * (8 + 2 * len(tables["rows"]))
        options = int(reading["option_count"][0]) + 2 * MOST_CHOICES + 2
        # With room for only one decision's entries, the first would make it grow again.
        memory.make_room(options, options, int(reading["entry_count"][0]) + 2 * entries, MOST_CHOICES)
        memory.make_room(len(memory.options), 0, 0, 0)
        for name in ("decisions", "options", "entries"):
            reading[name] = getattr(memory, name).ctypes.data
        reading["entry_room"], reading["option_room"] = (
            len(memory.entries) - entries,
            len(memory.options) - MOST_CHOICES - 1,
        )
        return 0

    def journal(self, moves: Moves) -> Journal:
        memory, layout, counts = self._memory, self._layout, self.reading[0]
        entries = memory.entries[: counts["entry_count"]]
        codes, known = np.flatnonzero(np.bincount(entries["code"])).tolist(), len(layout.names)
        names = {code: layout.names[code] if code < known else self._fixed_names[code - known] for code in codes}
        wholes = {code: moves.move(act(*layout.actions[code])) for code in codes if code in layout.actions}
        words = {code: (move.kind, move.name) for code, move in wholes.items()}
        return Journal(
            memory.decisions[: counts["decision_count"]],
            memory.options[: counts["option_count"]],
            entries,
            names,
            words,
        )
