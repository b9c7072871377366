"""A few games with bounds checked, before a user's kernels run at full speed where a stray index goes unnoticed."""

import time
from dataclasses import replace

from sim.engines.compiled import playing
from sim.engines.compiled.program import Program
from sim.engines.plan import Plan, PolicySpec
from sim.inputs.portable import command_line
from sim.kit._runtime.interrupts import Stop
from sim.kit._runtime.numba.compiling import INTERPRETED, is_kernel
from sim.kit._runtime.numba.crashes import on_crash_say
from sim.kit.compiled.actions import random
from sim.kit.errors import JobError

GAMES_FOR_NEW_CODE, GAMES_FOR_NEW_DIALS = 4096, 16
MOST_SECONDS = 0.2

_tried: dict[tuple[int, ...], set[int]] = {}
"""For the addresses of some code, the hashes of the setups that it has played."""


def has_users_kernels(program: Program, plan: Plan) -> bool:
    return not INTERPRETED and not program.is_own(plan)


def try_out(program: Program, plan: Plan, seed: int, stop: Stop) -> None:
    """Raise the first error that the checked `program` meets and that the run must not go on from."""
    # A Python policy may count its calls, or be slow, so chance plays for it.
    stand_in = PolicySpec("random", random)
    trial = replace(plan, chosen=tuple(spec if is_kernel(spec.target) else stand_in for spec in plan.chosen))
    setups, setup = _tried.setdefault(program.load(trial), set()), hash((plan.setup, plan.seats, plan.policy_names))
    if setup in setups:
        return
    wanted, deadline = GAMES_FOR_NEW_DIALS if setups else GAMES_FOR_NEW_CODE, time.monotonic() + MOST_SECONDS
    games = range(1)
    try:
        while games:
            playing.play(program, trial, seed, games, stop)
            games = range(games.stop, min(wanted, 4 * games.stop) if time.monotonic() < deadline else 0)
    except JobError as error:
        # The run itself reports any other fault, if it gets as far as that game.
        if isinstance(error.__cause__, IndexError):
            raise
    setups.add(setup)


def point_crashes_to_check(plan: Plan) -> None:
    """Make a crash of this process say what to do."""
    named = plan.installed or plan.game.home.file
    words = ["boardsim", "check", plan.reference if named else "GAME.py"]
    if any(spec.file for spec in plan.chosen):
        words += [word for spec in plan.chosen for word in ("--policy", str(spec))]
    on_crash_say(
        "boardsim: crashed after playing compiled code of yours, most likely from an index past the end of an array. "
        f"To find the line, run: {command_line(*words)} --games 100000"
    )
