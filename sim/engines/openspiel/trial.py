"""Trying a game's parameters in another process first, since OpenSpiel meets some with a crash and not an error.

That process runs this file as a script, which therefore imports nothing of boardsim's.
"""

import atexit
import contextlib
import functools
import json
import os
import random
import subprocess
import sys
import threading
from typing import Any

GAMES, STEPS = 3, 2000
CRASH = "it crashes on them. Check that they suit one another, and that a list has a value for each seat or round."

_lock = threading.Lock()


@functools.cache
def _process() -> "subprocess.Popen[str]":
    pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    process = subprocess.Popen([sys.executable, "-P", __file__], text=True, **pipes)
    atexit.register(_end, process)
    return process


def _end(process: "subprocess.Popen[str]") -> None:
    process.kill()
    process.communicate()


@functools.lru_cache(maxsize=4096)
def fault_in(name: str, parameters: tuple[tuple[str, Any], ...], *, playing: bool) -> str:
    """Why OpenSpiel cannot load the game or, if `playing`, crashes in a few random games. Empty if all is well."""
    with _lock:
        process, answer = _process(), ""
        assert process.stdin
        assert process.stdout
        try:
            with contextlib.suppress(OSError):
                print(json.dumps([name, dict(parameters), playing]), file=process.stdin, flush=True)
                answer = process.stdout.readline()
        finally:
            if not answer:
                atexit.unregister(_end)
                _process.cache_clear()
                _end(process)
    return str(json.loads(answer)) if answer else CRASH


def _play(game: Any) -> None:
    chooser, kind = random.Random(0), game.get_type()
    for _ in range(GAMES):
        state = game.new_initial_state()
        for _ in range(STEPS):
            if state.is_terminal():
                state.returns()
                break
            if state.is_simultaneous_node():
                seats = range(game.num_players())
                state.apply_actions([chooser.choice(state.legal_actions(seat) or [0]) for seat in seats])
                continue
            if not state.is_chance_node() and kind.provides_observation_string:
                state.observation_string(state.current_player())
            state.apply_action(chooser.choice(state.legal_actions()))


def _serve() -> None:
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # OpenSpiel prints too
    import pyspiel

    for line in sys.stdin:
        name, parameters, playing = json.loads(line)
        try:
            game, fault = pyspiel.load_game(name, parameters), ""
            game.new_initial_state()
        except Exception as error:
            fault = str(error) or type(error).__name__
        if playing and not fault:
            with contextlib.suppress(Exception):  # an error in play is worded where it is met
                _play(game)
        print(json.dumps(fault), file=answers, flush=True)


if __name__ == "__main__":
    _serve()
