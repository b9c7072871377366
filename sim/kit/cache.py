"""Compiled kernels on disk, one file each, named by everything that went into them."""

import contextlib
import functools
import os
import pickle
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import llvmlite.binding
import numba
import numpy as np
import platformdirs
from numba.core import compiler, config, serialize
from numba.core.runtime import rtsys

from sim.kit.fingerprint import digest

UNUSED_DAYS = 30


@functools.cache
def toolchain() -> str:
    """What shapes machine code besides the kernel itself."""
    return digest(
        sys.version,
        numba.__version__,
        np.__version__,
        config.CPU_NAME or llvmlite.binding.get_host_cpu_name(),
        config.CPU_FEATURES or llvmlite.binding.get_host_cpu_features().flatten(),
        bool(config.BOUNDSCHECK),
        config.OPT,
    )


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


def load(key: str, target_context: Any) -> Any:
    """The compiled kernel saved under a key, or None."""
    if (kernels := folder()) is None:
        return None
    try:
        stored = (kernels / f"{key}.kernel").read_bytes()
        os.utime(kernels / f"{key}.kernel")
    except OSError:
        return None
    checksum, _, payload = stored.partition(b"\n")
    if checksum != digest(payload).encode():
        return None
    rtsys.initialize(target_context)
    return compiler.CompileResult._rebuild(target_context, *pickle.loads(payload))


def save(key: str, compiled: Any) -> None:
    if (kernels := folder()) is None or compiled.library.has_dynamic_globals:
        return
    _prune(kernels)
    payload = serialize.dumps(compiled._reduce())
    draft = kernels / f"{key}.{os.getpid()}.kernel"
    with contextlib.suppress(OSError):  # a full disk costs only the next start's time
        draft.write_bytes(digest(payload).encode() + b"\n" + payload)
        draft.replace(kernels / f"{key}.kernel")


@functools.cache
def _prune(kernels: Path) -> None:
    for file in kernels.glob("*.kernel"):
        with contextlib.suppress(OSError):
            if time.time() - file.stat().st_mtime > UNUSED_DAYS * 86_400:
                file.unlink()
