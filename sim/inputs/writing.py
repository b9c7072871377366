"""Writing a file so that a failure leaves the old one whole, and so that no input is written over."""

import contextlib
import os
import secrets
import signal
import threading
from collections.abc import Iterator
from pathlib import Path

from sim.kit.errors import InputError

TERMINATING = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]

OUTPUTS: list[Path] = []
"""A command adds the files that it will write, before it reads any."""


def refuse_overwriting(source: Path, *targets: Path) -> None:
    for target in targets:
        if os.path.exists(source) and os.path.exists(target) and os.path.samefile(source, target):
            raise InputError(f"{target} is an input here, and writing to it would destroy it. Choose another name.")


def can_write_in(folder: Path) -> bool:
    """Whether a folder is writable, or could be made."""
    nearest = next(place for place in (folder.absolute(), *folder.absolute().parents) if os.path.lexists(place))
    return nearest.is_dir() and os.access(nearest, os.W_OK | os.X_OK)


def check_writable(path: Path) -> None:
    if not can_write_in(path.parent) or path.is_dir():
        raise InputError(f"{path} cannot be written. Choose another place.")


@contextlib.contextmanager
def cleaning_up_if_terminated() -> Iterator[None]:
    """A signal that would end the process at once first leaves this block, so that `finally` clauses run."""

    def leave(number: int, _frame: object) -> None:
        signal.signal(number, signal.SIG_DFL)
        afterwards.callback(signal.raise_signal, number)
        raise SystemExit(128 + number)

    with contextlib.ExitStack() as afterwards:
        for number in TERMINATING if threading.current_thread() is threading.main_thread() else ():
            if signal.getsignal(number) == signal.SIG_DFL:
                afterwards.callback(signal.signal, number, signal.signal(number, leave))
        yield


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Gives a draft to write, which takes the place of `path` in one step if nothing goes wrong."""
    check_writable(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".draft-{secrets.token_hex(4)}-{path.name}")
    with cleaning_up_if_terminated():
        try:
            yield draft
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
