"""One analysis while it runs: its progress bar, its cancellation, and what its steps share."""

import contextlib
import contextvars
from collections.abc import Hashable, Iterator
from typing import Any

from sim.engines.choosing import engine_for
from sim.engines.protocol import Engine
from sim.execution.cluster import Cluster, connected
from sim.execution.packing import Packer
from sim.execution.progress import is_watched, progress_bar
from sim.execution.pupils import Pupil
from sim.kit._runtime.interrupts import Stop
from sim.kit.declaring.description import Description


class Job:
    """Made by `as_one_job`. Any thread may `cancel` it."""

    def __init__(self, exits: contextlib.ExitStack) -> None:
        self.packer = Packer()
        self._exits, self._cancelled = exits, Stop()
        self._stops: set[Stop] = set()
        self._engines: dict[Description, Engine] = {}
        self._clusters: dict[str, Cluster] = {}
        self._bar: Any = None
        self.pupils: dict[Hashable, Pupil] = {}
        self.is_learning = False

    def cancel(self) -> None:
        """Make the analysis raise Cancelled, soon and on its own thread."""
        self._cancelled.set()
        for stop in list(self._stops):
            stop.set()

    @contextlib.contextmanager
    def step(self) -> Iterator[Stop]:
        """A flag for some play, which is set when the job is cancelled or the block is left."""
        with Stop() as stop:
            self._stops.add(stop)
            try:
                self._cancelled.check()
                yield stop
            finally:
                self._stops.discard(stop)

    def engine(self, game: Description) -> Engine:
        if game not in self._engines:
            self._engines[game] = engine_for(game)
        return self._engines[game]

    def cluster(self, address: str) -> Cluster:
        if address not in self._clusters:
            self._clusters[address] = self._exits.enter_context(connected(address))
        return self._clusters[address]

    def count_on(self, bar: Any) -> None:
        """Count games on something that has a tqdm bar's `n`, `total` and `update`, and draw no bar."""
        self._bar = bar

    def expect(self, games: int) -> None:
        """Lengthen the bar. A search learns only step by step how much it will play."""
        if self._bar is None and is_watched():
            self._bar = self._exits.enter_context(progress_bar())
        if self._bar is not None:
            self._bar.total += games

    def show(self, played: int, to_come: int) -> None:
        """Move the bar on, for work that only estimates how much of it is left."""
        self.expect(0)
        self.advance(played)
        if self._bar is not None:
            self._bar.total = self._bar.n + to_come

    @contextlib.contextmanager
    def without_learning(self) -> Iterator[None]:
        """In this block every learned player plays as it is."""
        before, self.is_learning = self.is_learning, True
        try:
            yield
        finally:
            self.is_learning = before

    def advance(self, games: int) -> None:
        if self._bar is not None:
            self._bar.update(games)


_running: contextvars.ContextVar[Job] = contextvars.ContextVar("job")


@contextlib.contextmanager
def as_one_job() -> Iterator[Job]:
    """All that is played within this block, or this decorated function, is one job. An inner block joins the outer."""
    if job := _running.get(None):
        yield job
        return
    with contextlib.ExitStack() as exits:
        token = _running.set(job := Job(exits))
        exits.callback(_running.reset, token)
        try:
            yield job
        finally:
            job.cancel()  # a traceback may keep an unfinished step alive
