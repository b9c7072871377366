"""The commands that weigh what is not known, and the real plays that narrow it."""

from typing import Annotated, Any

import typer

import sim
from sim.cli.asking import Ask, Changes, SavedScenario, Second, as_text, asking, flat
from sim.cli.options import Subject, option, pairs, ranges

Group = Annotated[str | None, option("--group", "COLUMN", "The column that says who played.")]
Columns = Annotated[list[str] | None, option("--column", "YOURS=OURS", "Map a heading; YOURS= ignores it.")]
LoggedAs = Annotated[str | None, option("--logged-as", "NAME", "The game's name or number in the log.")]


@asking()
def assumptions(
    ask: Ask,
    first: Subject,
    second: Second = None,
    changes: Changes = None,
    target: Annotated[
        str | None,
        option("--target", "LOW:HIGH", "The band to judge; either end may be empty. By default, the game's aim."),
    ] = None,
) -> None:
    """Does a target, or a change, hold over all that is assumed? What should be measured first?"""
    scenarios = ask.scenario(first), ask.second(first, second, changes)
    ask.answer(sim.assumptions, *scenarios, target=target, show=_without_worlds)


def _without_worlds(found: Any) -> list[str]:
    """The worlds are too many to print. `--out` and `--json` have them."""
    tables = (found.verdicts.drop(columns="sentence"), found.table, found.spread)
    return [as_text(flat(table)) for table in tables if len(table)]


@asking("metric")
def fit(
    ask: Ask,
    subject: Subject,
    plays: Annotated[list[str], typer.Argument(metavar="PLAYS...", help="Tables, BG Stats JSON or BoardGameGeek XML.")],
    dials: Annotated[list[str], option("--dial", "DIAL[=LOW:HIGH]", "A dial to estimate. Repeat for up to three.")],
    group: Group = None,
    columns: Columns = None,
    logged_as: LoggedAs = None,
    save: SavedScenario = None,
) -> None:
    """Estimate skill dials from real plays."""
    scenario, mapped = ask.scenario(subject), pairs(columns, "--column")
    ask.answer(sim.fit, scenario, plays, ranges(dials), group=group, columns=mapped, logged_as=logged_as, save=save)


@asking()
def playtests(
    ask: Ask,
    versions: Annotated[
        list[str],
        option("--version", "NAME=SCENARIO", "A version as the log names it, and its game or file. Give two."),
    ],
    plays: Annotated[
        list[str] | None, typer.Argument(metavar="[PLAYS...]", help="The log. Without one, it plans a playtest.")
    ] = None,
    changes: Changes = None,
    by: Annotated[str, option("--by", "COLUMN", "The column that names each play's version.")] = "Version",
    group: Group = None,
    columns: Columns = None,
    logged_as: LoggedAs = None,
) -> None:
    """Compare two versions by real plays, or plan how many plays that takes."""
    scenarios = {name: ask.scenario(subject) for name, subject in pairs(versions, "--version").items()}
    if changes:
        last = list(scenarios)[-1]
        scenarios[last] = scenarios[last].replace(**pairs(changes, "--change"))
    mapped = pairs(columns, "--column")
    ask.answer(sim.playtests, plays or None, scenarios, by=by, group=group, columns=mapped, logged_as=logged_as)


COMMANDS = (assumptions, fit, playtests)
