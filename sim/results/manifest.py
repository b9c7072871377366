"""What made a result, as plain data: enough to read it without the game, and to play it again with it."""

from __future__ import annotations

import contextlib
import dataclasses
import datetime
import functools
import importlib.metadata
import json
import platform
import re
from collections.abc import Mapping
from typing import Any

from sim.engines.columns import DEALT, ColumnSpec
from sim.engines.plan import Plan
from sim.engines.standings import rival_count
from sim.execution.job import as_one_job
from sim.execution.pupils import with_players
from sim.execution.workers import workers_for
from sim.inputs.dials import plain
from sim.kit.errors import InputError
from sim.kit.phrases import capital
from sim.scenario.planning import changed, plan_from
from sim.scenario.provenance import input_records
from sim.scenario.registry import is_installed
from sim.scenario.versions import other_rules, with_remarks

FORMAT = 2


@functools.cache
def versions() -> dict[str, str]:
    packages = ("boardsim", "numba", "numpy", "pandas")
    return {
        "python": platform.python_version(),
        **{name: importlib.metadata.version(name) for name in packages},
    }


def manifest_of(plan: Plan, seed: int, games: int, precision: float | None) -> dict[str, Any]:
    columns = [
        {
            key: value
            for key, value in dataclasses.asdict(spec).items()
            if key in ("name", "about", "kind", "optional", "labels", "seat")
            or (key == "field" and spec.field.startswith(DEALT))
        }
        for spec in plan.columns
    ]
    manifest = {
        "format": FORMAT,
        "game": plan.game.name,
        "title": plan.game.title,
        "rules_version": plan.game.version,
        "users_code": not plan.installed or any(spec.file or not spec.named for spec in plan.policy_parts),
        "seats": plan.seats,
        "policies": [spec.short for spec in plan.chosen],
        "inputs": input_records(plan),
        "cautions": [*plan.remarks, *plan.cautions],
        "columns": columns,
        "headline": plan.headline,
        "seed": seed,
        "games": games,
        "precision": precision,
        "versions": versions(),
        "made": datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds"),
    }
    if any(part.is_learned for part in plan.policy_parts):
        with as_one_job() as job:
            with_players([plan], workers_for(None))
            pupils = list(job.pupils.values())
        remarks = [
            each for pupil in pupils for each in (*(f"{capital(doubt)}." for doubt in pupil.doubts()), pupil.training())
        ]
        manifest["players"] = [pupil.player.digest for pupil in pupils]
        manifest["cautions"] = [*plan.remarks, *plan.cautions, *filter(None, dict.fromkeys(remarks))]
    return dict(json.loads(json.dumps(manifest)))


def columns_in(manifest: Mapping[str, Any]) -> tuple[ColumnSpec, ...]:
    return tuple(
        ColumnSpec(**{"seat": _seat_in_format_1(column), **column, "labels": tuple(column["labels"])})
        for column in manifest["columns"]
    )


def _seat_in_format_1(column: Mapping[str, Any]) -> int | None:
    found = re.match(r"Seat (\d): ", column["about"])
    return int(found[1]) if found and column["name"].endswith(f"_{found[1]}") else None


def seats_in(manifest: Mapping[str, Any]) -> int:
    """The number of seats. Format 1 does not record it, so there it is worked out."""
    if "seats" in manifest:
        return int(manifest["seats"])
    specs = columns_in(manifest)
    shown = max(len(manifest["policies"]), rival_count(specs), *(1 + (spec.seat or 0) for spec in specs))
    if shown > 1 or rival_count(specs):
        return shown
    with contextlib.suppress(InputError):
        return plan_in(manifest).seats
    players = next((record["value"] for record in manifest["inputs"] if record["dial"] == "players"), 1)
    return players if isinstance(players, int) else 1


def plan_in(manifest: Mapping[str, Any]) -> Plan:
    """The plan of a loaded result. A file names only installed things, so that opening it never runs its code."""
    names = [manifest["game"], *manifest["policies"]]
    if manifest["users_code"] or not is_installed(manifest["game"]) or re.search(r"\.(py|npz)", str(names), re.I):
        raise InputError(
            "This result used a game or policy of your own, and loading a result runs no code. "
            "Pass its scenario, as in replay(7, scenario=...) or boardsim replay --scenario."
        )
    stored = {record["dial"]: record["value"] for record in manifest["inputs"]}
    given = {record["dial"]: record["value"] for record in manifest["inputs"] if record["set"]}
    plan = plan_from(manifest["game"], manifest["policies"], given)
    # A later release may have other defaults. The result keeps those it was played with.
    moved = {name: value for name, value in stored.items() if name in plan.values and plain(plan.values[name]) != value}
    plan = with_remarks(plan, other_rules("The loaded result", manifest["rules_version"], plan))
    return changed(plan, moved) if moved else plan
