"""`mcts` for stepped games. The tree is that of `sim.kit.compiled.mcts`, and the simulations are played here."""

from collections.abc import Callable, Hashable
from typing import Any

from sim.engines.plan import PolicySpec
from sim.engines.python.loop import Position, distinct
from sim.engines.python.mistakes import ImaginedFault
from sim.kit._runtime.interrupts import Stop
from sim.kit.compiled.mcts import LEFT, PROVEN, SearchTree
from sim.kit.python.streams import Stream, branch, key_of

IMAGINED = key_of("imagined games")
MOST_STEPS_IN_TREE = 1000  # forced moves may go on for ever

Judge = Callable[[Position, int], list[float]]
"""From a position and the seat to move, what each seat may expect."""


class Searcher:
    """One seat's search. `seat_rollout(position, key)` gives every seat of an imagined game the rollout policy."""

    def __init__(
        self,
        spec: PolicySpec,
        seat: int,
        seats: int,
        seat_rollout: Callable[[Position, int], Position],
        advises: bool,
        judge: Judge | None,
        stop: Stop,
    ) -> None:
        self._spec, self._seat, self._seats, self._judge = spec, seat, seats, judge
        self._seat_rollout, self._advises, self._stop = seat_rollout, advises, stop
        self._tree = SearchTree(seats, spec.settings)

    def __deepcopy__(self, _memo: object) -> "Searcher":
        return Searcher(self._spec, self._seat, self._seats, self._seat_rollout, self._advises, self._judge, self._stop)

    def __call__(self, position: Position, legal: tuple[Any, ...], stream: Stream) -> Any:
        moves = distinct(legal)
        if len(moves) == 1:
            return moves[0]
        salt, tree = stream.word() >> 2, self._tree
        own_payoffs = "payoff" in position.kind.row_fields
        try:
            twin = self._imagine(position, salt)
            advised = self._advice(twin, self._seat, position.counterparts(self._seat, moves, twin))
            if self._spec.advises_root_only and not (position.kind.hides(twin.game) or twin.game._context.streams):
                advised = -1  # as in the compiled search, with no noise to guard against
            tree.begin(
                self._seat, len(moves), advised, salt, position.kind.ceiling(position.game) if own_payoffs else 1
            )
            keys: dict[Hashable, int] = {}
            while (trial := tree.next_trial()) is not None:
                self._stop.check()
                place, twin = trial[0], self._imagine(position, trial[1])
                (move,) = position.counterparts(self._seat, (moves[place],), twin)
                self._simulate(twin, move, place, keys, own_payoffs)
                twin.clear_away()
        except Exception as error:
            raise ImaginedFault from error
        return moves[tree.best()]

    def _imagine(self, position: Position, world: int) -> Position:
        key = branch(IMAGINED, abs(world))
        return self._seat_rollout(position.imagined(self._seat, key), key)

    def _advice(self, position: Position, seat: int, moves: tuple[Any, ...]) -> int:
        return moves.index(position.ask(seat, moves)) if self._advises else -1

    def _simulate(self, position: Position, move: Any, place: int, keys: dict[Hashable, int], own: bool) -> None:
        tree, kind = self._tree, position.kind
        game: Any = position.game
        certain = not (position.is_together or kind.hides(game))
        last = {self._seat: (-1, place)}  # each seat's latest key, and what it chose there
        first_turn = game.turn
        position.play(self._seat, move)
        for _ in range(MOST_STEPS_IN_TREE):
            if (seat := position.seat) is None:
                break
            moves = distinct(position.legal(seat))
            certain = certain and not (position.is_together or game._context.has_drawn or kind.hides(game))
            place = 0
            if len(moves) > 1:
                knows = kind.knowledge(game, seat)
                key = keys.setdefault((seat, last.get(seat), knows, len(moves)), len(keys))
                advised = -1 if self._spec.advises_root_only else self._advice(position, seat, moves)
                place = tree.choose(seat, key, len(moves), advised, certain)
                if place == PROVEN:
                    tree.back_up()
                    return
                if place == LEFT and self._judge:
                    tree.back_up(self._judge(position, seat), shares=not own)
                    return
                if place == LEFT:
                    certain = False
                    break
                last[seat] = key, place
            position.play(seat, moves[place])
        certain = certain and position.seat is None and not game._context.has_drawn
        position.finish(self._stop)
        payoffs = [game.payoff[seat] for seat in game.seats] if own else position.shares()
        tree.back_up(payoffs, certain, turns=game.turn - first_turn + 1 if game.over else 0, shares=not own)
