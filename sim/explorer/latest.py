"""Doing only the latest of the things that are asked for, off the thread that asks."""

import threading
from collections.abc import Callable

from sim.execution.job import Job, as_one_job
from sim.kit._runtime.interrupts import Cancelled

DRAWING = threading.Lock()
"""matplotlib shares its fonts between figures, so one thread draws at a time."""


class Latest:
    """A new task cancels the one that is running, and takes the place of any that is waiting."""

    def __init__(self) -> None:
        self._lock, self._idle = threading.Lock(), threading.Event()
        self._waiting: Callable[[], None] | None = None
        self._job: Job | None = None
        self._idle.set()

    def do(self, task: Callable[[], None]) -> None:
        with self._lock:
            self._waiting = task
            if self._job:
                self._job.cancel()
            if self._idle.is_set():
                self._idle.clear()
                threading.Thread(target=self._work).start()

    def wait(self) -> None:
        """Until the latest task is done."""
        while not self._idle.wait(0.1):
            pass

    def _work(self) -> None:
        while True:
            with as_one_job() as job:
                with self._lock:
                    task, self._waiting, self._job = self._waiting, None, job
                    if task is None:
                        self._idle.set()
                        return
                try:
                    task()
                except Cancelled:
                    pass
                except BaseException:
                    self._idle.set()
                    raise
