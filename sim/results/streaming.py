"""A run that is summarised, and perhaps written to a file, without being held in memory."""

import functools
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from sim.engines.columns import Batch, frame_of
from sim.engines.plan import Plan
from sim.execution import reducers
from sim.execution.executor import Executor
from sim.execution.job import as_one_job
from sim.execution.reducers import Tally
from sim.execution.stopping import play_run
from sim.execution.work import joined
from sim.results import storage
from sim.results.manifest import manifest_of
from sim.results.result import collect

ROW_GROUP = 250_000


@as_one_job()
def summarise(
    executor: Executor, plan: Plan, precision: float | None, out: Path | None
) -> tuple[dict[str, Any], Tally]:
    """The manifest and the metrics. Only the spreadsheet formats need every row at once."""
    if out is None:
        tally = functools.reduce(reducers.merged, play_run(executor, plan, precision, reducers.tally_of()))
        return manifest_of(plan, executor.seed, tally.games, precision), tally
    storage.check_target(out, executor.games)
    if out.suffix.lower() != ".parquet":
        result = collect(executor, plan, precision)
        result.save(out)
        return result.manifest, result._tally()

    tally = Tally(plan.columns)
    waiting: list[Batch] = []

    def manifest() -> dict[str, Any]:
        return manifest_of(plan, executor.seed, tally.games, precision)

    with storage.parquet_writer(out, manifest) as append:
        for part, batch in play_run(executor, plan, precision, _tally_and_rows):
            if waiting and tally.games - waiting[0].first >= ROW_GROUP:
                append(frame_of(plan.columns, joined(waiting)))
                waiting.clear()
            tally.merge(part)
            waiting.append(batch)
        append(frame_of(plan.columns, joined(waiting)))
    return manifest(), tally


def _tally_and_rows(plans: Sequence[Plan], batches: Sequence[Batch]) -> tuple[Tally, Batch]:
    return Tally(plans[0].columns, batches=batches), batches[0]
