"""Writes docs/reference.md from the docstrings: `make docs`."""

import inspect
import itertools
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
`boardsim COMMAND --help` describes each command. Import the kit with `from sim import kit`.

| Section | Names |
|---|---|"""

KIT = {
    "For a game in plain Python": "Rules Deck Hand Pile Die Supply Map OneEach",
    "For any game": """column Whole Number Switch Choice Wholes Names per_seat Table Between Key name_key rulebook
        published assumed Aim Audience refuse InputError GameError""",
    "For a compiled game": """Game Dials Rows kernel hot Record GameState Array Grid Long array blank NOBODY PLAYING
        TRUNCATED Choices allow act note InPlay Rng below uniform normal happens shuffle draw seek""",
    "For a compiled or NumPy policy": """batched parameter Legal pick is_legal kind_of first_of second_of Lookahead
        play_out suggestion""",
    "For a game's own studies": "Finding Played later intervals",
}
"""Each name in `kit.__all__`, under the author who needs it."""


def public() -> Iterator[tuple[str, str, Any]]:
    """The section, the name and the thing itself."""
    yield from (
        ("For running and analysing", f"sim.{name}", getattr(sim, name)) for name in sorted(sim.__all__, key=str.lower)
    )
    yield from (("Matches and replays", each.__name__, each) for each in (Match, Replay))
    for author, names in KIT.items():
        yield from ((author, f"kit.{name}", getattr(kit, name)) for name in names.split())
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


def _contents() -> Iterator[str]:
    """A row for each section, with a link to it and its names."""
    for section, members in itertools.groupby(public(), key=lambda entry: entry[0]):
        anchor = re.sub(r"[^\w -]", "", section).lower().replace(" ", "-")
        names = ", ".join(f"`{name.rpartition('.')[2]}`" for _, name, _ in members)
        yield f"| [{section}](#{anchor}) | {names} |"


def page() -> str:
    """The page as it should be."""
    parts, current = [OPENING, *_contents(), ""], ""
    for section, name, thing in entries():
        if section != current:
            parts.append(f"## {(current := section)}\n")
        parts.append(f"### `{name}{_call(thing)}`\n\n{_text(thing)}\n")
    return "\n".join(parts)


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
