"""Paths and commands, spelt so that they work on the user's own system."""

import os
import re
import shlex
from pathlib import Path


def path_from(folder: str | Path, file: str | Path) -> str:
    """The way from a folder to a file, with forward slashes. Between two drives of Windows it is the full path."""
    try:
        return Path(os.path.relpath(file, folder)).as_posix()
    except ValueError:
        return Path(file).absolute().as_posix()


def command_line(*words: str | Path, windows: bool = os.name == "nt") -> str:
    """A command to paste into a terminal. Both of Windows' shells take double quotes, and only one takes single."""
    if not windows:
        return shlex.join(map(str, words))
    texts = (str(word).replace('"', '""') for word in words)
    return " ".join(text if re.fullmatch(r"[\w.:=/\\-]+", text) else f'"{text}"' for text in texts)
