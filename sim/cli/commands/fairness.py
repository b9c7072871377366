"""The commands that ask what decides a game besides skill."""

from typing import Annotated

import typer

import sim
from sim.cli.asking import Ask, asking
from sim.cli.commands.comparing import grid_from
from sim.cli.options import Subject, option


@asking()
def luck(
    ask: Ask,
    subject: Subject,
    weaker: Annotated[
        str | None, option("--weaker", "POLICY", "By default random, or a learned player at half its skill.")
    ] = None,
) -> None:
    """How much is luck? Find each deck's and die's share of the result, and the worst setups."""
    ask.answer(sim.luck, ask.scenario(subject), weaker=weaker)


@asking()
def matchups(
    ask: Ask,
    subject: Subject,
    dial: Annotated[str, typer.Argument(metavar="DIAL", help="One with a value for each seat, such as a faction.")],
    entrants: Annotated[
        list[str] | None, typer.Argument(metavar="[ENTRANT]...", help="By default, all that the dial has.")
    ] = None,
    across: Annotated[list[str] | None, option("--across", "DIAL=A,B", "Play at each of these values.")] = None,
) -> None:
    """Are the factions even? Play every line-up in every rotation of the seats."""
    settings = grid_from(across, "--across")
    ask.answer(sim.matchups, ask.scenario(subject), dial, entrants=entrants or None, across=settings or None)


COMMANDS = (luck, matchups)
