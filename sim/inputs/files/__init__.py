"""Bytes and text from users' files, whatever program saved them."""

import json
import os
import re
import tomllib
from pathlib import Path
from typing import Any

from sim.inputs import limits
from sim.inputs.writing import refuse_if_output
from sim.kit.errors import InputError

WIDE = ["utf_16", "utf_16_le", "utf_16_be", "utf_32"]
BACKSLASHES = (
    "Write the path with forward slashes, as in C:/games/tiles.csv. "
    "Between double quotes, a backslash starts a special character."
)


def read_bytes(path: Path, most: int) -> bytes:
    refuse_if_output(path)
    try:
        with path.open("rb") as file:
            content = bytearray()
            while len(content) <= most and (piece := file.read(limits.MEGABYTE)):
                content += piece
    except FileNotFoundError:
        if re.search(r"[\\\t\n\r\f\b]", str(path).replace(os.sep, "/")):
            typed = str(path).translate({ord(sign): repr(sign)[1:-1] for sign in "\t\n\r"} | {8: r"\b", 12: r"\f"})
            raise InputError(f"{typed}: there is no such file. {BACKSLASHES}") from None
        raise InputError(f"{path}: there is no such file. Check the name and the folder.") from None
    except (OSError, ValueError) as error:
        raise InputError(f"{path}: cannot be read ({getattr(error, 'strerror', error)}).") from None
    if len(content) > most:
        raise InputError(f"{path}: larger than the limit of {most // limits.MEGABYTE} MB. Save only the part you need.")
    return bytes(content)


def decode(content: bytes, name: object) -> str:
    """Text with plain line ends, from UTF-8, UTF-16, UTF-32 or Windows-1252."""
    return decoded(content, name)[0]


def decoded(content: bytes, name: object) -> tuple[str, str]:
    """The text and its encoding."""
    text, encoding = content.decode(errors="ignore"), "utf_8"
    # Valid UTF-8 is not left to the detector, which takes one short sheet in ten for Windows-1252.
    if "\0" in text or text.encode() != content:
        from charset_normalizer import from_bytes

        possible = WIDE if "\0" in text else ["cp1252"]  # left free, it takes short sheets for Chinese
        found = from_bytes(content, cp_isolation=possible, threshold=9, preemptive_behaviour=False).best()
        if found is None or "\0" in str(found):
            raise InputError(f"{name}: this is not text in an encoding that boardsim knows. Save it as UTF-8.")
        text, encoding = str(found), found.encoding
    return text.lstrip("\ufeff").rstrip("\x1a").replace("\r\n", "\n").replace("\r", "\n"), encoding


def _refuse_deep(value: Any, name: object, depth: int = 0) -> None:
    if depth > limits.NESTING:
        raise _too_deep(name)
    for inner in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        _refuse_deep(inner, name, depth + 1)


def _too_deep(name: object) -> InputError:
    return InputError(f"{name}: nested deeper than the limit of {limits.NESTING} levels.")


def parse_json(text: str, name: object) -> Any:
    try:
        value = json.loads(text)
    except RecursionError:
        raise _too_deep(name) from None
    except ValueError as error:
        raise InputError(f"{name}: this is not valid JSON ({error}). Export it again.") from None
    _refuse_deep(value, name)
    return value


def read_toml(path: Path) -> tuple[dict[str, Any], str]:
    """A settings file's content, and its text for finding the line of a fault."""
    text = decode(read_bytes(path, limits.SETTINGS_BYTES), path)
    # tomllib takes quadratic time over one long dotted key.
    if re.search(
        rf"^[ \t\[]*+(?:(?:[\w-]++|\"[^\"\n]*+\"|'[^'\n]*+')[ \t]*+\.[ \t]*+){{{limits.NESTING}}}", text, re.M
    ):
        raise _too_deep(path)
    try:
        content = _parse_toml(text)
    except RecursionError:
        raise _too_deep(path) from None
    except ValueError as error:
        line = re.search(r"at line (\d+)", str(error))
        advice = 'Write each line as name = value, with text in straight quotes: night = "stormy".'
        if "\\" in text.split("\n")[int(line[1]) - 1 if line else -1]:
            advice = f"The cause may be a backslash. {BACKSLASHES}"
        raise InputError(f"{path}: {error}. {advice}") from None
    _refuse_deep(content, path)
    return content, text


_TYPED_VALUE = re.compile(r"^([ \t]*+[\w-]++[ \t]*+=[ \t]*+)([^\s\"'\[{#][^\"'#\n]*+)(#.*)?$", re.M)


def _parse_toml(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError:
        # People type `accuracy = 80%` and `night = Stormy`, and word processors curl their quotes.
        straight = text.translate({0x201C: '"', 0x201D: '"', 0x201E: '"', 0xA0: " "})
        return tomllib.loads(_TYPED_VALUE.sub(_quoted, straight))


def _quoted(line: re.Match[str]) -> str:
    try:
        tomllib.loads(line[0])
    except tomllib.TOMLDecodeError:
        return f"{line[1]}'{line[2].strip()}'"
    return line[0]


def line_of(key: str, text: str) -> str:
    """Where a settings file sets a key, as ", line 4, column 1"; empty unless it does so exactly once."""
    found = list(re.finditer(rf"(?<![\w-])[\"']?{re.escape(key)}[\"']?[ \t]*=", re.sub("#.*", "", text), re.I))
    if len(found) != 1:
        return ""
    before = found[0].string[: found[0].start()].split("\n")
    return f", line {len(before)}, column {len(before[-1]) + 1}"
