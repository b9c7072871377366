"""`--dry-run`: everything that can be checked without playing the report, and a guess at its time."""

import asyncio
import os
import time
from collections.abc import Iterator
from pathlib import Path

import nbformat

from sim.engines.choosing import engine_for
from sim.execution.cluster import connected
from sim.execution.pupils import with_players
from sim.execution.workers import Workers, workers_for
from sim.kit._runtime.interrupts import Stop
from sim.kit.intervals import Z
from sim.reporting import history
from sim.reporting.definition import Chapter, Definition
from sim.reporting.executing import kernel_for
from sim.reporting.publishing import Output

# The bundled notebooks play about this many times their `games`, and take about this long to draw.
NOTEBOOK_RUNS, DRAWING_SECONDS = 100, 15
DIAGNOSING_SECONDS = 150  # of one core, at its default sizes


def rehearse(definition: Definition, output: Output, workers: Workers) -> Iterator[str]:
    output.check()
    history.read_summaries(output.summaries())
    width = workers.cores
    if workers.cluster:
        with connected(workers.cluster) as cluster:
            width = cluster.width
    asyncio.run(_start_a_kernel())
    total = 0.0
    for chapter in definition.chapters:
        pace = _games_a_second(chapter)
        games = (Z / chapter.effort.precision) ** 2 / 4 + NOTEBOOK_RUNS * (chapter.games or 0)
        checks = DIAGNOSING_SECONDS if chapter.diagnoses and not chapter.games else 0
        total += (seconds := (games / pace + checks) / width + DRAWING_SECONDS)
        learning = " If a player must first learn the game, add a few minutes." if chapter.diagnoses else ""
        yield f"{chapter.name}: ready; {pace:,.0f} games a second on one core, so roughly {seconds:,.0f} s.{learning}"
    yield f"Estimated time: roughly {total / 60:,.1f} minutes, or less where batches are kept. Nothing was published."


async def _start_a_kernel() -> None:
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell("import sim.reporting.measuring")])
    async with kernel_for(notebook, Path.cwd(), Path(os.devnull)) as client:
        await client.async_execute_cell(notebook.cells[0], 0)


def _games_a_second(chapter: Chapter) -> float:
    engine, games = engine_for(chapter.plan.game), 1
    with Stop() as stop:
        (plan,) = with_players([chapter.plan], workers_for(None))
        engine.prepare(plan, 0, stop)
        while True:
            started = time.perf_counter()
            engine.play(plan, 0, range(games), stop)
            if (taken := time.perf_counter() - started) > 0.05:
                return games / taken
            games *= 4
