"""A last message for a process that compiled code has crashed.

It is machine code, since Python may be damaged. `faulthandler` can neither say what to do nor exit with 1, which is
how a scheduled job tells a failure.
"""

import ctypes
import functools
import os
import signal
from typing import Any

from llvmlite import ir
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import cpu_target

ROOM = 2048
FATAL = ("SIGSEGV", "SIGBUS", "SIGABRT", "SIGILL")

_message, _length = ctypes.create_string_buffer(ROOM), ctypes.c_int64()


def on_crash_say(message: str) -> None:
    """From now on a crash prints this and exits with 1, unless the program has its own way to handle crashes."""
    if os.name == "posix":
        text = message.encode(errors="replace")[: ROOM - 2] + b"\n"
        _message.value, _length.value = text, len(text)
        _install()


@functools.cache
def _install() -> Any:
    with global_compiler_lock:
        library = cpu_target.target_context.codegen().create_library("boardsim_crash")
        library.add_ir_module(_handler(library.create_ir_module("boardsim_crash")))
        address = library.get_pointer_to_function("boardsim_crashed")
    sigaction, install = ctypes.CDLL(None).sigaction, ctypes.CDLL(None).signal
    install.argtypes = [ctypes.c_int, ctypes.c_void_p]
    for number in (getattr(signal, name) for name in FATAL):
        present = (ctypes.c_void_p * 64)()  # a struct sigaction, which starts with its handler
        if sigaction(number, None, present) == 0 and not present[0]:
            install(number, address)
    return library  # the cache keeps its code alive


def _handler(module: Any) -> Any:
    small, word, nothing = ir.IntType(32), ir.IntType(64), ir.VoidType()
    write = ir.Function(module, ir.FunctionType(word, [small, word, word]), "write")
    leave = ir.Function(module, ir.FunctionType(nothing, [small]), "_exit")
    builder = ir.IRBuilder(
        ir.Function(module, ir.FunctionType(nothing, [small]), "boardsim_crashed").append_basic_block()
    )
    length = builder.load(builder.inttoptr(word(ctypes.addressof(_length)), word.as_pointer()))
    builder.call(write, [small(2), word(ctypes.addressof(_message)), length])
    builder.call(leave, [small(1)])
    builder.ret_void()
    return module
