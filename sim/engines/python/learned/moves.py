"""The features of a move: its kind, the whole of it, its items, and what the position says of each."""

from sim.engines.python.learned.distances import Board, note_way, space_of
from sim.engines.python.learned.features import FEW, IS_A_BAG, MOST_COUNTED, Viewer, ahead, note_columns, note_value
from sim.engines.python.learned.paths import (
    ALL_CARDS,
    MOVE,
    NOWHERE,
    TUPLE,
    Key,
    Paths,
    Step,
    Trait,
    amount,
    child,
    find,
    node,
    node_key,
    note,
    note_whole,
    whole_key,
)
from sim.engines.python.learned.snapshot import Form, Item, Snapshot, item, symbol
from sim.kit._runtime.numba.compiling import kernel


@kernel
def _part(shot: Snapshot, paths: Paths, viewer: Viewer, table: Item, key: int) -> int:
    """The place of a table's item, or 0 if it has none by this key."""
    if table.traits & Trait.BY_SEAT:
        key = ahead(viewer, key >> 2) if key & 3 == Key.WHOLE and 0 <= key >> 2 < viewer.seats else 0
    found = find(paths, table.node, Step.PART, key)
    place = int(node(paths, found).place)
    is_there = found != NOWHERE and table.first <= place < table.first + table.count
    return place if is_there and item(shot, place).node == found else 0


@kernel
def _note_held(paths: Paths, under: int, holder: int, key: int) -> None:
    count = amount(paths, find(paths, holder, Step.HOLDS, key))
    if count:
        note_whole(paths, child(paths, under, Step.IN, node_key(holder)), int(count + 0.501), MOST_COUNTED)


@kernel
def _look_up(shot: Snapshot, paths: Paths, viewer: Viewer, under: int, key: int, then: int) -> None:
    """What each table has for a key. In a table of rows, the key `then` picks the cell."""
    _note_held(paths, under, find(paths, ALL_CARDS, Step.PART, whole_key(0)), key)
    for number in range(viewer.table_count):
        table = item(shot, viewer.tables[number])
        if table.traits & IS_A_BAG:
            _note_held(paths, under, table.node, key)
            continue
        place = _part(shot, paths, viewer, table, key)
        if place:
            found = item(shot, place)
            if found.form > Form.SYMBOL and then and not found.traits & IS_A_BAG:
                found = item(shot, _part(shot, paths, viewer, found, then) or place)
            if found.form != Form.SYMBOL or found.name != key:  # a move that names a card has its columns already
                _note_found(shot, paths, viewer, child(paths, under, Step.IN, node_key(table.node)), found)


@kernel
def _note_found(shot: Snapshot, paths: Paths, viewer: Viewer, under: int, found: Item) -> None:
    if found.form <= Form.SYMBOL or found.name:
        note_value(shot, paths, viewer, under, found, True)
    elif found.traits & IS_A_BAG:
        size = int(found.number) if found.form == Form.PILE else found.count
        note_whole(paths, child(paths, under, Step.SIZE, 0), size, FEW)
    elif found.count <= 2 * FEW:
        for place in range(found.first, found.first + found.count):
            each = item(shot, place)
            note_value(shot, paths, viewer, child(paths, under, Step.PART, each.key), each, False)


@kernel
def _read_item(shot: Snapshot, paths: Paths, viewer: Viewer, under: int, each: Item, then: int, is_alone: bool) -> None:
    if each.form == Form.SYMBOL and is_alone:  # the whole move says which it is
        note_columns(shot, paths, under, each.symbol, 1.0)
    else:
        note_value(shot, paths, viewer, under, each, True)
    if each.form == Form.WHOLE and 0 <= each.number < viewer.seats:
        note(paths, child(paths, under, Step.SEAT, ahead(viewer, int(each.number))), 1.0)
    _look_up(shot, paths, viewer, under, each.name, then)
    if each.count:
        note_whole(paths, child(paths, under, Step.SIZE, 0), each.count, FEW)
        for place in range(each.first, each.first + each.count):
            note_value(shot, paths, viewer, child(paths, under, Step.TOTAL, 0), item(shot, place), True)
    if each.count == 2:
        row, cell = item(shot, each.first), item(shot, each.first + 1)
        _look_up(shot, paths, viewer, child(paths, under, Step.TOTAL, 0), row.name, cell.name)


@kernel
def _or_else(space: int, other: int) -> int:
    return space if space >= 0 else other


@kernel
def read_move(shot: Snapshot, paths: Paths, viewer: Viewer, board: Board, place: int, name: int) -> None:
    """`name` is the key of the move in words. The first two entries are its kind and its whole."""
    move, kind = item(shot, place), MOVE
    first, end = (int(move.first), int(move.first + move.count)) if move.form == Form.TUPLE else (place, place + 1)
    if first < end and item(shot, first).form == Form.SYMBOL and symbol(shot, item(shot, first).symbol).is_word:
        kind, first = child(paths, MOVE, Step.NEXT, item(shot, first).name), first + 1
    note(paths, child(paths, kind, Step.TOTAL, 0), 1.0)
    note(paths, child(paths, kind, Step.WHOLE_MOVE, name), 1.0)
    words, goal = TUPLE, space_of(paths, board, move.name)
    for at in range(first, end):
        each, under = item(shot, at), child(paths, kind, Step.ITEM, whole_key(at - first))
        _read_item(shot, paths, viewer, under, each, item(shot, at + 1).name if at + 1 < end else 0, end == first + 1)
        words = child(paths, words, Step.NEXT, each.name) if end > first + 1 else words
        goal = _or_else(space_of(paths, board, each.name), goal)
    if end > first + 1:
        _look_up(shot, paths, viewer, kind, node_key(words), 0)
        goal = _or_else(space_of(paths, board, node_key(words)), goal)
    elif first == end:  # a move that is one word may name a space, or a key of some table
        _look_up(shot, paths, viewer, MOVE, move.name, 0)
        kind = MOVE
    if goal >= 0:
        note_way(paths, board, kind, goal)
