"""The `@kernel` decorator: numba compilation, typed by annotations, with a cache that cannot go stale."""

import contextlib
import contextvars
import functools
import inspect
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from types import FunctionType
from typing import Annotated, Any, ParamSpec, TypeVar, cast, get_args, get_origin, get_type_hints

import numba
from numba.core import config, sigutils, types
from numba.core.caching import NullCache
from numba.core.compiler import Compiler
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher

from sim.kit._runtime.cache_folder import folder
from sim.kit._runtime.fingerprint import Fingerprinter, digest, globals_named
from sim.kit._runtime.interrupts import interruptible
from sim.kit._runtime.modules import is_own
from sim.kit._runtime.numba import cache, parts, tracing
from sim.kit._runtime.numba.mistakes import compile_message
from sim.kit.declaring.records import dtype_of, is_enum, is_record
from sim.kit.errors import GameError, InputError

P = ParamSpec("P")
T = TypeVar("T")

INTERPRETED = bool(config.DISABLE_JIT)
"""With NUMBA_DISABLE_JIT=1 every kernel runs as plain Python, where a debugger can step through it."""

READ_ONLY_INTS = types.Array(types.int32, 1, "C", readonly=True)

_KIT = str(Path(__file__).parents[2])
_compiling: contextvars.ContextVar["Kernel | None"] = contextvars.ContextVar("compiling", default=None)
OPTIONS = {"nopython": True, "nogil": True, "no_cfunc_wrapper": True, "error_model": "python"}
HOT_OPTIONS = {"forceinline": True, "error_model": "numpy"}  # a test for division by zero would bar vector code


@functools.cache
def numba_type(hint: Any) -> Any:
    """The one type that an annotation stands for, or None where the caller's argument decides."""
    if get_origin(hint) is Annotated:
        detail = get_args(hint)[1]
        return detail if isinstance(detail, types.Type) else numba.from_dtype(detail)
    if is_record(hint):
        return numba.from_dtype(dtype_of(hint))
    if is_enum(hint):
        return types.int64
    return {int: types.int64, float: types.float64, bool: types.boolean, type(None): types.none}.get(hint)


class NoAliasCompiler(Compiler):  # type: ignore[misc]
    """Promises LLVM that nothing else reaches a function's records, so that it may keep fields in registers."""

    def define_pipelines(self) -> Any:
        self.state.flags.noalias = True
        return super().define_pipelines()


class Kernel(CPUDispatcher):  # type: ignore[misc]
    """A compiled function. Annotated parameters have one type, so a function compiles once, not per caller.

    Its `checked` twin is compiled plainly, with bounds checked, and calls the twins of other kernels.
    """

    def __init__(
        self,
        function: FunctionType,
        hints: dict[str, Any] | None = None,
        *,
        inline: bool = False,
        hot: bool = False,
        checked: bool = False,
    ) -> None:
        # numba imports a function's module again on loading it, and a user's file or cell may not be importable.
        twin = FunctionType(function.__code__, function.__globals__, None, function.__defaults__, function.__closure__)
        twin.__module__ = __name__
        options = {**OPTIONS, **HOT_OPTIONS} if hot else {**OPTIONS, "forceinline": inline}
        pipeline = NoAliasCompiler if hot else Compiler
        self.style: object = HOT_OPTIONS if hot else inline
        if checked:
            options["boundscheck"], self.style = True, "checked"
        if checked and not is_own(function.__module__):
            code, pipeline = function.__code__, tracing.Traced
            self.style = (tracing.file_number(code.co_filename), code.co_firstlineno, code.co_linetable)
        self.hot, self.is_checked = hot, checked
        super().__init__(twin, targetoptions=options, pipeline_class=parts.making(parts.Whole, pipeline))
        self._pipeline = pipeline
        functools.update_wrapper(self, function)
        self.function = function
        self._hints = hints
        self._fingerprint = ""
        self._retired: list[Any] = []
        self._cache = _Store(self, self)

    @property
    def hints(self) -> dict[str, Any]:
        if self._hints is None:
            self._hints = get_type_hints(self.function, include_extras=True)
        return self._hints

    @functools.cached_property
    def checked(self) -> "Kernel":
        return self if self.is_checked else Kernel(self.function, self._hints, checked=True)

    @property
    def _numba_type_(self) -> Any:
        caller = _compiling.get()
        callee = self.checked if caller and caller.is_checked else self
        # numba compiles the body of a `with` block apart, and needs machine code for it.
        return types.Dispatcher(callee._part if caller and not self.function.__code__.co_exceptiontable else callee)

    @functools.cached_property
    def _part(self) -> "_Part":
        return _Part(self)

    def add_overload(self, compiled: Any) -> None:
        # `print` finds its constants in the environment of the function that holds it.
        for environment in compiled._find_referenced_environments():
            compiled.codegen.set_env(environment.env_name, environment)
        super().add_overload(compiled)

    def __reduce__(self) -> tuple[Any, ...]:
        name = self.py_func.__name__
        if is_own(self.__module__) and getattr(sys.modules[self.__module__], name, None) is self:
            return _imported, (self.__module__, name)
        return functools.partial(Kernel, hot=self.hot), (self.function, self.hints)

    def fingerprint(self, walk: Fingerprinter) -> str:
        if walk.checked and not self.is_checked:
            return self.checked.fingerprint(walk)
        # A user may redefine a helper or a constant between runs; boardsim's own code stays put.
        if self._fingerprint and is_own(self.__module__) and not self.py_func.__closure__:
            return self._fingerprint
        if self.py_func in walk.path:
            cycle = [*walk.path[walk.path.index(self.py_func) :], self.py_func]
            raise GameError(
                f"Kernels may not call in a circle: {' > '.join(step.__name__ for step in cycle)}. "
                "Queue the work in the state and do it in a loop."
            )
        declared = [(name, numba_type(hint)) for name, hint in self.hints.items()]
        current = digest(walk.function(self.py_func), declared, OPTIONS, self.style)
        if self._fingerprint not in ("", current):
            self._retired.extend(self.overloads.values())  # running code may still point into them
            self._reset_overloads()
            self._part.overloads.clear()
        self._fingerprint = current
        return current

    def refresh(self) -> str:
        """The fingerprint. Machine code made from an earlier version of anything that it covers is dropped."""
        return self.fingerprint(Fingerprinter(checked=self.is_checked))

    def compile(self, sig: Any) -> Any:
        # numba swallows or misreports a Ctrl-C that lands inside it.
        work = functools.partial(self._compile, self, sig)
        return work() if global_compiler_lock.is_locked() else interruptible(work)

    def _compile(self, dispatcher: CPUDispatcher, sig: Any) -> Any:
        arguments, _ = sigutils.normalize_signature(sig)
        declared = self._declared(arguments)
        returns = numba_type(self.hints["return"]) if "return" in self.hints else None
        with global_compiler_lock, _while_compiling(self):
            try:
                return CPUDispatcher.compile(dispatcher, declared if returns is None else returns(*declared))
            except (InputError, GameError, OSError):
                raise
            except Exception as error:
                if self.function.__code__.co_filename.startswith(_KIT):
                    raise  # the kit was given the wrong thing, which numba reports at the caller's line
                raise InputError(compile_message(self.function.__code__, error)) from error

    def address(self, arguments: Sequence[Any]) -> int:
        """Where the machine code for these argument types starts."""

        def find() -> int:
            with global_compiler_lock:
                self.refresh()
                declared = self._declared(arguments)
                self.compile(declared)
                compiled = self.overloads[declared]
                return int(compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name))

        return interruptible(find)

    def _declared(self, arguments: Sequence[Any]) -> tuple[Any, ...]:
        names = self.py_func.__code__.co_varnames
        return tuple(
            given
            if isinstance(given, types.Omitted)
            else (numba_type(self.hints[name]) if name in self.hints else None) or types.unliteral(given)
            for name, given in zip(names, arguments, strict=False)
        )


class _Part(CPUDispatcher):  # type: ignore[misc]
    """What a kernel's name stands for within other kernels. See `parts`."""

    def __init__(self, whole: Kernel) -> None:
        pipeline = parts.making(parts.Part, whole._pipeline, hot=whole.hot)
        super().__init__(whole.py_func, targetoptions=whole.targetoptions, pipeline_class=pipeline)
        self._whole, self._cache = whole, _Store(whole, self)

    def compile(self, sig: Any) -> Any:
        return self._whole._compile(self, sig)

    def add_overload(self, compiled: Any) -> None:
        compiled.library._ensure_finalized()
        compiled = compiled._replace(entry_point=object())  # numba finds a callee's code by this
        self.targetctx.insert_user_function(compiled.entry_point, compiled.fndesc, [compiled.library])
        self.overloads[tuple(compiled.signature.args)] = compiled


class _Store(NullCache):  # type: ignore[misc]
    """Stands where numba's cache would, which misses an edit to a helper in another file."""

    def __init__(self, owner: Kernel, dispatcher: CPUDispatcher) -> None:
        self._owner, self._kind = owner, type(dispatcher).__name__

    def _key(self, sig: Any) -> str:
        function = self._owner
        return digest(cache.toolchain(), self._kind, function.__name__, function.refresh(), sig)

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        key = self._key(sig)
        compiled = cache.load(key, target_context)
        if compiled is None:
            _announce()
            # Symbols are named after the function. Two versions of it must not share one in a process.
            self._owner.py_func.__qualname__ = f"{self._owner.__name__}_{key}"
        return compiled

    def save_overload(self, sig: Any, data: Any) -> None:
        cache.save(self._key(sig), data)


@contextlib.contextmanager
def _while_compiling(kernel: Kernel) -> Iterator[None]:
    """Settings for one compilation. Each kernel that is named in it stands for a part, checked if this one is."""
    token = _compiling.set(kernel)
    usual = config.LOOP_VECTORIZE, config.SLP_VECTORIZE
    # Most rules loop over a handful of things, where vector code only adds to the time to compile and to run.
    config.LOOP_VECTORIZE = config.SLP_VECTORIZE = int(kernel.hot)
    try:
        yield
    finally:
        config.LOOP_VECTORIZE, config.SLP_VECTORIZE = usual
        _compiling.reset(token)


@functools.cache
def _announce() -> None:
    kept = "Later starts reuse it." if folder() else "Set BOARDSIM_CACHE to a writable folder to keep it."
    print(f"Compiling rules to machine code, which can take up to a minute. {kept}", file=sys.stderr)


def _imported(module: str, name: str) -> Any:
    return getattr(__import__(module, fromlist=[name]), name)


def kernel(function: Callable[P, T]) -> Callable[P, T]:
    """Compile a rule or a policy at its first use. It stays callable from Python."""
    if INTERPRETED:
        function.is_kernel = True  # type: ignore[attr-defined]
        return function
    return cast(Callable[P, T], Kernel(cast(FunctionType, function)))


def hot(function: Callable[P, T]) -> Callable[P, T]:
    """As `kernel`, for the few functions that a profile singles out. It trades time to compile for speed.

    The function is built into its callers, and a loop of it that has no branches takes several items at a time.
    Results are the same to the last bit, on two conditions: a field that it writes through one argument is not read or
    written through another, and its own body never divides by zero. `boardsim check` compares it with plain code.
    """
    if INTERPRETED:
        return kernel(function)
    return cast(Callable[P, T], Kernel(cast(FunctionType, function), hot=True))


def inlined(function: Callable[P, T]) -> Callable[P, T]:
    """As `kernel`, for a function that is built into its callers however large it is."""
    return function if INTERPRETED else cast(Callable[P, T], Kernel(cast(FunctionType, function), inline=True))


def flattened(function: Callable[P, T], twins: dict[int, Any]) -> Callable[P, T]:
    """A twin of a kernel that is built into its callers, along with every kernel that it names."""
    if not isinstance(function, Kernel):
        return function
    if id(function) not in twins:
        function.refresh()  # refuses a circle of calls
        plain = function.function
        names = {name: flattened(plain.__globals__[name], twins) for name in globals_named(plain)}
        scope = {**plain.__globals__, **names}
        twin = FunctionType(plain.__code__, scope, None, plain.__defaults__, plain.__closure__)
        twins[id(function)] = Kernel(twin, function.hints, inline=True, hot=function.hot)
    return cast(Callable[P, T], twins[id(function)])


def checked(function: Callable[P, T]) -> Callable[P, T]:
    """A kernel's checked twin. Interpreted code checks its bounds already."""
    return cast(Callable[P, T], function.checked) if isinstance(function, Kernel) else function


@functools.lru_cache(maxsize=64)
def _as_kernel(function: Any) -> Kernel:
    return Kernel(function)


def adopted(function: Any) -> Any:
    """A function from `numba.njit` as a kernel; any other as it is."""
    return _as_kernel(function.py_func) if type(function) is CPUDispatcher else function


def is_kernel(function: object) -> bool:
    return isinstance(function, Kernel) or getattr(function, "is_kernel", False) is True


@functools.lru_cache(maxsize=256)
def parameter_hints(function: Callable[..., Any]) -> list[Any]:
    """The annotation of each parameter of a kernel, with None where there is none."""
    plain = function.function if isinstance(function, Kernel) else function
    hints = function.hints if isinstance(function, Kernel) else get_type_hints(plain, include_extras=True)
    return [hints.get(name) for name in inspect.signature(plain).parameters]
