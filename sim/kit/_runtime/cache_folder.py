"""Where compiled kernels are kept."""

import contextlib
import functools
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

import platformdirs


def _candidates() -> Iterator[Path]:
    if chosen := os.environ.get("BOARDSIM_CACHE"):
        yield Path(chosen)
    else:
        with contextlib.suppress(RuntimeError, KeyError):  # no home folder
            if (usual := platformdirs.user_cache_path("boardsim")).is_absolute():
                yield usual
    if spare := os.environ.get("BOARDSIM_SPARE_CACHE"):
        yield Path(spare)
    with contextlib.suppress(OSError):
        yield Path(tempfile.gettempdir(), f"boardsim-{os.getuid() if hasattr(os, 'getuid') else 'cache'}")


@functools.cache
def folder() -> Path | None:
    """The first folder that this user owns and can write, or None: kernels then compile at every start."""
    for candidate in _candidates():
        kernels = candidate / "kernels"
        with contextlib.suppress(OSError):
            candidate.mkdir(mode=0o700, parents=True, exist_ok=True)
            kernels.mkdir(mode=0o700, exist_ok=True)
            # The files are machine code, so a folder that someone else planted must not be read.
            mine = not hasattr(os, "getuid") or candidate.stat().st_uid == kernels.stat().st_uid == os.getuid()
            if mine and os.access(kernels, os.W_OK):
                return kernels
    return None
