"""The games that were played by hand, as a log that `fit` and `playtests` read."""

import tempfile
from pathlib import Path

import pandas as pd
import pydantic

from sim.engines.columns import Batch
from sim.engines.plan import Plan
from sim.engines.standings import Standings
from sim.explorer.setting import tables_of
from sim.explorer.telling import value_in_words
from sim.inputs.dials import as_typed
from sim.kit._runtime.fingerprint import digest
from sim.results.storage import write_csv


class Play(pydantic.BaseModel):
    """`edition` is a digest of the rules and the sheets. `given` names those of `dials` that were set."""

    results: dict[str, str]
    dials: dict[str, str]
    given: list[str]
    edition: str
    notes: str


def edition_of(plan: Plan) -> str:
    return digest(plan.game.home.code, *(tuple(map(tuple, plan.values[name])) for name in tables_of(plan)))


def play_of(plan: Plan, game: Batch, notes: str) -> Play:
    """`game` is a batch of one."""
    results = {}
    for spec in plan.columns:
        value, is_number = game[spec.name][0], spec.kind in ("whole", "number")
        words = value_in_words(spec, value) if spec.kind != "winner" else ""
        results[spec.name] = f"{value:.10g}" if is_number and words else words
    if plan.competitive:
        won = Standings(plan.columns, game, plan.seats).won[0].tolist()
        results["winner"] = f"P{won.index(True) + 1}" if sum(won) == 1 else "draw" if sum(won) in (0, len(won)) else ""
    dials = {name: as_typed(value) for name, value in plan.values.items() if name not in tables_of(plan)}
    given = [name for name in dials if name in plan.given or name == "players"]
    return Play(results=results, dials=dials, given=given, edition=edition_of(plan), notes=notes)


def log_of(plays: list[Play]) -> bytes:
    """A row for each play, with each dial that any play set. Plays of other rules or sheets have another version."""
    dials = dict.fromkeys(name for play in plays for name in play.given)
    editions = list(dict.fromkeys(play.edition for play in plays))
    rows = [
        {name: play.dials.get(name, "") for name in dials}
        | play.results
        | ({"version": str(editions.index(play.edition) + 1)} if editions[1:] else {})
        | {"notes": play.notes}
        for play in plays
    ]
    with tempfile.TemporaryDirectory(prefix="boardsim-") as folder:
        write_csv(pd.DataFrame(rows, dtype=object).fillna(""), file := Path(folder, "plays.csv"))
        return file.read_bytes()
