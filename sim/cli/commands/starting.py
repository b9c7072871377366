"""The command that starts a game of one's own."""

from pathlib import Path
from typing import Annotated

import typer

from sim.cli.options import option
from sim.cli.terminal import say
from sim.inputs.portable import command_line


def new(
    folder: Annotated[Path, typer.Argument(metavar="DIR")],
    cards: Annotated[str | None, option("--cards", "FILE", "Start from your own sheet of cards.")] = None,
) -> None:
    """Write a working card-and-dice game to make your own. It never overwrites a file."""
    from sim.cli.starter import starter, write

    made = starter(folder.resolve().name, cards)
    write(folder, made.files)
    say(f"Wrote {', '.join(made.files)} in {folder}.")
    for remark in made.remarks:
        say(remark)
    say(f"Edit cards.csv, then rank the cards: {command_line('boardsim', 'components', folder / 'scenario.toml')}")


COMMANDS = (new,)
