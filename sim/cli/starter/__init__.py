"""The files of `boardsim new`: a working card-and-dice game, on the bundled cards or on a designer's own sheet."""

import csv
import io
import json
import keyword
import re
import statistics
import string
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sim.inputs import values
from sim.inputs.dials import brief
from sim.inputs.files.sheets import FORMULA_STARTS
from sim.inputs.tables.headings import Given
from sim.inputs.tables.inferred import any_sheet, table_from
from sim.inputs.words import heading_key
from sim.kit.errors import InputError, did_you_mean, refuse

HERE = Path(__file__).parent
TEMPLATES = ("game.py", "scenario.toml", "report.toml", "test_game.py")
EFFECTS = {"", "coins", "draw", "steal", "gamble"}
HAND_SIZE = 3
LIKELY = {
    "name": ("name", "card_name", "title", "card", "nom", "nombre", "nome", "karte"),
    "cost": ("cost", "price", "kosten", "coût", "coste", "costo", "mana", "energy", "coins", "gold"),
    "points": (
        *("points", "vp", "vps", "pv", "pts", "punkte", "siegpunkte", "puntos", "victory", "score"),
        *("value", "power", "strength", "attack", "damage"),
    ),
}
MADE_UP = """        if all(card.{column} == 1 for card in self.cards):
            return ['The column "{column}" is made up: it is 1 for every card. Fill it in before you trust a result.']
"""


@dataclass(frozen=True)
class Starter:
    files: dict[str, bytes]
    cautions: list[str]  # on numbers that are not the designer's
    remarks: list[str]


def starter(folder_name: str, sheet: str | None, **chosen: str) -> Starter:
    """The files, and what a designer should know of how their sheet was read.

    `chosen` has the heading that the designer gave for any of name, copies, cost and points.
    """
    if chosen and not sheet:
        raise InputError(f"--{next(iter(chosen))} names a column of your own sheet, so give that as --cards FILE.")
    cards = _Cards(sheet or str(HERE / "cards.csv"), chosen)
    words = re.findall(r"[A-Za-z0-9]+", folder_name)
    name = "".join(word[0].upper() + word[1:] for word in words)
    if not name.isidentifier() or keyword.iskeyword(name) or name == "EFFECTS":
        name, words = "MyGame", ["my", "game"]
    costs, points = (cards.columns[cards.roles[role]] for role in ("cost", "points"))
    blanks = {
        **cards.roles,
        "name": name,
        "cards": json.dumps(cards.source, ensure_ascii=False),
        "made_up": "".join(MADE_UP.format(column=cards.roles[role]) for role in cards.made_up),
        "hand": cards.hand_size,
        "title": " ".join(words).capitalize(),
        "sides": max(2, round(2 * statistics.mean(costs) - 1)),  # so that a roll pays for an average card
        "number": "int" if all(isinstance(each, int) for each in points) else "float",
    }
    texts = {file: string.Template((HERE / f"{file}.txt").read_text("utf-8")).substitute(blanks) for file in TEMPLATES}
    files = {file: text.encode() for file, text in texts.items()}
    return Starter({**files, "cards.csv": cards.as_csv()}, cards.cautions(), cards.remarks() if sheet else [])


class _Cards:
    """A sheet's columns, under names that rules can use, and which of them the starting rules read."""

    def __init__(self, source: str, chosen: Mapping[str, str]) -> None:
        self._sheet = any_sheet(Given(source), "cards", Path())
        # Of a heading that stands in for name or copies, the rules are told, and the sheet is left as it is.
        self._mapping = {chosen[role]: role for role in ("copies", "name") if role in chosen}
        for heading in self._sheet.header:
            key = heading_key(heading)
            if key in self._mapping.values() and key not in map(heading_key, self._mapping):
                self._mapping[heading] = f"own_{key}"
        self._read(source)
        texts = [column for column, cells in self.columns.items() if isinstance(cells[0], str)]
        telling = [column for column in texts if len(set(self.columns[column])) == len(self._rows)]
        self.roles: dict[str, str] = {}
        if (named := self._likely("name", texts) or next(iter(telling), "name")) != "name":
            self._mapping[self._heading(named)] = "name"
            self._read(source)
        self._added: list[str] = []
        if "name" not in self.columns:
            self._add("name", self._names())
        if "copies" not in self.columns:
            self._add("copies", [1] * len(self._rows))
        numbers = [name for name, cells in self.columns.items() if type(cells[0]) in (int, float) and name != "copies"]
        self.roles |= {role: self._named(role, chosen[role], numbers) for role in ("cost", "points") if role in chosen}
        for role in ("cost", "points"):
            self.roles[role] = self.roles.get(role) or self._likely(role, numbers) or self._lacking(role)
        self.made_up = [role for role, column in self.roles.items() if column in self._added]
        effects = self.columns.get("effect", [None])
        usable = all(isinstance(cell, str) and cell.lower() in EFFECTS for cell in effects)
        self.roles["effect"] = "effect" if usable else self._add("effect", [""] * len(self._rows))
        self.roles["amount"] = (
            "amount" if usable and "amount" in numbers else self._add("amount", [0] * len(self._rows))
        )

    def _read(self, source: str) -> None:
        self._table = table_from({"file": source, "columns": self._mapping}, "cards", Path())
        self._rows = self._table.default
        self.columns = {column: [getattr(row, column) for row in self._rows] for column in self._table.row._fields}

    @property
    def source(self) -> str | dict[str, Any]:
        """The value of `cards` in the class."""
        return {"file": "cards.csv", "columns": self._mapping} if self._mapping else "cards.csv"

    @property
    def hand_size(self) -> int:
        """Two hands leave at least half of the deck to draw."""
        return int(min(HAND_SIZE, sum(self.columns["copies"]) // 4))

    def _heading(self, column: str) -> str:
        return str(self._rows._headings.get(column, (0, column))[1].strip())

    def _names(self) -> list[str]:
        """As in "Tier 1 Jet PV 0": as many of a card's cells as tell it from the others."""

        def name(row: Any, columns: list[str]) -> str:
            cells = ((self._heading(column), getattr(row, column)) for column in columns)
            return " ".join(
                cell if isinstance(cell, str) else f"{title} {brief(cell)}" for title, cell in cells
            ).strip()

        columns = [column for column in self._table.row._fields if column != "copies"]
        lists = ([name(row, columns[:end]) for row in self._rows] for end in range(len(columns) + 1))
        return [each or f"Card {row}" for row, each in enumerate(max(lists, key=lambda names: len(set(names))), 1)]

    def _named(self, role: str, heading: str, numbers: list[str]) -> str:
        """The column that an option names."""
        headings = {column: self._heading(column) for column in map(str, self._rows._headings)}
        found = [column for column in headings if heading_key(heading) in map(heading_key, (headings[column], column))]
        if not found:
            advice = f"{did_you_mean(heading, headings.values())} It has: {', '.join(headings.values())}."
            raise InputError(f'--{role}: {self._rows.origin} has no column "{heading}".{advice}')
        if found[0] not in numbers:
            self._refuse_words(found[0])
            raise InputError(f'--{role}: "{heading}" is not a column of plain numbers. Name another.')
        return found[0]

    def _refuse_words(self, column: str) -> None:
        refuse(
            f'{self._rows.where(row, self._heading(column))}: "{cell}" is not a number. Give the card one to start '
            "with, or name other columns with --cost and --points."
            for row, cell in enumerate(self.columns[column])
            if cell and cell not in values.DASHES and not values.is_number(cell)
        )

    def _lacking(self, role: str) -> str:
        """A new column of ones, unless the sheet has the column with a word among its numbers."""
        for column in filter(None, [self._likely(role, [name for name in self.columns if name != "name"])]):
            if any(map(values.is_number, self.columns[column])):
                self._refuse_words(column)
        return self._add(role, [1] * len(self._rows))

    def _likely(self, role: str, columns: list[str]) -> str:
        free = [column for column in columns if column not in self.roles.values()]
        exact = [column for word in LIKELY[role] for column in free if column == word]
        partial = [column for word in LIKELY[role] for column in free if word in column.split("_")]
        return next(iter(exact + partial), "")

    def _add(self, column: str, cells: list[Any]) -> str:
        while hasattr(self._table.row, column):
            column = f"simple_{column}"
        self.columns[column] = cells
        self._added.append(column)
        return column

    def cautions(self) -> list[str]:
        return [
            f"No column of {self._rows.origin} was taken for the {role}, so a made-up one gives every card 1. Fill in "
            f'"{self.roles[role]}" in cards.csv, or start again with --{role} HEADING.'
            for role in self.made_up
        ]

    def remarks(self) -> list[str]:
        used = {"name", "copies", *self.roles.values()}
        cost, points = (self._heading(self.roles[role]) for role in ("cost", "points"))
        lines = [
            f"cards.csv was made from {self._rows.origin}, which the game does not read again. "
            f'The starting rules pay a card\'s "{cost}" and score its "{points}"; --cost and --points choose others.'
        ]
        if self._added:
            lines.append(f"These columns were added, for you to fill in: {', '.join(self._added)}.")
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
        """The cards' rows as the designer typed them, and then the added columns."""

        def typed(value: Any) -> str:
            if not isinstance(value, str):
                return "" if value is None else brief(value) if isinstance(value, bool) else str(value)
            is_formula = value.startswith(FORMULA_STARTS) and not values.is_number(value)
            return f"'{value}" if is_formula and value not in values.DASHES else value

        sheet = self._sheet.without({number for number, _ in self._sheet.rows} - set(self._rows.numbers))
        own = [[heading, *sheet.column(place)] for place, heading in enumerate(sheet.header) if heading.strip()]
        rows = zip(*own, *([column, *self.columns[column]] for column in self._added), strict=True)
        text = io.StringIO()
        csv.writer(text, delimiter=sheet.separator or ",").writerows(map(typed, row) for row in rows)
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
