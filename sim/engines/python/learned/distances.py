"""Features of a map: how far each pawn is from each kind of space, and which moves bring the seat's own nearer."""

from typing import Annotated

import numpy as np

from sim.engines.network.layers import UNKNOWN
from sim.engines.python.learned.features import IS_A_BAG, Viewer
from sim.engines.python.learned.paths import (
    SPACE,
    Paths,
    Step,
    Trait,
    amount,
    child,
    node,
    node_key,
    note,
    whole_key,
)
from sim.engines.python.learned.snapshot import KNOWN, Form, Item, Snapshot, item
from sim.kit._runtime.numba.compiling import kernel
from sim.kit.compiled.state import MOST_SEATS
from sim.kit.declaring.records import Array, Grid, Record, array

MOST_SPACES, MOST_MARKS = 400, 16_384
MOST_KINDS = 32  # of space, under one attribute
FAR = 31  # steps, for a space that cannot be reached
HALF_WAY = 2.0  # steps at which a space counts as half as near as one's own


class Mark(Record):
    """An attribute's value at a space. `kind` is the node of the two, and `nearest` the viewer's steps to one."""

    value: Annotated[int, np.int64]
    attribute: int
    kind: int
    space: int
    nearest: int
    is_label: bool  # its attribute has another value at every space, so it says which space is which


class Board(Record):
    """The first `printed` of the marks are the map's own. `pawns` has each one's space, from the viewer's on."""

    spaces: int
    are_numbered: bool
    printed: int
    count: int
    pawn_count: int
    pawns: Array[int] = array(MOST_SEATS)
    marks: Array[Mark] = array(MOST_MARKS)
    steps: Grid[Annotated[int, np.int8]] = array(MOST_SPACES, MOST_SPACES)


@kernel
def space_of(paths: Paths, board: Board, key: int) -> int:
    return int(node(paths, child(paths, SPACE, Step.NEXT, key)).number) if board.spaces and key else UNKNOWN


@kernel
def _mark(paths: Paths, board: Board, attribute: int, key: int, value: int) -> None:
    space = space_of(paths, board, key)
    if space != UNKNOWN and value and board.count < MOST_MARKS:
        mark = board.marks[board.count]
        mark.attribute, mark.value, mark.space = attribute, value, space
        mark.kind = child(paths, attribute, Step.IS, value)
        board.count += 1


@kernel
def _place_pawns(shot: Snapshot, paths: Paths, board: Board, pawns: Item) -> None:
    if not pawns.traits & Trait.BY_SEAT:
        board.pawn_count, board.pawns[0] = 1, space_of(paths, board, pawns.name)
        return
    board.pawn_count = pawns.count
    for place in range(pawns.first, pawns.first + pawns.count):
        pawn = item(shot, place)
        board.pawns[pawn.key >> 2] = space_of(paths, board, pawn.name)
        if pawn.key != whole_key(0):
            _mark(paths, board, pawns.node, pawn.name, node_key(SPACE))


@kernel
def _mark_attribute(shot: Snapshot, paths: Paths, board: Board, whole: Item) -> None:
    """It may be a space, hold some, or have a value for each. Where spaces are numbers, most numbers are not spaces."""
    yes = whole_key(1)
    if not board.are_numbered:
        _mark(paths, board, whole.node, whole.name, yes)
    for place in range(whole.first, whole.first + whole.count):
        each = item(shot, place)
        if whole.form == Form.PILE and each.lot != KNOWN:
            continue
        if whole.traits & (IS_A_BAG | Trait.BY_SEAT) or (whole.form != Form.DICT and not board.are_numbered):
            if not board.are_numbered:
                _mark(paths, board, whole.node, each.name, yes)
        elif whole.form == Form.DICT or whole.count >= board.spaces:
            _mark(paths, board, whole.node, each.key, each.name)


@kernel
def _kinds_from(paths: Paths, board: Board, first: int) -> int:
    kinds = 0
    for place in range(first, board.count):
        node(paths, board.marks[place].kind).scratch = 1
    for place in range(first, board.count):
        kind = node(paths, board.marks[place].kind)
        kinds, kind.scratch = kinds + kind.scratch, 0
    return kinds


@kernel
def _note_steps(paths: Paths, board: Board, pawn: int) -> None:
    for place in range(board.count):
        node(paths, board.marks[place].kind).scratch = FAR
    for place in range(board.count):
        kind = node(paths, board.marks[place].kind)
        kind.scratch = min(kind.scratch, board.steps[board.pawns[pawn], board.marks[place].space])
    for place in range(board.count):
        mark = board.marks[place]
        steps, feature = int(node(paths, mark.kind).scratch), child(paths, mark.kind, Step.STEPS, whole_key(pawn))
        mark.nearest = mark.nearest if pawn else steps
        if not amount(paths, feature):
            note(paths, feature, HALF_WAY / (HALF_WAY + steps))
            if not steps:
                note(paths, child(paths, feature, Step.IS, whole_key(0)), 1.0)


@kernel
def _note_labelled(paths: Paths, board: Board, label: Mark) -> None:
    for place in range(board.printed, board.count):
        mark = board.marks[place]
        if mark.space == label.space and not mark.is_label:
            where = child(paths, mark.attribute, Step.WHERE, node_key(label.kind))
            note(paths, child(paths, where, Step.IS, mark.value), 1.0)


@kernel
def read_map(shot: Snapshot, paths: Paths, viewer: Viewer, board: Board) -> None:
    """After the rest of the position."""
    position, board.count, board.pawn_count = item(shot, viewer.first), board.printed, 0
    for place in range(position.first, position.first + (position.count if board.spaces else 0)):
        whole, first = item(shot, place), int(board.count)
        if whole.traits & Trait.PAWN:
            _place_pawns(shot, paths, board, whole)
        else:
            _mark_attribute(shot, paths, board, whole)
        kinds = _kinds_from(paths, board, first)
        board.count = board.count if kinds <= MOST_KINDS else first
        for new in range(first, board.count):
            board.marks[new].is_label = kinds == board.spaces
    for pawn in range(board.pawn_count):
        if board.pawns[pawn] != UNKNOWN:
            _note_steps(paths, board, pawn)
    for place in range(board.printed, board.count):
        if board.marks[place].is_label:
            _note_labelled(paths, board, board.marks[place])


@kernel
def note_way(paths: Paths, board: Board, kind: int, goal: int) -> None:
    """For a move of some kind that names a space. With no pawn to start from, that is told by what it is beside."""
    has_pawn = board.pawn_count > 0 and board.pawns[0] != UNKNOWN
    for place in range(board.count):
        mark = board.marks[place]
        steps = board.steps[goal, mark.space]
        if steps == 0:
            note(paths, child(paths, kind, Step.ON, node_key(mark.kind)), 1.0)
        if steps < mark.nearest if has_pawn else steps == 1:
            way = child(paths, kind, Step.NEARER if has_pawn else Step.BESIDE, node_key(mark.kind))
            if not (has_pawn and node(paths, way).entry >= paths.first_entry and amount(paths, way)):
                note(paths, way, 1.0)
