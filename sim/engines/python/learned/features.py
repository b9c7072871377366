"""The features of a position, from its snapshot."""

from sim.engines.learned import SMALL_WHOLES
from sim.engines.network.layers import ENTRY_BYTES, UNKNOWN, entry_at
from sim.engines.python.learned.paths import (
    ALL_CARDS,
    POSITION,
    Key,
    Paths,
    Step,
    Trait,
    child,
    node,
    note,
    note_whole,
    whole_key,
)
from sim.engines.python.learned.snapshot import KNOWN, Form, Item, Snapshot, column, item, symbol
from sim.kit._runtime.numba.compiling import kernel
from sim.kit.declaring.records import Array, Record, array

LARGEST = SMALL_WHOLES[-1]
FEW = 8  # items whose cards' columns count; and the largest small whole number among more items than that
MOST_COUNTED = 3  # like cards in a pile, up to which each count is a feature of its own
LATEST = 2  # items at the end of a list that grows, which count by their place too
MOST_TABLES = 64
IS_A_TABLE, IS_A_BAG = 32, 64  # more bits of an item's traits


class Viewer(Record):
    """Who looks, and the `tables`: the items that a move's own items may be looked up in."""

    seat: int
    seats: int
    first: int  # of the position's items
    last: int
    table_count: int
    tables: Array[int] = array(MOST_TABLES)


@kernel
def ahead(viewer: Viewer, seat: int) -> int:
    """A seat as a key, counted from the viewer's."""
    return whole_key((seat - viewer.seat) % viewer.seats)


@kernel
def note_columns(shot: Snapshot, paths: Paths, under: int, number: int, times: float) -> None:
    card = symbol(shot, number)
    for place in range(card.first, card.first + card.count):
        cell = column(shot, place)
        heading = child(paths, under, Step.PART, cell.heading)
        note(paths, child(paths, heading, Step.IS, cell.text) if cell.text else heading, times * cell.number)


@kernel
def note_value(shot: Snapshot, paths: Paths, viewer: Viewer, under: int, value: Item, in_full: bool) -> None:
    """A single value. One that stands for a seat is told from the viewer's side."""
    owner = node(paths, child(paths, value.marks, Step.OWNER, value.name)).number if value.marks else UNKNOWN
    if owner != UNKNOWN:
        note(paths, child(paths, under, Step.SEAT, ahead(viewer, owner)), 1.0)
    elif value.form == Form.WHOLE and abs(value.number) < 1e15:
        note_whole(paths, under, int(value.number), LARGEST if in_full else FEW)
    elif Form.NUMBER <= value.form <= Form.SWITCH:
        note(paths, under, value.number)
    elif value.name and value.form != Form.WHOLE:
        note(paths, child(paths, under, Step.IS, value.name), 1.0)
        if in_full and value.symbol:
            note_columns(shot, paths, under, value.symbol, 1.0)


@kernel
def _hold(shot: Snapshot, paths: Paths, holder: int, card: Item, times: float) -> None:
    """So many of a card, whose columns add up over all that is held."""
    note(paths, child(paths, holder, Step.HOLDS, card.name), times)
    if card.name & 3 == Key.WHOLE:
        note(paths, child(paths, holder, Step.TOTAL, 0), times * (card.name >> 2))
    elif card.symbol and symbol(shot, card.symbol).count:
        note_columns(shot, paths, child(paths, holder, Step.TOTAL, 0), card.symbol, times)


@kernel
def _expect(shot: Snapshot, paths: Paths, holder: int, lot: int, places: float) -> None:
    """Some hidden places have their share of all the cards of their lot."""
    last, size = item(shot, shot.pile_count - 1), 0.0
    for place in range(shot.pile_count, last.first + last.count):
        size += item(shot, place).number if item(shot, place).lot == lot else 0.0
    for place in range(shot.pile_count, last.first + last.count):
        card = item(shot, place)
        if card.lot == lot:
            _hold(shot, paths, holder, card, card.number * places / size)


@kernel
def _read_pile(shot: Snapshot, paths: Paths, viewer: Viewer, pile: Item) -> None:
    """A seat's cards count for their own pile, and towards all that the seat has."""
    note_whole(paths, child(paths, pile.node, Step.SIZE, 0), int(pile.number), FEW)
    if not pile.count:
        return
    if item(shot, pile.top).lot == KNOWN and (pile.owner < 0 or pile.number == 1):
        note(paths, child(paths, child(paths, pile.node, Step.TOP, 0), Step.IS, item(shot, pile.top).name), 1.0)
    if pile.owner < 0:
        whole = child(paths, pile.node, Step.UNSEEN, 0)
    else:
        whole = child(paths, ALL_CARDS, Step.PART, ahead(viewer, pile.owner))
    places, end = 0.0, pile.first + pile.count
    for place in range(pile.first, end):
        card = item(shot, place)
        if card.lot == KNOWN:
            _hold(shot, paths, pile.node, card, card.number)
            if pile.owner >= 0:
                _hold(shot, paths, whole, card, card.number)
        elif card.lot >= 0:
            places += card.number
            if place + 1 == end or item(shot, place + 1).lot != card.lot:
                _expect(shot, paths, whole, card.lot, places)
                places = 0.0


@kernel
def _read_bag(shot: Snapshot, paths: Paths, viewer: Viewer, bag: Item) -> None:
    """Items whose places mean little, but for the last few."""
    note_whole(paths, child(paths, bag.node, Step.SIZE, 0), bag.count, FEW)
    for place in range(bag.count):
        each, back = item(shot, bag.first + place), bag.count - 1 - place
        if each.name:
            _hold(shot, paths, bag.node, each, 1.0)
        elif each.form == Form.NUMBER:
            note(paths, child(paths, bag.node, Step.TOTAL, 0), each.number)
        if back < LATEST:
            note_value(shot, paths, viewer, child(paths, bag.node, Step.LATEST, whole_key(back)), each, False)


@kernel
def _is_a_bag(shot: Snapshot, sequence: Item) -> bool:
    if sequence.traits & (Trait.BY_SEAT | Trait.FIXED) or (sequence.name and sequence.depth > 1):
        return False
    for place in range(sequence.first, sequence.first + sequence.count):
        if item(shot, place).form > Form.TUPLE or (item(shot, place).form == Form.TUPLE and not item(shot, place).name):
            return False
    return True


@kernel
def _note_lead(shot: Snapshot, paths: Paths, viewer: Viewer, row: Item) -> None:
    """Of the viewer's number over the best of the other seats'."""
    own, best = 0.0, -1e30
    for place in range(row.first, row.first + row.count):
        each = item(shot, place)
        if not Form.NUMBER <= each.form <= Form.WHOLE:
            return
        if each.key == whole_key(0):
            own = each.number
        else:
            best = max(best, each.number)
    note(paths, child(paths, row.node, Step.LEAD, 0), own - best)


@kernel
def _read_parts(shot: Snapshot, paths: Paths, viewer: Viewer, whole: Item) -> None:
    """Items by their keys. Those of the seats are turned to start at the viewer, and a move looks only into its own."""
    by_seat = whole.traits & Trait.BY_SEAT
    for place in range(whole.first, whole.first + whole.count):
        each = item(shot, place)
        if by_seat:
            each.key = ahead(viewer, each.key >> 2)
        each.node, each.marks = child(paths, whole.node, Step.PART, each.key), whole.marks
        node(paths, each.node).place = place
        if not whole.depth:
            each.traits = node(paths, each.node).traits | IS_A_TABLE
            each.marks = each.node if each.traits & Trait.MARKED_BY_SEATS else 0
        elif whole.form == Form.OBJECT or (by_seat and each.key == whole_key(0)):
            each.traits = whole.traits & IS_A_TABLE
        each.traits |= Trait.FIXED if whole.traits & Trait.FIXED_ITEMS else 0
        if each.form <= Form.SYMBOL or (each.name and whole.depth):
            note_value(shot, paths, viewer, each.node, each, whole.count <= FEW or not whole.depth)
    if by_seat and viewer.seats > 1:
        _note_lead(shot, paths, viewer, whole)


@kernel
def _note_counts(paths: Paths) -> None:
    for place in range(paths.entry_count):
        entry = entry_at(paths.entries + place * ENTRY_BYTES)
        count = int(min(entry.value, FEW) + 0.501)  # an expected count that is a half may fall either side of it
        if node(paths, entry.code).step == Step.HOLDS and 1 <= count <= MOST_COUNTED:
            note(paths, child(paths, entry.code, Step.IS, whole_key(count)), 1.0)


@kernel
def read_position(shot: Snapshot, paths: Paths, viewer: Viewer) -> None:
    item(shot, viewer.first).node, viewer.table_count = POSITION, 0
    for place in range(viewer.first, viewer.last):
        each = item(shot, place)
        if each.form <= Form.SYMBOL or not each.node:
            continue
        if each.traits & Trait.BY_SEAT and (each.form == Form.PILE or each.count != viewer.seats):
            each.traits &= ~Trait.BY_SEAT.value
        if each.form == Form.PILE:
            _read_pile(shot, paths, viewer, each)
            each.traits |= IS_A_BAG
        elif each.form <= Form.LIST and _is_a_bag(shot, each):
            _read_bag(shot, paths, viewer, each)
            each.traits |= IS_A_BAG
        else:
            _read_parts(shot, paths, viewer, each)
        if each.traits & IS_A_TABLE and each.count and viewer.table_count < MOST_TABLES:
            viewer.tables[viewer.table_count] = place
            viewer.table_count += 1
    _note_counts(paths)
