"""Writing a file so that a failure leaves the old one whole."""

import contextlib
import os
import secrets
from collections.abc import Iterator
from pathlib import Path

from sim.kit.errors import InputError


def can_write_in(folder: Path) -> bool:
    """Whether a folder is writable, or could be made."""
    nearest = next(place for place in (folder.absolute(), *folder.absolute().parents) if os.path.lexists(place))
    return nearest.is_dir() and os.access(nearest, os.W_OK | os.X_OK)


def check_writable(path: Path) -> None:
    if not can_write_in(path.parent) or path.is_dir():
        raise InputError(f"{path} cannot be written. Choose another place.")


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Gives a draft to write, which takes the place of `path` in one step if nothing goes wrong."""
    check_writable(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".draft-{secrets.token_hex(4)}-{path.name}")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
