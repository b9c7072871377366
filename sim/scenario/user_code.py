"""Loading users' `.py` files, and digests of code."""

import functools
import importlib.util
import linecache
import sys
import threading
import traceback
from pathlib import Path
from types import ModuleType
from typing import Any

from sim.inputs import limits
from sim.inputs.files import decode, read_bytes
from sim.kit._runtime.fingerprint import digest
from sim.kit._runtime.modules import OWN_PACKAGES, is_library, is_own
from sim.kit.errors import InputError

FILE_PREFIX = "boardsim_file_"

_loaded: dict[Path, tuple[ModuleType, list[Path]]] = {}
_lock = threading.RLock()


def _content(files: list[Path]) -> str:
    return digest(*(file.read_bytes() if file.is_file() else b"" for file in files))


def load_file(path: Path) -> ModuleType:
    """Run a file as a module; again only if it, or a module of the user's that it imports, has changed."""
    import cloudpickle

    source = decode(read_bytes(path, limits.SETTINGS_BYTES), path)
    path = path.resolve()
    with _lock:
        if path in _loaded and _content(_loaded[path][1]) == code_digest(_loaded[path][0]):
            return _loaded[path][0]
        module = ModuleType(f"{FILE_PREFIX}{digest(source)[:12]}")
        module.__file__ = str(path)
        files = [path, *_execute(module, source, path)]
        vars(module)["__digest__"] = _content(files)
        _loaded[path] = module, files
        cloudpickle.register_pickle_by_value(module)  # no other process could import it by this name
        return module


def code_digest(module: ModuleType) -> str:
    """A digest of a loaded file, and of the user's modules that it imported, as they were when it ran."""
    return str(vars(module)["__digest__"])


def _execute(module: ModuleType, source: str, path: Path) -> list[Path]:
    before, wrote_bytecode = set(sys.modules), sys.dont_write_bytecode
    sys.modules[module.__name__] = module
    # Last on the path, so that the file's neighbours can be imported but shadow nothing.
    sys.path.append(str(path.parent))
    sys.dont_write_bytecode = True
    linecache.checkcache()
    try:
        exec(compile(source, str(path), "exec"), vars(module))
    except Exception as error:
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(path)]
        line = lines[-1] if lines else getattr(error, "lineno", "?")
        raise InputError(f"{path}, line {line}: {type(error).__name__}: {error}") from error
    finally:
        sys.dont_write_bytecode = wrote_bytecode
        sys.path.pop(len(sys.path) - 1 - sys.path[::-1].index(str(path.parent)))
        # Forgetting the neighbours makes the next load read them afresh.
        added = [name for name in set(sys.modules) - before - {module.__name__} if is_users_module(name)]
        helpers = sorted(Path(str(sys.modules.pop(name).__file__)) for name in added)
    return helpers


def is_users_module(name: str) -> bool:
    """Whether a loaded module is the user's own."""
    module = sys.modules.get(name)
    return isinstance(module, ModuleType) and not (is_own(name) or is_library(module) or name == "__main__")


@functools.cache
def package_digest(package: str) -> str:
    """A digest of an installed package's code and tables, the same wherever it lies."""
    spec = importlib.util.find_spec(package)
    if spec is None or not spec.submodule_search_locations:
        return digest(Path(spec.origin).read_bytes() if spec and spec.origin else b"")
    files = sorted(
        (file.relative_to(home).as_posix(), file.read_bytes().replace(b"\r\n", b"\n"))
        for home in spec.submodule_search_locations
        for pattern in ("*.py", "*.csv")
        for file in Path(home).rglob(pattern)
    )
    return digest(*(part for file in files for part in file))


def package_code(function: Any) -> str:
    """A digest of the package that an installed game or policy comes from."""
    package = (getattr(function, "__module__", None) or "").partition(".")[0]
    return "" if package.startswith(FILE_PREFIX) or package in ("", "__main__") else package_digest(package)


def engine_digest() -> str:
    return digest(*map(package_digest, OWN_PACKAGES))
