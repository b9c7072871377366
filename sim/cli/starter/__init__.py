"""The files of `boardsim new`: a working card-and-dice game, on the bundled cards or on a designer's own sheet."""

import csv
import io
import keyword
import re
import statistics
import string
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sim.inputs.dials import brief
from sim.inputs.files.sheets import FORMULA_STARTS
from sim.inputs.tables.inferred import table_from
from sim.kit.errors import InputError, refuse

HERE = Path(__file__).parent
TEMPLATES = ("game.py", "scenario.toml", "report.toml", "test_game.py")
EFFECTS = {"", "coins", "draw", "steal", "gamble"}
HAND_SIZE = 3
LIKELY = {
    "name": ("name", "card_name", "title", "card"),
    "cost": ("cost", "price", "mana", "energy", "coins", "gold"),
    "points": ("points", "vp", "vps", "victory", "score", "value", "power", "strength", "attack", "damage"),
}


@dataclass(frozen=True)
class Starter:
    files: dict[str, bytes]
    remarks: list[str]


def starter(folder_name: str, sheet: str | None) -> Starter:
    """The files, and what a designer should know of how their sheet was read."""
    cards = _Cards(sheet or str(HERE / "cards.csv"))
    words = re.findall(r"[A-Za-z0-9]+", folder_name)
    name = "".join(word[0].upper() + word[1:] for word in words)
    if not name.isidentifier() or keyword.iskeyword(name) or name == "EFFECTS":
        name, words = "MyGame", ["my", "game"]
    costs, points = (cards.columns[cards.roles[role]] for role in ("cost", "points"))
    blanks = {
        **cards.roles,
        "name": name,
        "hand": cards.hand_size,
        "title": " ".join(words).capitalize(),
        "sides": max(2, round(2 * statistics.mean(costs) - 1)),  # so that a roll pays for an average card
        "number": "int" if all(isinstance(each, int) for each in points) else "float",
    }
    texts = {file: string.Template((HERE / f"{file}.txt").read_text("utf-8")).substitute(blanks) for file in TEMPLATES}
    files = {file: text.encode() for file, text in texts.items()}
    return Starter({**files, "cards.csv": cards.as_csv()}, cards.remarks() if sheet else [])


class _Cards:
    """A sheet's columns, under names that rules can use, and which of them the starting rules read."""

    def __init__(self, source: str) -> None:
        table = table_from(source, "cards", Path())
        self._rows = table.default
        self.columns: dict[str, list[Any]] = {
            column: [getattr(row, column) for row in table.default] for column in table.row._fields
        }
        self._count, self._added = len(table.default), list[str]()
        self.roles: dict[str, str] = {}
        texts = [column for column, cells in self.columns.items() if isinstance(cells[0], str)]
        named = self._likely("name", texts) or next(iter(texts), "")
        names = self.columns.pop(named) if named else [f"Card {row + 1}" for row in range(self._count)]
        self.columns = {"name": names, **self.columns}
        if "copies" not in self.columns:
            self._add("copies", 1)
        numbers = [name for name, cells in self.columns.items() if type(cells[0]) in (int, float) and name != "copies"]
        for role in ("cost", "points"):
            self.roles[role] = self._likely(role, numbers) or self._lacking(
                role, [each for each in texts if each != named]
            )
        usable = {str(cell).lower() for cell in self.columns.get("effect", ["none there"])} <= EFFECTS
        self.roles["effect"] = "effect" if usable else self._add("effect", "")
        self.roles["amount"] = "amount" if usable and "amount" in numbers else self._add("amount", 0)

    @property
    def hand_size(self) -> int:
        """Two hands leave at least half of the deck to draw."""
        return int(min(HAND_SIZE, sum(self.columns["copies"]) // 4))

    def _lacking(self, role: str, texts: list[str]) -> str:
        """A new column of ones, unless the sheet has the column with a word in it."""
        if column := self._likely(role, texts):
            cells = self.columns[column]
            words = [row for row, cell in enumerate(cells) if cell and not re.fullmatch(r"-?[\d.,]+", cell)]
            if len(words) < sum(map(bool, cells)):
                refuse(
                    f'{self._rows.where(row, column)}: "{cells[row]}" is not a number. Give the card one to start with.'
                    for row in words
                )
        return self._add(role, 1)

    def _likely(self, role: str, columns: list[str]) -> str:
        free = [column for column in columns if column not in self.roles.values()]
        exact = [column for word in LIKELY[role] for column in free if column == word]
        partial = [column for word in LIKELY[role] for column in free if word in column.split("_")]
        return next(iter(exact + partial), "")

    def _add(self, column: str, value: object) -> str:
        while column in self.columns:
            column = f"simple_{column}"
        self.columns[column] = [value] * self._count
        self._added.append(column)
        return column

    def remarks(self) -> list[str]:
        used = {"name", "copies", *self.roles.values()}
        lines = [
            f"cards.csv was made from {self._rows.origin}, which the game does not read again. "
            "The starting rules pay a card's "
            f'"{self.roles["cost"]}" and score its "{self.roles["points"]}".'
        ]
        if self._added:
            added = (f"{column} (all {str(self.columns[column][0]) or 'empty'})" for column in self._added)
            lines.append(f"These columns were added, for you to fill in: {', '.join(added)}.")
        if self.hand_size < HAND_SIZE:
            lines.append(
                f"The deck has only {sum(self.columns['copies'])} cards, so hand_size is {self.hand_size} and the same "
                "cards come round again and again. Raise their copies before you trust a ranking."
            )
        if unused := [column for column in self.columns if column not in used]:
            lines.append(
                f"The rules do not yet read {', '.join(f'card.{column}' for column in unused)}. Until game.py does, "
                "a ranking says nothing of those."
            )
        return lines

    def as_csv(self) -> bytes:
        def cell(value: Any) -> Any:
            if isinstance(value, str):
                return f"'{value}" if value.startswith(FORMULA_STARTS) else value
            return brief(value) if isinstance(value, bool) else value

        text = io.StringIO()
        rows = ([cell(value) for value in row] for row in zip(*self.columns.values(), strict=True))
        csv.writer(text).writerows([[column.rstrip("_") for column in self.columns], *rows])
        return text.getvalue().encode("utf-8-sig")  # the mark tells Excel that the file is UTF-8


def write(folder: Path, files: dict[str, bytes]) -> None:
    """All of the files, or none if any is there already."""
    if there := [name for name in files if (folder / name).exists() or (folder / name).is_symlink()]:
        raise InputError(f"{folder} already has {', '.join(there)}, so nothing was written. Choose a new folder.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{folder} cannot be made ({error.strerror}). Choose another folder.") from None
    for name, content in files.items():
        with (folder / name).open("xb") as file:
            file.write(content)
