"""The tree of all the features that have been met. A feature is a path of steps, such as hands, 0, holds, Dragon.

A kernel adds a node when it first takes a step, and Python names the new nodes afterwards.
"""

from enum import IntEnum

from sim.engines.network.layers import ENTRY_BYTES, UNKNOWN, entry_at
from sim.kit._runtime.numba.compiling import kernel
from sim.kit._runtime.numba.pointers import reader_of
from sim.kit.declaring.records import Array, Long, Record, array, dtype_of

BUCKETS = 2**16
NOWHERE, POSITION, MOVE, TUPLE, SPACE, ALL_CARDS = ROOTS = range(6)
LARGEST_KEY = 2**40


class Step(IntEnum):
    PART = 0
    IS = 1
    NEXT = 2
    HOLDS = 3
    TOTAL = 4
    SIZE = 5
    TOP = 6
    LATEST = 7
    LEAD = 8
    UNSEEN = 9
    SEAT = 10
    OWNER = 11
    WHOLE_MOVE = 12
    ITEM = 13
    IN = 14
    STEPS = 15
    WHERE = 16
    ON = 17
    BESIDE = 18
    NEARER = 19


NAMES = {
    Step.PART: "{parent}.{key}",
    Step.IS: "{parent}={key}",
    Step.NEXT: "{parent} {key}",
    Step.HOLDS: "{parent} holds {key}",
    Step.TOTAL: "{parent} total",
    Step.SIZE: "{parent} size",
    Step.TOP: "{parent} top",
    Step.LATEST: "{parent} latest {key}",
    Step.LEAD: "{parent} lead",
    Step.UNSEEN: "{parent} unseen",
    Step.SEAT: "{parent} is {key} seats ahead",
    Step.OWNER: "{parent} owner of {key}",
    Step.WHOLE_MOVE: "{parent} is {key}",
    Step.ITEM: "{parent}: item {key}",
    Step.IN: "{parent} in {key}",
    Step.STEPS: "steps of pawn {key} to {parent}",
    Step.WHERE: "{parent} where {key}",
    Step.ON: "{parent} on {key}",
    Step.BESIDE: "{parent} beside {key}",
    Step.NEARER: "{parent} nearer {key}",
}


class Key(IntEnum):
    """A key is four times a number, plus what that number is. No key is 0."""

    WHOLE = 1
    WORD = 2
    NODE = 3


class Trait(IntEnum):
    """Bits for what the survey found of an attribute."""

    BY_SEAT = 1
    FIXED = 2
    FIXED_ITEMS = 4
    MARKED_BY_SEATS = 8
    PAWN = 16


class Node(Record):
    """`traits` and `number` are set when it is named. `entry`, `place` and `scratch` hold for one decision at most."""

    key: Long
    parent: int
    step: Step
    next: int  # in its bucket
    traits: int
    number: int  # of a space, or of the seat that owns a mark; or UNKNOWN
    entry: int
    place: int  # of its item in the snapshot
    scratch: int


class Paths(Record):
    """The nodes, and the entries of the decision that is being read. Whatever runs out of room sets `is_short`."""

    nodes: Long
    count: int
    room: int
    entries: Long
    entry_count: int
    entry_room: int
    first_entry: int  # of the position or the move that is being read
    is_short: bool
    buckets: Array[int] = array(BUCKETS)


NODE_BYTES, _node_at, paths_at = dtype_of(Node).itemsize, reader_of(Node), reader_of(Paths)


@kernel
def whole_key(number: int) -> int:
    return 4 * max(-LARGEST_KEY, min(number, LARGEST_KEY)) + Key.WHOLE.value


@kernel
def node_key(node: int) -> int:
    return 4 * node + Key.NODE.value


@kernel
def node(paths: Paths, number: int) -> Node:
    return _node_at(paths.nodes + int(number) * NODE_BYTES)


@kernel
def _bucket(parent: int, step: int, key: int) -> int:
    mixed = int(parent) * 7919 + int(step) * 104_729 + int(key) * 40_503
    return (mixed ^ (mixed >> 16)) & (BUCKETS - 1)


@kernel
def find(paths: Paths, parent: int, step: int, key: int) -> int:
    """The node that a step leads to, or NOWHERE if it has never been taken."""
    number = int(paths.buckets[_bucket(parent, step, key)])
    while number != NOWHERE:
        found = node(paths, number)
        if found.key == key and found.parent == parent and found.step == step:
            break
        number = int(found.next)
    return number


@kernel
def child(paths: Paths, parent: int, step: int, key: int) -> int:
    number = find(paths, parent, step, key)
    if number != NOWHERE:
        return number
    if paths.count == paths.room:
        paths.is_short = True
        return NOWHERE
    number, bucket = int(paths.count), _bucket(parent, step, key)
    new = node(paths, number)
    new.key, new.parent, new.step, new.number = key, parent, step, UNKNOWN  # type: ignore[assignment]
    new.next, paths.buckets[bucket] = paths.buckets[bucket], number
    paths.count += 1
    return number


@kernel
def amount(paths: Paths, number: int) -> float:
    """What has been noted of a node, in the position or in the move that last noted it."""
    place = node(paths, number).entry
    if place >= paths.entry_count:
        return 0.0
    entry = entry_at(paths.entries + int(place) * ENTRY_BYTES)
    return float(entry.value) if entry.code == number else 0.0


@kernel
def note(paths: Paths, number: int, value: float) -> None:
    """Add to a feature of the position or the move that is being read. One that is left out is zero."""
    if value == 0 or not abs(value) < 1e30:
        return
    noted = node(paths, number)
    if paths.first_entry <= noted.entry < paths.entry_count:
        earlier = entry_at(paths.entries + int(noted.entry) * ENTRY_BYTES)
        if earlier.code == number:
            earlier.value += value
            return
    if paths.entry_count >= paths.entry_room:
        paths.is_short = True
        return
    new = entry_at(paths.entries + int(paths.entry_count) * ENTRY_BYTES)
    new.code, new.value, noted.entry = number, value, paths.entry_count
    paths.entry_count += 1


@kernel
def note_whole(paths: Paths, number: int, value: int, largest: int) -> None:
    """A small whole number is also a feature of its own, since it may be a name rather than an amount."""
    note(paths, number, value)
    if -1 <= value <= largest:
        note(paths, child(paths, number, Step.IS, whole_key(value)), 1.0)
