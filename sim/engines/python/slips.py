"""Attributes of a `kit.Rules` game that look as if boardsim read them, though it does not, and chance of its own."""

import contextlib
import random
import re
from collections.abc import Iterator, Sized
from typing import Any

import numpy as np

from sim.engines.plan import Plan
from sim.engines.python.loop import Position, game_key
from sim.engines.python.mistakes import blamed
from sim.engines.python.players import Seating, at_random
from sim.kit._runtime.interrupts import Stop
from sim.kit.errors import GameError
from sim.kit.phrases import counted
from sim.kit.python.rules import Context
from sim.kit.python.streams import Stream, StreamRandom

GAMES = 20
PLAYER_COUNT = re.compile(r"(n|nb|no|num|number|total)_?(of_?)?(players|seats)|(player|seat)s?_?count", re.IGNORECASE)


def check_names(plan: Plan, seed: int) -> str:
    """Raise GameError for the first such slip. Otherwise say what was tried."""
    ended = []
    for number in range(GAMES):
        key, position = game_key(seed, number), None
        try:
            position = Position.new(plan, Context(key, None))
            if any(spec.looks_ahead for spec in plan.chosen):
                position.players = {seat: (at_random, position, Stream(key, "check")) for seat in range(plan.seats)}
            else:
                Seating(plan, Stop()).seat(position, key)
            position.finish(Stop())
        except (Exception, SystemExit) as error:
            raise blamed(error, plan, seed, number, position, None) from error
        for slip in (*_player_counts(plan, position.game), *_generators(position.game)):
            raise GameError(slip)
        ended.append(position.game)
    if not any(game._context.winners for game in ended):
        for name in ("winner", "winners"):
            if any(vars(game).get(name) not in (None, -1, [], (), "") for game in ended):
                raise GameError(
                    f"self.{name} is set, but all {GAMES} games count as won by nobody. Say who won with "
                    f"self.end(winner=self.{name})."
                )
    return f"{counted(plan.seats, 'seat')}, winners from self.end, and no generator of its own"


def _player_counts(plan: Plan, game: Any) -> Iterator[str]:
    has_dial = "players" in plan.values
    for name in dir(game):
        if name == "players" or PLAYER_COUNT.fullmatch(name.strip("_")):
            value = getattr(game, name)
            count = len(value) if isinstance(value, Sized) and not has_dial else value
            # A dial of such a name is wrong even at 2, since setting it seats nobody.
            if type(count) is int and (count != plan.seats or (name in plan.values and not has_dial)):
                yield (
                    f"self.{name} says that {count} play, but the game has {plan.seats} seats, whatever that says. "
                    f"Write players = {count} in the class, and read self.players or self.seats."
                )
    if len(game.seats) != plan.seats:
        yield f"self.seats is changed, which seats nobody. Write players = {len(game.seats)} in the class."


def _generators(game: Any) -> Iterator[str]:
    for name, value in vars(game).items():
        items = value.values() if isinstance(value, dict) else value if isinstance(value, list | tuple) else [value]
        parts = [part for item in items for part in (item, *getattr(item, "__dict__", {}).values())]
        for part in parts:
            with contextlib.suppress(AttributeError):
                part = part.__self__  # a method of one
            own = isinstance(part, random.Random | np.random.Generator | np.random.RandomState)
            if own and not isinstance(part, StreamRandom):
                yield (
                    f"self.{name} has a generator of its own, which the seed of a run does not govern and whose next "
                    'draws a search would know. Use a kit.Die, a kit.Deck or self.chance("name").'
                )
