"""What made a result, as plain data: enough to read it without the game, and to play it again with it."""

from __future__ import annotations

import dataclasses
import datetime
import functools
import importlib.metadata
import json
import platform
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from sim.inputs.dials import accepts, brief, plain
from sim.kit.errors import InputError
from sim.kit.fingerprint import digest
from sim.kit.sources import Source
from sim.runner.columns import ColumnSpec
from sim.runner.plan import Plan
from sim.runner.registry import game_names
from sim.runner.scenario import changed, plan_from

if TYPE_CHECKING:
    import pandas as pd

FORMAT = 1


@functools.cache
def versions() -> dict[str, str]:
    packages = ("boardsim", "numba", "numpy", "pandas")
    return {
        "python": platform.python_version(),
        **{name: importlib.metadata.version(name) for name in packages},
    }


def _plausible(source: Source) -> str:
    if source.between:
        return f"{brief(source.between[0])} to {brief(source.between[1])}"
    simple = [value for value in source.either if isinstance(value, str | int | float | tuple | list)]
    return " or ".join(map(brief, simple)) if len(simple) == len(source.either) else ""


def input_records(plan: Plan) -> list[dict[str, Any]]:
    return [
        {
            "dial": name,
            "value": plain(plan.values[name]),
            "source": plan.sources[name].label,
            "plausible": _plausible(plan.sources[name]),
            "note": plan.sources[name].note,
            "about": dial.about,
            "accepts": accepts(dial),
            "set": name in plan.given,
            "hash": digest(json.dumps(plain(plan.values[name]))),
        }
        for name, dial in plan.game.all_dials.items()
    ]


def inputs_frame(records: Sequence[Mapping[str, Any]]) -> pd.DataFrame:
    import pandas as pd

    rows = [{**record, "value": brief(record["value"])} for record in records]
    return pd.DataFrame(rows, columns=["dial", "value", "source", "plausible", "note", "about"]).set_index("dial")


def manifest_of(plan: Plan, seed: int, games: int, precision: float | None) -> dict[str, Any]:
    specs = [*plan.chosen, *(spec.rollout for spec in plan.chosen if spec.rollout)]
    columns = [
        {
            key: value
            for key, value in dataclasses.asdict(spec).items()
            if key in ("name", "about", "kind", "optional", "labels")
        }
        for spec in plan.columns
    ]
    manifest = {
        "format": FORMAT,
        "game": plan.game.name,
        "title": plan.game.title,
        "rules_version": plan.game.version,
        "users_code": plan.reference != plan.game.name or any(spec.file or not spec.named for spec in specs),
        "policies": [spec.short for spec in plan.chosen],
        "inputs": input_records(plan),
        "cautions": plan.cautions,
        "columns": columns,
        "headline": plan.headline,
        "seed": seed,
        "games": games,
        "precision": precision,
        "versions": versions(),
        "made": datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds"),
    }
    return dict(json.loads(json.dumps(manifest)))


def columns_in(manifest: Mapping[str, Any]) -> tuple[ColumnSpec, ...]:
    return tuple(ColumnSpec(**{**column, "labels": tuple(column["labels"])}) for column in manifest["columns"])


def plan_in(manifest: Mapping[str, Any]) -> Plan:
    """The plan of a loaded result. A file names only installed things, so that opening it never runs its code."""
    names = [manifest["game"], *manifest["policies"]]
    if manifest["users_code"] or manifest["game"] not in game_names() or ".py" in str(names).lower():
        raise InputError(
            "This result used a game or policy of your own, and loading a result runs no code. "
            "Pass its scenario, as in replay(7, scenario=...) or boardsim replay --scenario."
        )
    stored = {record["dial"]: record["value"] for record in manifest["inputs"]}
    given = {record["dial"]: record["value"] for record in manifest["inputs"] if record["set"]}
    plan = plan_from(manifest["game"], manifest["policies"], given)
    # A later release may have other defaults. The result keeps those it was played with.
    moved = {name: value for name, value in stored.items() if name in plan.values and plain(plan.values[name]) != value}
    return changed(plan, moved) if moved else plan
