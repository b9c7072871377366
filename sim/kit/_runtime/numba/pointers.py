"""Machine operations that numba lacks: chiefly calls and copies by address, so that one loop serves every game.

Each operation has a plain Python twin for NUMBA_DISABLE_JIT=1. Nothing here is for authors of games.
"""

import ctypes
from collections.abc import Callable, Sequence
from typing import Any, TypeVar, cast

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic

from sim.kit._runtime.numba.compiling import INTERPRETED, Kernel, numba_type
from sim.kit.declaring.records import Record, dtype_of, is_record

R = TypeVar("R", bound=Record)
F = TypeVar("F", bound=Callable[..., Any])

_interpreted: dict[int, tuple[Callable[..., Any], Sequence[Any]]] = {}


def _compiled_as(definition: Callable[..., Any]) -> Callable[[F], F]:
    def choose(twin: F) -> F:
        return twin if INTERPRETED else cast(F, intrinsic(definition))

    return choose


def entry_point(function: Callable[..., Any], hints: Sequence[Any]) -> int:
    """Compile a kernel for arguments of these types, and give the address that `call` takes."""
    if isinstance(function, Kernel):
        return function.address([numba_type(hint) for hint in hints])
    address = hash((function, *hints))
    _interpreted[address] = function, hints
    return address


def _record_at(record: type[R], address: int) -> R:
    memory = (ctypes.c_char * dtype_of(record).itemsize).from_address(int(address))
    return cast(R, np.frombuffer(memoryview(memory), dtype_of(record))[0])


def reader_of(record: type[R]) -> Callable[[int], R]:
    """A function that sees the memory at an address as a record of this kind."""

    def definition(_typing: Any, address: Any) -> Any:
        def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return builder.inttoptr(arguments[0], context.get_value_type(signature.return_type))

        return numba_type(cast(Any, record))(types.int64), build

    return _compiled_as(definition)(lambda address: _record_at(record, address))


def _calling(returns: Any) -> Callable[..., Any]:
    def definition(_typing: Any, address: Any, arguments: Any) -> Any:
        given = [types.int64 if isinstance(kind, types.Integer) else kind for kind in arguments]

        def build(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
            # numba's own calling convention, unlike C's, carries an exception back to the caller.
            convention = context.call_conv
            target = builder.inttoptr(values[0], convention.get_function_type(returns, given).as_pointer())
            passed = [
                context.cast(builder, value, kind, wanted)
                for value, kind, wanted in zip(cgutils.unpack_tuple(builder, values[1]), arguments, given, strict=True)
            ]
            status, result = convention.call_function(builder, target, returns, given, passed)
            with cgutils.if_unlikely(builder, status.is_error):
                convention.return_status_propagate(builder, status)
            return result

        return returns(types.int64, arguments), build

    return definition


def _call_interpreted(address: int, arguments: tuple[Any, ...]) -> Any:
    function, hints = _interpreted[int(address)]
    return function(
        *(
            _record_at(hint, value) if is_record(hint) and not isinstance(value, np.void) else value
            for hint, value in zip(hints, arguments, strict=True)
        )
    )


@_compiled_as(_calling(types.int64))
def call(address: int, arguments: tuple[Any, ...]) -> int:
    """Call the kernel at an address. A record argument may be given as its address."""
    return cast(int, _call_interpreted(address, arguments))


@_compiled_as(_calling(types.float64))
def call_for_float(address: int, arguments: tuple[Any, ...]) -> float:
    return cast(float, _call_interpreted(address, arguments))


def _call_python(_typing: Any, address: Any, number: Any) -> Any:
    def build(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        python = context.get_python_api(builder)
        lock = python.gil_ensure()
        boxed = python.long_from_longlong(arguments[1])
        answer = python.call_function_objargs(builder.inttoptr(arguments[0], python.pyobj), [boxed])
        python.decref(boxed)
        with cgutils.if_unlikely(builder, cgutils.is_null(builder, answer)):
            python.gil_release(lock)
            context.call_conv.return_exc(builder)
        result = python.long_as_longlong(answer)
        python.decref(answer)
        python.gil_release(lock)
        return result

    return types.int64(types.int64, types.int64), build


@_compiled_as(_call_python)
def call_python(address: int, number: int) -> int:
    """Call the Python function whose `id` is the address. It must return an int that fits 64 bits."""
    return cast(int, ctypes.cast(int(address), ctypes.py_object).value(number))


def _copy_bytes(_typing: Any, target: Any, source: Any, count: Any) -> Any:
    def build(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        to, origin = (builder.inttoptr(address, cgutils.voidptr_t) for address in arguments[:2])
        cgutils.raw_memcpy(builder, to, origin, arguments[2], 1)
        return context.get_dummy_value()

    return types.none(types.int64, types.int64, types.int64), build


@_compiled_as(_copy_bytes)
def copy_bytes(target: int, source: int, count: int) -> None:
    ctypes.memmove(int(target), int(source), int(count))


def _clear_bytes(_typing: Any, target: Any, count: Any) -> Any:
    def build(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        cgutils.memset(builder, builder.inttoptr(arguments[0], cgutils.voidptr_t), arguments[1], 0)
        return context.get_dummy_value()

    return types.none(types.int64, types.int64), build


@_compiled_as(_clear_bytes)
def clear_bytes(target: int, count: int) -> None:
    ctypes.memset(int(target), 0, int(count))


def _first(_typing: Any, values: Any, count: Any) -> Any:
    result = types.Array(values.dtype, 1, "C", readonly=True)

    def build(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        whole = context.make_array(values)(context, builder, arguments[0])
        part = context.make_array(result)(context, builder)
        step = context.get_constant(types.intp, values.dtype.bitwidth // 8)
        context.populate_array(part, data=whole.data, shape=[arguments[1]], strides=[step], itemsize=step, meminfo=None)
        return part._getvalue()

    return result(values, types.int64), build


@_compiled_as(_first)
def first(values: Any, count: int) -> Any:
    """The start of a record's array, read-only."""
    part = values[:count]
    part.flags.writeable = False
    return part


def _high_product(_typing: Any, word: Any, count: Any) -> Any:
    def build(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        wide = ir.IntType(128)
        product = builder.mul(*(builder.zext(factor, wide) for factor in arguments))
        return builder.trunc(builder.lshr(product, wide(64)), arguments[0].type)

    return types.int64(types.uint64, types.int64), build


@_compiled_as(_high_product)
def high_product(word: np.uint64, count: int) -> int:
    """The upper half of a 128-bit product, which is one instruction."""
    return (int(word) * int(count)) >> 64
