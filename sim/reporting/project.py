"""`boardsim init`: a folder of scenarios, tables, notebooks and a report file for a designer to edit."""

import csv
import io
import json
import re
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import nbformat

from sim.engines.plan import Plan
from sim.inputs import values
from sim.inputs.dials import accepts, brief, plain, read_declared
from sim.kit.declaring.dials import Table
from sim.kit.declaring.rows import Rows
from sim.kit.errors import InputError
from sim.reporting.bundled import NOTEBOOKS, notebook_for
from sim.reporting.definition import tags
from sim.scenario.planning import plan_from
from sim.scenario.registry import game_names


def write_project(folder: Path) -> tuple[list[Path], list[Path]]:
    """Returns the files written, and those that were there already and are untouched."""
    written, kept = [], []
    for name, content in _files():
        path = folder / name
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"{path.parent} cannot be made ({error.strerror}). Choose another folder.") from None
        try:
            with path.open("xb") as file:
                file.write(content)
            written.append(path)
        except FileExistsError:
            kept.append(path)
    return written, kept


def _files() -> Iterator[tuple[str, bytes]]:
    report = ['title = "Balance report"', "seed = 1"]
    for name in game_names():
        plan = plan_from(name, None, {})
        yield f"{name}/scenario.toml", _scenario(plan).encode()
        for dial in plan.game.all_dials.values():
            if isinstance(dial, Table):
                yield f"{name}/{dial.name}.csv", _sheet(dial, read_declared(dial, dial.default, plan.values))
        yield f"notebooks/{name}.ipynb", _notebook(notebook_for(plan), name)
        report += ["", "[[chapter]]", f'scenario = "{name}/scenario.toml"', f'notebook = "notebooks/{name}.ipynb"']
    yield "notebooks/tour.ipynb", (NOTEBOOKS / "tour.ipynb").read_bytes()
    yield "report.toml", "\n".join([*report, ""]).encode()


def _sheet(dial: Table[Any], rows: Rows[Any]) -> bytes:
    def cell(value: Any) -> str:
        if isinstance(value, list):
            return "; ".join(map(cell, value))
        return brief(value) if isinstance(value, bool) else values.text(value)

    text = io.StringIO()
    csv.writer(text).writerows([dial.row._fields, *(map(cell, row.values()) for row in plain(rows))])
    return text.getvalue().encode("utf-8-sig")  # the mark tells Excel that the file is UTF-8


def _scenario(plan: Plan) -> str:
    lines = [
        f"# {plan.game.title}",
        "# To change a dial, remove the # before its name and edit the value. To change a table, edit its file.",
        f'game = "{plan.game.name}"',
        f'policy = "{plan.game.default_policy}"',
        "",
        "[set]",
    ]
    for name, dial in plan.game.all_dials.items():
        about = f"{dial.about} Takes: {accepts(dial)}. Source of the default: {dial.source.label}."
        setting = (
            f'{name} = "{name}.csv"'
            if isinstance(dial, Table)
            else f"# {name} = {json.dumps(plain(plan.values[name]))}"
        )
        lines += ["", *textwrap.wrap(about, 110, initial_indent="## ", subsequent_indent="## "), setting]
    return "\n".join([*lines, ""])


def _notebook(path: Path, game: str) -> bytes:
    notebook = nbformat.read(path, 4)
    for cell in notebook.cells:
        if "parameters" in tags(cell):
            own = f'scenario = sim.Scenario.load("../{game}/scenario.toml")'
            cell.source = re.sub(r"^scenario = .*", own, cell.source, flags=re.M)
    return str(nbformat.writes(notebook)).encode()
