"""The manual's examples run, its links lead somewhere, and its tables are those of the code."""

import doctest
import inspect
import re
import runpy
import shlex
import shutil

import matplotlib
import nbformat
import pytest

import sim
from sim.reporting.definition import read_definition
from sim.scenario.registry import game_names
from tests.support import ROOT, boardsim

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


def examples(page, language):
    """Each block, with the text block right after it if there is one: that is what it prints."""
    text = page.read_text(encoding="utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```\n(?:\n```text\n(.*?)^```)?", text, re.M | re.S)


def assert_prints(printed, shown):
    """The manual may wrap lines, and leave a part out with "..."."""
    pattern = ".*".join(re.escape(" ".join(part.split())) for part in shown.split("..."))
    assert re.search(pattern, " ".join(printed.split())), f"The manual shows:\n{shown}\nIt prints:\n{printed}"


def pages_with(language):
    return [pytest.param(page, id=page.stem) for page in PAGES if blocks(page, language)]


def save_files(page, folder):
    """A block that opens with "```python title=game.py" is a file that the reader is told to save."""
    text = page.read_text(encoding="utf-8")
    for name, content in re.findall(r"^```\w+ title=(\S+)\n(.*?)^```", text, re.M | re.S):
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(content, encoding="utf-8")


@pytest.fixture
def folder(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "docs" / "examples", tmp_path / "docs" / "examples")
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.slow
@pytest.mark.parametrize("page", pages_with("python"))
def test_python_examples_run(page, folder, capsys):
    matplotlib.use("Agg")
    save_files(page, folder)
    names = {"__name__": "example"}
    for block, shown in examples(page, "python"):
        exec(block, names)
        assert_prints(capsys.readouterr().out, shown)
    assert names["sim"] is sim


@pytest.mark.slow
@pytest.mark.parametrize("page", pages_with("sh"))
def test_commands_run(page, folder):
    save_files(page, folder)
    for block, shown in examples(page, "sh"):
        printed = ""
        for line in block.splitlines():
            if line.startswith("boardsim "):
                done = boardsim(*shlex.split(line, comments=True)[1:], cwd=folder)
                assert done.returncode == 0, f"{line}: {done.stderr}"
                printed += done.stdout
        assert_prints(printed, shown)


@pytest.mark.slow
def test_the_worked_case_finds_what_it_says(folder, monkeypatch):
    """Its cells hold the assertions."""
    monkeypatch.chdir(folder / "docs" / "examples")
    names = {}
    for cell in nbformat.read("mending_night_market.ipynb", 4).cells:
        if cell.cell_type == "code":
            exec(cell.source, names)
    assert names["mended"] != names["market"]


def test_example_files_are_valid(folder):
    tiles = sim.Scenario("echo").dials["treasures"].to_frame()
    tiles.to_excel("tiles.xlsx", sheet_name="Treasures", index=False)
    (folder / "s.toml").write_text(blocks(ROOT / "docs" / "files.md", "toml")[0])
    assert sim.Scenario.load("s.toml") == sim.Scenario("echo", night="stormy", accuracy=0.8)
    (folder / "r.toml").write_text(blocks(ROOT / "docs" / "scheduling.md", "toml")[0])
    for file in (folder / "r.toml", ROOT / "reports" / "nightly.toml"):
        assert read_definition(file).chapters[0].targets == {"won": (0.55, 0.75)}


REFERENCE = runpy.run_path(str(ROOT / "docs" / "reference.py"))


def test_every_public_name_has_a_docstring_and_the_reference_is_current():
    assert [name for _, name, thing in REFERENCE["entries"]() if not (thing.__doc__ or "").strip()] == []
    assert REFERENCE["PAGE"].read_text(encoding="utf-8") == REFERENCE["page"](), "run: make docs"


def test_the_reference_lists_each_name_of_the_kit_under_one_kind_of_author():
    assert sorted(" ".join(REFERENCE["KIT"].values()).split()) == sorted(sim.kit.__all__)


@pytest.mark.slow
def test_the_examples_in_docstrings_print_what_they_say(folder):
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    for _, name, thing in REFERENCE["entries"]():
        names = {"sim": sim, "kit": sim.kit, name.rpartition(".")[2]: thing}
        runner.run(doctest.DocTestParser().get_doctest(inspect.getdoc(thing), names, name, None, 0))
    assert (runner.failures, runner.tries > 20) == (0, True)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_links_lead_to_a_file_and_its_heading():
    broken = []
    for page in PAGES:
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
            target = page.parent / file if file else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {file}#{anchor}")
    assert broken == []


@pytest.mark.parametrize("game", game_names())
def test_a_games_page_has_the_usual_shape_and_the_codes_tables(game):
    text = (ROOT / "docs" / "games" / f"{game}.md").read_text(encoding="utf-8")
    assert re.findall(r"^## (.*)", text, re.M) == [
        "Rules modelled",
        "Readings",
        "Dials",
        "Policies",
        "Metrics",
        "Studies",
        "Limits",
    ]
    assert text == runpy.run_path(str(ROOT / "docs" / "tables.py"))["page_of"](game), "run: make docs"
