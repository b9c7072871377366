"""The `boardsim` command. Commands import what they need as they run, so that `--help` is instant."""

import contextlib
import io
import sys

import typer

from sim.cli import analyses, playing, reports
from sim.cli.terminal import say

BAD_INPUT, FAILED = 2, 1

app = typer.Typer(
    help="Monte Carlo balance analysis for board games. "
    "Exit status: 0 done, 1 the job failed, 2 bad input, 3 a balance target was missed.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for command in (*playing.COMMANDS, *analyses.COMMANDS, *reports.COMMANDS):
    app.command()(command)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # cron's locale may not hold a card's name
    try:
        app()
    except (ValueError, RuntimeError, OSError) as error:
        from sim.kit.errors import InputError, JobError

        if not isinstance(error, InputError | JobError | OSError):
            raise
        with contextlib.suppress(OSError):
            say(f"boardsim: {error}", error=True)
        sys.exit(BAD_INPUT if isinstance(error, InputError) else FAILED)
