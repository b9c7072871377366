"""Following a scenario's files as they are saved."""

import contextlib
import os
import threading
import time
import weakref
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from sim.engines.plan import Plan
from sim.inputs.dials import plain
from sim.kit.declaring.dials import Table
from sim.kit.declaring.rows import Rows
from sim.scenario.planning import plan_from
from sim.scenario.registry import is_file
from sim.scenario.scenario import Scenario, plan_of, scenario_of
from sim.scenario.user_code import files_behind

LOOK_EVERY = 0.5  # seconds


def files_of(plan: Plan) -> list[str]:
    """The user's sheets, rules and policies, with the modules and data that those load."""
    defaults = [dial.default for dial in plan.game.all_dials.values() if isinstance(dial, Table)]
    sheets = [rows.file for rows in (*plan.given.values(), *defaults) if isinstance(rows, Rows) and rows.file]
    code = {spec.file: spec.code for spec in plan.policy_parts if spec.file}
    if plan.game.home.file:
        code[Path(plan.game.home.file)] = plan.game.home.code
    return [*sheets, *map(str, code), *(str(each) for file in code for each in files_behind(file, code[file]))]


def read_again(scenario: Scenario) -> Scenario:
    """The scenario with its rules, policies and tables as their files now have them."""
    plan = plan_of(scenario)
    game = plan.reference if is_file(plan.reference) else getattr(plan.game, "rules", plan.game)
    given = {
        name: (value.source or value.file or plain(value)) if isinstance(value, Rows) else value
        for name, value in plan.given.items()
    }
    return scenario_of(replace(plan_from(game, scenario.policy, given), fitted=plan.fitted))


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
                seen = now = {file: now.get(file, stamp) for file, stamp in _stamps(listing()).items()}
            last = now
            del listing, tell
            time.sleep(LOOK_EVERY)

    if first := _stamps(files()):
        threading.Thread(target=look, args=(first,), daemon=True).start()
