"""Every bundled notebook, played briefly, and the page that they make, in a real browser."""

import re
import shutil

import pytest

from sim.reporting.bundled import DEFAULT_REPORT, NOTEBOOKS
from sim.scenario.registry import game_names
from tests.browser import browser_page
from tests.reporting.figures import FIGURES, Chapter, disagreements
from tests.reporting.reports import report, whole_latest

# With the slowest game's tests, which have compiled it by then.
pytestmark = [pytest.mark.xdist_group("cradle"), pytest.mark.slow]

GAMES = 200


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("page")
    tour = f"[[chapter]]\nname = 'Tour'\ngame = 'echo'\nnotebook = '{NOTEBOOKS / 'tour.ipynb'}'"
    (folder / "report.toml").write_text(f"games = {GAMES}\nprecision = 0.1\n{DEFAULT_REPORT.read_text()}\n{tour}")
    done = report(folder)
    assert done.returncode == 0, done.stderr
    return folder


def test_the_default_report_has_every_game_with_findings_and_ranges_and_no_targets(built):
    *chapters, _ = whole_latest(built)["chapters"]
    assert sorted(chapter["game"] for chapter in chapters) == game_names()
    for chapter in chapters:
        headline = chapter["metrics"][chapter["headline"][0]]
        assert (bool(chapter["findings"]), bool(chapter["verdicts"]), chapter["targets"]) == (True, True, [])
        assert 0 <= headline["assumed_low"] <= headline["assumed_high"]


@pytest.fixture(scope="module")
def html(built):
    return (built / "out" / "latest" / "index.html").read_text(encoding="utf-8")


def test_no_figure_has_two_values(html):
    assert disagreements(html) == []
    (fault,) = disagreements(re.sub(r"and \d+% as it stands", "and 99% as it stands", html))
    assert fault.startswith("cradle: a family's wins has two values")


@pytest.mark.parametrize("slug", FIGURES)
def test_every_chart_of_a_chapter_stands_on_the_same_games(html, slug):
    """Otherwise a new chart could bring a second value. Those left out share no figure with another chart."""
    others = "confused|tile-luck|tile-worth|one-game|hardest|party"
    tables = {name: table for name, table in Chapter(html, slug).tables.items() if not re.search(others, name)}
    sizes = {name: table["n"].max() for name, table in tables.items()}
    assert len(sizes) >= 5
    assert sizes == pytest.approx(dict.fromkeys(sizes, GAMES), rel=0.02)  # a few games have no winner


@pytest.mark.parametrize("width", [390, 1280])
def test_the_page_reads_well_alone_and_offline(built, width, tmp_path):
    alone = tmp_path / "report.html"
    shutil.copyfile(built / "out" / "latest" / "index.html", alone)
    with browser_page(width, 720, offline=True) as (page, requests):
        page.goto(alone.as_uri())
        page.evaluate("document.querySelectorAll('details').forEach(fold => fold.open = true)")
        page.evaluate("Promise.all([...document.images].map(i => { i.loading = 'eager'; return i.decode() }))")
        # A notebook's own figure that cannot be laid out anew scrolls within its box.
        images = page.evaluate(
            "[...document.images]"
            ".map(i => [i.naturalWidth, i.alt, (i.closest('.plain') ?? i).getBoundingClientRect().right])"
        )
        links = page.evaluate("[...document.links].map(a => a.getAttribute('href').slice(0, 200))")
        ids = page.evaluate("[...document.querySelectorAll('[id]')].map(e => e.id)")
        page_width = page.evaluate("document.documentElement.scrollWidth")
        smallest = page.evaluate(
            "Math.min(...[...document.querySelectorAll('p, td, small')]"
            ".map(e => parseFloat(getComputedStyle(e).fontSize)))"
        )
        verdicts = page.locator(".card .said").all_inner_texts()
    assert len(verdicts) == len(game_names()) + 1
    assert len(images) >= 20
    assert [alt for pixels, alt, right in images if not (pixels > 0 and len(alt) > 20 and right <= width)] == []
    assert [url for url in requests if not url.startswith("data:")] == [alone.as_uri()]
    assert [
        link for link in links if not link.startswith(("data:", "https://")) and link.removeprefix("#") not in ids
    ] == []
    assert len(ids) == len(set(ids))
    assert (page_width, smallest >= 12) == (width, True)
