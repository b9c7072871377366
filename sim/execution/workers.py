"""Where batches are played and kept. None of it changes a result."""

import contextlib
import functools
import os
import sys
from collections.abc import Callable, Generator, Sequence
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sim.inputs.arguments import argument
from sim.kit.errors import JobError


@dataclass(frozen=True)
class Workers:
    """`jobs` caps the local workers, `cluster` is a Dask scheduler's address, and `cache` a folder for batches."""

    jobs: int | None = None
    cluster: str | None = None
    cache: Path | None = None
    quiet: bool = False

    @property
    def cores(self) -> int:
        """More workers than cores would only use up memory."""
        import joblib

        return int(min(self.jobs or joblib.cpu_count(), joblib.cpu_count()))


_default = Workers()


def set_default_workers(workers: Workers) -> None:
    """The report calls this in each notebook's kernel, so that notebooks need not pass its settings on."""
    global _default
    _default = workers


def workers_for(jobs: int | None, cluster: str | None = None, cache: str | os.PathLike[str] | None = None) -> Workers:
    chosen = None if jobs is None or jobs == -1 else argument("jobs", jobs, 1, 4096)
    folder = Path(cache) if cache else _default.cache
    return Workers(chosen or _default.jobs, cluster or _default.cluster, folder, _default.quiet)


def _printing_aside(task: Callable[[], Any]) -> Any:
    """A worker prints to standard error when its caller does."""
    with contextlib.redirect_stdout(sys.stderr):
        return task()


def on_this_machine(tasks: Sequence[Callable[[], Any]], width: int, *, processes: bool) -> Generator[Any, None, None]:
    """Each task's answer in order, from joblib's workers. Threads serve unless play needs the GIL."""
    import joblib

    prefer = "processes" if processes else "threads"
    backend, _ = joblib.parallel.get_active_backend(prefer=prefer)
    # A backend that the caller chose is used if it can hand back answers one by one.
    usable = getattr(backend, "supports_return_generator", False)
    with contextlib.nullcontext() if usable else joblib.parallel_config("loky" if processes else "threading"):
        parallel = joblib.Parallel(width, prefer=prefer, return_as="generator", batch_size=1)
    if processes and sys.stdout is sys.stderr:
        tasks = [functools.partial(_printing_aside, task) for task in tasks]
    try:
        yield from parallel(joblib.delayed(task)() for task in tasks)
    except BrokenProcessPool as error:
        raise JobError(
            'A worker was killed or crashed. If it ran code of yours, try "boardsim check", or jobs=1 to see the crash.'
        ) from error
