"""A position and its moves, copied out of Python's objects into a tree of records.

This runs at every decision, and a walk in Python took several times as long as the game itself. So a kernel reads the
plain lists, dicts and numbers, and asks the `Vocabulary` about all else.
"""

from enum import IntEnum

from sim.engines.python.learned.paths import TUPLE, Paths, Step, child, node_key, whole_key
from sim.engines.python.unseen import NO_LOT
from sim.kit._runtime.numba.compiling import kernel
from sim.kit._runtime.numba.objects import (
    attributes_of,
    float_of,
    list_item,
    list_length,
    next_pair,
    tuple_item,
    tuple_length,
    type_of,
    whole_of,
)
from sim.kit._runtime.numba.pointers import call_python, reader_of
from sim.kit.declaring.records import Array, Long, Record, array, dtype_of

REMEMBERED = 16_381  # answers about objects; a prime, since addresses are not evenly spread
DEEPEST, LONGEST = 6, 1024  # levels of an attribute, and items of a list
SHORT = 4  # items of a tuple that is one value, such as coordinates
LOOKING_BACK = 24  # unlike cards in a pile, among which a card's twin is sought
KNOWN = -2  # in place of the lot of a card that the seat knows
PILE_FIELDS = ("_cards", "_marks", "_sight", "_top", "owner")


class Form(IntEnum):
    """Those up to SYMBOL are single values."""

    NOTHING = 0
    NUMBER = 1
    SWITCH = 2
    WHOLE = 3
    SYMBOL = 4
    TUPLE = 5
    LIST = 6
    DICT = 7
    OBJECT = 8
    PILE = 9
    OTHER = 10  # the vocabulary gives a plain value to stand in for it


class Item(Record):
    """A value, whose own items are the `count` from `first` on. `key` is its place in its parent, and `name` the
    value itself as a key, or 0 if it is too large for one.

    A pile's items are its cards, of which `number` are alike; its own `number` is its size.
    """

    address: Long
    key: Long
    name: Long
    number: float
    form: Form
    symbol: int
    first: int
    count: int
    depth: int
    lot: int
    owner: int
    top: int  # the item of a pile's top card
    node: int
    traits: int
    marks: int  # the node of the attribute whose values stand for seats, if it is in one


class Symbol(Record):
    """A word, a card or another single thing, with `count` columns from `first` on."""

    name: Long
    first: int
    count: int
    is_word: bool
    is_private: bool


class Column(Record):
    """`text` is the key of a cell that is not a number."""

    heading: Long
    text: Long
    number: float


class Answer(Record):
    question: Long
    answer: Long


class Snapshot(Record):
    """`form_of`, `symbol_of` and `stand_in` are Python functions of an address, and may add to the `answers`."""

    items: Long
    count: int
    room: int
    symbols: Long
    columns: Long
    form_of: Long
    symbol_of: Long
    stand_in: Long
    pile_count: int  # the first items
    answers: Array[Answer] = array(REMEMBERED)


ITEM_BYTES, SYMBOL_BYTES, COLUMN_BYTES = (dtype_of(record).itemsize for record in (Item, Symbol, Column))
_item_at, _symbol_at, _column_at, snapshot_at = map(reader_of, (Item, Symbol, Column, Snapshot))


@kernel
def item(shot: Snapshot, place: int) -> Item:
    return _item_at(shot.items + int(place) * ITEM_BYTES)  # type: ignore[return-value]


@kernel
def symbol(shot: Snapshot, number: int) -> Symbol:
    return _symbol_at(shot.symbols + int(number) * SYMBOL_BYTES)  # type: ignore[return-value]


@kernel
def column(shot: Snapshot, place: int) -> Column:
    return _column_at(shot.columns + int(place) * COLUMN_BYTES)  # type: ignore[return-value]


@kernel
def _ask(shot: Snapshot, function: int, address: int, question: int) -> int:
    remembered = shot.answers[question % REMEMBERED]
    return int(remembered.answer) if remembered.question == question else call_python(function, address)


@kernel
def _form(shot: Snapshot, address: int) -> int:
    kind = type_of(address)
    return _ask(shot, shot.form_of, kind, kind + 1)  # an odd question, since a class may be a symbol too


@kernel
def _symbol(shot: Snapshot, address: int) -> int:
    return _ask(shot, shot.symbol_of, address, address)


@kernel
def _single_name(shot: Snapshot, address: int) -> int:
    form = _form(shot, address)
    if form in (Form.WHOLE, Form.SWITCH):
        return whole_key(whole_of(address))
    return int(symbol(shot, _symbol(shot, address)).name)


@kernel
def _name(shot: Snapshot, paths: Paths, address: int) -> int:
    """Any value as a key."""
    if _form(shot, address) != Form.TUPLE:
        return _single_name(shot, address)
    words = TUPLE
    for place in range(tuple_length(address)):
        words = child(paths, words, Step.NEXT, _single_name(shot, tuple_item(address, place)))
    return node_key(words)


@kernel
def _is_one_value(shot: Snapshot, address: int) -> bool:
    length = tuple_length(address)
    for place in range(min(length, SHORT)):
        if not Form.SWITCH <= _form(shot, tuple_item(address, place)) <= Form.SYMBOL:
            return False
    return length <= SHORT


@kernel
def _new(shot: Snapshot, paths: Paths, address: int, key: int, depth: int) -> Item:
    """With no room left, the last item is used again."""
    paths.is_short |= shot.count == shot.room
    shot.count = min(shot.count + 1, shot.room)
    new = item(shot, shot.count - 1)
    new.address, new.key, new.depth, new.form = address, key, depth, Form.NOTHING
    new.name = new.symbol = new.count = new.node = new.traits = new.marks = 0
    return new


@kernel
def _add(shot: Snapshot, paths: Paths, address: int, key: int, depth: int, in_a_move: bool) -> None:
    """An object that a move names is one thing, with its plain attributes for columns."""
    form = _form(shot, address)
    if form == Form.OTHER and not in_a_move:
        address = call_python(shot.stand_in, address)
        form = _form(shot, address)
    if in_a_move and (form > Form.LIST or form == Form.NOTHING or (depth > 3 and form > Form.SYMBOL)):
        form = Form.SYMBOL
    new = _new(shot, paths, address, key, depth)
    new.form = form  # type: ignore[assignment]
    if form in (Form.WHOLE, Form.SWITCH):
        new.number, new.name = whole_of(address), whole_key(whole_of(address))
    elif form == Form.SYMBOL:
        new.symbol = _symbol(shot, address)
        new.name = symbol(shot, new.symbol).name
    elif in_a_move or (form == Form.TUPLE and _is_one_value(shot, address)):
        new.name = _name(shot, paths, address)
    if form == Form.NUMBER:
        new.number = float_of(address)


@kernel
def _open(shot: Snapshot, paths: Paths, opened: Item, in_a_move: bool) -> None:
    address, first, depth = int(opened.address), shot.count, opened.depth + 1
    if opened.form == Form.PILE:
        for place in range(shot.pile_count):
            pile = item(shot, place)
            if pile.address == address:
                opened.first, opened.count, opened.number = pile.first, pile.count, pile.number
                opened.owner, opened.top = pile.owner, pile.top
        return
    if opened.form in (Form.LIST, Form.TUPLE):
        is_list = opened.form == Form.LIST
        length = list_length(address) if is_list else tuple_length(address)
        for place in range(max(0, length - LONGEST) if opened.depth else 0, length):
            each = list_item(address, place) if is_list else tuple_item(address, place)
            _add(shot, paths, each, whole_key(place), depth, in_a_move)
    else:
        is_object = opened.form == Form.OBJECT
        pairs = attributes_of(address) if is_object else address
        cursor, key, each = next_pair(pairs, 0)
        while cursor and shot.count - first < LONGEST:
            if not (is_object and symbol(shot, _symbol(shot, key)).is_private):
                _add(shot, paths, each, _name(shot, paths, key), depth, in_a_move)
            cursor, key, each = next_pair(pairs, cursor)
    opened.first, opened.count = first, shot.count - first


@kernel
def take(shot: Snapshot, paths: Paths, address: int, are_moves: bool) -> int:
    """Add a dict of attributes or a tuple of moves, with all that is in it, and give its place."""
    place = top = int(shot.count)
    _new(shot, paths, address, 0, 0).form = Form.TUPLE if are_moves else Form.DICT
    while place < shot.count and not paths.is_short:
        each = item(shot, place)
        if each.form > Form.SYMBOL and each.depth <= DEEPEST:
            _open(shot, paths, each, are_moves)
        place += 1
    return top


@kernel
def _add_card(shot: Snapshot, paths: Paths, first: int, address: int, lot: int) -> int:
    for place in range(shot.count - 1, max(first, shot.count - LOOKING_BACK) - 1, -1):
        twin = item(shot, place)
        if twin.address == address and twin.lot == lot:
            twin.number += 1
            return place
    card = _new(shot, paths, address, 0, 0)
    card.number, card.lot = 1, lot
    if lot != NO_LOT:
        card.symbol, card.name = _symbol(shot, address), _name(shot, paths, address)
    return int(shot.count - 1)


@kernel
def take_piles(shot: Snapshot, paths: Paths, piles: int, fields: int, lots: int, seat: int) -> None:
    """Start with the game's piles, given lists of them, of their PILE_FIELDS, and of each mix's lot.

    Of a card that the seat does not know, only what it adds to its lot may be used.
    """
    shot.count, shot.pile_count = 0, list_length(piles)
    for number in range(shot.pile_count):
        _new(shot, paths, list_item(piles, number), 0, 0)
    for number in range(0 if paths.is_short else shot.pile_count):
        pile, own = item(shot, number), list_item(fields, number)
        cards, marks, owner = tuple_item(own, 0), tuple_item(own, 1), tuple_item(own, 4)
        is_open, size = whole_of(tuple_item(own, 2)) >> seat & 1, list_length(cards)
        top = size - 1 if whole_of(tuple_item(own, 3)) else 0
        pile.owner = whole_of(owner) if _form(shot, owner) == Form.WHOLE else -1
        pile.first, pile.number = shot.count, size
        card = mark = added = 0
        lot = KNOWN
        for place in range(size):
            # Like cards and like marks come in runs, as in a supply or a deck, and are looked at once for each run.
            latest = list_item(cards, place)
            is_like, card = latest == card, latest
            if not is_open and mark != list_item(marks, place):
                is_like, mark = False, list_item(marks, place)
                is_known = whole_of(tuple_item(mark, 0)) >> seat & 1
                lot = KNOWN if is_known else whole_of(list_item(lots, whole_of(tuple_item(mark, 1))))
            if is_like:
                item(shot, added).number += 1
            else:
                added = _add_card(shot, paths, pile.first, card, lot)
            pile.top = added if place == top else pile.top
        pile.count = shot.count - pile.first
