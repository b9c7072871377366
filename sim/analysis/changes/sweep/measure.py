"""What `sweep` measures."""

import functools
import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from sim.analysis.core.differences import MOST_VALUES_KEPT, Deals, pair_count, sign
from sim.analysis.core.doubts import Doubts, doubts_of
from sim.analysis.core.settings import in_words, label_of, value_of
from sim.analysis.core.wording import chosen_metric
from sim.engines.columns import Batch
from sim.engines.plan import Plan
from sim.execution.executor import Executor
from sim.execution.metrics import Metric, find_metric
from sim.execution.reducers import ALL, Measure, Tally
from sim.execution.work import Work
from sim.kit.errors import InputError, refuse
from sim.kit.intervals import Estimate
from sim.scenario.planning import changed

Cell = dict[str, Any]
"""Each key's value, as the table shows it."""


@dataclass(frozen=True)
class SweptGrid:
    """`ranked` has the cells with a value for the metric, from the lowest to the highest.

    `leads` are by places in it: the highest over each other, and if need be each over the lowest.
    """

    base: Plan
    metric: Metric
    cells: list[tuple[Cell, Plan]]
    table: pd.DataFrame
    ranked: list[tuple[Cell, Measure]]
    leads: dict[tuple[int, int], Estimate]
    tallies: list[Tally]
    doubts: Doubts
    executor: Executor


def grid_of(
    base: Plan, given: Mapping[str, tuple[list[Any], list[str]]], name: str | None, executor: Executor
) -> SweptGrid:
    """`given` has each key's values, and their names if they have any."""
    plans, cells = _cells(base, given)
    with_metric = next((plan for plan in plans if not name or find_metric(plan.columns, name)), plans[0])
    metric = chosen_metric(with_metric, name)
    reduce = functools.partial(_figures, metric.name, MOST_VALUES_KEPT // len(plans))
    totals = executor.totals([Work((plan,), executor.seed, executor.games, reduce) for plan in plans])
    tallies = [tally for tally, _ in totals]
    rows = [
        (*cell.values(), name, *estimate)
        for cell, tally in zip(cells, tallies, strict=True)
        for name, estimate in tally.estimates().items()
    ]
    having = [
        (cell, deals)
        for cell, (_, if_any) in zip(cells, totals, strict=True)
        for deals in if_any
        if deals.measure.moments.n
    ]
    having.sort(key=lambda pair: pair[1].estimate().estimate)
    return SweptGrid(
        base,
        metric,
        list(zip(cells, plans, strict=True)),
        pd.DataFrame(rows, columns=[*given, "metric", *Estimate._fields]),
        [(cell, deals.measure) for cell, deals in having],
        _leads([deals for _, deals in having]),
        tallies,
        doubts_of(plans, tallies),
        executor,
    )


def _leads(ranked: Sequence[Deals]) -> dict[tuple[int, int], Estimate]:
    top, pairs = len(ranked) - 1, pair_count(len(ranked))
    leads = {(top, place): ranked[top].lead_over(ranked[place], pairs) for place in range(top)}
    if leads and sign(leads[top, 0]) <= 0:
        # Two settings that play much alike can differ clearly, though the highest and the lowest do not.
        leads |= {(place, 0): ranked[place].lead_over(ranked[0], pairs) for place in range(1, top)}
    return leads


def _figures(name: str, most: int, plans: Sequence[Plan], batches: Sequence[Batch]) -> tuple[Tally, list[Deals]]:
    tally = Tally(plans[0].columns, [ALL, name], batches)
    metric = tally.metrics.get(name)
    return tally, [Deals(metric, metric.values(batches[0]), most)] if metric else []


def _cells(base: Plan, given: Mapping[str, tuple[list[Any], list[str]]]) -> tuple[list[Plan], list[Cell]]:
    """Each cell's plan and its labels. Every cell is checked before any is played."""
    axes, plans, places = {key: values for key, (values, _) in given.items()}, [], []
    problems: dict[str, str] = {}
    for place in itertools.product(*(range(len(values)) for values in axes.values())):
        settings = {key: axes[key][index] for key, index in zip(axes, place, strict=True)}
        try:
            plans.append(changed(base, settings))
            places.append(place)
        except InputError as error:
            shown = {key: value if isinstance(value, str | int | float) else "..." for key, value in settings.items()}
            problems.setdefault(str(error), f"In the cell with {in_words(shown)}: {error}")
    refuse(problems.values())

    labels: list[dict[int, Any]] = [dict(enumerate(names)) for _, names in given.values()]
    for plan, place in zip(plans, places, strict=True):
        for key, index, known in zip(axes, place, labels, strict=True):
            if index not in known:
                # A policy's label leaves out the parameters that other keys of the grid set.
                alone = changed(base, {key: axes[key][index]}) if key == "policy" else plan
                label = label_of(value_of(alone, key))
                # Two tables from memory, or two lambdas, would otherwise share a name.
                known[index] = f"{label} ({index + 1})" if isinstance(label, str) and label in known.values() else label
    return plans, [{key: known[i] for key, i, known in zip(axes, place, labels, strict=True)} for place in places]
