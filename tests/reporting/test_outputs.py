"""What a notebook shows, as it reaches the page."""

import base64
import re

import nbformat
import pandas as pd
import pytest
from matplotlib.text import Text
from nbformat.v4 import new_code_cell, new_markdown_cell

from sim import kit
from sim.kit import charts, glyphs
from sim.reporting import phone
from tests.reporting.reports import report, write_report

DOT = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
IN_A_WIDGET = """
import ipywidgets
shown = ipywidgets.Output()
with shown:
    display(sim.compare(scenario, scenario.replace(skill=0.9), 200, seed=1))
ipywidgets.VBox([shown])
"""


def bars(*names):
    table = pd.DataFrame(
        [(0.5, 0.4, 0.6, name, "a group") for name in names], columns=["estimate", "low", "high", "name", "by"]
    )
    return kit.Finding("Half.", table, lambda ax: charts.bars(ax, table, "name", "Share", by="by"))


@pytest.mark.slow
def test_pictures_widgets_and_tables_are_inside_the_page_and_instructions_are_not(tmp_path):
    write_report(tmp_path, ([], ""))
    (tmp_path / "my board.png").write_bytes(base64.b64decode(DOT))
    cells = [
        new_markdown_cell("![pasted](attachment:a.png)", attachments={"a.png": {"image/png": DOT}}),
        new_markdown_cell('![beside](my%20board.png) <img src="my board.png"> ![far](https://example.invalid/a.png)'),
        new_markdown_cell("Run me first.", metadata={"tags": ["notebook-only"]}),
        new_markdown_cell("## Is it <folded>?", metadata={"tags": ["folded"]}),
        new_code_cell(IN_A_WIDGET),
    ]
    nbformat.write(nbformat.v4.new_notebook(cells=cells), tmp_path / "0.ipynb")
    assert report(tmp_path).returncode == 0
    page = (tmp_path / "out" / "latest" / "index.html").read_text()
    assert (page.count(DOT), "a.png is left out" in page, "Run me first" in page) == (3, True, False)
    assert re.search(r'<summary>Is it &lt;folded&gt;\?</summary>.*?<img alt="Chart: .*?</details>', page, re.S)
    assert all(address.startswith(("#", "data:")) for address in re.findall('(?:href|src|srcset)="([^"]*)', page))
    assert b"difference" in base64.b64decode(re.search('data:text/csv;base64,([^"]*)', page)[1])


def test_a_chart_for_a_phone_keeps_its_words_whole_and_legible():
    figure, _ = bars("a very long name of a card that goes on and on", "short")._figure()
    phone.narrow(figure)
    figure.draw_without_rendering()
    box, width = figure.get_tightbbox(), figure.get_figwidth()
    assert (box.x0 >= 0, box.x1 <= width) == (True, True)
    pixels = [text.get_fontsize() / 72 * 366 / width for text in figure.findobj(Text) if text.get_text()]
    assert min(pixels) >= 10


@pytest.mark.filterwarnings("error")
def test_a_letter_that_no_font_has_gets_one_remark():
    assert glyphs.NO_FONT in bars("\U000f0abc\U000f0abd")._repr_mimebundle_()["text/html"]
    assert glyphs.NO_FONT not in bars("Ωμέγα", "Дракон")._repr_mimebundle_()["text/html"]
