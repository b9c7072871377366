"""Reading a user's Python source: what it imports, and which files it names."""

import ast
import copy
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from sim.inputs.tables.inferred import is_sheet

IMPORTED = "__imported__"
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


class Imported(dict[str, Any]):
    """What the import statements inside a module's functions give, by their text. It travels to workers with them."""

    def __getitem__(self, statement: str) -> Any:
        if isinstance(value := super().__getitem__(statement), ImportError):
            raise ImportError(str(value))
        return value


class Source(ast.NodeTransformer):
    """A parsed file, in which an import inside a function first looks in the module's `Imported`.

    By the time that the function runs, `sys.modules` may hold another game's helper, and a worker may have no files.
    """

    def __init__(self, text: str | bytes, path: Path) -> None:
        self.path, self.tree = path, ast.parse(text, str(path))
        self.late: dict[str, tuple[str, str]] = {}  # for each such import, the name that it binds and its package
        self._depth = 0
        self._played = [node for node in self.tree.body if not _is_script(node)]
        for node in self._played:
            self.visit(node)

    def visit(self, node: ast.AST) -> Any:
        if self._depth and isinstance(node, ast.Import | ast.ImportFrom):
            return [self._looked_up(node, alias) for alias in node.names]
        self._depth += isinstance(node, FUNCTIONS)
        self.generic_visit(node)
        self._depth -= isinstance(node, FUNCTIONS)
        return node

    def _looked_up(self, node: ast.Import | ast.ImportFrom, alias: ast.alias) -> ast.stmt:
        single = copy.copy(node)
        single.names = [alias]
        package = _module_of(node, alias).partition(".")[0]  # empty for a relative import
        if package in sys.stdlib_module_names or alias.name == "*":
            return single
        text, name = ast.unparse(single), alias.asname or alias.name.partition(".")[0]
        self.late[text] = name, package
        choice = ast.parse(f"if {text!r} in {IMPORTED}: {name} = {IMPORTED}[{text!r}]\nelse: {text}").body[0]
        for part in ast.walk(choice):
            ast.copy_location(part, node)
        return choice

    def _nodes(self) -> Iterator[ast.AST]:
        return (node for statement in self._played for node in ast.walk(statement))

    def imports(self) -> set[str]:
        """The dotted names that may be modules which it imports. Relative ones start with a dot."""
        names = set()
        for node in self._nodes():
            if isinstance(node, ast.Import):
                names |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                stem = "." * node.level + (f"{node.module}." if node.module else "")
                names |= {stem + alias.name for alias in node.names}
        return names

    def names_of_files(self) -> tuple[set[str], set[str]]:
        """Its strings that may be paths: the sheets in its classes' own lines, and the others."""
        classes = (node for node in self._nodes() if isinstance(node, ast.ClassDef))
        lines = (line for each in classes for line in each.body if isinstance(line, ast.Assign | ast.AnnAssign))
        sheets = {text for line in lines for text in _strings(ast.walk(line)) if is_sheet(text)}
        return {text.partition("#")[0] for text in sheets}, _strings(self._nodes()) - sheets


def _strings(nodes: Iterator[ast.AST]) -> set[str]:
    texts = (node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str))
    return {text for text in texts if "." in text and len(text) < 200 and text.isprintable()}


def _module_of(node: ast.Import | ast.ImportFrom, alias: ast.alias) -> str:
    return alias.name if isinstance(node, ast.Import) else "." * node.level + (node.module or "")


def _is_script(node: ast.stmt) -> bool:
    """Whether a statement is for running the file by hand, and so is no part of the game."""
    if isinstance(node, ast.If):
        return ast.unparse(node.test) == "__name__ == '__main__'" and not node.orelse
    return isinstance(node, FUNCTIONS) and node.name == "main"
