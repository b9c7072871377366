"""Playing one chapter: its headline figures, then its notebook."""

import asyncio
import copy
import errno
import json
import os
import time
from pathlib import Path
from typing import Any

import nbformat
from nbclient.exceptions import CellExecutionError

from sim.execution.batch_cache import code_key, plan_key
from sim.execution.workers import Workers
from sim.inputs.portable import path_from
from sim.reporting.aims import audience_of, audiences_aimed_at
from sim.reporting.definition import Chapter, tags
from sim.reporting.executing import kernel_for
from sim.reporting.pictures import put_pictures_inside
from sim.reporting.records import inputs_record
from sim.reporting.side_files import keep_files_read
from sim.scenario.keeping import whole_scenario
from sim.scenario.scenario import scenario_of

INJECTED = "injected-parameters"
NOTEBOOK = "notebook.ipynb"


def _parameters(chapter: Chapter, file: str, seed: int) -> str:
    scenario, played = f"sim.Scenario.load({file!r})", []
    if chapter.follows_verdict and (aimed_at := audiences_aimed_at(chapter.plan)):
        scenario += f".replace(audience={audience_of(aimed_at[0])!r})"
    elif chapter.diagnoses:
        played = [f"played = sim.load({file.removesuffix('scenario.toml') + 'games.parquet'!r})"]
    games = [f"games = {chapter.effort.games}"] if chapter.effort.games else []
    return "\n".join(["import sim", "", f"scenario = {scenario}", f"seed = {seed}", *games, *played])


def _prepared(chapter: Chapter, folder: Path, seed: int) -> tuple[Any, Any]:
    """A copy of the notebook without outputs, and the cell in it that overrides its `parameters` cell."""
    notebook = copy.deepcopy(chapter.notebook)
    notebook.cells = [cell for cell in notebook.cells if INJECTED not in tags(cell)]
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs, cell.execution_count = [], None
    source = _parameters(chapter, str(folder / "scenario.toml"), seed)
    injected = nbformat.v4.new_code_cell(source, metadata={"tags": [INJECTED]})
    place = next((index + 1 for index, cell in enumerate(notebook.cells) if "parameters" in tags(cell)), 0)
    notebook.cells.insert(place, injected)
    notebook.nbformat_minor = max(notebook.nbformat_minor, 5)
    for index, cell in enumerate(notebook.cells):
        cell.id = f"cell-{index}"
    return notebook, injected


async def play_chapter(chapter: Chapter, folder: Path, seed: int, workers: Workers) -> dict[str, Any]:
    """Fill the chapter's folder and return its record. A failure is recorded, not raised, unless the disk is full."""
    started = time.monotonic()
    folder.mkdir()
    kept = whole_scenario(chapter.plan)
    # It is played where it lies, since the rules may open a file that the copy lacks.
    scenario_of(chapter.plan).save(folder / "scenario.toml")
    notebook, injected = _prepared(chapter, folder, seed)
    request = {
        "folder": str(folder),
        "seed": seed,
        "precision": chapter.effort.precision,
        "games": chapter.effort.games,
        "quoted_games": chapter.games if chapter.follows_verdict and not chapter.diagnoses else None,
        "diagnoses": chapter.diagnoses,
        "targets": dict(chapter.targets),
        "jobs": workers.jobs,
        "cluster": workers.cluster,
        "batches": str(workers.cache),
    }
    measuring = nbformat.v4.new_code_cell(
        f"from sim.reporting.measuring import measure as _m; _m(**__import__('json').loads({json.dumps(request)!r}))"
    )
    failure, step = "", "measuring the headline figures"
    deadline = asyncio.timeout(chapter.effort.timeout)
    try:
        async with (
            deadline,
            kernel_for(notebook, chapter.folder, folder / "kernel.log") as client,
        ):
            # nbclient stores each cell that it runs in the notebook, so this one borrows a place.
            notebook.cells.append(measuring)
            try:
                await client.async_execute_cell(measuring, len(notebook.cells) - 1, store_history=False)
            finally:
                notebook.cells.pop()
            number = 0
            for index, cell in enumerate(notebook.cells):
                number += cell is not injected
                step = "setting the parameters" if cell is injected else f"running cell {number} of the notebook"
                await client.async_execute_cell(cell, index, execution_count=client.code_cells_executed + 1)
            client.set_widgets_metadata()
    except CellExecutionError as error:
        for code in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            if os.strerror(code) in error.evalue:
                raise OSError(code, os.strerror(code), str(folder)) from None
        failure = f"While {step}: {error.ename}: {error.evalue}"
    except (TimeoutError, RuntimeError) as error:
        # nbclient reports any cancelled cell as a dead kernel.
        failure = (
            f"It was still {step} after {chapter.effort.timeout:g} seconds. Raise `timeout`, or lower `games`."
            if deadline.expired()
            else f"The kernel died while {step} ({error}). See {chapter.slug}/kernel.log."
        )
    for name, content in kept.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    put_pictures_inside(notebook, chapter.folder)
    home = keep_files_read(chapter.folder, folder)
    for place in {folder, home}:
        injected.source = _parameters(chapter, path_from(place, folder / "scenario.toml"), seed)
        (place / NOTEBOOK).write_text(nbformat.writes(notebook), encoding="utf-8")
    record = _record(chapter, folder, failure, time.monotonic() - started)
    return record | {"notebook": (home / NOTEBOOK).relative_to(folder.parent).as_posix()}


def _record(chapter: Chapter, folder: Path, failure: str, seconds: float) -> dict[str, Any]:
    plan, file = chapter.plan, folder / "measured.json"
    measured = json.loads(file.read_text(encoding="utf-8")) if file.exists() and not failure else {}
    file.unlink(missing_ok=True)
    metrics = measured.get("metrics", {})
    return {
        "name": chapter.name,
        "slug": chapter.slug,
        "game": plan.game.name,
        "title": plan.game.title,
        "status": "failed" if failure else "done",
        "error": failure,
        "seconds": round(seconds, 1),
        "key": plan_key(plan),
        "code": code_key(plan),
        "rules_version": plan.game.version,
        "policy": measured.get("policy", plan.policy_names),
        "states_aims": bool(plan.game.aims),
        "audience": audience_of(plan),
        "inputs": inputs_record(plan),
        "headline": list(plan.headline),
        "games": measured.get("games", 0),
        "cautions": list(dict.fromkeys([*plan.remarks, *measured.get("cautions", [])])),
        "held": measured.get("held", []),
        "verdicts": measured.get("verdicts", []),
        "advice": measured.get("advice", ""),
        "story": measured.get("story"),
        "follows_verdict": chapter.follows_verdict,
        "minimum_change": chapter.effort.minimum_change,
        "metrics": metrics,
        "targets": [
            {"metric": name, "low": low, "high": high, "status": "undecided", "over_worlds": None}
            | measured.get("targets", {}).get(name, {})
            for name, (low, high) in chapter.targets.items()
        ],
    }
