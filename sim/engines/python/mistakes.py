"""Wording a mistake in a user's rules or policy: their own line, the game, and how to see it again."""

import multiprocessing
import sys
import traceback
from collections.abc import Sequence
from typing import Any

from sim.engines.plan import Plan
from sim.engines.python.loop import BrokenRule, PolicyFault, Position
from sim.inputs.dials import brief
from sim.inputs.portable import command_line
from sim.kit._runtime.modules import is_users, line_at
from sim.kit.declaring.rows import Rows
from sim.kit.errors import GameError, InputError, JobError, PolicyError, did_you_mean
from sim.kit.python.cards import Card
from sim.kit.python.pieces import Pile
from sim.kit.python.rules import Entry

EVENTS_SHOWN = 30


class ImaginedFault(Exception):
    """Its cause went wrong in an imagined game."""


def _hint(error: BaseException) -> str:
    """What a card or a pile has, in place of an attribute that it has not."""
    owner: Any = error.obj if isinstance(error, AttributeError) else None
    if isinstance(owner, Card):
        columns = getattr(owner, "_fields", ())
        return f".{did_you_mean(getattr(error, 'name', ''), columns)} Its columns are: {', '.join(columns)}."
    if isinstance(owner, Pile):
        return ". Cards leave by play(card) or discard(card), and come by draw(deck), take(card, pile) or add(card)."
    return ""


def own_lines(error: BaseException) -> list[str]:
    """The last few lines of the user's that led to an error, innermost first."""
    own = [(frame, line) for frame, line in traceback.walk_tb(error.__traceback__) if is_users(frame)]
    return [f"  at {line_at(*place)}" for place in own[:-4:-1]]


def blamed(
    error: BaseException, plan: Plan, seed: int, number: int, position: Position | None, log: Sequence[Entry] | None
) -> JobError | InputError:
    """The error to raise from the one that play raised."""
    seat, imagined = None, False
    while isinstance(error, PolicyFault | ImaginedFault) and error.__cause__:
        seat, imagined = getattr(error, "seat", None), imagined or isinstance(error, ImaginedFault)
        error = error.__cause__
    if isinstance(error, InputError):
        return error
    if isinstance(error, PolicyFault):
        seat, what = error.seat, error.what
    elif isinstance(error, SystemExit):
        what = "called sys.exit(), which would stop the whole run. A game ends with self.end(...)."
    else:
        what = str(error) if isinstance(error, BrokenRule) else f"raised {type(error).__name__}: {error}{_hint(error)}"
    where = f"in game {number} of seed {seed}, " + (f"turn {position.game.turn}" if position else "during setup")
    if imagined:
        where += ", in a game imagined from there"
    if seat is None:
        lines = [f"The rules of {plan.game.name}, {where}, {what}"]
    else:
        spec = plan.policies[seat]
        lines = [f'Policy "{((imagined and spec.rollout) or spec).short}", {where}, seat {seat}, {what}']
    lines += own_lines(error)
    if log:
        lines.append("What led up to it:")
        lines += [
            f"  Turn {turn}: {text if who is None else f'seat {who} {text}'}"
            for turn, who, _, text, _ in log[-EVENTS_SHOWN:]
        ]
    else:
        lines.append(_how_to_replay(plan, seed, number))
    return (GameError if seat is None else PolicyError)("\n".join(lines))


def note_interruption(interrupt: KeyboardInterrupt, seed: int, number: int, position: Position | None) -> None:
    """Say where Ctrl-C found the rules. A worker is about to be ended, so it says so itself."""
    when = f"turn {position.game.turn}" if position else "during setup"
    note = "\n".join([f"Stopped in game {number} of seed {seed}, {when}", *own_lines(interrupt)])
    interrupt.add_note(note)
    if multiprocessing.parent_process():
        print(note, file=sys.stderr, flush=True)


def _how_to_replay(plan: Plan, seed: int, number: int) -> str:
    stepping = f"scenario.start(seed={seed}, game={number})"
    settings = {name: value.file if isinstance(value, Rows) else brief(value) for name, value in plan.given.items()}
    if not (plan.game.home.file or plan.installed) or not all([*settings.values(), *(p.named for p in plan.chosen)]):
        under = ", ".join(f"{name}={brief(value)}" for name, value in plan.given.items())
        return f"To step through it: {stepping}" + (f", with {under}." if under else "")
    words = ["boardsim", "replay", plan.reference, str(number), "--seed", str(seed)]
    for name, value in settings.items():
        words += ["--set", f"{name}={plan.given[name] if isinstance(plan.given[name], float) else value}"]
    for spec in plan.chosen:
        words += ["--policy", str(spec)]
    return f"To replay it: {command_line(*words)}\nTo step through it: {stepping}"
