"""The command that asks whether a game stays exciting."""

from typing import Annotated

import sim
from sim.cli.asking import Ask, asking, main_table
from sim.cli.options import Subject, option


@asking("metric")
def drama(
    ask: Ask,
    subject: Subject,
    playouts: Annotated[int | None, option("--playouts", "N", "Copies played on from each turn.")] = None,
) -> None:
    """Is it exciting to the end? Lead changes, comebacks and close finishes."""
    ask.answer(sim.drama, ask.scenario(subject), playouts=playouts, show=main_table)


COMMANDS = (drama,)
