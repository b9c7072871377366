"""The check that every game must pass. `boardsim check` runs it with bounds checking on."""

import contextlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from sim.analysis.worlds import assumed_dials, world
from sim.kit.errors import GameError, InputError, PolicyError
from sim.kit.records import blank, fields_of
from sim.kit.state import PLAYING
from sim.kit.streams import Rng, key_of, open_stream
from sim.runner.columns import Batch
from sim.runner.engine import Engine
from sim.runner.plan import Plan
from sim.runner.position import Position
from sim.runner.registry import policies_of
from sim.runner.replay import event_texts, events_frame
from sim.runner.scenario import changed

SEED = 20
WORLDS = 8
STEPPED_GAMES, STEPS = 4, 400


class Failed(Exception):
    pass


@dataclass(frozen=True)
class Verdict:
    name: str
    passed: bool
    detail: str


class Conformance:
    def __init__(self, plan: Plan, games: int) -> None:
        self.plan, self.games = plan, games
        self.by_policy = [plan, *(changed(plan, {"policy": name}) for name in policies_of(plan.game))]
        # A policy that looks ahead plays thousands of games for each real one.
        self.quick = [each for each in self.by_policy if not any(spec.lookahead for spec in each.chosen)]

    def verdicts(self) -> Iterator[Verdict]:
        checks: dict[str, Callable[[], str]] = {
            "ends, with a legal move throughout, and stays in bounds": self.ends,
            "is reproducible": self.reproducible,
            "replays": self.replays,
            "keeps hidden things out of views": self.hides,
            "plays under other plausible dials": self.other_dials,
        }
        for name, check in checks.items():
            try:
                yield Verdict(name, True, check())
            except (Failed, GameError, PolicyError, IndexError, ValueError, ArithmeticError) as error:
                if isinstance(error, InputError) and "cannot be compiled" in str(error):
                    raise
                yield Verdict(name, False, str(error))

    def ends(self) -> str:
        counts = []
        for plan in self.quick:
            outcomes = Engine(plan).play(SEED, 0, self.games)["outcome"]
            counts.append((plan.policy_names, int((outcomes == len(plan.game.outcomes)).sum())))
        if counts[0][1] > self.games / 2:
            raise Failed(f"{counts[0][1]} of {self.games} games by {counts[0][0]} were truncated")
        return f"{self.games} games a policy; truncated: " + ", ".join(f"{name} {count}" for name, count in counts[1:])

    def reproducible(self) -> str:
        for plan in self.quick:
            whole = Engine(plan).play(SEED, 0, self.games)
            for first, count in (
                (0, 1),
                (self.games - 1, 1),
                (self.games // 2, self.games - self.games // 2),
            ):
                part = {name: values[first : first + count] for name, values in whole.items()}
                _same(part, Engine(plan).play(SEED, first, count), f"when {plan.policy_names} plays games apart")
        return "games are the same alone and in a batch"

    def replays(self) -> str:
        count, events = min(self.games, 20), 0
        for plan in self.quick:
            batch, entries = Engine(plan).play_logged(SEED, 0, count)
            _same(Engine(plan).play(SEED, 0, count), batch, "when events are noted")
            events_frame(plan, entries)
            events += len(event_texts(plan, entries[:2000]))
        if not events:
            raise Failed("no event was noted, so a replay would be empty")
        return "noting events changes no game"

    def hides(self) -> str:
        game, positions, changes = self.plan.game, 0, 0
        for position in self._positions():
            before = position.state.tobytes()
            legal, views = position.legal(), [position.view(seat) for seat in range(self.plan.seats)]
            if position.state.tobytes() != before:
                raise Failed("`legal` or `observe` changed the state")
            if len(set(legal)) < len(legal):
                raise Failed(f"an action is listed twice in {legal}")
            for seat, view in enumerate(views) if game.redraw else ():
                other = _redrawn(position, seat, positions)
                changes += other.tobytes() != before
                again = position.view(seat, other)
                if leaks := [name for name in fields_of(game.view) if view[name].tobytes() != again[name].tobytes()]:
                    raise Failed(f"seat {seat}'s view changes with what `redraw` says is hidden: {', '.join(leaks)}")
                if seat == position.state.seat and position.legal(other) != legal:
                    raise Failed(f"seat {seat}'s legal actions change with what `redraw` says is hidden")
            positions += 1
        if not game.redraw:
            return "the game has no `redraw`, so it declares that nothing is hidden"
        if not changes:
            raise Failed(f"`redraw` changed nothing in {positions} positions")
        return f"{positions} positions look the same with the hidden things redrawn"

    def _positions(self) -> Iterator[Position]:
        chooser = np.random.default_rng(SEED)
        for number in range(STEPPED_GAMES):
            position = Position(self.plan, SEED, number)
            for _ in range(STEPS):
                if position.state.outcome != PLAYING:
                    break
                if not (legal := position.legal()):
                    raise Failed(f"seat {position.state.seat} has no legal move in turn {position.state.turn}")
                yield position
                position.play(legal[chooser.integers(len(legal))])

    def other_dials(self) -> str:
        names, draws, played = assumed_dials(self.plan), np.random.default_rng(SEED), 0
        for _ in range(WORLDS):
            shares = dict(zip(names, draws.random(len(names)), strict=True))
            for plan in self.quick:
                with contextlib.suppress(InputError):  # a dial that the user set may rule a world out
                    Engine(world(plan, shares)).play(SEED, 0, max(1, self.games // WORLDS))
                    played += 1
        if not played:
            raise Failed("the game refuses every combination of the values that it calls plausible")
        return f"{played} combinations of assumed values and policies"


def _redrawn(position: Position, seat: int, number: int) -> Any:
    assert position.game.redraw
    other, rng = np.frombuffer(bytearray(position.state.tobytes()), position.state.dtype)[0], blank(Rng)
    other["log"] = 0
    open_stream(rng, key_of(number), key_of("redraw"))
    position.game.redraw(other, seat, rng)
    other["log"] = position.state["log"]
    return other


def _same(one: Batch, other: Batch, when: str) -> None:
    for name in one:
        if not np.array_equal(one[name], other[name], equal_nan=True):
            raise Failed(f'the column "{name}" differs {when}')
