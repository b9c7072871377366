"""The learned player in a stepped game."""

import functools
import json
import operator
import sys
import threading
from collections.abc import Callable
from typing import Any

import numpy as np

from sim.engines.learned import ADVISED, OPENING, Journal, Memory, features_of_settings, named_number, sharpness_of
from sim.engines.network.layers import (
    DECISION_BYTES,
    ENTRY_BYTES,
    OPTION_BYTES,
    UNKNOWN,
    WIDTH,
    Entry,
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
from sim.engines.python.learned.distances import Board, read_map
from sim.engines.python.learned.features import Viewer, read_position
from sim.engines.python.learned.moves import read_move
from sim.engines.python.learned.paths import Paths, note, paths_at
from sim.engines.python.learned.snapshot import PILE_FIELDS, Snapshot, item, snapshot_at, take, take_piles
from sim.engines.python.learned.vocabulary import Vocabulary
from sim.engines.python.loop import Position, distinct
from sim.engines.python.unseen import Lots
from sim.kit._runtime.numba.compiling import kernel
from sim.kit._runtime.numba.objects import kernel_with_gil, tuple_item, tuple_length
from sim.kit._runtime.numba.pointers import reader_of
from sim.kit.declaring.records import Long, Record, dtype_of
from sim.kit.python.streams import Stream

LARGEST_KEPT = 200_000  # nodes and symbols of a vocabulary
_fields_of_pile = operator.attrgetter(*PILE_FIELDS)


class Desk(Record):
    """Where one thinker's memory is, and how much of it is used."""

    network: Long
    features: Long
    paths: Long
    shot: Long
    board: Long
    settings: Long  # for each seat, the same number of entries that never change
    decisions: Long
    options: Long
    entries: Long
    feature_count: int
    setting_count: int
    decision_count: int
    option_count: int
    entry_count: int
    option_room: int
    entry_room: int
    move_room: int
    advised: int  # its node
    records: bool
    sharpness: float
    viewer: Viewer


desk_at, board_at = reader_of(Desk), reader_of(Board)


@kernel
def _read(desk: Desk, shot: Snapshot, paths: Paths, question: int, advised: int) -> None:
    """`question` is the address of the tuple that `Thinker._ask` makes."""
    viewer, board, options = desk.viewer, board_at(desk.board), desk.options + int(desk.option_count) * OPTION_BYTES
    take_piles(shot, paths, tuple_item(question, 3), tuple_item(question, 4), tuple_item(question, 5), viewer.seat)
    viewer.first = take(shot, paths, tuple_item(question, 0), False)
    viewer.last, moves = shot.count, take(shot, paths, tuple_item(question, 1), True)
    names = take(shot, paths, tuple_item(question, 2), True) if tuple_length(tuple_item(question, 2)) else moves
    if paths.is_short:
        return
    read_position(shot, paths, viewer)
    read_map(shot, paths, viewer, board)
    for place in range(viewer.seat * desk.setting_count, (viewer.seat + 1) * desk.setting_count):
        setting = entry_at(desk.settings + place * ENTRY_BYTES)
        note(paths, setting.code, setting.value)
    for place in range(item(shot, moves).count):
        option_at(options + place * OPTION_BYTES).end = paths.first_entry = paths.entry_count
        read_move(shot, paths, viewer, board, moves + 1 + place, item(shot, names + 1 + place).name)
        if place == advised:
            note(paths, desk.advised, 1.0)
    option_at(options + int(item(shot, moves).count) * OPTION_BYTES).end = paths.entry_count


@kernel_with_gil
def _decide(address: int, question: int, seat: int, advised: int, game: int, turn: int, luck: float) -> int:
    """Choose a move; or with no moves, judge. UNKNOWN if memory ran short or a feature has no name yet."""
    desk, count = desk_at(address), tuple_length(tuple_item(question, 1))
    if count > desk.move_room or desk.option_count + count >= desk.option_room:
        return UNKNOWN
    paths, decision = paths_at(desk.paths), decision_at(desk.decisions + int(desk.decision_count) * DECISION_BYTES)
    paths.entries = desk.entries + int(desk.entry_count) * ENTRY_BYTES
    paths.entry_room, paths.entry_count, paths.first_entry = desk.entry_room - desk.entry_count, 0, 0
    desk.viewer.seat, paths.is_short = seat, False
    _read(desk, snapshot_at(desk.shot), paths, question, advised)  # type: ignore[arg-type]
    if paths.is_short or paths.count > desk.feature_count:
        return UNKNOWN
    decision.entries, decision.options = paths.entries, desk.options + int(desk.option_count) * OPTION_BYTES
    decision.features, decision.count = desk.features, count
    if not count:
        look(network_at(desk.network), decision, WIDTH)
        return 0
    chosen = choose(network_at(desk.network), decision, desk.sharpness, luck)
    if desk.records:
        decision.game, decision.seat, decision.turn, decision.advised = game, seat, turn, advised
        decision.entries, decision.options = desk.entry_count, desk.option_count
        desk.entry_count += paths.entry_count
        desk.option_count += count + 1
        desk.decision_count += 1
    return chosen


@kernel
def _payoff(network: int, step: int) -> float:
    return value(network_at(network), 1 + step)


@functools.cache
def load_kernels() -> None:
    """Have them ready, so that workers do not each compile them."""
    desk, question = np.zeros(1, dtype_of(Desk)), ((), ())
    _decide(desk.ctypes.data, id(question), 0, 0, 0, 0, 0.0)  # with no room, it returns at once
    Vocabulary({}).node_of(ADVISED)


_kept = threading.local()


def _vocabulary_for(plan: Plan, player: Player) -> Vocabulary:
    """A thread keeps the last few, since naming features takes longer than a batch of games."""
    kept, key = vars(_kept), f"{plan.game.home.token} {plan.game.name} {json.dumps(player.schooling.survey)}"
    known = kept.pop(key, None)
    kept[key] = known if known and known.size < LARGEST_KEPT else Vocabulary(player.schooling.survey)
    for stale in list(kept)[:-4]:
        del kept[stale]
    return kept[key]  # type: ignore[no-any-return]


class Thinker:
    """One learned seat, for all the games of a batch."""

    def __init__(self, plan: Plan, spec: PolicySpec, seat: int) -> None:
        assert spec.player
        self._seat, self.game, self._opening = seat, 0, spec.settings.get(OPENING, 0)
        self._lots = [Lots(each) for each in range(plan.seats)]
        self._vocabulary = vocabulary = _vocabulary_for(plan, spec.player)
        self._memory, self._desk = Memory(spec.player), np.zeros(1, dtype_of(Desk))
        self._address, desk = int(self._desk.ctypes.data), self._desk[0]
        settings = [[*named_number("seat", each), *features_of_settings(plan, each)] for each in range(plan.seats)]
        self._settings = np.zeros((plan.seats, max(map(len, settings))), dtype_of(Entry))
        for row, each in zip(self._settings, settings, strict=True):
            row[: len(each)] = [(vocabulary.node_of(name), number) for name, number in each]
        desk["setting_count"], desk["viewer"]["seats"] = self._settings.shape[1], plan.seats
        desk["advised"], desk["records"] = vocabulary.node_of(ADVISED), spec.records
        desk["sharpness"] = sharpness_of(spec)
        self._features = np.zeros(0)

    def __call__(self, position: Position, legal: tuple[Any, ...], luck: Stream, advice: Any = None) -> Any:
        if len(legal) == 1 or len(moves := distinct(legal)) == 1:
            return legal[0]
        if position.game.turn <= self._opening:
            return moves[luck.below(len(moves))]
        advised = moves.index(advice) if advice is not None and advice in moves else UNKNOWN
        return moves[self._ask(position, self._seat, moves, advised, luck.uniform())]

    def payoffs(self, position: Position, seat: int) -> list[float]:
        """What it expects each seat to gain, from what one seat sees."""
        self._ask(position, seat, (), UNKNOWN, 0.0)
        seats, network = len(position.game.seats), self._memory.network.ctypes.data
        scale = self._memory.player.schooling.payoff_scale
        return [scale * _payoff(network, (other - seat) % seats) for other in range(seats)]

    def _ask(self, position: Position, seat: int, moves: tuple[Any, ...], advised: int, luck: float) -> int:
        kind, game = position.kind, position.game
        names = tuple([sys.intern(kind.name_of(game, seat, move)) for move in moves]) if kind.names_moves else ()
        piles = game._context.piles
        question = (
            kind.sight(game, seat),
            moves,
            names,
            piles,
            [*map(_fields_of_pile, piles)],
            self._lots[seat].of(game),
        )
        while (chosen := _decide(self._address, id(question), seat, advised, self.game, game.turn, luck)) == UNKNOWN:
            self._catch_up(len(moves))
        self._vocabulary.stand_ins.clear()
        return chosen

    def _catch_up(self, moves: int) -> None:
        """Name what is new, and make more room for whatever ran short."""
        memory, vocabulary, desk = self._memory, self._vocabulary, self._desk[0]
        paths = vocabulary.paths[0]
        vocabulary.name_new_nodes()
        vocabulary.make_room()
        self._features = vocabulary.features_for(memory.player)
        options, entries = int(desk["option_count"]) + moves + 1, int(desk["entry_count"] + paths["entry_count"]) + 1
        memory.make_room(0, options, max(entries, 4096), max(moves, 1))
        memory.make_room(len(memory.options) // 2 + 1, 0, 0, 0)  # each decision takes two options at least
        homes = {"features": self._features, "settings": self._settings}
        homes |= {name: getattr(vocabulary, name) for name in ("paths", "shot", "board")}
        homes |= {name: getattr(memory, name) for name in ("network", "decisions", "options", "entries")}
        for name, home in homes.items():
            desk[name] = home.ctypes.data
        desk["feature_count"], desk["move_room"] = len(self._features), max(moves, desk["move_room"])
        desk["option_room"], desk["entry_room"] = len(memory.options), len(memory.entries)

    def __deepcopy__(self, _memo: object) -> "Thinker":
        return self  # it remembers nothing of a game

    def journal(self) -> Journal:
        memory, vocabulary, desk = self._memory, self._vocabulary, self._desk[0]
        entries = memory.entries[: desk["entry_count"]]
        codes = np.flatnonzero(np.bincount(entries["code"])).tolist()
        return Journal(
            memory.decisions[: desk["decision_count"]],
            memory.options[: desk["option_count"]],
            entries,
            {code: vocabulary.names[code] for code in codes},
            {code: vocabulary.words[code] for code in codes if code in vocabulary.words},
        )


class LearnedPolicy:
    """A thinker in one game, with the advisor whose choice it sees."""

    def __init__(self, thinker: Thinker, seat: int, advise: Callable[[Position, tuple[Any, ...], Stream], Any]) -> None:
        self._thinker, self._seat, self._advise = thinker, seat, advise

    def __call__(self, position: Position, legal: tuple[Any, ...], stream: Stream) -> Any:
        # The advisor is offered every move, since it was not written to be denied any.
        return self._thinker(position, legal, stream, self._advise(position, position.legal(self._seat), stream))
