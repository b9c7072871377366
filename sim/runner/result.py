"""Playing a scenario, and what comes of it."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from sim.kit.errors import InputError, did_you_mean
from sim.kit.finding import Finding
from sim.runner import display, storage
from sim.runner.columns import Batch, batch_from_frame, frame_of
from sim.runner.engine import Engine
from sim.runner.manifest import columns_in, inputs_frame, manifest_of, plan_in
from sim.runner.metrics import Tally
from sim.runner.plan import Plan
from sim.runner.registry import find_game, game_names
from sim.runner.replay import Replay, events_frame
from sim.runner.running import Run
from sim.runner.scenario import Scenario, changed, plan_of, scenario_of
from sim.runner.workers import Workers, argument, game_count, workers_for

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

TALLY_ROWS = 1 << 18


class Result:
    """One row for each game in `.games`, and in `.manifest` the scenario, seed and versions that made them."""

    def __init__(
        self,
        games: pd.DataFrame,
        manifest: dict[str, Any],
        plan: Plan | None = None,
        workers: Workers | None = None,
    ) -> None:
        self.games, self.manifest = games, manifest
        self._plan, self._workers, self._columns = plan, workers or workers_for(None), columns_in(manifest)

    @property
    def seed(self) -> int:
        return int(self.manifest["seed"])

    @property
    def scenario(self) -> Scenario:
        self._plan = self._plan or plan_in(self.manifest)
        return scenario_of(self._plan)

    @property
    def dials(self) -> Mapping[str, Any]:
        return self.scenario.dials

    @property
    def policy(self) -> Any:
        return self.scenario.policy

    def inputs(self) -> pd.DataFrame:
        """Every dial with its value and source."""
        return inputs_frame(self.manifest["inputs"])

    def summary(self) -> pd.DataFrame:
        """Each metric's estimate, the low and high ends of its 95% interval, and the n behind it."""
        return self._tally().frame()

    def plot(self, ax: Axes | None = None, *, column: str | None = None) -> Axes:
        """How the games divide over a column: by default the winner, the outcome or the game's own bands."""
        return display.plot_column(ax, self.games, self._columns, column)

    def replay(self, game: int, scenario: Scenario | None = None) -> Replay:
        """Play one game again, with every event. A loaded result that used your own code needs its `scenario`."""
        number = argument("game", game, 0, self.manifest["games"] - 1)
        replay = Replay(self._playable(scenario), self.seed, number)
        self._confirm(replay._frame)
        return replay

    def events(self, games: int = 1000, scenario: Scenario | None = None) -> pd.DataFrame:
        """The events of the first so many games, a row each."""
        plan, count = self._playable(scenario), min(game_count(games), self.manifest["games"])
        batch, entries = Engine(plan).play_logged(self.seed, 0, count)
        self._confirm(frame_of(plan.columns, batch))
        return events_frame(plan, entries)

    def rerun(self, games: int | None = None, **changes: Any) -> Result:
        """The same deals with other dials or another policy."""
        plan = changed(plan_of(self.scenario), changes)
        count = self.manifest["games"] if games is None else games
        return collect(Run.checked(plan, count, None, self.seed, self._workers))

    def study(self, name: str, **options: Any) -> Finding:
        """One of the game's own analyses, which its doc page lists."""
        game = plan_of(self.scenario).game
        if name not in game.studies:
            known = ", ".join(game.studies) or "none"
            raise InputError(f'{game.name} has no study "{name}".{did_you_mean(name, game.studies)} It has {known}.')
        return game.studies[name](self, **options)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write .parquet, which `sim.load` reads, or export .csv or .xlsx."""
        import pandas as pd

        target = Path(path)
        storage.check_target(target, len(self.games))
        if target.suffix.lower() == ".parquet":
            with storage.parquet_writer(target, lambda: self.manifest) as append:
                append(self.games)
        elif target.suffix.lower() == ".csv":
            storage.write_csv(self.games, target)
        else:
            tally = self._tally()
            summary = tally.frame().assign(meaning=[metric.about for metric in tally.metrics.values()])
            about = pd.DataFrame({"about": [display.heading(self.manifest), *display.remarks(self.manifest, tally)]})
            sheets = {
                "games": self.games,
                "summary": summary.reset_index(),
                "inputs": self.inputs().reset_index(),
            }
            storage.write_xlsx({**sheets, "about": about}, target)

    def __repr__(self) -> str:
        return display.as_text(self.manifest, self._tally())

    def _repr_html_(self) -> str:
        return display.as_html(self.manifest, self._tally())

    def _tally(self) -> Tally:
        tally = Tally(self._columns)
        for start in range(0, len(self.games), TALLY_ROWS):
            tally.add(batch_from_frame(self._columns, self.games.iloc[start : start + TALLY_ROWS]))
        return tally

    def _playable(self, scenario: Scenario | None) -> Plan:
        name, then = self.manifest["game"], self.manifest["rules_version"]
        known = plan_of(scenario) if scenario else self._plan
        game = known.game if known else find_game(name)[1] if name in game_names() else None
        if game and game.name == name and game.version != then and (known or not self.manifest["users_code"]):
            raise InputError(
                f"The rules of {name} have changed since this result was made (version {then}, now {game.version}), "
                f"so its games cannot be replayed. Run the scenario again, or install boardsim "
                f"{self.manifest['versions']['boardsim']}."
            )
        return known or plan_of(self.scenario)

    def _confirm(self, again: pd.DataFrame) -> None:
        """A replay that is not the game in the result would be a convincing wrong explanation."""
        stored = self.games[self.games["game"].isin(again["game"])].sort_values("game").reset_index(drop=True)
        again = again[again["game"].isin(stored["game"])].reset_index(drop=True)
        for name in stored.columns.intersection([spec.name for spec in self._columns]):
            if name not in again or not stored[name].equals(again[name]):
                raise InputError(
                    f'Played again, the game ends with another "{name}" than the result holds. The scenario or its '
                    "code has changed, or a policy keeps state between games or uses chance other than its rng."
                )


def collect(job: Run) -> Result:
    """Play a run and keep its rows. With a known length they go straight into their final arrays."""
    columns: Batch = {}
    played = 0
    for batch in job.batches():
        stop = played + len(batch["turns"])
        for name, values in batch.items():
            if name not in columns:
                columns[name] = _room_for(job.games or stop, values)
            elif stop > len(columns[name]):
                columns[name] = np.resize(columns[name], max(stop, 2 * played))
            columns[name][played:stop] = values
        played = stop
    games = frame_of(job.plan.columns, {name: values[:played] for name, values in columns.items()})
    return Result(games, manifest_of(job.plan, job.seed, played, job.precision), job.plan, job.workers)


def _room_for(games: int, like: Any) -> Any:
    try:
        return np.empty(games, like.dtype)
    except MemoryError:
        raise InputError(f'{games:,} games do not fit in memory. "boardsim run --out FILE.parquet" streams.') from None


def run(
    scenario: Scenario,
    games: int | None = None,
    *,
    precision: float | None = None,
    seed: int | None = None,
    jobs: int | None = None,
    cluster: str | None = None,
) -> Result:
    """Play `games` games (10,000 by default), or until the headline rates are known to ± `precision`.

    The rows depend only on the scenario and the seed. Without a seed, one is picked and recorded.
    `jobs` caps the workers, and `cluster` is the address of a Dask scheduler.
    """
    return collect(Run.checked(plan_of(scenario), games, precision, seed, workers_for(jobs, cluster)))


def load(path: str | os.PathLike[str]) -> Result:
    """Open a result that was saved as Parquet. It runs no code from the file."""
    return Result(*storage.read_parquet(Path(path)))
