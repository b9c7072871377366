"""Checking that views keep out whatever a game's `redraw` says is hidden."""

from collections.abc import Iterator

import numpy as np

from sim.engines.compiled.match import CompiledMatch
from sim.engines.compiled.program import Program
from sim.engines.plan import Plan
from sim.kit.compiled.streams import Rng, key_of, open_stream
from sim.kit.declaring.records import blank, fields_of
from sim.kit.errors import GameError

GAMES, STEPS = 4, 400


def check_views(program: Program, plan: Plan, seed: int) -> str:
    game, positions, changes = program.game, 0, 0
    for match in _positions(program, plan, seed):
        state = match.state.base.view(np.uint8)
        before = state.copy()
        legal, views = match.legal, [match.view(seat) for seat in range(plan.seats)]
        if not np.array_equal(state, before):
            raise GameError("`legal` or `observe` changed the state")
        if len(set(legal)) < len(legal):
            raise GameError(f"an action is listed twice in {legal}")
        for seat, view in enumerate(views) if game.redraw else ():
            _redraw(program, match, seat, positions)
            changes += not np.array_equal(state, before)
            again = match.view(seat)
            if leaks := [name for name in fields_of(game.view) if view[name].tobytes() != again[name].tobytes()]:
                raise GameError(f"seat {seat}'s view changes with what `redraw` says is hidden: {', '.join(leaks)}")
            if seat == match.seat and match.legal != legal:
                raise GameError(f"seat {seat}'s legal actions change with what `redraw` says is hidden")
            state[:] = before
        positions += 1
    if not game.redraw:
        return "the game has no `redraw`, so it declares that nothing is hidden"
    if not changes:
        raise GameError(f"`redraw` changed nothing in {positions} positions")
    return f"{positions} positions look the same with the hidden things redrawn"


def _positions(program: Program, plan: Plan, seed: int) -> Iterator[CompiledMatch]:
    chooser = np.random.default_rng(seed)
    for number in range(GAMES):
        match = CompiledMatch(program, plan, seed, number)
        for _ in range(STEPS):
            if match.over:
                break
            if not (legal := match.legal):
                raise GameError(f"seat {match.seat} has no legal move in turn {match.state.turn}")
            yield match
            match.play(legal[chooser.integers(len(legal))])


def _redraw(program: Program, match: CompiledMatch, seat: int, number: int) -> None:
    assert program.game.redraw
    rng, log, match.state.log = blank(Rng), match.state.log, 0
    open_stream(rng, key_of(number), key_of("redraw"))
    program.rule(program.game.redraw)(match.state, seat, rng)
    match.state.log = log
