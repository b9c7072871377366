"""Whose code a module is: boardsim's, a library's or the user's."""

import functools
import importlib.machinery
import importlib.metadata
import linecache
import os
import site
import sys
import sysconfig
from pathlib import Path
from types import FrameType, ModuleType

OWN_PACKAGES = ("sim", "policies")
TOOLCHAIN = ("numpy", "numba", "llvmlite")


def _package(module_name: str | None) -> str:
    return (module_name or "").partition(".")[0]


def is_own(module_name: str | None) -> bool:
    """Whether a module is part of boardsim."""
    return _package(module_name) in OWN_PACKAGES


def is_toolchain(module: ModuleType | None) -> bool:
    """Whether a module is part of Python, NumPy or numba, whose versions stand for their content."""
    name = _package(module.__name__) if module else ""
    return name in TOOLCHAIN or (name in sys.stdlib_module_names and is_library(module))


def is_library(module: ModuleType | None) -> bool:
    """Whether a module belongs to Python or to an installed package other than boardsim, wherever it lies."""
    if module is None or module.__name__ == "__main__" or is_own(module.__name__):
        return False
    file = vars(module).get("__file__")
    return not isinstance(file, str) or _is_installed(file, _package(module.__name__))


@functools.cache
def _library_folders() -> tuple[str, ...]:
    paths = sysconfig.get_paths()
    folders = (paths["stdlib"], paths["platstdlib"], site.getusersitepackages(), *site.getsitepackages())
    return tuple(os.path.join(os.path.realpath(folder), "") for folder in folders)


def lies_among_libraries(file: str) -> bool:
    return os.path.realpath(file).startswith(_library_folders())


@functools.cache
def _is_installed(file: str, package: str) -> bool:
    if lies_among_libraries(file):
        return True
    # PYTHONPATH may lead to installed packages, and not only to a user's own modules.
    homes = [home for home in map(os.path.abspath, sys.path) if file.startswith(os.path.join(home, package))]
    return any(package in _installed_in(home) for home in homes) or _has_machine_code(package)


@functools.cache
def _installed_in(folder: str) -> frozenset[str]:
    installed = [each for each in importlib.metadata.distributions(path=[folder]) if each.read_text("RECORD")]
    return frozenset(file.parts[0].partition(".")[0] for each in installed for file in each.files or ())


@functools.cache
def _has_machine_code(package: str) -> bool:
    """Such a package cannot travel to a worker by value."""
    files = (getattr(module, "__file__", "") for name, module in list(sys.modules.items()) if _package(name) == package)
    return any(str(file).endswith(tuple(importlib.machinery.EXTENSION_SUFFIXES)) for file in files)


def is_users(frame: FrameType) -> bool:
    """Whether a frame runs the user's own code."""
    name = frame.f_globals.get("__name__", "")
    return not is_own(name) and not (name in sys.modules and is_library(sys.modules[name]))


def line_at(frame: FrameType, number: int) -> str:
    """A line of a frame's code, with its file and function, for a message."""
    code = frame.f_code
    # Code that has travelled to a worker has lost its file's name, which its globals keep.
    file = frame.f_globals.get("__file__", "your code") if code.co_filename == "<dynamic-code>" else code.co_filename
    source = linecache.getline(file, number).strip()
    return f"{Path(file).name}, line {number}, in {code.co_name}" + (f": {source}" if source else "")
