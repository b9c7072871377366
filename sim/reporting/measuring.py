"""A chapter's figures and verdicts. This runs in the chapter's kernel, so that a crash takes no other chapter down."""

import json
import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from sim.analysis.core.bands import HOLDS, OPEN, Band
from sim.analysis.diagnose.players import cast
from sim.analysis.worlds.sensitivity import Worlds
from sim.analysis.worlds.verdicts import verdicts
from sim.analysis.worlds.words import record_of
from sim.execution.executor import Executor
from sim.execution.job import as_one_job
from sim.execution.metrics import metric_named
from sim.execution.reducers import ALL, Tally
from sim.execution.sizing import DefaultGameCount, sized
from sim.execution.workers import Workers, set_default_workers, workers_for
from sim.kit.intervals import Z
from sim.reporting.aims import aims_of, audiences_aimed_at
from sim.reporting.definition import Effort
from sim.reporting.phone import show_charts_at_both_widths
from sim.reporting.records import metrics_record, story_record
from sim.reporting.side_files import LISTING, note_files_read
from sim.reporting.story import story_of
from sim.results.result import Result, run
from sim.scenario.scenario import Scenario, plan_of, scenario_of

ANY_WAIT = DefaultGameCount(10**7)
WORLD_GAMES, WORLD_RUNS = DefaultGameCount(5_000), 8
FEWER_IF_NOT_SHOWN = 4


def status_of(band: Band, tally: Tally) -> str:
    """A target is met if the whole interval lies in its band, and missed if none of it does."""
    side = band.judge(band.figure_of(tally.measures[band.metric.name]))
    return {HOLDS: "met", OPEN: "undecided"}.get(side, "missed")


def _headline_run(scenario: Scenario, precision: float, seed: int) -> Result:
    """To the precision, unless that is the usual one and the game is so slow that it would mean a long wait."""
    plan = plan_of(scenario)
    most = sized(ANY_WAIT, plan, 0.5)
    rates = any(metric_named(plan.columns, name).is_rate for name in plan.headline)
    enough = math.ceil((Z / precision) ** 2 / 4)
    if precision == Effort().precision and most < ANY_WAIT and not (rates and enough <= most):
        return run(scenario, min(most, enough), seed=seed)
    return run(scenario, precision=precision, seed=seed)


@as_one_job()
def measure(
    folder: str,
    seed: int,
    precision: float,
    games: int | None,
    quoted_games: int | None,
    diagnoses: bool,
    targets: dict[str, Sequence[float]],
    jobs: int | None,
    cluster: str | None,
    batches: str,
) -> None:
    """Write games.parquet and measured.json, and make the kernel ready for the notebook.

    Targets and the history stand on the scenario as set, played to the `precision`. The page tells the story.
    A chapter that `diagnoses` and has no targets takes the diagnosis's players, so that all its figures are theirs.
    """
    set_default_workers(Workers(jobs, cluster, Path(batches), quiet=True))
    scenario = Scenario.load(Path(folder, "scenario.toml"))
    if diagnoses and not targets and not audiences_aimed_at(plan_of(scenario)):
        scenario = scenario_of(cast(plan_of(scenario), Executor(1, seed, workers_for(None))).plan)
    plan, result = plan_of(scenario), _headline_run(scenario, precision, seed)
    result.save(Path(folder, "games.parquet"))
    names = [*plan.headline, *targets, *(band.metric.name for band in aims_of(plan)), ALL]
    tally = result._tally(names)
    executor = Executor(min(games or sized(WORLD_GAMES, plan, WORLD_RUNS), len(result.games)), seed, workers_for(None))
    # Where the page is for another audience and no target is judged, these worlds only give summary.json its ranges.
    fewer = 1 if targets or not audiences_aimed_at(plan) else FEWER_IF_NOT_SHOWN
    worlds = Worlds((plan,), replace(executor, games=math.ceil(executor.games / fewer)), names)
    worlds.adopt(tally)
    story = story_of(worlds, tally, executor, quoted_games, advises=bool(plan.game.aims) or not diagnoses)
    bands = [Band.read(metric_named(plan.columns, name), ends) for name, ends in targets.items()]
    measured = {
        "games": len(result.games),
        "policy": plan.policy_names,
        "metrics": metrics_record(worlds, result._tally([*plan.headline, *targets, ALL])),
        "cautions": [caution for caution in (tally.unfinished(), *result.manifest["cautions"]) if caution],
        "held": worlds.held,
        **story_record(story, plan),
        "targets": {
            band.metric.name: {"status": status_of(band, tally), "over_worlds": record_of(verdict)}
            for band, verdict in zip(bands, verdicts(worlds, bands), strict=True)
        },
    }
    Path(folder, "measured.json").write_text(json.dumps(measured), encoding="utf-8")
    show_charts_at_both_widths()
    note_files_read(str(Path(folder, LISTING)))
