"""The `boardsim` command. Commands import what they need as they run, so that `--help` is instant."""

import contextlib
import importlib
import io
import os
import pkgutil
import sys
from typing import Any

import typer
from typer.core import TyperCommand

from sim.cli import commands
from sim.cli.terminal import only_json, say, saying_what_was_read

BAD_INPUT, FAILED, INTERRUPTED = 2, 1, 130


class Command(TyperCommand):
    """Refuses an option that is given twice, where the parser would drop the first in silence."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _, _, given = self.make_parser(ctx).parse_args(list(args))
        for option in given:
            if given.count(option) > 1 and not option.multiple:
                from sim.kit.errors import InputError

                raise InputError(f"{option.opts[0]} is given more than once. Keep one.")
        return super().parse_args(ctx, args)

    def invoke(self, ctx: Any) -> Any:
        with saying_what_was_read(), only_json() if ctx.params.get("as_json") else contextlib.nullcontext():
            try:
                return super().invoke(ctx)
            except KeyboardInterrupt as interrupt:
                for note in getattr(interrupt, "__notes__", ()):  # where the rules were
                    say(note, error=True)
                raise


app = typer.Typer(
    help="Monte Carlo balance analysis for board games. "
    "Exit status: 0 done, 1 the job failed, 2 bad input, 3 a balance target was missed.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for module in pkgutil.iter_modules(commands.__path__):
    for command in importlib.import_module(f"{commands.__name__}.{module.name}").COMMANDS:
        app.command(cls=Command)(command)


def _leave_interrupted() -> None:
    """Python's usual exit would pull libraries from under a thread that is still compiling or playing."""
    interrupts = sys.modules.get("sim.kit._runtime.interrupts")
    if interrupts and interrupts.work_left_behind():
        os._exit(INTERRUPTED)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # cron's locale may not hold a card's name
    try:
        app()
    except SystemExit as leaving:
        if leaving.code == INTERRUPTED:
            _leave_interrupted()
        raise
    except MemoryError:
        say("boardsim: out of memory. Ask for fewer games, cells or jobs, or raise the limit.", error=True)
        sys.exit(FAILED)
    except (ValueError, RuntimeError, OSError) as error:
        from sim.kit.errors import InputError, JobError

        if not isinstance(error, InputError | JobError | OSError):
            raise
        with contextlib.suppress(OSError):
            say(f"boardsim: {error}", error=True)
        sys.exit(BAD_INPUT if isinstance(error, InputError) else FAILED)
