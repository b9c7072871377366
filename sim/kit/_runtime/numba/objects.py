"""Reading Python's lists, dicts and numbers from a kernel, by their `id`, through CPython's public C interface.

None of these changes an object, runs Python code or can fail, given an object of the right type. The caller must be
reached from a `kernel_with_gil`, and must know that the object is alive. Each has a twin for NUMBA_DISABLE_JIT=1.
"""

import ctypes
import itertools
from collections.abc import Callable
from typing import Any, TypeVar

from llvmlite import ir
from numba.core import cgutils, types

from sim.kit._runtime.numba.compiling import Kernel, kernel
from sim.kit._runtime.numba.pointers import _compiled_as

F = TypeVar("F", bound=Callable[..., Any])
LONG, INT, POINTER = ir.IntType(64), ir.IntType(32), cgutils.voidptr_t


def kernel_with_gil(function: F) -> F:
    """As `kernel`, but other threads wait while it runs."""
    compiled: Any = kernel(function)
    if isinstance(compiled, Kernel):
        compiled.targetoptions["nogil"] = False
    return compiled  # type: ignore[no-any-return]


def object_at(address: int) -> Any:
    return ctypes.cast(int(address), ctypes.py_object).value


def _call(builder: Any, name: str, returns: Any, address: Any, *more: Any) -> Any:
    arguments = [builder.inttoptr(address, POINTER), *more]
    shape = ir.FunctionType(returns, [each.type for each in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, shape, name), arguments)


def _borrowed(builder: Any, name: str, address: Any, *more: Any) -> Any:
    """For a function that gives a new reference to something that its argument keeps alive."""
    found = builder.ptrtoint(_call(builder, name, POINTER, address, *more), LONG)
    _call(builder, "Py_DecRef", ir.VoidType(), found)
    return found


def _of_one(make: Callable[[Any, Any], Any], returns: Any = types.int64) -> Callable[..., Any]:
    def definition(_typing: Any, address: Any) -> Any:
        return returns(types.int64), lambda _context, builder, _signature, given: make(builder, given[0])

    return definition


def _item_by(name: str) -> Callable[..., Any]:
    def definition(_typing: Any, address: Any, place: Any) -> Any:
        def build(_context: Any, builder: Any, _signature: Any, given: Any) -> Any:
            return builder.ptrtoint(_call(builder, name, POINTER, *given), LONG)

        return types.int64(types.int64, types.int64), build

    return definition


@_compiled_as(_of_one(lambda builder, address: _borrowed(builder, "PyObject_Type", address)))
def type_of(address: int) -> int:
    return id(type(object_at(address)))


@_compiled_as(_of_one(lambda builder, address: _borrowed(builder, "PyObject_GenericGetDict", address, POINTER(None))))
def attributes_of(address: int) -> int:
    """The `__dict__` of an object that has one."""
    return id(vars(object_at(address)))


def _whole(builder: Any, address: Any) -> Any:
    return _call(builder, "PyLong_AsLongLongAndOverflow", LONG, address, cgutils.alloca_once(builder, INT))


@_compiled_as(_of_one(_whole))
def whole_of(address: int) -> int:
    """An int's value, or -1 if it does not fit 64 bits."""
    return int(whole) if -(2**63) <= (whole := object_at(address)) < 2**63 else -1


@_compiled_as(_of_one(lambda builder, at: _call(builder, "PyFloat_AsDouble", ir.DoubleType(), at), types.float64))
def float_of(address: int) -> float:
    return float(object_at(address))


@_compiled_as(_of_one(lambda builder, address: _call(builder, "PyList_Size", LONG, address)))
def list_length(address: int) -> int:
    return len(object_at(address))


@_compiled_as(_of_one(lambda builder, address: _call(builder, "PyTuple_Size", LONG, address)))
def tuple_length(address: int) -> int:
    return len(object_at(address))


@_compiled_as(_item_by("PyList_GetItem"))
def list_item(address: int, place: int) -> int:
    return id(list.__getitem__(object_at(address), place))


@_compiled_as(_item_by("PyTuple_GetItem"))
def tuple_item(address: int, place: int) -> int:
    return id(tuple.__getitem__(object_at(address), place))


def _next_pair(_typing: Any, address: Any, cursor: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        place = cgutils.alloca_once_value(builder, given[1])
        pair = [cgutils.alloca_once_value(builder, POINTER(None)) for _ in range(2)]
        has_more = cgutils.is_true(builder, _call(builder, "PyDict_Next", INT, given[0], place, *pair))
        key, value = (builder.ptrtoint(builder.load(each), LONG) for each in pair)
        after = builder.select(has_more, builder.load(place), LONG(0))
        return context.make_tuple(builder, signature.return_type, [after, key, value])

    return types.UniTuple(types.int64, 3)(types.int64, types.int64), build


@_compiled_as(_next_pair)
def next_pair(address: int, cursor: int) -> tuple[int, int, int]:
    """From a cursor of 0, a dict's next cursor, key and value. The cursor is 0 again when there is no pair left."""
    pairs = itertools.islice(dict.items(object_at(address)), cursor, None)
    return next(((cursor + 1, id(key), id(value)) for key, value in pairs), (0, 0, 0))
