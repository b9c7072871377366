"""Compiling a kernel so that it notes each of the user's lines as it runs. numba's own errors name no line."""

import ctypes
import linecache
import zlib
from typing import Any

import llvmlite.binding
from llvmlite import ir
from numba.core import cgutils, lowering
from numba.core.compiler import Compiler
from numba.core.compiler_machinery import register_pass
from numba.core.typed_passes import NativeLowering

SYMBOL, LINE_BITS = "boardsim_last_line", 24

_last = ctypes.c_int64()
_files: dict[int, str] = {}
llvmlite.binding.add_symbol(SYMBOL, ctypes.addressof(_last))


def file_number(file: str) -> int:
    """A number for a file, the same in every process, that `take_last_line` can turn back into its name."""
    number = zlib.crc32(file.encode(errors="replace"))
    _files[number] = file
    return number


def take_last_line() -> str:
    """The user's line that ran last, as `rules.py, line 7: hand[5] = card`, or "". It is then forgotten."""
    number, line = divmod(_last.value, 1 << LINE_BITS)
    _last.value = 0
    if number not in _files:
        return ""
    return f"{_files[number]}, line {line}: {linecache.getline(_files[number], line).strip()}".rstrip(": ")


class _Lower(lowering.Lower):  # type: ignore[misc]
    def lower_inst(self, inst: Any) -> None:
        word, module = ir.IntType(64), self.builder.module
        cell = module.globals.get(SYMBOL) or cgutils.add_global_variable(module, word, SYMBOL)
        self.builder.store(word((file_number(inst.loc.filename) << LINE_BITS) + (inst.loc.line or 0)), cell)
        super().lower_inst(inst)


@register_pass(mutates_CFG=True, analysis_only=False)
class _Lowering(NativeLowering):  # type: ignore[misc]
    _name = "boardsim_traced_lowering"
    lowering_class = _Lower


class Traced(Compiler):  # type: ignore[misc]
    def define_pipelines(self) -> Any:
        (pipeline,) = super().define_pipelines()
        pipeline.passes = [(_Lowering if step is NativeLowering else step, about) for step, about in pipeline.passes]
        pipeline.finalize()
        return [pipeline]
