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
    name: Annotated[str | None, option("--name", "HEADING", "Its column of names.")] = None,
    copies: Annotated[str | None, option("--copies", "HEADING", "Its column that says how many of each.")] = None,
    cost: Annotated[str | None, option("--cost", "HEADING", "Its column of costs.")] = None,
    points: Annotated[str | None, option("--points", "HEADING", "Its column of points.")] = None,
) -> None:
    """Write a working card-and-dice game to make your own. It never overwrites a file."""
    from sim.cli.starter import starter, write

    chosen = {"name": name, "copies": copies, "cost": cost, "points": points}
    made = starter(folder.resolve().name, cards, **{role: heading for role, heading in chosen.items() if heading})
    write(folder, made.files)
    for caution in made.cautions:
        say(caution)
    say(f"Wrote {', '.join(made.files)} in {folder}.")
    for remark in made.remarks:
        say(remark)
    say(f"Edit cards.csv, then rank the cards: {command_line('boardsim', 'components', folder / 'scenario.toml')}")


COMMANDS = (new,)
