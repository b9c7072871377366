"""Stopping work that Python cannot break into, such as compiling or compiled play."""

import ctypes
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Self, TypeVar

T = TypeVar("T")
THREAD_NAME = "boardsim-work"


class Cancelled(BaseException):
    """The work was told to stop. Like Ctrl-C, it is nobody's fault, so `except Exception` lets it pass."""


class Stop:
    """A flag that tells work to stop. Machine code reads it at `address`. Leaving its `with` block sets it."""

    def __init__(self) -> None:
        self._flag = ctypes.c_bool()
        self.address = ctypes.addressof(self._flag)

    def set(self) -> None:
        self._flag.value = True

    def check(self) -> None:
        """Raise Cancelled if the flag is set."""
        if self._flag.value:
            raise Cancelled

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.set()


def interruptible(work: Callable[[], T]) -> T:
    """Do work on another thread, so that Ctrl-C reaches the main one at once. Interrupted work is left behind."""
    if threading.current_thread() is not threading.main_thread():
        return work()
    outcome: Future[T] = Future()

    def attempt() -> None:
        try:
            outcome.set_result(work())
        except BaseException as error:
            outcome.set_exception(error)

    thread = threading.Thread(target=attempt, name=THREAD_NAME, daemon=True)
    thread.start()
    while not outcome.done():
        thread.join(0.1)  # a signal that lands on another thread would not end a wait without limit
    return outcome.result()


def work_left_behind() -> bool:
    """Whether interrupted work is still running."""
    return any(thread.name == THREAD_NAME for thread in threading.enumerate())
