"""A digest of a function and of everything it reaches.

It reads the loaded code and values, not files. So it sees a helper or a constant in another module, works
for notebook cells, and is not fooled by a file edited after it was imported.
"""

import hashlib
import inspect
import opcode
import sys
from collections.abc import Iterator, Mapping
from enum import Enum, EnumMeta
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from sim.kit._runtime.modules import is_own, is_toolchain
from sim.kit.declaring.records import dtype_of, is_record

WRAPPED = ("py_func", "_defn", "__wrapped__")  # where dispatchers, intrinsics and decorators keep their function
LOAD_GLOBAL = opcode.opmap["LOAD_GLOBAL"]


def digest(*parts: object) -> str:
    joined = b"\0".join(part if isinstance(part, bytes) else str(part).encode() for part in parts)
    return hashlib.blake2b(joined, digest_size=16).hexdigest()


class Fingerprinter:
    """One walk over the values that a function reaches. With `checked`, it meets each kernel's checked twin."""

    def __init__(self, *, checked: bool = False) -> None:
        self.checked = checked
        self._done: dict[int, str] = {}
        self.path: list[FunctionType] = []

    def function(self, function: FunctionType) -> str:
        if id(function) in self._done:
            return self._done[id(function)]
        if function in self.path:
            return function.__name__
        self.path.append(function)
        names = tuple(dict.fromkeys(name for code in _nested(function.__code__) for name in code.co_names))
        reached = [function.__globals__[name] for name in globals_named(function)]
        reached += [cell.cell_contents for cell in function.__closure__ or ()]
        parts = [function.__code__, function.__defaults__, function.__kwdefaults__, *reached]
        self._done[id(function)] = digest(*(self.value(part, names) for part in parts))
        self.path.pop()
        return self._done[id(function)]

    def value(self, value: Any, names: tuple[str, ...] = ()) -> str:
        """`names` are the attributes that the referring code may read from a module or class."""
        if isinstance(value, ModuleType):
            return self._namespace(value, names, opaque=is_toolchain(value))
        if hasattr(type(value), "fingerprint"):
            return str(value.fingerprint(self))
        if isinstance(value, Enum):
            return f"{value.name} of {self.value(type(value))}"
        if isinstance(value, EnumMeta):
            members: Mapping[str, Enum] = value.__members__
            return repr([(name, member.value) for name, member in members.items()])
        if is_record(value):
            return str(dtype_of(value))
        if isinstance(value, type):
            return self._namespace(value, names, opaque=is_toolchain(sys.modules.get(value.__module__)))
        if isinstance(value, CodeType):
            shape = (value.co_argcount, value.co_names, value.co_varnames, value.co_freevars)
            return digest(value.co_code, value.co_exceptiontable, shape, self.value(value.co_consts))
        if isinstance(value, np.ndarray | np.generic):
            return digest(value.dtype, value.shape, value.tobytes())
        if isinstance(value, tuple | list):
            return digest(getattr(value, "_fields", ""), *(self.value(item, names) for item in value))
        if isinstance(value, set | frozenset):
            return digest(*sorted(self.value(item) for item in value))
        if isinstance(value, dict):
            return self.value(list(value.items()), names)
        inner = next((vars(value)[name] for name in WRAPPED if name in getattr(value, "__dict__", ())), value)
        if isinstance(inner, FunctionType):
            if not hasattr(value, "py_func") and is_toolchain(sys.modules.get(inner.__module__)):
                return f"{inner.__module__}.{inner.__qualname__}"
            return digest(self.function(inner), _users_source(inner) if inner is value else "")
        return repr(value)

    def _namespace(self, space: Any, names: tuple[str, ...], *, opaque: bool) -> str:
        if opaque:
            return str(space.__name__)
        # Dropping each name once used ends the walk when modules refer to one another.
        found = [(name, item) for name in names if (item := inspect.getattr_static(space, name, None)) is not None]
        return digest(*(self.value(item, tuple(n for n in names if n != name)) for name, item in found))


def _users_source(function: FunctionType) -> bytes:
    """A plain function may have a numba overload beside it, which no walk can reach."""
    file = Path(function.__code__.co_filename)
    return file.read_bytes() if not is_own(function.__module__) and file.is_file() else b""


def globals_named(function: FunctionType) -> list[str]:
    loaded = dict.fromkeys(name for code in _nested(function.__code__) for name in _globals_loaded(code))
    return [name for name in loaded if name in function.__globals__]


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)


def _globals_loaded(code: CodeType) -> Iterator[str]:
    """As `dis` would find them, in a tenth of the time, which every start of a large game would feel."""
    extension = 0
    for operation, argument in zip(code.co_code[::2], code.co_code[1::2], strict=True):
        if operation == LOAD_GLOBAL:
            yield code.co_names[(extension + argument) >> 1]
        extension = (extension + argument) << 8 if operation == opcode.EXTENDED_ARG else 0
