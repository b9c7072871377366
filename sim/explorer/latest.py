"""Doing only the latest of the things that are asked for, off the thread that asks."""

import threading
import time
from collections.abc import Callable

from sim.execution.job import Job, as_one_job
from sim.kit._runtime.interrupts import Cancelled
from sim.kit.errors import InputError, JobError

DRAWING = threading.Lock()
"""matplotlib shares its fonts between figures, so one thread draws at a time."""

SHOW_EVERY = 0.4  # seconds


class Meter:
    """Counts a job's games in place of a progress bar, and calls `moved` now and then."""

    def __init__(self, moved: Callable[[], None] = lambda: None) -> None:
        self.n = self.total = 0
        self._moved, self._shown = moved, 0.0

    def update(self, games: int) -> None:
        self.n += games
        if time.monotonic() - self._shown > SHOW_EVERY:
            self._moved()
            self._shown = time.monotonic()


def message_of(error: Exception) -> str:
    """A thread has nowhere to show a traceback, so a fault that nobody foresaw is shown by its name."""
    return str(error) if isinstance(error, InputError | JobError) else f"{type(error).__name__}: {error}"


class Latest:
    """A new task cancels the one that is running, and takes the place of any that is waiting."""

    def __init__(self) -> None:
        self._lock, self._idle = threading.Lock(), threading.Event()
        self._waiting: tuple[Callable[[], None], Meter] | None = None
        self._job: Job | None = None
        self._idle.set()

    def do(self, task: Callable[[], None], meter: Meter | None = None) -> None:
        with self._lock:
            self._waiting = task, meter or Meter()
            if self._job:
                self._job.cancel()
            if self._idle.is_set():
                self._idle.clear()
                threading.Thread(target=self._work).start()

    def cancel(self) -> None:
        self.do(lambda: None)

    def wait(self) -> None:
        """Until the latest task is done."""
        while not self._idle.wait(0.1):
            pass

    def _work(self) -> None:
        while True:
            with as_one_job() as job:
                with self._lock:
                    due, self._waiting, self._job = self._waiting, None, job
                    if due is None:
                        self._idle.set()
                        return
                task, meter = due
                job.count_on(meter)
                try:
                    task()
                except Cancelled:
                    pass
                except BaseException:
                    self._idle.set()
                    raise
