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
from sim.inputs.tables import read_table
from sim.kit.declaring.dials import Table
from sim.kit.declaring.rows import Rows
from sim.kit.errors import InputError
from sim.kit.phrases import capital
from sim.scenario.keeping import as_download, whole_scenario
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
    """The scenario's file inside a link, zipped with any code of the user's; or why it has none."""
    try:
        suffix, content = as_download(whole_scenario(plan_of(scenario)))
    except InputError as error:
        return html.escape(str(error))
    address = f"data:application/{suffix[1:]};base64,{base64.b64encode(content).decode()}"
    words = "Download this scenario" + (", with its code" if suffix == ".zip" else "")
    return f'<a download="scenario{suffix}" href="{address}" style="color:#0072B2">{words}</a>'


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
