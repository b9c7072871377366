"""Bytes, text and rows of cells from users' files, whatever program saved them."""

import contextlib
import json
import os
import re
import tomllib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from charset_normalizer import from_bytes

from sim.inputs import limits, values
from sim.inputs.writing import OUTPUTS, refuse_overwriting
from sim.kit.errors import InputError

# A few letters cannot tell one code page from another, so only the commonest is offered.
NARROW, WIDE = ["utf_8", "cp1252"], ["utf_16", "utf_16_le", "utf_16_be", "utf_32"]
BACKSLASHES = (
    "Write the path with forward slashes, as in C:/games/tiles.csv. "
    "Between double quotes, a backslash starts a special character."
)
UNCALCULATED = "#UNSAVED!"  # a formula with no saved value, in the form of the errors that a cell may hold
Numbered = list[tuple[int, Sequence[Any]]]
_ESCAPES = str.maketrans({"\t": r"\t", "\n": r"\n", "\r": r"\r", "\b": r"\b", "\f": r"\f"})
_KEY_PART = r"""(?:[\w-]++|"[^"\n]*+"|'[^'\n]*+')[ \t]*+\.[ \t]*+"""
_LONG_KEY = re.compile(rf"^[ \t\[]*+(?:{_KEY_PART}){{{limits.NESTING}}}", re.M)
_TYPED_VALUE = re.compile(r"^([ \t]*+[\w-]++[ \t]*+=[ \t]*+)([^\s\"'\[{#][^\"'#\n]*+)(#.*)?$", re.M)


@dataclass
class Grid:
    """One tab of a workbook. `merges` have the left, top, right and bottom of their cells, from 1."""

    name: str
    visible: bool
    rows: Iterable[Sequence[Any]] = ()
    merges: list[tuple[int, int, int, int]] = field(default_factory=list)
    hidden_rows: set[int] = field(default_factory=set)


def read_bytes(path: Path, most: int) -> bytes:
    refuse_overwriting(path, *OUTPUTS)
    try:
        with path.open("rb") as file:
            content = file.read(most + 1)
    except FileNotFoundError:
        typed = str(path).replace(os.sep, "/").translate(_ESCAPES)
        advice = BACKSLASHES if "\\" in typed else "Check the name and the folder."
        raise InputError(f"{str(path).translate(_ESCAPES)}: there is no such file. {advice}") from None
    except (OSError, ValueError) as error:
        raise InputError(f"{path}: cannot be read ({getattr(error, 'strerror', error)}).") from None
    if len(content) > most:
        raise InputError(f"{path}: larger than the limit of {most // limits.MEGABYTE} MB. Save only the part you need.")
    return content


def decode(content: bytes, name: object) -> str:
    """Text with plain line ends, from UTF-8, UTF-16, UTF-32 or Windows-1252."""
    fitting = from_bytes(content, cp_isolation=WIDE if b"\0" in content else NARROW, threshold=99)
    found = min(fitting, key=lambda each: each.encoding != "utf_8", default=None)  # UTF-8 never fits by chance
    if found is None or "\0" in str(found):
        raise InputError(f"{name}: this is not text in an encoding that boardsim knows. Save it as UTF-8.")
    return re.sub("\r\n?", "\n", str(found).lstrip("\ufeff").rstrip("\x1a"))  # old Windows programs end a file so


def filled(rows: Iterable[Sequence[Any]], origin: object) -> Numbered:
    """The rows that hold anything, each with its number."""
    kept: Numbered = []
    cells = 0
    for number, row in enumerate(rows, 1):
        cells += len(row)
        if len(kept) > limits.ROWS or cells > limits.CELLS or number > 10 * limits.ROWS:
            raise InputError(f"{origin}: over the limit of {limits.ROWS:,} rows or {limits.CELLS:,} cells.")
        if not all(map(values.is_blank, row[limits.COLUMNS :])):
            raise InputError(f"{origin}, row {number}: over the limit of {limits.COLUMNS} columns.")
        if not all(map(values.is_blank, row)):
            kept.append((number, row[: limits.COLUMNS]))
    return kept


def parse_json(text: str, name: object) -> Any:
    try:
        return _shallow(json.loads, text)
    except ValueError as error:
        raise InputError(f"{name}: this is not valid JSON ({error}). Export it again.") from None


def read_toml(path: Path) -> tuple[dict[str, Any], str]:
    """A settings file's content, and its text for finding the line of a fault."""
    text = decode(read_bytes(path, limits.SETTINGS_BYTES), path)
    try:
        return _shallow(_parse_toml, text), text
    except ValueError as error:
        line = re.search(r"at line (\d+)", str(error))
        advice = 'Write each line as name = value, with text in straight quotes: night = "stormy".'
        if "\\" in text.split("\n")[int(line[1]) - 1 if line else -1]:
            advice = f"The cause may be a backslash. {BACKSLASHES}"
        raise InputError(f"{path}: {error}. {advice}") from None


def _shallow(parse: Callable[[str], Any], text: str) -> Any:
    """What a parser makes of the text. Raises ValueError if that is nested beyond the limit."""
    with contextlib.suppress(RecursionError):
        if _depth(value := parse(text)) <= limits.NESTING:
            return value
    raise ValueError(f"nested deeper than the limit of {limits.NESTING} levels")


def _depth(value: Any) -> int:
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return 1 + max(map(_depth, inner), default=-1)


def _parse_toml(text: str) -> dict[str, Any]:
    if _LONG_KEY.search(text):  # tomllib takes quadratic time over one long dotted key
        raise RecursionError
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError:
        # People type `accuracy = 80%` and `night = Stormy`, and word processors curl their quotes.
        straight = text.translate({0x201C: '"', 0x201D: '"', 0x201E: '"', 0xA0: " "})
        return tomllib.loads(_TYPED_VALUE.sub(_quoted, straight))


def _quoted(line: re.Match[str]) -> str:
    with contextlib.suppress(tomllib.TOMLDecodeError):
        tomllib.loads(line[0])
        return line[0]
    return f"{line[1]}'{line[2].strip()}'"


def line_of(key: str, text: str) -> str:
    """Where a settings file sets a key, as ", line 4, column 1"; empty unless it does so exactly once."""
    found = list(re.finditer(rf"(?<![\w-])[\"']?{re.escape(key)}[\"']?[ \t]*=", re.sub("#.*", "", text), re.I))
    if len(found) != 1:
        return ""
    before = found[0].string[: found[0].start()].split("\n")
    return f", line {len(before)}, column {len(before[-1]) + 1}"
