"""A run that is summarised, and perhaps written to a file, without being held in memory."""

import contextlib
from pathlib import Path
from typing import Any

import numpy as np

from sim.runner import storage
from sim.runner.columns import Batch, frame_of
from sim.runner.manifest import manifest_of
from sim.runner.metrics import Tally
from sim.runner.result import collect
from sim.runner.running import Run

ROW_GROUP = 250_000


def summarise(job: Run, out: Path | None) -> tuple[dict[str, Any], Tally]:
    """The manifest and the metrics. Only the spreadsheet formats need every row at once."""
    if out:
        storage.check_target(out, job.games)
    if out and out.suffix.lower() != ".parquet":
        result = collect(job)
        result.save(out)
        return result.manifest, result._tally()

    tally = Tally(job.plan.columns)
    waiting: list[Batch] = []
    written = 0

    def manifest() -> dict[str, Any]:
        return manifest_of(job.plan, job.seed, tally.games, job.precision)

    with storage.parquet_writer(out, manifest) if out else contextlib.nullcontext() as append:

        def write() -> None:
            nonlocal written
            if append and waiting:
                rows = {name: np.concatenate([batch[name] for batch in waiting]) for name in waiting[0]}
                append(frame_of(job.plan.columns, rows, written))
            waiting.clear()
            written = tally.games

        for batch in job.batches():
            tally.add(batch)
            waiting.append(batch)
            if tally.games - written >= ROW_GROUP:
                write()
        write()
    return manifest(), tally
