"""Bytes and text from users' files, whatever program saved them."""

import codecs
import json
import os
import re
import tomllib
from pathlib import Path
from typing import Any

from sim.inputs import limits
from sim.inputs.writing import refuse_if_output
from sim.kit.errors import InputError

# UTF-32's little-endian mark begins with UTF-16's, so it comes first.
MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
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
    encoding = next((encoding for mark, encoding in MARKS if content.startswith(mark)), None)
    if encoding is None and content[:200].count(0) * 4 > len(content[:200]):
        encoding = "utf-16-be" if content[0:200:2].count(0) > content[1:200:2].count(0) else "utf-16-le"
    for attempt in [encoding] if encoding else ["utf-8", "cp1252"]:
        try:
            text = content.decode(attempt).lstrip("\ufeff").rstrip("\x1a")
        except UnicodeDecodeError:
            continue
        if "\0" not in text:
            return text.replace("\r\n", "\n").replace("\r", "\n")
    raise InputError(f"{name}: this is not text in an encoding that boardsim knows. Save it as UTF-8.")


def guessed_letters(content: bytes, text: str) -> list[str]:
    """The words that depend on the code page, if `decode` had to assume one. A file does not say which it has."""
    if content.isascii() or content.startswith(tuple(mark for mark, _ in MARKS)) or b"\0" in content:
        return []
    try:
        content.decode()
    except UnicodeDecodeError:
        return [word for word in re.findall(r"[^\x00-@\[-`{-\x7f]+", text) if not word.isascii()]
    return []


def _refuse_deep(value: Any, name: object) -> None:
    level = [value]
    for _ in range(limits.NESTING):
        level = [
            inner
            for outer in level
            for inner in (outer.values() if isinstance(outer, dict) else outer)
            if isinstance(inner, dict | list)
        ]
        if not level:
            return
    raise _too_deep(name)


def _too_deep(name: object) -> InputError:
    return InputError(f"{name}: nested deeper than the limit of {limits.NESTING} levels.")


def parse_json(text: str, name: object) -> Any:
    try:
        value = json.loads(text)
    except RecursionError:
        raise _too_deep(name) from None
    except ValueError as error:
        raise InputError(f"{name}: this is not valid JSON ({error}). Export it again.") from None
    _refuse_deep([value], name)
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
