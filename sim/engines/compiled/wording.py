"""Words for the numbers that an engine deals in: actions and events."""

import functools
import re
import string
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from sim.kit.compiled.actions import split
from sim.kit.compiled.game import Game
from sim.kit.errors import GameError


@dataclass(frozen=True)
class Blank:
    """One `{name}`, `{name:labels}` or `{name:.1f}` of a text."""

    name: str
    style: str
    labels: Sequence[str] | None

    def say(self, value: float) -> str:
        if self.labels is not None:
            return self.labels[int(value)] if 0 <= value < len(self.labels) else "none"
        return format(value, self.style) if self.style else str(int(value))


class Wording:
    """A game's text for an event or an action. Its blanks take the values in the order they first appear.

    A part in [[double brackets]] keeps its blanks as columns, and is left out of the words.
    """

    def __init__(self, text: str, labels: Mapping[str, Sequence[str]]) -> None:
        spoken = re.sub(r"\[\[.*?\]\]", "", text)
        self._parts = [(words, name) for words, name, _, _ in string.Formatter().parse(spoken)]
        self.blanks: dict[str, Blank] = {}
        for _, name, style, _ in string.Formatter().parse(text):
            if style and style.isidentifier() and style not in labels:
                raise GameError(f'"{text}" uses the labels "{style}", which the game does not give.')
            if name:
                self.blanks.setdefault(name, Blank(name, style or "", labels.get(style or "")))

    def say(self, values: Iterable[float]) -> str:
        said = {name: blank.say(value) for (name, blank), value in zip(self.blanks.items(), values, strict=False)}
        return "".join(words + said.get(name or "", "") for words, name in self._parts)


class Move(int):
    """An action number that knows its `name`, its `kind`, and its details `first` and `second`."""

    name: str
    kind: str
    first: int
    second: int

    def __repr__(self) -> str:
        return self.name

    def __str__(self) -> str:
        return self.name


class Moves:
    def __init__(self, game: Game, labels: Mapping[str, Sequence[str]]) -> None:
        self._game, self._labels = game, labels
        self._kinds = {int(member): member.name.lower() for member in game.actions}
        self.move = functools.cache(self._move)

    def _move(self, action: int) -> Move:
        move, game = Move(action), self._game
        kind, move.first, move.second = split(action)
        move.kind = self._kinds.get(kind, str(kind))
        if kind in game.action_names:
            move.name = Wording(game.action_names[kind], self._labels).say([move.first, move.second])
        else:
            details = [move.first, move.second] if move.second else [move.first] if move.first else []
            move.name = " ".join([move.kind, *map(str, details)])
        return move

    def refusal(self, answer: Any, legal: Iterable[int]) -> str:
        options = [f"{int(action)} ({self.move(int(action))})" for action in legal]
        listed = ", ".join(options[:12]) + (", ..." if options[12:] else "")
        return f"chose {answer}, which is not legal. The legal actions were {listed}."
