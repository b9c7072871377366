"""Tables in the explorer: following their files, uploading one, and downloading the scenario."""

import base64
import contextlib
import html
import os
import re
import tempfile
import threading
import time
import weakref
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import ipywidgets

from sim.engines.plan import Plan
from sim.inputs.portable import path_from
from sim.inputs.tables import read_table
from sim.kit.declaring.dials import Table
from sim.kit.declaring.rows import Rows
from sim.kit.errors import InputError
from sim.kit.phrases import capital
from sim.scenario.scenario import Scenario, plan_of

LOOK_EVERY = 0.5  # seconds
SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".xlsm", ".ods")


def files_of(plan: Plan) -> dict[str, Rows[Any]]:
    """The tables that came from files."""
    return {name: value for name, value in plan.given.items() if isinstance(value, Rows) and value.file}


def read_again(scenario: Scenario) -> Scenario:
    """The scenario with its tables as their files now have them."""
    return scenario.replace(**{name: rows.source or rows.file for name, rows in files_of(plan_of(scenario)).items()})


def _stamps(files: Iterable[str]) -> dict[str, Any]:
    stamps: dict[str, Any] = dict.fromkeys(files)
    for file in stamps:
        with contextlib.suppress(OSError):
            stamps[file] = (found := os.stat(file)).st_mtime_ns, found.st_size
    return stamps


def watch(files: Callable[[], Iterable[str]], saved: Callable[[], None]) -> None:
    """Call `saved` after a file has changed and then stood still. Both are methods, and it ends with their object."""
    weak_files, weak_saved = weakref.WeakMethod(files), weakref.WeakMethod(saved)

    def look(seen: dict[str, Any]) -> None:
        last = seen
        while (listing := weak_files()) and (tell := weak_saved()):
            now = _stamps(listing())
            if now == last != seen:
                tell()
                seen = now = _stamps(listing()) | now
            last = now
            del listing, tell
            time.sleep(LOOK_EVERY)

    if first := _stamps(files()):
        threading.Thread(target=look, args=(first,), daemon=True).start()


def uploaded(table: Table[Any], name: str, content: bytes) -> Rows[Any]:
    """A visitor's file. Its name is only a label: the bytes are read under one of ours."""
    suffix = next((each for each in SUFFIXES if name.lower().endswith(each)), ".csv")
    label = re.split(r"[/\\]", name)[-1][:80] or "the upload"
    with tempfile.TemporaryDirectory(prefix="boardsim-") as folder:
        file = Path(folder, f"upload{suffix}")
        file.write_bytes(content)
        try:
            rows = read_table(file, table)
        except InputError as error:
            raise InputError(str(error).replace(str(file), label)) from None
    found = Rows(rows, label, rows.numbers)
    found.reading = rows.reading.replace(str(file), label).replace(file.name, label)
    return found


def download_link(scenario: Scenario) -> str:
    """The scenario's file inside a link, or why it has none. Paths in it are relative to the working folder."""
    plan = plan_of(scenario)
    with tempfile.TemporaryDirectory(prefix="boardsim-") as folder:
        try:
            scenario.save(Path(folder, "scenario.toml"))
        except InputError as error:
            return html.escape(str(error))
        text = Path(folder, "scenario.toml").read_text(encoding="utf-8")
        for file in filter(None, [plan.game.home.file, *(spec.file for spec in plan.policy_parts)]):
            there, here = (path_from(home, file) for home in (os.path.realpath(folder), "."))
            text = text.replace(there, here)
    address = f"data:application/toml;base64,{base64.b64encode(text.encode()).decode()}"
    return f'<a download="scenario.toml" href="{address}" style="color:#0072B2">Download this scenario</a>'


class Sheets:
    """An upload button for each table, beside what is played for it."""

    def __init__(self, plan: Plan, received: Callable[[Table[Any], str, bytes], None]) -> None:
        self.uploads, self._words = {}, {}
        for name, dial in plan.game.all_dials.items():
            if isinstance(dial, Table):
                button = ipywidgets.FileUpload(accept=",".join(SUFFIXES), layout={"width": "8em", "flex": "none"})

                def arrived(change: Any, dial: Table[Any] = dial) -> None:
                    for file in change["new"][:1]:
                        received(dial, str(file["name"]), bytes(file["content"]))

                button.observe(arrived, names="value")
                self.uploads[name], self._words[name] = button, ipywidgets.HTML()
        self.pane = ipywidgets.VBox([ipywidgets.HBox([self.uploads[name], self._words[name]]) for name in self.uploads])

    def show(self, plan: Plan) -> None:
        for name, words in self._words.items():
            given, label = plan.given.get(name), capital(plan.game.all_dials[name].label)
            said = getattr(given, "reading", "") or f"{'yours' if given else 'built in'}, {len(plan.values[name])} rows"
            words.value = f'<div style="line-height:1.3"><b>{html.escape(label)}</b><br>{html.escape(said)}</div>'
