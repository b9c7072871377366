"""Checking that views keep out whatever a game's `redraw` says is hidden, and finding games to test that on."""

import contextlib
import functools
import itertools
from collections.abc import Hashable, Iterator
from typing import Any

import numpy as np

from sim.engines.compiled.match import CompiledMatch
from sim.engines.compiled.program import Program
from sim.engines.lookalikes import Facts, Lookalikes
from sim.engines.plan import Plan
from sim.kit.compiled.state import MOST_SEATS
from sim.kit.compiled.streams import Rng, key_of, open_stream
from sim.kit.declaring.records import blank, fields_of
from sim.kit.errors import GameError, JobError

GAMES, STEPS = 4, 400
DEALS, FOLLOWED, PLAYED_ON = 24, 12, 200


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


def lookalikes(program: Program, plan: Plan, seed: int) -> Iterator[Lookalikes]:
    """Two deals that open alike, or one game that goes on with two sets of chance, while they look the same."""
    chooser = np.random.default_rng(seed)
    deals = [CompiledMatch(program, plan, seed, number) for number in range(DEALS)]
    for seat in range(plan.seats):
        alike: dict[bytes, list[CompiledMatch]] = {}
        for match in deals:
            alike.setdefault(match.view(seat).tobytes(), []).append(match)
        pairs = [pair for group in alike.values() for pair in itertools.pairwise(group)]
        for one, other in pairs[:: 1 + len(pairs) // 8]:
            yield from _followed(program, one.copy(), other.copy(), [seat], chooser)
    for number, match in enumerate(_positions(program, plan, seed)):
        if number < FOLLOWED or number % FOLLOWED == 0:
            other = match.copy()
            other.chance.base.view(np.uint8)[:] = deals[GAMES + number % (DEALS - GAMES)].chance.base.view(np.uint8)
            yield from _followed(program, match.copy(), other, list(range(plan.seats)), chooser)


def _followed(
    program: Program, one: CompiledMatch, other: CompiledMatch, seats: list[int], chooser: np.random.Generator
) -> Iterator[Lookalikes]:
    for step in range(FOLLOWED):
        if one.over or other.seat != one.seat or other.legal != (legal := one.legal):
            return
        if not (seats := [seat for seat in seats if one.view(seat).tobytes() == other.view(seat).tobytes()]):
            return
        if step in (0, 1, FOLLOWED - 1) and (truths := (_facts(one), _facts(other)))[0] != truths[1]:
            seat = seats[chooser.integers(len(seats))]
            imagine = functools.partial(_imagined, program, (one, other), seat)
            matters = functools.partial(_matters, program, one, other, seat)
            yield Lookalikes(seat, f"in game {one._game}, turn {one.state.turn}", truths, imagine, matters)
        move = legal[chooser.integers(len(legal))]
        one.play(move)
        other.play(move)


def _facts(match: CompiledMatch) -> Facts:
    names = [name for name in match.state.dtype.names if name not in ("log", "setup")]
    return {f"state.{name}": _details(np.asarray(match.state[name])) for name in names}


def _details(values: Any) -> dict[Hashable, Hashable]:
    if values.dtype.names:
        return {(name, at): each for name in values.dtype.names for at, each in _details(values[name]).items()}
    return dict(enumerate(values.ravel().tolist()))


def _imagined(program: Program, matches: tuple[CompiledMatch, ...], seat: int, which: int, key: int) -> Facts:
    state = matches[which].state.base.view(np.uint8)
    before = state.copy()
    if program.game.redraw:
        _redraw(program, matches[which], seat, key)
    facts = _facts(matches[which])
    state[:] = before
    return facts


def _matters(program: Program, one: CompiledMatch, other: CompiledMatch, seat: int, name: str) -> bool:
    """Whether the seat's imagined games go two ways, both from the two games and with only this field exchanged."""
    field, found = name.removeprefix("state."), set[int]()
    for key in range(8):
        first, second, mixed = one.copy(), other.copy(), one.copy()
        second.chance.base.view(np.uint8)[:] = first.chance.base.view(np.uint8)
        for match in (first, second, mixed) if program.game.redraw else ():
            _redraw(program, match, seat, key)
        mixed.state[field] = second.state[field]
        with contextlib.suppress(JobError):  # the field may not fit the rest
            future = _future(first, seat, key)
            found.update(way for way, match in enumerate((second, mixed)) if _future(match, seat, key) != future)
        if len(found) == 2:
            return True
    return False


def _future(match: CompiledMatch, seat: int, key: int) -> Hashable:
    """The seat's next choices, and the payoffs, if everyone plays at random."""
    choosers, choices = [np.random.default_rng([key, each]) for each in range(MOST_SEATS)], []
    for _ in range(PLAYED_ON):
        if (mover := match.seat) is None:
            break
        legal = match.legal
        choices += [(legal, match.view(seat).tobytes())] * (mover == seat)
        match.play(legal[choosers[mover].integers(len(legal))])
    return tuple(choices[:FOLLOWED]), match.payoffs
