"""Kernels as parts of other kernels: LLVM code that is optimised, and made into machine code, only in the whole.

numba does both for every function, each time with all that the function calls. That doubles a large game's wait.
"""

from collections.abc import Callable
from typing import Any

import llvmlite.binding
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler, CompileResult


class Part(JITCodeLibrary):  # type: ignore[misc]
    """A function, linked with those that it calls. A `hot` one is optimised now, as its caller makes no vector code."""

    hot = False

    def _optimize_final_module(self) -> None:
        if self.hot:
            super()._optimize_final_module()

    def _finalize_final_module(self) -> None:
        self._finalize_dynamic_globals()
        self._finalized = True


class Whole(JITCodeLibrary):  # type: ignore[misc]
    """A function that is called from Python or by address. Its parts are private to it, so LLVM may reshape them."""

    def _optimize_final_module(self) -> None:
        for function in self._final_module.functions:
            if not function.is_declaration and function.linkage == llvmlite.binding.Linkage.linkonce_odr:
                function.linkage = llvmlite.binding.Linkage.internal
        super()._optimize_final_module()


def making(kind: type[Part | Whole], compiler: type[Compiler], *, hot: bool = False) -> Callable[..., Compiler]:
    """One of numba's pipelines, set to put its code in that kind of library."""

    def start(typing: Any, target: Any, _library: None, arguments: Any, returns: Any, flags: Any, names: Any) -> Any:
        library = kind(target.codegen(), kind.__name__)
        if isinstance(library, Part):
            library.hot, flags.no_compile, flags.no_cpython_wrapper = hot, True, True
        else:
            library.enable_object_caching()
        return compiler(typing, target, library, arguments, returns, flags, names)

    return start


def reduced(part: CompileResult) -> tuple[Any, ...]:
    """What `rebuilt` needs, in a form that pickles."""
    part.fndesc.typemap = part.fndesc.calltypes = None
    kept = {name: getattr(part, name) for name in ("fndesc", "environment", "signature")}
    kept |= {"reload_init": list(part.library._reload_init), "referenced_envs": part._find_referenced_environments()}
    return part.library._get_module_for_linking().as_bitcode(), kept


def rebuilt(context: Any, bitcode: bytes, kept: dict[str, Any]) -> CompileResult:
    library = Part(context.codegen(), Part.__name__)
    library._final_module = library._shared_module = llvmlite.binding.parse_bitcode(bitcode)
    library._reload_init.update(kept["reload_init"])
    library._finalize_final_module()
    for initialise in kept["reload_init"]:
        initialise()
    usual = {"target_context": context, "library": library, "objectmode": False, "lifted": ()}
    return CompileResult(**dict.fromkeys(CompileResult._fields) | kept | usual)
