"""Loading users' `.py` files, and digests of code."""

import functools
import importlib.util
import linecache
import os
import threading
import traceback
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from types import ModuleType
from typing import Any

from sim.inputs import limits
from sim.inputs.files import decode, read_bytes
from sim.kit._runtime.fingerprint import digest
from sim.kit._runtime.modules import OWN_PACKAGES
from sim.kit.errors import InputError
from sim.scenario.files_read import noting_files_read
from sim.scenario.helper_modules import FILE_PREFIX, Helpers
from sim.scenario.source_code import Source

Contents = Mapping[Path, bytes | None]  # None for a file that was looked for in vain

_loaded: dict[Path, ModuleType] = {}
_contents: dict[tuple[Path, str], Contents] = {}  # by a loaded file and its digest
_lock = threading.RLock()


def _read(files: Iterable[Path]) -> Contents:
    return {file: file.read_bytes() if os.path.isfile(file) and os.access(file, os.R_OK) else None for file in files}


def load_file(path: Path) -> ModuleType:
    """Run a file as a module; again only if it, a module of the user's that it imports, or its data has changed."""
    text = decode(read_bytes(path, limits.SETTINGS_BYTES), path)
    path = path.resolve()
    with _lock:
        if path in _loaded and _read(then := _contents[path, code_digest(_loaded[path])]) == then:
            return _loaded[path]
        module = ModuleType(f"{FILE_PREFIX}{digest(path, text)[:12]}")
        module.__file__ = str(path)
        files, sheets = _execute(module, text, path)
        contents = _read(files)
        # It owes nothing to where the files lie, nor to the sheets, which are dials.
        code = digest(*sorted(digest(file.name, held) for file, held in contents.items() if held is not None))
        vars(module)["__digest__"] = code
        _loaded[path], _contents[path, code] = module, {**contents, **_read(sheets)}
        return module


def code_digest(module: ModuleType) -> str:
    """A digest of a loaded file, the user's modules that it imported and the files that it read, as they were then."""
    return str(vars(module)["__digest__"])


def files_behind(path: Path, code: str) -> dict[Path, bytes]:
    """What the file with this digest was loaded from. A file that is not Python stands alone."""
    contents = _contents.get((path, code)) or _read([path])
    return {file: held for file, held in contents.items() if held is not None}


def _execute(module: ModuleType, text: str, path: Path) -> tuple[set[Path], set[Path]]:
    """Returns the files that the module is made from, and the sheets that its classes name."""
    helpers = Helpers(path.parent, f"{module.__name__}_")
    linecache.checkcache()
    try:
        with helpers.importing() as others, noting_files_read() as read:
            helpers.run(module, Source(text, path))
            helpers.import_late(module)
    except (Exception, SystemExit) as error:
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(path)]
        line = lines[-1] if lines else getattr(error, "lineno", "?")
        raise InputError(f"{path}, line {line}: {type(error).__name__}: {error}") from error
    files, sheets = {*others, *read}, set[Path]()
    for each, source in helpers.sources.items():
        # The rules may open a file only as they play, so those that they name count too.
        tables, names = source.names_of_files()
        paths = [str(value) for value in vars(each).values() if isinstance(value, Path)]
        files |= {source.path, *_existing([*names, *paths], {path.parent, source.path.parent})}
        sheets |= set(_existing(tables, [source.path.parent]))
    return files - (sheets - read), sheets


def _existing(names: Iterable[str], folders: Iterable[Path]) -> Iterator[Path]:
    files = (os.path.abspath(folder / name) for name in names for folder in folders)
    return (Path(file) for file in files if os.path.isfile(file) and os.path.getsize(file) <= limits.LOG_BYTES)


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
