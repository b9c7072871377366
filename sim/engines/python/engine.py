"""The engine protocol for rules that Python steps through."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from sim.engines.chance import FreshChance
from sim.engines.columns import Batch
from sim.engines.holdings import Following
from sim.engines.lookalikes import Lookalikes
from sim.engines.plan import Plan, PolicySpec
from sim.engines.python import fresh_chance, pace, slips
from sim.engines.python.following import Follower
from sim.engines.python.game import PythonGame
from sim.engines.python.learned import surveying
from sim.engines.python.learned.thinker import load_kernels
from sim.engines.python.loop import Position, game_key
from sim.engines.python.match import SteppedMatch
from sim.engines.python.mistakes import ImaginedFault, blamed, note_interruption
from sim.engines.python.players import Seating, admitted, reseated
from sim.engines.python.rows import Logs, RowWriter
from sim.engines.python.stepped import SteppedGame
from sim.kit._runtime.interrupts import Stop, interruptible
from sim.kit.compiled.mcts import SearchTree
from sim.kit.declaring.dials import Dials
from sim.kit.errors import InputError
from sim.kit.python.cards import Trail
from sim.kit.python.rules import Context, Entry
from sim.kit.python.streams import branch, key_of

LARGEST_BATCH, SMALLEST_BATCH, FEWEST_BATCHES = 1000, 25, 16
PLAYED_ON = key_of("played on")


class SteppedEngine:
    """`sim.engines.protocol.Engine` says what each method does."""

    def __init__(self, game: SteppedGame) -> None:
        self._game = game

    def configure(self, dials: Dials) -> tuple[Any, tuple[str, ...]]:
        return self._game.configure(dials)

    def admit(self, policy: PolicySpec) -> PolicySpec:
        return admitted(self._game, policy)

    def batch_count(self, plan: Plan, games: int) -> int:
        if any(spec.looks_ahead for spec in plan.chosen):
            return max(math.ceil(games / 4), FEWEST_BATCHES)
        return max(math.ceil(games / LARGEST_BATCH), min(FEWEST_BATCHES, math.ceil(games / SMALLEST_BATCH)))

    def seconds_a_game(self, plan: Plan) -> float:
        return pace.seconds_a_game(plan)

    def needs_processes(self, plan: Plan) -> bool:
        return True

    def code(self, plan: Plan) -> str:
        return self._game.code()

    def setup_digest(self, plan: Plan) -> str:
        return ""

    def prepare(self, plan: Plan, seed: int, stop: Stop) -> None:
        self._refuse_peeking(plan)
        if any(spec.looks_ahead for spec in plan.chosen):
            interruptible(_load_tree)
        if any(part.player for part in plan.policy_parts):
            interruptible(load_kernels)

    def play(
        self,
        plan: Plan,
        seed: int,
        games: range,
        stop: Stop,
        *,
        events: bool | Following = False,
        fresh: FreshChance | None = None,
    ) -> Batch:
        self._refuse_peeking(plan)
        seating, rows = Seating(plan, stop), RowWriter(plan)
        logs: list[list[Entry]] = []
        sources: dict[str, None] = {}
        follower = Follower(events) if isinstance(events, Following) else None
        for number in games:
            key, position = game_key(seed, number), None
            for thinker in seating.thinkers.values():
                thinker.game = number
            log: list[Entry] | None = Trail() if follower else [] if events else None
            if log is not None and not follower:
                logs.append(log)
            try:
                if fresh:
                    position, key = fresh_chance.begin(plan, key, fresh)
                else:
                    position = Position.new(plan, Context(key, log))
                position = follower.follow(position) if follower else position
                seating.seat(position, key).finish(stop)
                if follower:
                    follower.close()
                rows.add(position)
                if fresh:
                    sources |= fresh_chance.sources_in(position)
                position.clear_away()
            except (Exception, SystemExit) as error:
                raise blamed(error, plan, seed, number, position, log if len(games) == 1 else None) from error
            except KeyboardInterrupt as interrupt:
                note_interruption(interrupt, seed, number, position)
                raise
        batch = rows.batch(games.start)
        batch.journals = [each.journal() for seat, each in seating.thinkers.items() if plan.policies[seat].records]
        batch.events = Logs(plan, games.start, logs) if logs else None
        batch.holdings = follower.holdings() if follower else None
        batch.sources = tuple(sources)
        return batch

    def play_on(self, plan: Plan, seed: int, games: range, stop: Stop, *, playouts: int) -> Batch:
        if self._game.cannot_redraw:
            raise InputError(f"Positions of {self._game.name} cannot be played on: {self._game.cannot_redraw}.")
        if reason := self._game.would_peek(plan):
            raise InputError(f"Positions of {self._game.name} cannot be played on: {reason}")
        seating, rows, prospects = Seating(plan, stop), RowWriter(plan), []
        for number in games:
            key, position, turns = game_key(seed, number), None, []
            try:
                position = seating.seat(Position.new(plan, Context(key, None)), key)
                while position.seat is not None:
                    worlds = branch(key ^ PLAYED_ON, position.game.turn)
                    turns.append([_played_on(position, seating, worlds, k, stop) for k in range(playouts)])
                    position.finish(stop, until=position.game.turn)
                rows.add(position)
            except (Exception, SystemExit) as error:
                raise blamed(error, plan, seed, number, position, None) from error
            prospects.append(np.array(turns, float).reshape(-1, playouts, plan.seats))
        batch = rows.batch(games.start)
        batch.prospects = prospects
        return batch

    def survey(self, plans: Sequence[Plan], seed: int) -> dict[str, Any]:
        if reason := self._game.secret_in_view(plans[0]):
            raise InputError(f"A player that learned {self._game.name} would be peeking: {reason}")
        return surveying.survey(plans, seed)

    def start(self, plan: Plan, seed: int, game: int) -> SteppedMatch:
        self._refuse_peeking(plan)
        return SteppedMatch(plan, seed, game)

    def check_views(self, plan: Plan, seed: int) -> str:
        return self._game.check_views(plan, seed)

    def check_names(self, plan: Plan, seed: int) -> str:
        return slips.check_names(plan, seed) if isinstance(self._game, PythonGame) else ""

    def lookalikes(self, plan: Plan, seed: int) -> Iterator[Lookalikes]:
        return iter(()) if self._game.cannot_redraw else self._game.lookalikes(plan, seed)

    def _refuse_peeking(self, plan: Plan) -> None:
        if any(spec.looks_ahead for spec in plan.chosen) and (reason := self._game.would_peek(plan)):
            raise InputError(f"A search cannot play {self._game.name} without peeking: {reason}")


def _played_on(position: Position, seating: Seating, worlds: int, number: int, stop: Stop) -> list[float]:
    """The shares of the win in one copy, with fresh chance. Seats take it in turns to have it redrawn for them."""
    seats, key = position.game.seats, branch(worlds, number)
    knower = number % len(seats)
    try:
        twin = seating.seat(position.imagined(knower, key), key)
        for seat in [knower] if position.kind.hides(position.game) else seats:
            policy, view, _ = position.players[seat]
            if view is not position:  # those that are given the position remember nothing
                twin.players[seat] = (*reseated((policy, view, None), twin, seat)[:2], twin.players[seat][2])
        twin.finish(stop)
    except (Exception, SystemExit) as error:
        raise ImaginedFault from error
    shares = twin.shares()
    twin.clear_away()
    return shares


def _load_tree() -> None:
    """Have the search's own kernels ready, so that workers do not each compile them."""
    tree = SearchTree(1, {"budget": 1})
    tree.begin(0, 2, -1, 0)
    tree.next_trial()
    tree.choose(0, 0, 2, -1, False)
    tree.back_up([0.0])
    tree.best()
