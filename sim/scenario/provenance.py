"""Each input of a plan, with its value and where that came from."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from sim.engines.plan import Plan
from sim.inputs.dials import accepts, brief, plain
from sim.kit._runtime.fingerprint import digest
from sim.kit.declaring.sources import YOURS, Source
from sim.scenario.cells import cells_in

if TYPE_CHECKING:
    import pandas as pd


def _plausible(source: Source) -> str:
    if source.between:
        return f"{brief(source.between[0])} to {brief(source.between[1])}"
    simple = [value for value in source.either if isinstance(value, str | int | float | tuple | list)]
    return " or ".join(map(brief, simple)) if len(simple) == len(source.either) else ""


def input_records(plan: Plan) -> list[dict[str, Any]]:
    """One for each dial, and then for each cell that was set."""
    sources = plan.sources
    inputs = [(dial, plan.values[name], sources[name]) for name, dial in plan.game.all_dials.items()]
    inputs += [(cell.dial, value, YOURS) for cell, value in cells_in(plan.game, plan.given).items()]
    return [
        {
            "dial": dial.name,
            "label": dial.label,
            "role": dial.role,
            "value": plain(value),
            "source": source.label,
            "plausible": _plausible(source),
            "note": source.note,
            "about": dial.about,
            "accepts": accepts(dial),
            "set": dial.name in plan.given,
            "read": getattr(plan.given.get(dial.name), "reading", ""),
            "hash": digest(json.dumps(plain(value))),
        }
        for dial, value, source in inputs
    ]


def inputs_frame(records: Sequence[Mapping[str, Any]]) -> pd.DataFrame:
    import pandas as pd

    rows = [{**record, "value": brief(record["value"])} for record in records]
    columns = ["dial", "value", "source", "plausible", "note", "about", "role"]
    return pd.DataFrame(rows, columns=columns).set_index("dial")
