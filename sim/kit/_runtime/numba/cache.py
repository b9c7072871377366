"""Compiled kernels on disk, one file each, named by everything that went into them."""

import contextlib
import functools
import os
import pickle
import sys
import time
from pathlib import Path
from typing import Any

import llvmlite.binding
import numba
import numpy as np
from numba.core import compiler, config, serialize
from numba.core.runtime import rtsys

from sim.kit._runtime.cache_folder import folder
from sim.kit._runtime.fingerprint import digest
from sim.kit._runtime.numba import parts

UNUSED_DAYS = 30
VERSIONS = (numba.__version__, np.__version__)
WORDS_ONLY = ("mistakes.py", "crashes.py")  # these shape messages, and no kernel


@functools.cache
def toolchain() -> str:
    """What shapes machine code besides the kernel itself."""
    files = [file for file in sorted(Path(__file__).parent.glob("*.py")) if file.name not in WORDS_ONLY]
    return digest(
        *(file.read_bytes() for file in files),  # another release's may differ
        sys.version,
        *VERSIONS,
        config.CPU_NAME or llvmlite.binding.get_host_cpu_name(),
        config.CPU_FEATURES or llvmlite.binding.get_host_cpu_features().flatten(),
        bool(config.BOUNDSCHECK),
        config.OPT,
    )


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
    is_part, stored = pickle.loads(payload)
    return (parts.rebuilt if is_part else compiler.CompileResult._rebuild)(target_context, *stored)


def save(key: str, compiled: Any) -> None:
    if (kernels := folder()) is None or compiled.library.has_dynamic_globals:
        return
    _prune(kernels)
    is_part = isinstance(compiled.library, parts.Part)
    payload = serialize.dumps((is_part, parts.reduced(compiled) if is_part else compiled._reduce()))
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
