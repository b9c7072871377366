"""Writing a file so that a failure leaves the old one whole."""

import contextlib
import secrets
from collections.abc import Iterator
from pathlib import Path

from sim.kit.errors import InputError


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Gives a draft to write, which takes the place of `path` in one step if nothing goes wrong."""
    draft = path.with_name(f".draft-{secrets.token_hex(4)}-{path.name}")
    try:
        if path.is_dir():
            raise IsADirectoryError(0, "It is a folder")
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.touch()
    except (
        PermissionError,
        IsADirectoryError,
        NotADirectoryError,
        FileExistsError,
        FileNotFoundError,
    ) as error:
        raise InputError(f"{path} cannot be written ({error.strerror}). Choose another place.") from None
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
