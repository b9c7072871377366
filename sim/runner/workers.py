"""Where batches are played and kept. None of it changes a result."""

import contextlib
import os
import re
import secrets
from collections.abc import Iterator
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sim.inputs import values
from sim.inputs.values import Unreadable
from sim.kit.errors import InputError, JobError

MOST_GAMES = 10**12


@dataclass(frozen=True)
class Workers:
    jobs: int | None = None
    cluster: str | None = None
    cache: Path | None = None
    quiet: bool = False

    @contextlib.contextmanager
    def pool(self, *, processes: bool) -> Iterator[tuple[Any, int]]:
        """A joblib.Parallel that yields results in order, and how many workers it has."""
        import joblib

        with contextlib.ExitStack() as stack:
            if self.cluster:
                from sim.runner.cluster import dask_backend

                width = stack.enter_context(dask_backend(self.cluster))
            else:
                width = self.jobs or joblib.cpu_count()
            # Compiled games release the GIL, so threads serve them with nothing to start or to pickle.
            prefer = "processes" if processes or self.cluster else "threads"
            parallel = joblib.Parallel(
                -1 if self.cluster else width,
                prefer=prefer,
                return_as="generator",
                pre_dispatch="all" if self.cluster else "2*n_jobs",
                batch_size=1,
            )
            try:
                yield stack.enter_context(parallel), width
            except BrokenProcessPool as error:
                raise JobError("A worker was killed or crashed. To see a crash, run again with jobs=1.") from error


_standing = Workers()


def set_standing(workers: Workers) -> None:
    """The report calls this in each notebook's kernel, so that notebooks need not pass its settings on."""
    global _standing
    _standing = workers


def workers_for(jobs: int | None, cluster: str | None = None, cache: str | os.PathLike[str] | None = None) -> Workers:
    chosen = None if jobs is None or jobs == -1 else argument("jobs", jobs, 1, 4096)
    folder = Path(cache) if cache else _standing.cache
    return Workers(chosen or _standing.jobs, cluster or _standing.cluster, folder, _standing.quiet)


def argument(name: str, value: Any, low: float, high: float, *, whole: bool = True) -> Any:
    try:
        return values.number(value, low, high, whole=whole)
    except Unreadable as error:
        raise InputError(f"{name}: {error}") from None


def game_count(games: Any) -> int:
    if isinstance(games, str) and re.fullmatch(r"\d{1,3}(,\d{3})+", games):
        games = games.replace(",", "")  # nobody means a decimal here
    return int(argument("games", games, 1, MOST_GAMES))


def seed_or_new(seed: Any) -> int:
    """The seed given, or a new one that JSON and spreadsheets hold exactly."""
    if seed is None:
        return secrets.randbelow(10**15)
    if isinstance(seed, bool) or not hasattr(seed, "__index__") or not 0 <= seed < 2**128:
        raise InputError(f"seed: {values.shown(seed)} is not a whole number from 0 to 2**128 - 1.")
    return int(seed)
