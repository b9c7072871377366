"""Fixed-size records: annotated classes that stand for NumPy structured types."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import IntEnum
from typing import Annotated, Any, ClassVar, Protocol, TypeVar, cast, get_args, get_origin, get_type_hints

import numpy as np

T = TypeVar("T")
R = TypeVar("R", bound="Record")

Long = Annotated[int, np.int64]
"""A whole number too large for the 32 bits of an `int` field, such as a bit mask or an address."""


class Array(Protocol[T]):
    """A fixed-length row of values inside a record."""

    def __getitem__(self, index: int, /) -> T: ...
    def __setitem__(self, index: int, value: T, /) -> None: ...
    def __len__(self) -> int: ...
    def __iter__(self) -> Iterator[T]: ...


class Grid(Protocol[T]):
    """A fixed-size block of values inside a record, indexed as `grid[row, column]`."""

    def __getitem__(self, index: tuple[int, ...], /) -> T: ...
    def __setitem__(self, index: tuple[int, ...], value: T, /) -> None: ...


@dataclass(frozen=True)
class Shaped:
    """What stands after `=` in a field's declaration."""

    shape: tuple[int, ...]


def array(*shape: int) -> Any:
    """Give an `Array` or `Grid` field its size: `scores: Array[int] = array(2)`."""
    return Shaped(shape)


@dataclass(frozen=True)
class Field:
    """One declared field: the type of an element, and whatever followed the `=`."""

    element: Any
    declared: Any


class Record:
    """Base of every state, view and row. Fields start at zero.

    A field is an `int`, `float`, `bool`, `IntEnum`, another record, or an `Array` or `Grid` of those.
    """

    _dtype: ClassVar[np.dtype[Any]]
    _plain: ClassVar[np.dtype[Any]]  # the same without np.record, which loses its alignment when nested
    _fields: ClassVar[Mapping[str, Field]]

    def __init_subclass__(cls) -> None:
        hints = get_type_hints(cls, include_extras=True)
        # The setup lies last, so that a new game clears one run of bytes and keeps the rest.
        names = sorted((name for name in hints if not name.startswith("_")), key=lambda name: name == "setup")
        fields = {}
        layout: list[Any] = []
        for name in names:
            where, hint, declared = f"{cls.__name__}.{name}", hints[name], getattr(cls, name, None)
            if hasattr(np.record, name):
                raise TypeError(f'{where}: NumPy uses the name "{name}". Give the field another.')
            shape = declared.shape if isinstance(declared, Shaped) else ()
            if (get_origin(hint) in (Array, Grid)) != bool(shape):
                raise TypeError(f"{where}: declare an array as `{name}: Array[int] = array(5)`.")
            fields[name] = Field(get_args(hint)[0] if shape else hint, declared)
            # numba cannot nest an array of booleans, so those are bytes that hold 0 or 1.
            as_bytes = shape and fields[name].element is bool
            layout.append((name, np.int8 if as_bytes else _element_dtype(fields[name].element, where), shape))
        cls._fields = fields
        cls._plain = np.dtype(layout or [("unused", np.int32)], align=True)
        cls._dtype = _with_attributes(cls._plain)


def is_record(hint: object) -> bool:
    return isinstance(hint, type) and issubclass(hint, Record) and hint is not Record


def is_enum(hint: object) -> bool:
    return isinstance(hint, type) and issubclass(hint, IntEnum)


def _element_dtype(hint: Any, where: str) -> Any:
    if get_origin(hint) is Annotated:
        return get_args(hint)[1]
    if is_record(hint):
        return hint._plain
    if hint is int or is_enum(hint):
        return np.int32
    if hint in (float, bool):
        return np.dtype(hint)
    raise TypeError(f"{where}: a field is an int, float, bool, IntEnum, record, Array or Grid, not {hint}.")


def _with_attributes(plain: np.dtype[Any]) -> np.dtype[Any]:
    """The same layout, with fields that Python reads as attributes at every depth."""
    if plain.subdtype:
        return np.dtype((_with_attributes(plain.subdtype[0]), plain.subdtype[1]))
    if not plain.fields:
        return plain
    layout: Any = {
        "names": list(plain.fields),
        "formats": [_with_attributes(field[0]) for field in plain.fields.values()],
        "offsets": [field[1] for field in plain.fields.values()],
        "itemsize": plain.itemsize,
    }
    return np.dtype((np.record, np.dtype(layout, align=True)))


def dtype_of(record: type[Record]) -> np.dtype[Any]:
    return record._dtype


def fields_of(record: type[Record]) -> Mapping[str, Field]:
    return record._fields


def offset_of(record: type[Record], name: str) -> int:
    """Where a field starts, in bytes; the record's length if it has no such field."""
    fields: Any = dtype_of(record).fields
    return int(fields[name][1]) if name in fields else dtype_of(record).itemsize


def blank(record: type[R]) -> R:
    """A new record of zeros, which Python code and kernels can both use."""
    return cast(R, np.zeros(1, dtype_of(record))[0])
