"""Giving a user's file the modules that lie beside it, and never those of another game that have the same names."""

import contextlib
import importlib.util
import os
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import ModuleType

from sim.kit._runtime.modules import is_library, is_own
from sim.scenario.source_code import IMPORTED, Imported, Source

FILE_PREFIX = "boardsim_file_"
SHADOWED = "policies"  # a package of boardsim's, and a natural name for a designer's file


def is_users_module(name: str) -> bool:
    """Whether a loaded module is the user's own."""
    module = sys.modules.get(name)
    return isinstance(module, ModuleType) and not (is_own(name) or is_library(module) or name == "__main__")


def _place(spec: ModuleSpec | None) -> str:
    """A module's file, or the folder of a package that has no `__init__.py`."""
    places = [spec.origin] if spec and spec.origin else list((spec and spec.submodule_search_locations) or ())
    return os.path.realpath(places[0]) if places else ""


def _source_in(folders: Sequence[str], name: str) -> ModuleSpec | None:
    spec = PathFinder.find_spec(name, folders)
    if spec is None or (spec.origin and not isinstance(spec.loader, SourceFileLoader)):
        return None
    if spec.submodule_search_locations is not None:
        spec.submodule_search_locations = list(spec.submodule_search_locations)  # or it would follow sys.path
    return spec


def _is_installed(spec: ModuleSpec | None) -> bool:
    if spec is None:
        return False
    stand_in = ModuleType(spec.name)
    stand_in.__file__ = _place(spec)
    return is_own(spec.name) or is_library(stand_in)


def _family(package: str) -> list[str]:
    return [name for name in list(sys.modules) if name.partition(".")[0] == package]


def _is_edited(module: ModuleType) -> bool:
    """Whether the file of a module that the user imported has changed since boardsim first met that import."""
    if not module.__spec__ or not os.path.isfile(file := _place(module.__spec__)):
        return False
    content = Path(file).read_bytes()
    return bool(vars(module.__spec__).setdefault("boardsim_first_read", content) != content)


class Helpers:
    """The importer of one file's helpers, while that file runs.

    Each gets a name that starts with `prefix`. It has its plain name in `sys.modules` only during `importing`.
    """

    def __init__(self, folder: Path, prefix: str) -> None:
        self.sources: dict[ModuleType, Source] = {}
        self._folder, self._prefix, self._usual_path = str(folder), prefix, list(sys.path)
        self._own: set[str] = set()
        self._hidden: dict[str, ModuleType] = {}
        self._wants_shadowed = False

    def _added_paths(self) -> list[str]:
        return list(Counter(sys.path) - Counter(self._usual_path))

    def _beside(self, package: str) -> ModuleSpec | None:
        """The file's own module of this name. It shadows neither Python's modules nor installed ones."""
        if package in sys.stdlib_module_names or (is_own(package) and not self._wants(package)):
            return None
        if not (spec := _source_in([*map(os.path.abspath, self._added_paths()), self._folder], package)):
            return None
        if is_own(package):
            is_ours = Path(_place(spec)).is_relative_to(Path(__file__).resolve().parents[2] / SHADOWED)
            return None if is_ours else spec
        usual = PathFinder.find_spec(package, self._usual_path)
        # As in Python, a mere folder gives way to a module.
        gives_way = usual and usual.origin and not spec.origin
        return None if gives_way or _is_installed(usual) or _is_installed(spec) else spec

    def _wants(self, package: str) -> bool:
        return package == SHADOWED and self._wants_shadowed

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        name = name.removeprefix(self._prefix)  # `from package import module` asks by the package's full name
        if path is None:
            spec = self._beside(name)
        else:
            spec = _source_in(path, name) if name.rpartition(".")[0] in self._own else None
        if spec:
            spec.loader = self  # type: ignore[assignment]
        return spec

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        spec = module.__spec__
        assert spec
        self._own.add(spec.name)
        module.__name__ = self._prefix + spec.name
        module.__loader__ = spec.loader = SourceFileLoader(spec.name, spec.origin) if spec.origin else None
        self.run(module, Source(Path(spec.origin).read_bytes(), Path(spec.origin)) if spec.origin else None)

    def run(self, module: ModuleType, source: Source | None) -> None:
        import cloudpickle

        sys.modules[module.__name__] = module
        cloudpickle.register_pickle_by_value(module)  # no other process could import it by this name
        if source is None:
            return
        self.sources[module] = source
        if not self._wants_shadowed and any(name.partition(".")[0] == SHADOWED for name in source.imports()):
            self._wants_shadowed = True
            if self._beside(SHADOWED):
                self._hide(SHADOWED)
        vars(module)[IMPORTED] = Imported()
        exec(compile(source.tree, str(source.path), "exec", dont_inherit=True), vars(module))

    def _hide(self, package: str) -> None:
        self._hidden |= {name: sys.modules.pop(name) for name in _family(package)}

    def _hide_strangers(self) -> None:
        """A module that the user imported from this very folder is shared, so that its classes are the same ones."""
        names = {name.removesuffix(".py") for name in os.listdir(self._folder)} & set(sys.modules) - {"__main__"}
        specs = {name: spec for name in names if (spec := self._beside(name))}
        same = [name for name, spec in specs.items() if _place(spec) == _place(sys.modules[name].__spec__)]
        edited = [each for name in same for each in _family(name) if _is_edited(sys.modules[each])]
        for name in specs:
            if edited or name not in same:
                self._hide(name)

    def import_late(self, main: ModuleType) -> None:
        """Carry out now those imports of helpers that stand inside functions. One that fails does so when it is met."""
        if self._beside(stem := self.sources[main].path.stem) and stem not in sys.modules:
            self._own.add(stem)
            sys.modules[stem] = main
        done: set[ModuleType] = set()
        while waiting := [module for module in self.sources if module not in done]:
            for module in waiting:
                done.add(module)
                for statement, (name, package) in self.sources[module].late.items():
                    if not package or self._beside(package):
                        vars(module)[IMPORTED][statement] = _imported(statement, name, module)

    @contextlib.contextmanager
    def importing(self) -> Iterator[list[Path]]:
        """On leaving, the list holds the files of the user's other modules that were imported."""
        for name in [name for name in list(sys.modules) if name.startswith(self._prefix)]:
            del sys.modules[name]
        PathFinder.invalidate_caches()
        self._hide_strangers()
        before, others = set(sys.modules), list[Path]()
        wrote_bytecode, sys.dont_write_bytecode = sys.dont_write_bytecode, True
        sys.meta_path.insert(0, self)
        try:
            yield others
            others += self._imported_earlier()
        finally:
            sys.meta_path.remove(self)
            sys.dont_write_bytecode = wrote_bytecode
            for folder in self._added_paths():
                if any(each.path.is_relative_to(os.path.abspath(folder)) for each in self.sources.values()):
                    sys.path.remove(folder)
            for name in self._own:
                sys.modules.pop(name, None)
            # Those that lie elsewhere are forgotten too, so that the next load reads them afresh.
            for name in set(sys.modules) - before:
                if is_users_module(name) and not name.startswith(FILE_PREFIX):
                    others.append(Path(str(sys.modules.pop(name).__file__)))
            sys.modules.update(self._hidden)

    def _imported_earlier(self) -> list[Path]:
        """The user's modules that these files import, though they were loaded already."""
        waiting, found = list(self.sources.items()), dict[str, Path]()
        while waiting:
            module, source = waiting.pop()
            for dotted in source.imports():
                with contextlib.suppress(ImportError, OSError, SyntaxError, ValueError):
                    parts = importlib.util.resolve_name(dotted, module.__package__).split(".")
                    for name in (".".join(parts[: count + 1]) for count in range(len(parts))):
                        if name not in found and name not in self._own and is_users_module(name):
                            found[name] = file = Path(str(sys.modules[name].__file__))
                            waiting.append((sys.modules[name], Source(file.read_bytes(), file)))
        return list(found.values())


def _imported(statement: str, name: str, module: ModuleType) -> object:
    names = {"__name__": module.__name__, "__package__": module.__package__}
    try:
        exec(statement, names)
    except (Exception, SystemExit) as error:
        return ImportError(f'"{statement}" raised {type(error).__name__}: {error}')
    return names[name]
