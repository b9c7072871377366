"""The commands that look for stronger play."""

from pathlib import Path
from typing import Annotated, Any

import typer

import sim
from sim.cli.asking import Ask, SavedScenario, as_text, asking, flat, main_table
from sim.cli.commands.comparing import grid_from
from sim.cli.options import Subject, option, pairs, ranges


def _across(typed: list[str] | None) -> dict[str, list[str]]:
    """Values that hold commas themselves, such as parties, are parted by | instead."""
    given = pairs(typed, "--across")
    return {key: [part.strip() for part in text.split("|" if "|" in text else ",")] for key, text in given.items()}


def _shown(found: Any) -> list[str]:
    return [f"Policy: {found.policy}", as_text(flat(found.table))] if len(found.parameters) else []


def _matrix(found: Any) -> list[str]:
    """A row for each policy and a column for each rival."""
    names = list(dict.fromkeys(found.table["policy"]))
    grid = found.table.pivot(index="policy", columns="rival", values="estimate").loc[names, names]
    return [grid.to_string(float_format=lambda payoff: f"{payoff:z.3f}")]


@asking()
def improve(
    ask: Ask,
    subjects: Annotated[
        list[str], typer.Argument(metavar="GAME|SCENARIO.toml...", help="With several, one policy is fitted to all.")
    ],
    parameters: Annotated[
        list[str] | None, option("--parameter", "NAME[=LOW:HIGH]", "Tune only these. Repeat for more.")
    ] = None,
    across: Annotated[
        list[str] | None, option("--across", "DIAL=A,B", "Fit over these values, or A|B if they hold commas.")
    ] = None,
    robust: Annotated[bool, option("--robust", None, "Fit over plausible worlds.")] = False,
    rounds: Annotated[int | None, option("--rounds", "N", "Generations of the search.")] = None,
    save: SavedScenario = None,
) -> None:
    """Would practised players do better? Tune a policy's parameters."""
    ask.answer(
        sim.improve,
        [ask.scenario(subject) for subject in subjects],
        parameters=ranges(parameters) or None,
        across=_across(across),
        robust=robust,
        rounds=rounds,
        save=save,
        show=_shown,
    )


@asking("metric")
def learn(
    ask: Ask,
    subject: Subject,
    start: Annotated[
        str | None, option("--start", "POLICY", "Begin by imitating this, or from a saved player.")
    ] = None,
    across: Annotated[
        list[str] | None, option("--across", "DIAL=A,B", "One player for these values, or A|B if they hold commas.")
    ] = None,
    progress: Annotated[str | None, option("--progress", "COLUMN", "A sign of progress towards a win.")] = None,
    save: Annotated[Path | None, option("--save", "FILE.npz", "Write the player, for --policy FILE.npz.")] = None,
) -> None:
    """What is the best way to play? Learn a player from the rules alone."""
    if save:
        from sim.results.storage import check_target

        check_target(save, None, (".npz",))
    ask.answer(
        sim.learn,
        ask.scenario(subject),
        start=start,
        across=grid_from(across, "--across"),
        progress=progress,
        save=save,
        show=main_table,
    )


@asking("metric")
def tournament(
    ask: Ask,
    subject: Subject,
    entrants: Annotated[
        list[str] | None, typer.Argument(metavar="[POLICY]...", help="By default, all that do not look ahead.")
    ] = None,
    without: Annotated[
        list[str] | None, option("--without", "KIND", "Also enter the scenario's policy without this kind of action.")
    ] = None,
) -> None:
    """Does one strategy beat all the others? Play a round robin."""
    ask.answer(sim.tournament, ask.scenario(subject), entrants or None, without=without or (), show=_matrix)


COMMANDS = (learn, improve, tournament)
