"""Arguments that several commands take, and reading them."""

from __future__ import annotations

import gc
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from sim.scenario.scenario import Scenario


def option(name: str, metavar: str | None, about: str) -> Any:
    return typer.Option(name, metavar=metavar, help=about)


def output(name: str, metavar: str, about: str) -> Any:
    """An option that names a file to write, which the command then refuses to take as an input."""

    def reserve(path: Path | None) -> Path | None:
        # A scenario file may be replaced by the scenario that was made from it.
        if path and Path(path).suffix.lower() != ".toml":
            from sim.inputs.writing import OUTPUTS

            OUTPUTS.append(Path(path))
        return path

    return typer.Option(name, metavar=metavar, help=about, callback=reserve)


Subject = Annotated[str, typer.Argument(metavar="GAME|SCENARIO.toml", help="A game's name, .py file or scenario.")]
Settings = Annotated[list[str] | None, option("--set", "DIAL=VALUE", "Set a dial. Repeat for more.")]
Policies = Annotated[list[str] | None, option("--policy", "NAME", "A policy for all seats, or repeat for each seat.")]
Games = Annotated[str | None, option("--games", "N", "How many games to play.")]
Seed = Annotated[int | None, option("--seed", "S", "Without one, a seed is picked and shown.")]
Jobs = Annotated[int | None, option("--jobs", "J", "The most workers to use. By default, all allowed cores.")]
Cluster = Annotated[str | None, option("--cluster", "ADDRESS", "Play on the workers of this Dask scheduler.")]
MetricName = Annotated[str | None, option("--metric", "NAME", "By default, the game's first headline metric.")]
Json = Annotated[bool, option("--json", None, "Print JSON.")]
TableFile = Annotated[Path | None, output("--out", "FILE", "Write the table as .csv, .xlsx or .parquet.")]
ChartFile = Annotated[Path | None, output("--chart", "FILE", "Write the chart as .png, .svg or .pdf.")]


def pairs(typed: list[str] | None, flag: str) -> dict[str, str]:
    from sim.kit.errors import InputError

    found: dict[str, str] = {}
    for item in typed or ():
        # The name of a row, in brackets, may hold an equals sign.
        end = item.find("=", item.find("].") + 1 if "[" in item.partition("=")[0] else 0)
        name, sign, value = item[: max(end, 0)].strip(), end >= 0, item[end + 1 :].strip()
        if not sign or not name:
            raise InputError(f'{flag} "{item}": write it as NAME=VALUE.')
        if name in found:
            raise InputError(f'{flag}: "{name}" is given twice. Keep one.')
        found[name] = value
    return found


def ranges(typed: list[str] | None) -> dict[str, list[str] | None]:
    """From options written as NAME or NAME=LOW:HIGH, each name's ends if it has any."""
    named = (each.partition("=") for each in typed or ())
    return {name.strip(): ends.split(":") if ends else None for name, _, ends in named}


def scenario_from(subject: str, settings: list[str] | None, policies: list[str] | None) -> Scenario:
    from sim.scenario.planning import plan_from
    from sim.scenario.scenario import Scenario, scenario_of

    gc.freeze()  # the libraries hold no garbage, and searching them takes a tenth of a short command's time
    given: dict[str, Any] = pairs(settings, "--set")
    if policies:
        given["policy"] = policies
    if subject.lower().endswith(".toml"):
        scenario = Scenario.load(subject)
        return scenario.replace(**given) if given else scenario
    return scenario_of(plan_from(subject, given.pop("policy", None), given))
