"""Playing a scenario, and what comes of it."""

from __future__ import annotations

import importlib
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from sim.engines.columns import Batch, batch_from_frame, frame_of
from sim.engines.plan import Plan
from sim.execution import reducers
from sim.execution.executor import Executor, play_with_events
from sim.execution.job import as_one_job
from sim.execution.reducers import ALL, Tally
from sim.execution.stopping import play_run, size_of_run
from sim.execution.workers import Workers, workers_for
from sim.inputs.arguments import argument, game_count
from sim.inputs.values import is_list
from sim.kit._runtime.modules import is_own
from sim.kit.errors import InputError, did_you_mean
from sim.kit.finding import Finding
from sim.results import display, storage
from sim.results.manifest import columns_in, manifest_of, plan_in, seats_in
from sim.results.replay import Replay
from sim.results.seats import games_summary, seats_frame, seats_summary
from sim.results.studies import study_named
from sim.scenario.planning import changed
from sim.scenario.provenance import inputs_frame
from sim.scenario.registry import find_game, game_names
from sim.scenario.scenario import Scenario, plan_of, scenario_of, spare_inputs
from sim.scenario.versions import announced

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

TALLY_ROWS = 1 << 18


class Result:
    """What `sim.run` and `sim.load` give. Printing it shows every metric.

    Attributes
    ----------
    games : DataFrame
        One row for each game. For win rates use `seats` or `summary`, which count the games that nobody won.
    manifest : dict
        The scenario, seed and versions that made them.
    """

    def __init__(
        self,
        games: pd.DataFrame,
        manifest: dict[str, Any],
        plan: Plan | None = None,
        workers: Workers | None = None,
    ) -> None:
        self.games, self.manifest = games, manifest
        self._scenario = scenario_of(plan) if plan else None
        self._workers, self._columns = workers or workers_for(None), columns_in(manifest)

    @property
    def seed(self) -> int:
        """The seed that was given, or picked."""
        return int(self.manifest["seed"])

    @property
    def scenario(self) -> Scenario:
        """What was played. A loaded result that used your own code has none, since loading runs no code."""
        self._scenario = self._scenario or scenario_of(announced(plan_in(self.manifest)))
        return self._scenario

    @property
    def seats(self) -> pd.DataFrame:
        """A row for each game and seat: `game`, `seat`, `policy`, `won`, `payoff`, and the columns that seats have.

        Nothing is missing from `won` and `payoff`, so their means count draws and truncated games. The table is made
        from `games` at each use.
        """
        policies = self.manifest["policies"]
        return seats_frame(
            self.games, self._columns, policies * seats_in(self.manifest) if len(policies) == 1 else policies
        )

    @property
    def dials(self) -> Mapping[str, Any]:
        """The value of every dial."""
        return self.scenario.dials

    @property
    def policy(self) -> Any:
        """The policy, in the form that `policy=` takes."""
        return self.scenario.policy

    def inputs(self) -> pd.DataFrame:
        """Every dial with its value and source."""
        return inputs_frame(self.manifest["inputs"])

    def summary(self, by: str | Sequence[str] | None = None) -> pd.DataFrame:
        """Each metric's estimate, the low and high ends of its 95% interval, and the n games behind it.

        Parameters
        ----------
        by : str or list of str, optional
            A column of `games`, for every metric within each of its values; or one of `seats`, such as "seat" or
            "policy", for wins, payoff and the seats' own numbers. The index is then the value and the metric.
            Several columns give each combination of their values, by seat if any of them is a column of `seats` alone.

        Examples
        --------
        >>> result = sim.run(sim.Scenario("echo"), 1000, seed=1)
        >>> float(result.summary(by="won").loc[(True, "won"), "estimate"])
        1.0
        """
        given: Any = by if is_list(by) else [] if by is None else [by]
        if not (wanted := list(dict.fromkeys(map(str, given)))):
            return self._tally().frame()
        if all(name in self.games for name in wanted):
            return games_summary(self.games, self._columns, wanted)
        seats = self.seats
        names = list(dict.fromkeys([*self.games, *seats]))
        for name in wanted:
            if name not in names:
                raise InputError(
                    f'There is no column "{name}".{did_you_mean(name, names)} There are: {", ".join(names)}.'
                )
        of_games = self.games[[name for name in wanted if name not in seats]]
        repeated = of_games.iloc[np.repeat(np.arange(len(of_games)), seats_in(self.manifest))]
        return seats_summary(seats.join(repeated.reset_index(drop=True)), wanted)

    def plot(self, ax: Axes | None = None, *, column: str | None = None) -> Axes:
        """How the games divide over a column: by default the winner, the outcome or the game's own bands."""
        return display.plot_column(ax, self.games, self._columns, column)

    def replay(self, game: int, scenario: Scenario | None = None) -> Replay:
        """Play one game again, with every event. A loaded result that used your own code needs its `scenario`."""
        number = argument("game", game, 0, self.manifest["games"] - 1)
        replay = Replay(scenario_of(self._playable(scenario)), self.seed, number)
        self._confirm(replay._frame)
        return replay

    def events(self, games: int = 1000, scenario: Scenario | None = None) -> pd.DataFrame:
        """The events of the first so many games, a row each."""
        plan, count = self._playable(scenario), min(game_count(games), self.manifest["games"])
        batch = play_with_events(plan, self.seed, range(count))
        self._confirm(frame_of(plan.columns, batch))
        assert batch.events
        return batch.events.frame()

    def rerun(self, games: int | None = None, **changes: Any) -> Result:
        """The same deals with other dials or another policy."""
        plan = changed(plan_of(self.scenario), changes)
        count = self.manifest["games"] if games is None else games
        return collect(Executor(game_count(count), self.seed, self._workers), plan)

    @as_one_job()
    def study(self, name: str, **options: Any) -> Finding:
        """One of the game's own analyses, which its doc page lists."""
        return study_named(plan_of(self.scenario).game, name)(self, **options)

    def analyse(self, analysis: str, *arguments: Any, **options: Any) -> Any:
        """One of the analyses of `sim`, by name, on this scenario with its seed and workers. Studies stand on this."""
        public = importlib.import_module("sim")  # by name, since the analyses lie above this package
        if analysis not in public.__all__:
            raise InputError(f'There is no analysis "{analysis}".{did_you_mean(analysis, public.__all__)}')
        usual = {"seed": self.seed, "jobs": self._workers.jobs, "cluster": self._workers.cluster}
        return getattr(public, analysis)(self.scenario, *arguments, **usual | options)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write .parquet, which `sim.load` reads, or export .csv or .xlsx."""
        import pandas as pd

        target = Path(path)
        storage.check_target(target, len(self.games))
        if self._scenario:
            spare_inputs(plan_of(self._scenario), target)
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

    def _tally(self, only: Sequence[str] = (ALL,)) -> Tally:
        parts = (self.games.iloc[start : start + TALLY_ROWS] for start in range(0, len(self.games), TALLY_ROWS))
        return Tally(self._columns, only, (batch_from_frame(self._columns, part) for part in parts))

    def _playable(self, scenario: Scenario | None) -> Plan:
        name, then = self.manifest["game"], self.manifest["rules_version"]
        known = plan_of(given) if (given := scenario or self._scenario) else None
        game = known.game if known else find_game(name)[1] if name in game_names() else None
        if game and game.name == name and game.version != then and (known or not self.manifest["users_code"]):
            release = self.manifest["versions"]["boardsim"]
            # Two releases have the first number.
            maker = "the boardsim that made it" if release == "0.1.0" else f"boardsim {release}"
            raise InputError(
                f"The rules of {name} have changed since this result was made (version {then}, now {game.version}), "
                f"so its games cannot be replayed. Run the scenario again, or use "
                f"{maker if is_own(game.home.entry_point) else f'version {then} of the game'}."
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


@as_one_job()
def collect(executor: Executor, plan: Plan, precision: float | None = None) -> Result:
    """Play a run and keep its rows. With a known length they go straight into their final arrays."""
    columns: dict[str, Any] = {}
    played = 0
    for batch in play_run(executor, plan, precision, reducers.rows):
        stop = played + batch.size
        for name, values in batch.items():
            if name not in columns:
                columns[name] = _room_for(executor.games, values)
            elif stop > len(columns[name]):
                columns[name] = np.resize(columns[name], max(stop, 2 * played))
            columns[name][played:stop] = values
        played = stop
    games = frame_of(plan.columns, Batch({name: values[:played] for name, values in columns.items()}))
    return Result(games, manifest_of(plan, executor.seed, played, precision), plan, executor.workers)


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
    """Play a scenario many times. The rows depend only on the scenario and the seed.

    Parameters
    ----------
    scenario : Scenario
    games : int, optional
        By default 10,000, or fewer for a slow game.
    precision : float, optional
        Instead of `games`: play until the headline rates are known to within this, as 0.005 for half a point.
    seed : int, optional
        Without one, a seed is picked and recorded.
    jobs : int, optional
        The most workers to use. By default, all the cores that are allowed.
    cluster : str, optional
        The address of a Dask scheduler to play on.

    Returns
    -------
    Result

    Examples
    --------
    >>> result = sim.run(sim.Scenario("echo", accuracy=1), 100, seed=1)
    >>> len(result.games), float(result.summary().loc["won", "estimate"])
    (100, 1.0)
    """
    plan, (games, precision) = plan_of(scenario), size_of_run(games, precision)
    return collect(Executor.checked(games, seed, jobs, cluster, plan=plan), plan, precision)


def load(path: str | os.PathLike[str]) -> Result:
    """Open a result that was saved as Parquet. It runs no code from the file.

    Examples
    --------
    >>> sim.run(sim.Scenario("echo"), 10, seed=1).save("games.parquet")
    >>> sim.load("games.parquet").seed
    1
    """
    return Result(*storage.read_parquet(Path(path)))
