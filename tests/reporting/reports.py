"""Small reports on the coin game, with notebooks written on the spot."""

import json
import os
import re
import subprocess

import nbformat
import psutil

from tests.support import COIN, COMMAND, boardsim


def write_report(folder, *chapters, top="seed = 1"):
    """Each chapter is the code of its notebook's cells, and any more lines for its part of the file."""
    text = f"precision = 0.02\n{top}\n"
    for number, (cells, lines) in enumerate(chapters):
        notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell) for cell in cells])
        notebook.metadata.kernelspec = {"name": "long-gone", "display_name": "gone", "language": "python"}
        nbformat.write(notebook, folder / f"{number}.ipynb")
        text += f"[[chapter]]\nnotebook = '{number}.ipynb'\ngame = {COIN!r}\n{lines}\n"
    (folder / "report.toml").write_text(text, encoding="utf-8")


def report(folder, *options, **environment):
    return boardsim("report", folder / "report.toml", "--out", folder / "out", *options, **environment)


def start_report(folder, **options):
    command = [COMMAND, "report", folder / "report.toml", "--out", folder / "out"]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options)


def whole_latest(folder):
    """The summary of the latest report, having checked that its page is complete and its links lead somewhere."""
    latest = folder / "out" / "latest"
    page = (latest / "index.html").read_text(encoding="utf-8")
    assert page.endswith("</html>")
    assert all((latest / link).is_file() for link in re.findall(r'<a href="(?!data:|https?:)([^#"][^"]*)"', page))
    return json.loads((latest / "summary.json").read_text(encoding="utf-8"))


def alive(processes):
    def running(process):
        try:
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    return [process for process in processes if running(process)]


def runs(folder):
    return sorted(name for name in os.listdir(folder / "out") if name[0].isdigit())
