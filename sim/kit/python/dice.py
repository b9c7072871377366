"""Dice for `kit.Rules`."""

from collections.abc import Iterable
from typing import Any

from sim.kit.python.cards import Card, each_copy
from sim.kit.python.rules import Rules, words_for
from sim.kit.python.streams import Stream


class Die:
    """A die: `kit.Die(self, 6)`, or `kit.Die(self, ["hit", "hit", "miss"])`, or one whose faces are a table's rows.

    Each seat rolls it on a stream of its own, which `name` names.
    """

    def __init__(self, game: Rules, faces: int | Iterable[Any] = 6, *, name: str = "dice") -> None:
        if not isinstance(game, Rules):
            raise TypeError("give the game first, as in kit.Die(self, 6)")
        self._faces = tuple(each_copy(faces) if hasattr(faces, "__iter__") else range(1, faces + 1))
        if not self._faces:
            raise ValueError("a die needs at least one face")
        self._game, self._context, self.name = game, game._context, game._context.unique(name)
        self._streams: dict[int, Stream] = {}

    @property
    def faces(self) -> tuple[Any, ...]:
        """What each side shows."""
        return self._faces

    def __repr__(self) -> str:
        return f"Die({list(self.faces)})"

    def roll(self, *, seat: int | None = None) -> Any:
        """One face. The roll is that of `seat`, by default the one that is deciding. Call it again for more dice."""
        if seat is None:
            seat = self._game.seat
        try:
            stream = self._streams[seat]
        except (KeyError, TypeError):
            seat = None if hasattr(seat, "__len__") else seat  # seats that play together roll as one
            stream = self._context.stream(f"{self.name}[{seat}]", self.name)
            if seat is not None:
                self._streams[seat] = stream
        face = self._faces[(stream.words or stream.refill_below(len(self._faces))).pop()]
        if self._context.log is not None:
            self._record(seat, face)
        return face

    def _record(self, seat: int | None, face: Any) -> None:
        assert self._context.log is not None
        name = words_for(face)
        details = {"face": face if isinstance(face, int | float) else name}
        if isinstance(face, Card):
            details[face._table] = name
        text = f"The roll is {name}" if seat is None else f"rolls {name}"
        self._context.log.append((self._game.turn, seat, "roll", text, details))
