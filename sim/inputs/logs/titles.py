"""Which of a log's titles are the game's."""

import difflib
import re

from sim.inputs.words import folded
from sim.kit.declaring.description import Description


def _title_key(title: object) -> str:
    return re.sub(r"^(the|der|die|das) ", "", folded(re.sub(r"\((19|20)\d\d\)\s*$", "", str(title))))


class Titles:
    """A title matches only whole: "7 Wonders Duel" is not "7 Wonders"."""

    def __init__(self, game: Description, logged_as: str | int | None) -> None:
        base, _, chapter = game.title.partition(":")
        # "Base game: Chapter" is often logged under either half, and in a user's sheet under its short name.
        names = [logged_as] if logged_as else [game.title, base, chapter, game.name, *game.known_as]
        self._keys = {_title_key(name) for name in names} - {""}
        self._near: dict[str, bool] = {}

    def __contains__(self, title: object) -> bool:
        return _title_key(title) in self._keys

    def is_near(self, title: str) -> bool:
        if title not in self._near:
            key = _title_key(title)
            self._near[title] = any(map(str.isalpha, key)) and bool(
                any(f" {known} " in f" {key} " or (len(key) > 3 and f" {key} " in f" {known} ") for known in self._keys)
                or difflib.get_close_matches(key, self._keys, cutoff=0.8)
            )
        return self._near[title]
