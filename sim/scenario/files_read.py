"""Noting the files that a user's code reads as it is imported."""

import contextlib
import functools
import importlib.util
import os
import sys
import threading
from collections.abc import Iterator
from pathlib import Path
from types import FrameType
from typing import Any

from sim.kit._runtime.modules import lies_among_libraries
from sim.scenario.helper_modules import FILE_PREFIX

_noted: dict[int, set[Path]] = {}  # by thread


@contextlib.contextmanager
def noting_files_read() -> Iterator[set[Path]]:
    _install_audit_hook()
    thread, files = threading.get_ident(), set[Path]()
    outer, _noted[thread] = _noted.get(thread), files
    try:
        yield files
    finally:
        del _noted[thread]
        if outer is not None:
            _noted[thread] = outer


@functools.cache
def _install_audit_hook() -> None:
    sys.addaudithook(_audit_hook)  # Python has no way to remove one


def _audit_hook(event: str, arguments: tuple[Any, ...]) -> None:
    if not _noted or event not in ("open", "sqlite3.connect") or threading.get_ident() not in _noted:
        return
    if not isinstance(arguments[0], str | bytes | os.PathLike) or (event == "open" and arguments[2] & os.O_WRONLY):
        return
    file = os.path.abspath(os.fsdecode(arguments[0]))
    with contextlib.suppress(ValueError):
        file = importlib.util.source_from_cache(file)
    if _is_for_the_user(sys._getframe(1)) and not lies_among_libraries(file):
        _noted[threading.get_ident()].add(Path(file))


def _is_for_the_user(frame: FrameType | None) -> bool:
    """Whether the user's code asked for it, and not a library that is being imported, or the compiler."""
    while frame and not (name := str(frame.f_globals.get("__name__"))).startswith(FILE_PREFIX):
        if frame.f_code.co_name == "_find_and_load" or name.startswith(("sim.kit._runtime", "sim.scenario.user_code")):
            return False
        frame = frame.f_back
    return frame is not None
