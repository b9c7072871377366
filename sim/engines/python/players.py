"""Admitting policies to a stepped game, and seating them."""

import copy
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from sim.engines import learned
from sim.engines.holdings import denied_rows
from sim.engines.judges import payoffs_by
from sim.engines.plan import Plan, PolicySpec
from sim.engines.python.following import MoveReader
from sim.engines.python.learned.thinker import LearnedPolicy, Thinker
from sim.engines.python.loop import Player, Position, distinct
from sim.engines.python.searching import Judge, Searcher
from sim.engines.python.stepped import SteppedGame
from sim.engines.python_policies import fresh_policy, is_stateful, parameters_of
from sim.engines.streams import SeatRng
from sim.kit._runtime.interrupts import Stop
from sim.kit._runtime.modules import is_own
from sim.kit.compiled.mcts import PARAMETERS
from sim.kit.declaring.rows import name_key
from sim.kit.errors import InputError
from sim.kit.python.streams import Stream


class PolicyRng(SeatRng):
    """A seat's stream. It draws what the same seat would in a compiled game."""

    def _next(self) -> int:
        stream: Stream = self._stream
        return (stream.words or stream.refill()).pop()

    def __deepcopy__(self, memo: object) -> "PolicyRng":
        return PolicyRng(self._stream.__deepcopy__(memo))


def at_random(view: Any, legal: tuple[Any, ...], stream: Stream) -> Any:
    if len(legal) > 2:
        legal = distinct(legal)
    return legal[((stream.words or stream.refill()).pop() * len(legal)) >> 64]


def general_name(spec: PolicySpec) -> str:
    """The name of a compiled policy that boardsim gives every game. This engine has its own form of some."""
    function = getattr(spec.target, "py_func", spec.target)
    return str(getattr(function, "__name__", "")) if is_own(getattr(function, "__module__", "")) else ""


def admitted(game: SteppedGame, spec: PolicySpec) -> PolicySpec:
    if general_name(spec) == "random":
        return replace(spec, plays_out=True)
    if spec.is_learned:
        return replace(spec, parameters=dict(learned.PARAMETERS), plays_out=True)
    if general_name(spec) == "mcts":
        if game.cannot_redraw:
            raise InputError(
                f'Policy "{spec.name}" cannot play {game.name} without peeking: {game.cannot_redraw}. Use "random" or '
                "a policy of your own."
            )
        return replace(spec, parameters=dict(PARAMETERS), looks_ahead=True)
    if general_name(spec) or hasattr(spec.target, "py_func") or getattr(spec.target, "is_batched", False):
        raise InputError(
            f'Policy "{spec.short}" needs compiled rules, which {game.name} has not. Use "mcts", "random" or a plain '
            "Python function."
        )
    return replace(spec, parameters=parameters_of(spec.target), plays_out=True)


class Seating:
    """Makes the players of one game after another."""

    def __init__(self, plan: Plan, stop: Stop, specs: Sequence[PolicySpec] = ()) -> None:
        """`specs` has a policy for each seat, in place of the plan's."""
        specs = specs or plan.policies
        self.thinkers = {seat: Thinker(plan, spec, seat) for seat, spec in enumerate(specs) if spec.player}
        self._seats = [
            (
                seat,
                f"policy of seat {seat}",
                _maker(plan, spec, seat, stop, self.thinkers.get(seat)),
                general_name(spec),
            )
            for seat, spec in enumerate(specs)
        ]

    def seat(self, position: Position, key: int) -> Position:
        game, view, players = position.game, position.kind.view, position.players
        for seat, name, make, general in self._seats:
            stream = Stream(key, name)
            players[seat] = (make(), position, stream) if general else (make(), view(game, seat), PolicyRng(stream))
        return position


def _maker(plan: Plan, spec: PolicySpec, seat: int, stop: Stop, thinker: Thinker | None = None) -> Callable[[], Any]:
    """What gives the seat's policy for each new game."""

    def wrapped(policy: Callable[..., Any]) -> Callable[..., Any]:
        return Without(policy, spec.without) if spec.without else policy

    if thinker and (advisor := spec.advisor):
        make = _maker(plan, advisor, seat, stop, Thinker(plan, advisor, seat) if advisor.player else None)
        return lambda: wrapped(LearnedPolicy(thinker, seat, make() if general_name(advisor) else _ByView(make(), seat)))
    if thinker:
        shared = wrapped(thinker)
    elif spec.rollout:
        rollouts, advises = Seating(plan, stop, [spec.rollout] * plan.seats), general_name(spec.rollout) != "random"
        shared = wrapped(Searcher(spec, seat, plan.seats, rollouts.seat, advises, _judge(plan, spec.judge), stop))
    elif general_name(spec):
        shared = wrapped(at_random)
    elif is_stateful(spec):
        return lambda: wrapped(fresh_policy(spec))
    else:
        shared = wrapped(fresh_policy(spec))
    return lambda: shared


def _judge(plan: Plan, spec: PolicySpec | None) -> Judge | None:
    if not spec:
        return None
    if spec.player:
        return Thinker(plan, spec, 0).payoffs
    payoffs = payoffs_by(spec, plan)
    return lambda position, seat: payoffs(position.kind.view(position.game, seat), seat)


class _ByView:
    """A user's policy, asked as boardsim's own are: with the position and a bare stream."""

    def __init__(self, policy: Callable[..., Any], seat: int) -> None:
        self._policy, self._seat = policy, seat

    def __call__(self, position: Position, legal: tuple[Any, ...], stream: Stream) -> Any:
        move = self._policy(position.kind.view(position.game, self._seat), legal, PolicyRng(stream))
        return move if move in legal else position._named(self._seat, move, legal)


def reseated(player: Player, position: Position, seat: int) -> Player:
    """A copy of a player, with all that it remembers, for a copy of its game."""
    policy, view, rng = player
    twin = position if isinstance(view, Position) else position.kind.view(position.game, seat)
    return copy.deepcopy(policy, {id(view): twin}), twin, copy.deepcopy(rng)


def offered(legal: tuple[Any, ...], without: Sequence[str]) -> tuple[Any, ...]:
    """The moves less those of some kinds, unless none would be left. A tuple's kind is its first item."""
    denied = set(map(name_key, without))
    kinds = (move[0] if type(move) is tuple and move else move for move in legal)
    return tuple(move for move, kind in zip(legal, kinds, strict=True) if name_key(kind) not in denied) or legal


class Without:
    """A policy that is not offered some kinds of move, or the moves that take some rows, unless none would be left.

    If it chooses one anyway, it plays another at random.
    """

    def __init__(self, policy: Callable[..., Any], kinds: Sequence[str]) -> None:
        self.policy, self._rows = policy, denied_rows(kinds)
        self._kinds = [kind for kind in kinds if not denied_rows([kind])]
        self._taking = {table: {kind for kind, _ in pairs} for table, pairs in self._rows.items()}
        self._readers: dict[str, MoveReader] = {}

    def __deepcopy__(self, memo: dict[int, Any]) -> "Without":
        twin = copy.copy(self)
        twin.policy = copy.deepcopy(self.policy, memo)
        return twin

    def __call__(self, view: Any, legal: tuple[Any, ...], rng: Any) -> Any:
        rest = offered(legal, self._kinds) if self._kinds else legal
        for table in self._rows:
            position = view if isinstance(view, Position) else Position(view._kind, view._game, view._game.turn + 1)
            rest = self._leaving(table, position, view.seat, rest) or rest
        move = self.policy(view, rest, rng)
        return rng.choice(distinct(rest)) if move in legal and move not in rest else move

    def _leaving(self, table: str, position: Position, seat: int, legal: tuple[Any, ...]) -> tuple[Any, ...]:
        reader = self._readers.get(table) or self._readers.setdefault(table, MoveReader(position.game, table))
        denied, taking = self._rows[table], self._taking[table]
        return tuple(
            move
            for move in legal
            if (kind := reader.read(move)[0]) not in taking
            or not any((kind, row) in denied for row in reader.rows_taken(position, seat, move))
        )
