"""OpenSpiel games that look the same to a seat: a history is played again with an action changed, or two swapped."""

import functools
from collections.abc import Iterator
from random import Random
from typing import Any

from sim.engines.lookalikes import Facts, Lookalikes
from sim.engines.plan import Plan
from sim.engines.python.loop import Position, game_key
from sim.kit.python.rules import Context
from sim.kit.python.streams import branch

GAMES, STEPS, CHANGES, OPENING = 12, 300, 50, 12


def lookalikes(plan: Plan, seed: int) -> Iterator[Lookalikes]:
    kind: Any = plan.game
    chooser = Random(seed)
    for number in range(GAMES):
        position, stops = Position.new(plan, Context(game_key(seed, number), None)), list[Position]()
        while (seat := position.seat) is not None and not position.is_together and len(stops) < STEPS:
            stops.append(position.copy())
            position.play(seat, chooser.choice(position.legal(seat)))
        for _ in range(CHANGES if stops else 0):
            # An opening and an ending have rules of their own, such as passing cards and laying them off.
            one = chooser.choice([stops[-1], *chooser.choices(stops[:OPENING], k=2), *chooser.choices(stops, k=2)])
            other = one.copy()
            game: Any = other.game
            if (state := _changed(game.state, chooser)) is None or state.current_player() != game.seat:
                continue
            game.state, seat = state, game.seat  # a game need only redraw for the seat that decides
            if kind.knowledge(one.game, seat) == kind.knowledge(game, seat):
                imagine = functools.partial(_imagined, (one, other), seat)
                where = f"in game {number} of seed {seed}, turn {game.turn}"
                yield Lookalikes(seat, where, (_facts(one.game), _facts(game)), imagine)


def _changed(true: Any, chooser: Random) -> Any:
    """Another state with nearly the same history, or None if that history cannot be played."""
    history, state = true.history(), true.get_game().new_initial_state()
    drawn = [at for at, each in enumerate(true.full_history()) if each.player < 0]
    changed = chooser.randrange(len(history)) if history else -1
    if len(drawn) > 1 and chooser.random() < 0.6:
        one, other = chooser.sample(drawn, 2)
        history[one], history[other], changed = history[other], history[one], -1
    for at, action in enumerate(history):
        legal = [] if state.is_terminal() else state.legal_actions()
        if at == changed and len(legal) > 1:
            action = chooser.choice([each for each in legal if each != action])
        if action not in legal:
            return None
        state.apply_action(action)
    return state


def _imagined(positions: tuple[Position, Position], seat: int, which: int, key: int) -> Facts:
    return _facts(positions[which].imagined(seat, branch(0, key)).game)


def _facts(game: Any) -> Facts:
    """What each seat sees."""
    state, kind = game.state, game.state.get_game().get_type()
    if kind.provides_observation_tensor:
        sight = state.observation_tensor
    elif kind.provides_information_state_tensor:
        sight = state.information_state_tensor
    else:
        sight = state.information_state_string
    return {f"seat {seat}'s view": dict(enumerate(sight(seat))) for seat in game.seats}
