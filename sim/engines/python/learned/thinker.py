"""The learned player in a stepped game."""

import array
import json
import threading
from collections.abc import Callable
from typing import Any

import numpy as np

from sim.engines.learned import ADVISED, Journal, Memory, features_known, features_of_settings, sharpness_of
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
from sim.engines.python.learned.distances import Distances
from sim.engines.python.learned.features import Reader
from sim.engines.python.learned.tokens import END, MOST_COUNTED, MOST_ENTRIES, WHOLE_SHARE, Lexicon
from sim.engines.python.loop import Position, distinct
from sim.engines.python.unseen import Lots
from sim.kit._runtime.numba.compiling import kernel
from sim.kit._runtime.numba.pointers import reader_of
from sim.kit.declaring.records import Long, Record, dtype_of
from sim.kit.python.streams import Stream

MOST_KEPT = 2_000_000  # entries of tokens


class Desk(Record):
    """Where one seat's memory is."""

    network: Long
    lexicon: Long
    features: Long
    places: Long  # by code, where the position's entry for it is, if it has one
    decisions: Long
    options: Long
    entries: Long


class Token(Record):
    value: Long


desk_at, token_at = reader_of(Desk), reader_of(Token)


@kernel
def _note(desk: Desk, decision: Decision, entry: Entry, share: float, count: int) -> int:
    """Within the position, the entries of one feature add up."""
    place = token_at(desk.places + 8 * abs(entry.code))
    if decision.count < 0:
        earlier = entry_at(decision.entries + min(place.value, count) * ENTRY_BYTES)
        if place.value < count and earlier.code == entry.code:
            earlier.value += share * entry.value
            return count
        place.value = count
    new = entry_at(decision.entries + count * ENTRY_BYTES)
    new.code, new.value = entry.code, share * entry.value
    return count + 1


@kernel
def _count_up(decision: Decision, count: int) -> int:
    """Give each count that is near a small whole number the feature for that number."""
    for place in range(count):
        entry = entry_at(decision.entries + place * ENTRY_BYTES)
        if entry.code < 0:
            entry.code, whole = -entry.code, int(entry.value + 0.5)
            if 1 <= whole <= MOST_COUNTED:
                new = entry_at(decision.entries + count * ENTRY_BYTES)
                new.code, new.value, count = entry.code + whole, 1.0, count + 1
    return count


@kernel
def _decide(
    address: int,
    tokens: int,
    token_count: int,
    number: int,
    first_option: int,
    first_entry: int,
    room: int,
    sharpness: float,
    luck: float,
) -> int:
    """Spell the tokens out as decision `number`, and choose; or with no moves, judge. UNKNOWN if there is no room."""
    desk = desk_at(address)
    decision = decision_at(desk.decisions + number * DECISION_BYTES)
    decision.entries, decision.options = (
        desk.entries + first_entry * ENTRY_BYTES,
        desk.options + first_option * OPTION_BYTES,
    )
    decision.features, decision.count, count, share = desk.features, -1, 0, 1.0
    for place in range(token_count):
        token = token_at(tokens + 8 * place).value
        if token < 0:
            share = token / WHOLE_SHARE
            continue
        first, length = divmod(token, MOST_ENTRIES)
        if first_entry + 2 * (count + length) > room:
            return UNKNOWN
        for step in range(length):
            count = _note(desk, decision, entry_at(desk.lexicon + (first + step) * ENTRY_BYTES), share, count)
        if first == END:
            count = _count_up(decision, count) if decision.count < 0 else count
            decision.count += 1
            option_at(decision.options + decision.count * OPTION_BYTES).end = count
    if decision.count == 0:
        look(network_at(desk.network), decision, WIDTH)
        return 0
    return choose(network_at(desk.network), decision, sharpness, luck)


@kernel
def _payoff(network: int, step: int) -> float:
    return value(network_at(network), 1 + step)


def load_kernels() -> None:
    """Have them ready, so that workers do not each compile them."""
    decision, desk, token = np.zeros(1, dtype_of(Decision)), np.zeros(1, dtype_of(Desk)), np.zeros(1, np.int64)
    desk["decisions"] = decision.ctypes.data
    _decide(desk.ctypes.data, token.ctypes.data, 1, 0, 0, 0, -1, 0.0, 0.0)  # with no room, it returns at once


class Vocabulary(Lexicon):
    """A lexicon with the readers that fill it."""

    def __init__(self, survey: dict[str, Any]) -> None:
        super().__init__()
        self.reader = Reader(survey, self.token_of)
        self.distances = Distances(survey["map"], self.token_of) if "map" in survey else None
        self.advised = self.token_of([(ADVISED, 1.0)])


_kept = threading.local()


def _lexicon_for(plan: Plan, player: Player) -> Vocabulary:
    """A thread keeps the last few, since making tokens takes longer than a batch of games."""
    kept, key = vars(_kept), f"{plan.game.home.token} {plan.game.name} {json.dumps(player.schooling.survey)}"
    lexicon = kept.pop(key, None)
    kept[key] = lexicon if lexicon and lexicon.used < MOST_KEPT else Vocabulary(player.schooling.survey)
    for stale in list(kept)[:-4]:
        del kept[stale]
    return kept[key]  # type: ignore[no-any-return]


class Thinker:
    """One learned seat, for all the games of a batch."""

    def __init__(self, plan: Plan, spec: PolicySpec, seat: int) -> None:
        assert spec.player
        self._plan, self._seat, self._records, self._sharpness = plan, seat, spec.records, sharpness_of(spec)
        self._lexicon, self._memory = _lexicon_for(plan, spec.player), Memory(spec.player)
        self._settings = [self._lexicon.token_of(list(features_of_settings(plan, each))) for each in range(plan.seats)]
        self._lots = [Lots(each) for each in range(plan.seats)]
        self._features = np.zeros(0, dtype_of(Feature))
        self._places = np.zeros(0, np.int64)
        self._desk = np.zeros(1, dtype_of(Desk))
        self._address, self._laid_out = int(self._desk.ctypes.data), (0, 0, 0)
        self._notes: list[tuple[int, ...]] = []  # of each decision that is recorded
        self._options = self._entries = self.game = 0

    def _position(self, position: Position, seat: int) -> list[int]:
        game, lexicon = position.game, self._lexicon
        sight = position.kind.sight(game, seat)
        tokens = lexicon.reader.position(sight, seat, len(game.seats), self._lots[seat].of(game))
        if lexicon.distances:
            tokens += lexicon.distances.position(sight, seat)
        tokens += self._settings[seat], END
        return tokens

    def __call__(self, position: Position, legal: tuple[Any, ...], luck: Stream, advice: Any = None) -> Any:
        if len(moves := distinct(legal)) == 1:
            return moves[0]
        lexicon, kind, game, seat = self._lexicon, position.kind, position.game, self._seat
        tokens, advised = self._position(position, seat), moves.index(advice) if advice in moves else UNKNOWN
        for place, move in enumerate(moves):
            lexicon.reader.add_move(move, kind.name_of(game, seat, move) if kind.names_moves else "")
            if lexicon.distances:
                tokens += lexicon.distances.move(move)
            tokens += (lexicon.advised, END) if place == advised else (END,)
        chosen = self._ask(tokens, len(moves), luck.uniform())
        if self._records:
            self._notes.append((self._entries, self._options, self.game, game.turn, advised))
            self._options += len(moves) + 1
            self._entries += int(self._memory.options[self._options - 1][0])
        return moves[chosen]

    def payoffs(self, position: Position, seat: int) -> list[float]:
        """What it expects each seat to gain, from what one seat sees."""
        self._ask(self._position(position, seat), 0, 0.0)
        seats, network = len(position.game.seats), self._memory.network.ctypes.data
        scale = self._memory.player.schooling.payoff_scale
        return [scale * _payoff(network, (other - seat) % seats) for other in range(seats)]

    def _ask(self, tokens: list[int], moves: int, luck: float) -> int:
        memory, (used, most_moves, most_options) = self._memory, self._laid_out
        if used != self._lexicon.used or moves > most_moves or self._options + moves >= most_options:
            self._lay_out(max(moves, most_moves))
        packed = array.array("q", tokens)
        where = self._address, *packed.buffer_info(), len(self._notes), self._options, self._entries
        while (chosen := _decide(*where, len(memory.entries), self._sharpness, luck)) == UNKNOWN:
            memory.make_room(0, 0, 2 * len(memory.entries) + 4096, 0)
            self._lay_out(self._laid_out[1])
        return chosen

    def _lay_out(self, moves: int) -> None:
        memory, lexicon = self._memory, self._lexicon
        memory.make_room(0, self._options + moves + 1, 1, max(moves, 1))
        memory.make_room(len(memory.options) // 2 + 1, 0, 0, 0)
        if len(self._features) < len(lexicon.names):
            new = features_known(memory.player, lexicon.names[len(self._features) :])
            self._features = np.concatenate([self._features, new])
            self._places = np.zeros(len(self._features), np.int64)
        arrays = (
            memory.network,
            lexicon.entries,
            self._features,
            self._places,
            memory.decisions,
            memory.options,
            memory.entries,
        )
        self._desk[0] = tuple(each.ctypes.data for each in arrays)
        self._laid_out = lexicon.used, moves, len(memory.options)

    def __deepcopy__(self, _memo: object) -> "Thinker":
        return self  # it remembers nothing of a game

    def journal(self) -> Journal:
        memory, all_names, words = self._memory, self._lexicon.names, self._lexicon.reader.words
        decisions, entries = memory.decisions[: len(self._notes)], memory.entries[: self._entries]
        for name, column in zip(
            ("entries", "options", "game", "turn", "advised"), zip(*self._notes, strict=True), strict=False
        ):
            decisions[name] = column
        decisions["seat"] = self._seat
        names = {code: all_names[code] for code in np.flatnonzero(np.bincount(entries["code"])).tolist()}
        wholes = {code: words[name] for code, name in names.items() if name in words}
        return Journal(decisions, memory.options[: self._options], entries, names, wholes)


class LearnedPolicy:
    """A thinker in one game, with the advisor whose choice it sees."""

    def __init__(self, thinker: Thinker, seat: int, advise: Callable[[Position, tuple[Any, ...], Stream], Any]) -> None:
        self._thinker, self._seat, self._advise = thinker, seat, advise

    def __call__(self, position: Position, legal: tuple[Any, ...], stream: Stream) -> Any:
        # The advisor is offered every move, since it was not written to be denied any.
        return self._thinker(position, legal, stream, self._advise(position, position.legal(self._seat), stream))
