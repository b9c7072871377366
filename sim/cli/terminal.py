"""Writing to the terminal, where users' text must stay text."""

import contextlib
import json
import logging
import math
import os
import re
import sys
import textwrap
from collections.abc import Iterator, Sequence
from typing import Any, TextIO

_unsaid: list[str] = []  # lines on what was read from files
_kept: list[TextIO] = []  # standard output, while it is kept for JSON


def say(text: object, *, error: bool = False) -> None:
    """Control characters are spelt out, so that a card's name cannot move the cursor."""
    _unsaid[:] = [line for line in _unsaid if line not in str(text)]
    safe = re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", lambda found: f"\\x{ord(found[0]):02x}", str(text))
    _print(safe, sys.stderr if error else sys.stdout)


def _print(text: str, stream: TextIO) -> None:
    """A reader such as `head` may stop listening. The command still does its work, and keeps its exit status."""
    try:
        print(text, file=stream, flush=True)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


class _Readings(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        if record.getMessage() not in _unsaid:
            _unsaid.append(record.getMessage())


@contextlib.contextmanager
def saying_what_was_read() -> Iterator[None]:
    """After a command, say on standard error what it read from each file, unless its own output did."""
    log, handler = logging.getLogger("boardsim.reading"), _Readings()
    level = log.level
    log.setLevel(logging.INFO)
    log.addHandler(handler)
    _unsaid.clear()
    try:
        yield
    finally:
        log.removeHandler(handler)
        log.setLevel(level)
        with contextlib.suppress(OSError):
            for line in list(_unsaid):
                say(line, error=True)


@contextlib.contextmanager
def only_json() -> Iterator[None]:
    """Keep standard output for `say_json`. All else that is printed, as by a game's rules, goes to standard error."""
    _kept.append(sys.stdout)
    try:
        with contextlib.redirect_stdout(sys.stderr):
            yield
    finally:
        _kept.pop()


def say_json(content: Any) -> None:
    _print(json.dumps(_finite(content), indent=1, allow_nan=False), _kept[-1] if _kept else sys.stdout)


def _finite(content: Any) -> Any:
    if isinstance(content, dict):
        return {key: _finite(value) for key, value in content.items()}
    if isinstance(content, list | tuple):
        return [_finite(value) for value in content]
    return None if isinstance(content, float) and not math.isfinite(content) else content


def say_entry(heading: str, lines: Sequence[str]) -> None:
    say(heading)
    for line in filter(None, lines):
        say(textwrap.fill(line, 110, initial_indent="    ", subsequent_indent="    ", break_long_words=False))
