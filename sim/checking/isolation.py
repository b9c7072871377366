"""Checking that games in Python depend only on their seed: on no global chance, earlier game or order of hashing."""

import contextlib
import os
import pickle
import random
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from types import FrameType, FunctionType, ModuleType
from typing import Any
from unittest import mock

import numpy as np

from sim.engines.choosing import engine_for
from sim.engines.plan import Plan
from sim.execution.packing import Packer
from sim.kit._runtime.fingerprint import digest
from sim.kit._runtime.interrupts import Stop
from sim.kit._runtime.modules import is_users, line_at
from sim.kit.errors import GameError, InputError

HASH_SEEDS = ("1", "2", "3", "4")  # a set of two names has the same order in all of them and here 1 time in 16
MOST_LINES = 3_000_000  # of the user's, in one call of the rules
HOW_TO_DRAW = 'Draw from a kit.Die, a kit.Deck or self.chance("name") in rules, and from `rng` in a policy.'
RULES = ("setup", "legal", "play", "play_together")


class Endless(GameError):
    """A turn or a move never ends."""


class _Runaway(BaseException):
    """Raised inside the rules, whose `except Exception` must not catch it."""


def _played(plans: Sequence[Plan], seed: int, games: range) -> list[tuple[int, str]]:
    """The number of each game, and a digest of its row and events."""
    digests = []
    with Stop() as stop:
        for plan in plans:
            batch = engine_for(plan.game).play(plan, seed, games, stop, events=True)
            assert batch.events
            frame = batch.events.frame(text=True)
            texts = frame["text"].groupby(frame["game"]).agg("\n".join)
            digests += [
                (number, digest(texts.get(number, ""), *(column[place] for column in batch.values())))
                for place, number in enumerate(games)
            ]
    return digests


@contextlib.contextmanager
def _tracing(on_line: Callable[[FrameType], None]) -> Iterator[None]:
    users: dict[object, bool] = {}

    def trace(frame: FrameType, event: str, _argument: object) -> Any:
        if event == "call":
            if frame.f_code not in users:
                users[frame.f_code] = is_users(frame)
            if not users[frame.f_code]:
                return None
        on_line(frame)
        return trace

    before = sys.gettrace()
    sys.settrace(trace)
    try:
        yield
    finally:
        sys.settrace(before)


def _global_chance() -> object:
    legacy: Any = np.random.get_state()
    return random.getstate(), legacy[1].tobytes(), legacy[2:]


class Isolation:
    """Make it before anything else plays the plans, so that it sees their code untouched."""

    def __init__(self, plans: Sequence[Plan], seed: int, games: int) -> None:
        self._plans, self._seed, self._games = plans, seed, range(games)

    def check(self) -> str:
        """Raise GameError with the cause, or say what was tried."""
        try:
            parcel = Packer().pack((self._plans, self._seed, self._games), self._plans)
        except InputError:
            parcel = None
        chance, watch, count = _global_chance(), _Watch(), len(self._plans)
        try:
            with _tracing(watch.notice):
                self._plans = [plan for plan in self._plans if self._turns_end(plan)]
                first = _played(self._plans, self._seed, self._games)
        except _Runaway as runaway:
            raise Endless(f"a move never ends. After {MOST_LINES:,} lines it was at {runaway}") from None
        if parcel and len(self._plans) < count:
            parcel = Packer().pack((self._plans, self._seed, self._games), self._plans)
        if _global_chance() != chance:
            raise GameError(f"the global `random` or `numpy.random` is used{self._line_that_draws()}. {HOW_TO_DRAW}")
        if number := _first_difference(first, _played(self._plans, self._seed, self._games)):
            raise GameError(f"game {number} goes another way when it is played again. {watch.what_is_kept()}")
        self._refuse_fixed_seeds()
        if parcel is None:
            return "no global chance and no state shared between games. Its code cannot be sent to another process"
        for hash_seed in HASH_SEEDS:
            if number := _first_difference(first, _played_in_subprocess(parcel, hash_seed)):
                raise GameError(
                    f"game {number} goes another way in another process, most likely because an order depends on "
                    "hashing. Loop over sorted(a_set), or use a list or a dict, and do not use hash() or id()."
                )
        return "no global chance, no state shared between games, and no order that depends on hashing"

    def _turns_end(self, plan: Plan) -> bool:
        """Whether any of a plan's first games gets past each turn. If not, its events would fill the memory."""
        with Stop() as stop:
            for number in range(3):
                row = engine_for(plan.game).play(plan, self._seed, range(number, number + 1), stop)
                if row["outcome"][0] < len(plan.game.endings) or (turn := row["turns"][0]) >= plan.values["max_turns"]:
                    return True
        if plan is self._plans[0]:
            raise Endless(
                f"turn {turn} never ends when {plan.policy_names} plays: game {number} of seed {self._seed} was "
                "stopped after thousands of decisions in it. Do the rules go on to the next turn, as with "
                "self.next_turn(), and end the game?"
            )
        return False

    def _refuse_fixed_seeds(self) -> None:
        """A generator that the user's code seeds alike in every game gives them all the same luck."""
        seeded: list[set[str]] = []

        def noting(real: Any, place: int) -> Any:
            def call(*arguments: Any, **named: Any) -> Any:
                frame = sys._getframe(1)
                frame = frame.f_back or frame if frame.f_code is random.Random.__init__.__code__ else frame
                if is_users(frame) and (seed := [*arguments[place:], *named.values()]) and seed[0] is not None:
                    seeded[-1].add(f"{line_at(frame, frame.f_lineno)}\n{seed[0]!r}")
                return real(*arguments, **named)

            return call

        with (
            mock.patch.object(random.Random, "seed", noting(random.Random.seed, 1)),
            mock.patch.object(np.random, "default_rng", noting(np.random.default_rng, 0)),
            Stop() as stop,
        ):
            for number in range(8):
                seeded.append(set())
                engine_for(self._plans[0].game).play(self._plans[0], self._seed, range(number, number + 1), stop)
        if always := set.intersection(*seeded):
            line = min(always).splitlines()[0]
            raise GameError(f"every game gets the same luck from a generator of your own, at {line}. {HOW_TO_DRAW}")

    def _line_that_draws(self) -> str:
        for plan in self._plans:
            for number in self._games:
                before = _global_chance()
                _played([plan], self._seed, range(number, number + 1))
                if _global_chance() != before:
                    return self._traced_draw(plan, number)
        return ""

    def _traced_draw(self, plan: Plan, number: int) -> str:
        before, lines = _global_chance(), list[tuple[FrameType, int]]()

        def watch(frame: FrameType) -> None:
            if _global_chance() == before:
                lines[:] = [(frame, frame.f_lineno)]

        with _tracing(watch):
            _played([plan], self._seed, range(number, number + 1))
        return f" at {line_at(*lines[0])}" if lines else ""


class _Watch:
    """The globals, class attributes and default arguments of the user's code, as they were when it first ran.

    It also stops a call of the rules that runs on for ever.
    """

    def __init__(self) -> None:
        self._spaces: dict[int, dict[str, Any]] = {}
        self._before: dict[str, str] = {}
        self._frame: FrameType | None = None  # the outermost of the user's
        self._lines = 0  # run since that was called

    def notice(self, frame: FrameType) -> None:
        self._lines += 1
        if frame is not self._frame and not self._is_within(frame):
            self._frame, self._lines = frame, 0
        if self._lines > MOST_LINES and self._frame and self._frame.f_code.co_name in RULES:
            raise _Runaway(line_at(frame, frame.f_lineno))
        if id(frame.f_globals) not in self._spaces:
            self._spaces[id(frame.f_globals)] = frame.f_globals
            self._before |= _contents([frame.f_globals])

    def _is_within(self, frame: FrameType | None) -> bool:
        while frame is not None and frame is not self._frame:
            frame = frame.f_back
        return frame is not None

    def what_is_kept(self) -> str:
        now = _contents(list(self._spaces.values()))
        if names := [name for name in now if self._before.get(name) != now[name]]:
            return f"State is shared between games through {', '.join(names)}. Keep it on self, and make it in setup."
        return (
            "Either state is shared between games, or there is chance from elsewhere, such as the clock or a "
            "generator of your own."
        )


def _contents(spaces: Sequence[dict[str, Any]]) -> dict[str, str]:
    found: dict[str, Any] = {}
    for space in spaces:
        for name, value in list(space.items()):
            if isinstance(value, type) and value.__module__ == space.get("__name__"):
                found |= {f"{name}.{part}": each for part, each in vars(value).items() if not part.startswith("__")}
            elif not name.startswith("__") and not isinstance(value, ModuleType):
                found[name] = value
    return {
        name: repr(value.__defaults__ if isinstance(value, FunctionType) else (value, getattr(value, "__dict__", 0)))
        for name, value in found.items()
    }


def _first_difference(one: Sequence[tuple[int, str]], other: Sequence[tuple[int, str]]) -> str:
    return next((str(mine[0]) for mine, theirs in zip(one, other, strict=True) if mine != theirs), "")


def _played_in_subprocess(parcel: object, hash_seed: str) -> list[tuple[int, str]]:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "games"
        file.write_bytes(pickle.dumps(parcel))
        command = [sys.executable, "-P", "-m", __name__, str(file)]
        done = subprocess.run(command, env=os.environ | {"PYTHONHASHSEED": hash_seed}, capture_output=True, text=True)
        if done.returncode:
            raise GameError(f"it fails in another process: {done.stderr.strip().rpartition('Error: ')[2]}")
        digests: list[tuple[int, str]] = pickle.loads(file.read_bytes())
        return digests


if __name__ == "__main__":
    _file = Path(sys.argv[1])
    _file.write_bytes(pickle.dumps(_played(*pickle.loads(_file.read_bytes()).open())))
