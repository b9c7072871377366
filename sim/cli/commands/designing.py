"""The commands that look inside one game: its components, their prices and pairs, and its own studies."""

import inspect
from pathlib import Path
from typing import Annotated, Any

import typer

import sim
from sim.cli.asking import Ask, asking, main_table
from sim.cli.options import Subject, option, output, pairs
from sim.cli.terminal import say, say_entry, say_json

TableName = Annotated[str | None, typer.Argument(metavar="[TABLE]", help="Needed if the game has several.")]


@asking()
def components(ask: Ask, subject: Subject, table: TableName = None) -> None:
    """Which card is too strong? Measure each row of a table."""
    ask.answer(sim.components, ask.scenario(subject), table, show=_ranking)


@asking("metric")
def diagnose(ask: Ask, subject: Subject) -> None:
    """What is wrong with my game? Check its cards, factions, seats, luck and length, and seek remedies."""
    ask.answer(sim.diagnose, ask.scenario(subject), show=lambda _: [])


def _ranking(found: Any) -> list[str]:
    from sim.analysis.cards.components.verdicts import as_shown

    chosen = found.table["offered"].notna()
    counts = ["offered", "taken", "takers", "turn"] if chosen.any() else []
    counts += [] if chosen.all() else ["seen", "used"]
    columns = ["verdict", *counts, "effect", "in_play", "in_play_low", "in_play_high", "when_seen", "route", "method"]
    shown = as_shown(found.table)[[*columns, "n"]].dropna(axis=1, how="all").reset_index()
    formats = dict.fromkeys(("seen", "used", "offered", "taken", "takers"), "{:.1%}".format) | {"turn": "{:.1f}".format}
    return [shown.to_string(index=False, formatters=formats, na_rep="", float_format=lambda number: f"{number:z.3f}")]


@asking()
def price(
    ask: Ask,
    subject: Subject,
    table: TableName = None,
    column: Annotated[str, typer.Argument(metavar="[COLUMN]", help="The column of numbers to set.")] = "cost",
    save: Annotated[Path | None, output("--save", "FILE", "Write the sheet with fair prices: .csv or .xlsx.")] = None,
) -> None:
    """What should it cost? Find the price at which each row is in line with the others."""
    from sim.analysis.cards.price import SHEET_SUFFIXES
    from sim.results.storage import check_target

    def shown(prices: Any) -> list[str]:
        return [*main_table(prices), f"Wrote {save}." if save else ""]

    if save:
        check_target(save, None, SHEET_SUFFIXES)
    ask.answer(sim.price, ask.scenario(subject), table, column, save=save, show=shown)


@asking()
def combos(ask: Ask, subject: Subject, table: TableName = None) -> None:
    """Which two cards break the game? Find pairs of rows that do more together than apart."""
    ask.answer(sim.combos, ask.scenario(subject), table)


@asking("metric")
def study(
    ask: Ask,
    subject: Subject,
    name: Annotated[str | None, typer.Argument(metavar="[NAME]", help="Without one, the studies are listed.")] = None,
    options: Annotated[list[str] | None, option("--option", "NAME=VALUE", "One of the study's options.")] = None,
) -> None:
    """List a game's own studies, or run one."""
    from sim.execution.job import as_one_job
    from sim.results.studies import described, read_options, study_named
    from sim.scenario.scenario import plan_of

    scenario = ask.scenario(subject)
    game = plan_of(scenario).game
    if name is not None:
        chosen = read_options(study_named(game, name), pairs(options, "--option"))
        with as_one_job():
            ask.answer(lambda **effort: sim.run(scenario, **effort).study(name, **chosen))
    elif ask.as_json:
        say_json({key: inspect.getdoc(described(each)) or "" for key, each in game.studies.items()})
    elif not game.studies:
        say(f'{game.name} has no studies of its own. "boardsim --help" lists the analyses that suit every game.')
    else:
        for key, each in game.studies.items():
            parameters = list(inspect.signature(described(each)).parameters.values())[1:]
            takes = ", ".join(f"{each.name}={each.default}" for each in parameters)
            about = " ".join((inspect.getdoc(described(each)) or "").partition("\n\n")[0].split())
            say_entry(key, [about, f"Options: {takes}" if takes else ""])


COMMANDS = (diagnose, components, price, combos, study)
