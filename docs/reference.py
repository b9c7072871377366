"""Writes docs/reference.md from the docstrings: `make docs`."""

import inspect
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import sim
from sim import kit
from sim.engines.match import Match
from sim.kit import charts, intervals, phrases, sets
from sim.results.replay import Replay

PAGE = Path(__file__).with_name("reference.md")
OPENING = """# Reference

Every public function and class, from its docstring. `help(sim.tune)` shows the same.
`boardsim COMMAND --help` describes each command.
"""


def public() -> Iterator[tuple[str, str, Any]]:
    """The section, the name and the thing itself."""
    yield from (("sim", f"sim.{name}", getattr(sim, name)) for name in sorted(sim.__all__, key=str.lower))
    yield from (("What they give back", each.__name__, each) for each in (Match, Replay))
    yield from (("sim.kit", f"kit.{name}", getattr(kit, name)) for name in sorted(kit.__all__, key=str.lower))
    for module in (charts, intervals, phrases, sets):
        short = module.__name__.rpartition(".")[2]
        yield from ((module.__name__, f"{short}.{name}", getattr(module, name)) for name in module.__all__)


def entries() -> Iterator[tuple[str, str, Any]]:
    """Each public function and class, and each class's own public methods and properties."""
    for section, name, thing in public():
        if inspect.isclass(thing) or inspect.isfunction(inspect.unwrap(thing)):
            yield section, name, thing
        for key, member in vars(thing).items() if inspect.isclass(thing) else ():
            overrides = any(hasattr(base, key) for base in thing.__bases__)
            if (
                key[0] != "_"
                and not overrides
                and isinstance(member, property | staticmethod | classmethod | type(public))
            ):
                yield section, f"{name}.{key}", getattr(thing, key)


def _call(thing: Any) -> str:
    """The signature, without types."""
    try:
        parameters = inspect.signature(thing).parameters.values()
    except (TypeError, ValueError):
        return ""
    shown = [each.replace(annotation=each.empty) for each in parameters if each.name not in ("self", "cls")]
    return re.sub(r"<[^<>]*>|typing\.\S+", "...", str(inspect.Signature(shown)))


def _text(thing: Any) -> str:
    """NumPy-style sections keep their layout, in a block."""
    doc = inspect.getdoc(thing) or ""
    sections = re.search(r"^(\w+\n-{4,}$|>>> )", doc, re.M)
    return f"{doc[: sections.start()]}```text\n{doc[sections.start() :]}\n```" if sections else doc


def page() -> str:
    """The page as it should be."""
    parts, current = [OPENING], ""
    for section, name, thing in entries():
        if section != current:
            parts.append(f"## {(current := section)}\n")
        parts.append(f"### `{name}{_call(thing)}`\n\n{_text(thing)}\n")
    return "\n".join(parts)


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
