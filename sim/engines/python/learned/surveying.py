"""What a few random games show of a stepped game's attributes, so that features need no help from its author."""

import collections
import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from sim.engines.plan import Plan
from sim.engines.python.learned.distances import FAR, MOST_KINDS, MOST_SPACES
from sim.engines.python.loop import Position, distinct, game_key
from sim.engines.python.mistakes import blamed
from sim.kit.python.cards import Card
from sim.kit.python.maps import Map
from sim.kit.python.rules import Context, words_for
from sim.kit.python.streams import Stream

GAMES, DECISIONS, IN_A_GAME = 200, 4000, 400
FEWEST_SPACES = 4
MOSTLY = 0.7  # of the moves of a kind must leave the pawn on the space that they name


def survey(plans: Sequence[Plan], seed: int) -> dict[str, Any]:
    """The attributes that have an item for each seat, those of fixed length, those that seats mark, and any map."""
    by_seat: dict[str, bool] = {}
    lengths: dict[tuple[int, str], set[int]] = collections.defaultdict(set)
    pawns = _Pawns()
    written: dict[str, Any] = collections.defaultdict(lambda: collections.defaultdict(collections.Counter))
    for place, plan in enumerate(plans):
        for seat, before, moves, move, after in _random_decisions(plan, seed, len(plans)):
            for name, value in before.items():
                if isinstance(value, list | tuple | dict | np.ndarray) and not hasattr(value, "_fields"):
                    own = len(value) == plan.seats and (
                        not isinstance(value, dict) or set(value) == set(range(plan.seats))
                    )
                    by_seat[name] = by_seat.get(name, True) and own
                    lengths[place, name].add(len(value))
                    items = value.values() if isinstance(value, dict) else value
                    lengths[place, f"{name}[]"] |= {len(item) for item in items if isinstance(item, list | tuple)}
                else:
                    by_seat[name] = False
            for name in before.keys() & after.keys():
                written[name][seat].update(_new_values(before[name], after[name]))
            pawns.watch(seat, before, moves, move, after)
    varying = {name for (_, name), seen in lengths.items() if len(seen) > 1}
    found: dict[str, Any] = {"by seat": sorted(name for name, own in by_seat.items() if own)}
    found["fixed"] = sorted({name for (_, name), seen in lengths.items() if seen} - varying)
    marks = {name: _marks(each) for name, each in sorted(written.items()) if name not in found["by seat"]}
    found["marks"] = {name: each for name, each in marks.items() if each}
    return found | ({"map": board} if (board := pawns.board()) else {})


def _random_decisions(plan: Plan, seed: int, plans: int) -> Iterator[tuple[int, Any, Sequence[Any], Any, Any]]:
    """The seat, what it sees, its moves, the one that it makes, and what it sees then."""
    kind: Any = plan.game
    made = 0
    for number in range(max(2, GAMES // plans)):
        key, position = game_key(seed, number), None
        try:
            position, chooser = Position.new(plan, Context(key, None)), Stream(key, "survey")
            for _ in range(IN_A_GAME):
                if (seat := position.seat) is None:
                    break
                sight = kind.sight(position.game, seat)
                before = {name: _copy(each) for name, each in sight.items()}
                moves = distinct(position.legal(seat))
                position.play(seat, move := moves[chooser.below(len(moves))])
                yield seat, before, moves, move, kind.sight(position.game, seat)
                made += 1
        except Exception as error:
            raise blamed(error, plan, seed, number, position, None) from error
        if made > DECISIONS / plans:
            return


def _copy(value: Any) -> Any:
    """Of a list or a dict, with its rows."""
    if type(value) is list:
        return [row.copy() if type(row) is list else row for row in value]
    return value.copy() if type(value) in (dict, np.ndarray) else value


def _new_values(old: Any, new: Any, depth: int = 0) -> list[str]:
    """What a move wrote into the cells of a list, a dict or a grid."""
    old, new = (each.tolist() if type(each) is np.ndarray else each for each in (old, new))
    if type(old) is type(new) is dict and not depth:
        pairs = [(old.get(key), cell) for key, cell in new.items()]
    elif type(old) is type(new) is list and len(old) == len(new) and depth < 2:
        pairs = list(zip(old, new, strict=True))
    else:
        return [words_for(new)] if depth and type(new) in (int, str) and (type(old), old) != (type(new), new) else []
    return [each for pair in pairs if pair[0] is not pair[1] for each in _new_values(*pair, depth + 1)]


def _marks(written: Mapping[int, collections.Counter[str]]) -> list[str]:
    """Each seat's mark, such as its number or "X", if each mostly writes one value of its own into an attribute."""
    counts = [written.get(seat, collections.Counter()) for seat in range(max(written) + 1)]
    marks = [mark for each in counts for mark, times in each.most_common(1) if times >= MOSTLY * each.total()]
    return marks if len(set(marks)) == len(counts) > 1 else []


def _kind_and_space(move: Any) -> tuple[str, str]:
    items = move if type(move) is tuple else (move,)
    kind, items = (items[0], items[1:]) if items[1:] and type(items[0]) is str else ("", items)
    return kind, words_for(items)


class _Pawns:
    """Finds an attribute that follows the moves of one kind. Where those may go from each of its values is a map."""

    def __init__(self) -> None:
        self._made: collections.Counter[str] = collections.Counter()
        self._followed: collections.Counter[tuple[str, str]] = collections.Counter()
        self._edges: dict[tuple[str, str], set[tuple[str, str]]] = collections.defaultdict(set)
        self._maps: set[Map] = set()

    def watch(
        self, seat: int, before: Mapping[str, Any], moves: Sequence[Any], move: Any, after: Mapping[str, Any]
    ) -> None:
        kind, space = _kind_and_space(move)
        self._made[kind] += 1
        self._maps |= {value for value in before.values() if isinstance(value, Map)}
        for name in before.keys() & after.keys():
            old, new = (_own(each[name], seat) for each in (before, after))
            if old is not None and old != new == space:
                self._followed[kind, name] += 1
                self._edges[kind, name] |= {(old, to) for each, to in map(_kind_and_space, moves) if each == kind}

    def board(self) -> dict[str, Any] | None:
        pawns = sorted(self._followed.items(), key=lambda pair: (-pair[1], pair[0]))
        if len(self._maps) == 1 and len(board := next(iter(self._maps))) <= MOST_SPACES:
            spaces = list(map(words_for, board))
            steps = [[int(min(board.distance(one, other), FAR)) for other in board] for one in board]
            named = (pawn for (kind, pawn), _ in pawns if all(to in spaces for _, to in self._edges[kind, pawn]))
            return {"pawn": next(named, ""), "spaces": spaces, "steps": steps, "marked": _marked(board)}
        for (kind, pawn), times in pawns:
            edges = self._edges[kind, pawn]
            spaces = sorted(set(itertools.chain(*edges)))
            is_sparse = len(edges) < 0.6 * len(spaces) * (len(spaces) - 1)
            if times >= MOSTLY * self._made[kind] and FEWEST_SPACES <= len(spaces) <= MOST_SPACES and is_sparse:
                return {"pawn": pawn, "spaces": spaces, "steps": _steps(spaces, edges), "marked": []}
        return None


def _marked(board: Map) -> list[tuple[str, str, list[int]]]:
    """The spaces that share a value in a column of their sheet."""
    places = collections.defaultdict(list)
    for place, space in enumerate(board):
        for column, cell in space._asdict().items() if isinstance(space, Card) else ():  # type: ignore[attr-defined]
            places[column, words_for(cell)].append(place)
    kinds = collections.Counter(column for column, _ in places)
    return [
        (*key, each)
        for key, each in places.items()
        if 1 < kinds[key[0]] <= min(MOST_KINDS, len(board) - 1) or (key[0] == "name" and len(board) <= MOST_KINDS)
    ]


def _own(value: Any, seat: int) -> str | None:
    """An attribute's one value, or the seat's own, in words."""
    if (isinstance(value, list) and seat < len(value)) or (isinstance(value, dict) and seat in value):
        value = value[seat]
    return words_for(value) if isinstance(value, int | str | tuple) else None


def _steps(spaces: Sequence[str], edges: set[tuple[str, str]]) -> list[list[int]]:
    from scipy.sparse.csgraph import shortest_path

    joined = np.array([[(one, other) in edges for other in spaces] for one in spaces])
    return np.minimum(shortest_path(joined, unweighted=True), FAR).astype(int).tolist()  # type: ignore[no-any-return]
