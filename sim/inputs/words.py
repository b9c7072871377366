"""Comparing the words that people head columns and label rows with."""

import functools
import unicodedata

from sim.inputs import values
from sim.kit.declaring.rows import name_key


def heading_key(cell: object) -> str:
    """A heading without regard to case or spacing."""
    return name_key(values.text(str(cell)).strip("#:.*") or str(cell).strip()).replace(" ", "")


@functools.lru_cache(4096)
def folded(text: str) -> str:
    """Only the words of a text, in lower case and without accents."""
    signs = unicodedata.normalize("NFKD", text[:200].replace("&", " and ").casefold())
    kept = (sign for sign in signs if not unicodedata.combining(sign) and sign not in "'’")
    return " ".join("".join(sign if sign.isalnum() else " " for sign in kept).split())


def vocabulary(entries: str) -> frozenset[str]:
    """Words and phrases, separated by commas, as `folded` gives them."""
    return frozenset(folded(entry) for entry in entries.split(","))
