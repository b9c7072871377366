"""Whole rows of a few games, for analyses that need more than figures that merge."""

import contextlib
import itertools
from collections.abc import Iterator, Sequence

from sim.engines.columns import Batch
from sim.engines.plan import Plan
from sim.execution.executor import Executor
from sim.execution.work import Work, joined


def played(executor: Executor, runs: Sequence[tuple[tuple[Plan, ...], int, int]]) -> Iterator[list[Batch]]:
    """For each run of some plans, a seed and a number of games, the rows of each plan."""
    works = [Work(plans, seed, games, _all_rows) for plans, seed, games in runs]
    if not works:
        return
    with contextlib.closing(executor.stream(works)) as stream:
        for _, parts in itertools.groupby(stream, key=lambda part: part[0]):
            yield [joined(each) for each in zip(*(batches for _, batches in parts), strict=True)]


def _all_rows(_plans: Sequence[Plan], batches: Sequence[Batch]) -> list[Batch]:
    return list(batches)
