"""Building a report from its definition, and publishing it."""

import asyncio
import contextlib
import datetime
import json
import signal
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import nbformat
import tomli_w

from sim.execution.batch_cache import BatchCache, plan_key
from sim.execution.cluster import connected
from sim.execution.workers import Workers
from sim.inputs import limits
from sim.inputs.files import decode, parse_json, read_bytes
from sim.kit.errors import InputError
from sim.reporting import history, page, wording
from sim.reporting.chapters import NOTEBOOK, play_chapter
from sim.reporting.definition import FORMAT, Definition, read_definition
from sim.reporting.outputs import chapter_body
from sim.reporting.publishing import MAKER, Output
from sim.results.manifest import versions
from sim.scenario.provenance import input_records

UNUSED_BATCH_DAYS = 7


def definition_at(path: Path) -> tuple[Definition, list[str]]:
    """A report file, or an earlier run given by its folder or its manifest; and remarks on any drift since."""
    if not (path.is_dir() or path.suffix == ".json"):
        return read_definition(path), []
    file = path / "manifest.json" if path.is_dir() else path
    manifest = parse_json(decode(read_bytes(file, limits.LOG_BYTES), file), file)
    if not isinstance(manifest, dict) or manifest.get("made_by") != MAKER:
        raise InputError(f"{file} is not the manifest of a report. Give a report's .toml file, or a run's folder.")
    run = manifest["run"]
    definition = replace(read_definition(file.resolve().parent / "report.toml"), repeats=str(run))
    return definition, [
        f"{chapter.name}: the code or the defaults differ from those of run {run}, so the figures may too."
        for chapter, then in zip(definition.chapters, manifest["chapters"], strict=False)
        if plan_key(chapter.plan) != then["key"]
    ]


def build(
    definition: Definition, output: Output, workers: Workers, remarks: Sequence[str], tell: Callable[[str], None]
) -> tuple[history.Record, Path]:
    """Returns the summary, and the page to open. `tell` gets a line as each chapter starts and ends."""
    output.check()
    if workers.cluster:
        with connected(workers.cluster):
            pass  # an unreachable scheduler fails here, once, and not in every chapter
    with output.draft() as (name, draft):
        earlier, damaged = history.read_summaries(output.summaries())
        batches = output.cache / "batches"
        records = asyncio.run(_play_all(definition, draft, replace(workers, cache=batches), tell))
        bodies = {}
        for record in records:
            folder = draft / record["slug"]
            if record["status"] == "done":
                bodies[record["slug"]] = body = chapter_body(nbformat.read(folder / NOTEBOOK, 4), folder.name, folder)
                record["findings"], record["diagnosis"] = body.findings, body.diagnosis
            record["changes"] = history.changes_since(history.earlier_records(earlier, record), record)
        summary = {
            "format": history.FORMAT,
            "run": name,
            "made": datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds"),
            "title": definition.title,
            "seed": definition.seed,
            "repeats": definition.repeats,
            "status": _status(records),
            "changed": any(record["changes"] and record["changes"]["flagged"] for record in records),
            "remarks": [*remarks, *damaged],
            "versions": versions(),
            "chapters": records,
        }
        files = {
            "summary.json": json.dumps(summary, indent=1, allow_nan=False),
            "summary.md": wording.markdown(summary),
            "manifest.json": json.dumps(_manifest(definition, summary), indent=1),
            "report.toml": _as_played(definition, records),
            "index.html": page.render(summary, bodies, earlier, draft, output.folder),
        }
        for file, text in files.items():
            (draft / file).write_text(text, encoding="utf-8")
        # Neither a run with nothing in it nor an old one played again displaces the last good report.
        as_latest = (bool(bodies) and not definition.repeats) or not output.latest.exists()
        run = output.publish(name, draft, as_latest=as_latest, in_history=not definition.repeats)
        if definition.keep:
            output.retain(definition.keep)
        BatchCache(batches).prune(UNUSED_BATCH_DAYS)
    return summary, (output.latest if as_latest else run) / "index.html"


async def _play_all(
    definition: Definition, draft: Path, workers: Workers, tell: Callable[[str], None]
) -> list[dict[str, Any]]:
    import joblib

    # Compiling and drawing use one core, so two chapters overlap well. A cap on workers is kept to the letter.
    at_once = asyncio.Semaphore(min(2, joblib.cpu_count()) if workers.jobs is None else 1)

    async def play(index: int) -> dict[str, Any]:
        chapter = definition.chapters[index]
        name = f"{chapter.name} ({index + 1} of {len(definition.chapters)})"
        async with at_once:
            tell(f"{name}: started")
            record = await play_chapter(chapter, draft / chapter.slug, definition.seed, workers)
        tell(f"{name}: {record['status']} after {record['seconds']:.0f} s")
        return record

    with contextlib.suppress(NotImplementedError, RuntimeError):  # Windows, or not the main thread
        asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, _terminate)
    return list(await asyncio.gather(*map(play, range(len(definition.chapters)))))


def _terminate() -> None:
    """asyncio then cancels every chapter, and each ends its own kernel."""
    raise SystemExit(128 + signal.SIGTERM)


def _status(records: Sequence[history.Record]) -> str:
    if any(record["status"] == "failed" for record in records):
        return "failed"
    return "missed" if any(t["status"] == "missed" for record in records for t in record["targets"]) else "done"


def _manifest(definition: Definition, summary: history.Record) -> dict[str, Any]:
    kept = ("name", "game", "rules_version", "policy", "key", "code")
    return {
        "made_by": MAKER,
        **{key: summary[key] for key in ("format", "run", "made", "seed", "versions")},
        "chapters": [
            {**{key: record[key] for key in kept}, "inputs": input_records(chapter.plan)}
            for chapter, record in zip(definition.chapters, summary["chapters"], strict=True)
        ],
    }


def _as_played(definition: Definition, records: Sequence[history.Record]) -> str:
    """A report file that points at the run's own copies of its scenarios and notebooks."""
    chapters = [
        {
            "name": chapter.name,
            "scenario": f"{chapter.slug}/scenario.toml",
            "notebook": record["notebook"],
            **chapter.effort.model_dump(exclude_none=True),
            "targets": dict(chapter.targets),
        }
        for chapter, record in zip(definition.chapters, records, strict=True)
    ]
    return tomli_w.dumps({"format": FORMAT, "title": definition.title, "seed": definition.seed, "chapter": chapters})
