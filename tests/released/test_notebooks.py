"""The notebooks that the release's `boardsim init` gave its users, played briefly."""

import ast
from pathlib import Path

import nbformat
import pytest

import sim
from sim.kit import Finding
from sim.reporting.definition import tags

FINDINGS = {"echo": 8, "cradle": 10, "islands": 8, "myriades": 8}


def shown_by(source, names):
    """Run a cell, and give the value of its last line if that is an expression."""
    *body, last = ast.parse(source).body
    is_shown = isinstance(last, ast.Expr)
    exec(compile(ast.Module(body if is_shown else [*body, last], []), "cell", "exec"), names)
    return eval(compile(ast.Expression(last.value), "cell", "eval"), names) if is_shown else None


@pytest.mark.slow
@pytest.mark.parametrize("game", FINDINGS)
def test_a_released_notebook_gives_all_its_findings(game):
    notebook, names, shown = nbformat.read(Path(__file__).parent / "notebooks" / f"{game}.ipynb", 4), {}, []
    for cell in (cell for cell in notebook.cells if cell.cell_type == "code"):
        shown.append(shown_by(cell.source, names))
        if "parameters" in tags(cell):
            names["games"] = 40
    assert names["scenario"] == sim.Scenario(game)
    assert sum(isinstance(each, Finding) for each in shown) == FINDINGS[game]
