"""What the commands that ask an analysis share: their options, and printing and writing its finding."""

from __future__ import annotations

import dataclasses
import inspect
import json
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, get_type_hints

import typer

from sim.cli import options
from sim.cli.terminal import say, say_json

if TYPE_CHECKING:
    from sim.scenario.scenario import Scenario

Second = Annotated[str | None, typer.Argument(metavar="[SECOND]", help="By default, the first with --change applied.")]
Changes = Annotated[
    list[str] | None, options.option("--change", "DIAL=VALUE", "Set a dial, or policy, in the second only.")
]
SavedScenario = Annotated[Path | None, options.output("--save", "FILE.toml", "Write the resulting scenario.")]


@dataclasses.dataclass(frozen=True)
class Ask:
    """The options that every analysis has."""

    settings: options.Settings = None
    policies: options.Policies = None
    metric: options.MetricName = None
    games: options.Games = None
    seed: options.Seed = None
    jobs: options.Jobs = None
    cluster: options.Cluster = None
    out: options.TableFile = None
    chart: options.ChartFile = None
    as_json: options.Json = False

    def scenario(self, subject: str) -> Scenario:
        return options.scenario_from(subject, self.settings, self.policies)

    def second(self, first: str, second: str | None, changes: list[str] | None) -> Scenario | None:
        """The other scenario of a comparison, if one is given."""
        if second is None and not changes:
            return None
        return self.scenario(second or first).replace(**options.pairs(changes, "--change"))

    def answer(
        self,
        analysis: Callable[..., Any],
        /,
        *arguments: Any,
        save: Path | None = None,
        show: Callable[[Any], list[str]] | None = None,
        **given: Any,
    ) -> Any:
        """Run an analysis, then write and print its finding. `show` gives the text that replaces its tables."""
        from sim.inputs.writing import check_writable
        from sim.results import storage

        if self.out:
            storage.check_target(self.out, None)
        if self.chart:
            storage.check_target(self.chart, None, (".png", ".svg", ".pdf"))
        if save:
            check_writable(save)
        given |= {
            name: getattr(self, name) for name in ("metric", "games", "seed", "jobs", "cluster") if name not in given
        }
        finding = analysis(*arguments, **{name: value for name, value in given.items() if value is not None})
        parts = {name: value for name, value in vars(finding).items() if not name.startswith("_")}
        tables = {name: flat(value) for name, value in parts.items() if hasattr(value, "columns")}
        if self.out:
            storage.write_tables(tables, self.out)
        if self.chart:
            storage.write_chart(finding, self.chart)
        if save:
            (finding if hasattr(finding, "save") else finding.scenario).save(save)
        if self.as_json:
            plain = {name: value for name, value in parts.items() if isinstance(value, bool | int | float | str | None)}
            rows = {
                name: json.loads(each.to_json(orient="records", double_precision=15)) for name, each in tables.items()
            }
            say_json({"finding": str(finding), **plain, **rows})
        else:
            shown = show(finding) if show else [as_text(table) for table in tables.values() if len(table)]
            say("\n\n".join(filter(None, [str(finding), *shown, finding.detail])))
        return finding


def flat(table: Any) -> Any:
    """A table with its index as columns, if that has a name."""
    return table.reset_index(drop=not any(table.index.names))


def as_text(table: Any) -> str:
    return str(table.to_string(index=False, float_format=lambda number: f"{number:z.4g}"))


def main_table(finding: Any) -> list[str]:
    """For `show`: a finding's `table`, without its others."""
    return [as_text(flat(finding.table))]


def asking(*without: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Give a command the options of `Ask`, less those named. They reach it as its first argument."""
    hints = get_type_hints(Ask, include_extras=True)
    shared = [
        inspect.Parameter(
            field.name, inspect.Parameter.KEYWORD_ONLY, default=field.default, annotation=hints[field.name]
        )
        for field in dataclasses.fields(Ask)
        if field.name not in without
    ]

    def decorate(function: Callable[..., None]) -> Callable[..., None]:
        def command(**given: Any) -> None:
            function(Ask(**{each.name: given.pop(each.name) for each in shared}), **given)

        own = list(inspect.signature(function).parameters.values())[1:]
        command.__name__, command.__doc__ = function.__name__, function.__doc__
        command.__signature__ = inspect.Signature([*own, *shared])  # type: ignore[attr-defined]
        command.__annotations__ = {each.name: each.annotation for each in (*own, *shared)}
        return command

    return decorate
