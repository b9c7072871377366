"""A row of a table for each seat: a faction or a character."""

import copy
from collections.abc import Sequence
from typing import Any, Unpack

from sim.kit.declaring.dials import Choice, Extras
from sim.kit.declaring.rows import name_key
from sim.kit.declaring.sources import YOURS, Source
from sim.kit.errors import did_you_mean, refuse
from sim.kit.python.cards import Cards, record
from sim.kit.python.rules import Rules
from sim.kit.python.shuffles import in_order_of

AT_RANDOM = "random"


class OneEach(Choice):
    """A faction or character for each seat, from a sheet: `faction = kit.OneEach("factions.csv")`.

    Rules read a seat's row as `self.faction[seat]`, from `setup` on, and everyone sees it. As a dial it takes a row's
    name or "random", for all seats or for each. Seats at "random", which is the default, are dealt rows that no other
    seat has. The results gain the columns `faction_0`, `faction_1` and so on, and a metric for each row, such as
    `win_Monks`: its share of the win, over the games that it played in.

    Parameters
    ----------
    sheet : str, list of dicts or DataFrame
        The rows, or the name of a table in the class.
    about, source
        As for any dial.
    table : str, optional
        The name of the table dial that the sheet becomes: by default this dial's name with an "s".

    Examples
    --------
    >>> class Duel(kit.Rules):
    ...     hero = kit.OneEach([{"name": "Giant", "might": 3}, {"name": "Elf", "might": 2}], table="heroes")
    ...     def legal(self, seat):
    ...         return ["fight"]
    ...     def play(self, seat, move):
    ...         self.end(scores=[hero.might for hero in self.hero])
    >>> sim.Scenario(Duel, hero=["Elf", "random"]).start(seed=1).state.hero
    (Elf, Giant)
    """

    per_seat = True

    def __init__(
        self, sheet: Any, about: str = "", source: Source = YOURS, *, table: str = "", **extras: Unpack[Extras]
    ) -> None:
        # The table may be replaced by one with other rows, so names are checked once it is known.
        super().__init__(AT_RANDOM, about, source, of=[AT_RANDOM], others=True, **extras)
        self.sheet, self.table = sheet, table

    def _of_table(self, table: str, names: Sequence[str]) -> "OneEach":
        """The dial, once its sheet is read."""
        dial = copy.copy(self)
        dial.table, dial.options = table, {name: place for place, name in enumerate([AT_RANDOM, *names])}
        dial.about = self.about or f"The {self.label} that the seat plays."
        return dial

    def _places(self, chosen: Sequence[str], cards: Cards) -> list[int | None]:
        """The row that each seat is set to, or None where it is dealt. Raises InputError if that cannot be done."""
        names = [str(card) for card in cards]
        rows = {name_key(name): place for place, name in enumerate(names)}
        refuse(
            [f'{self.table}: "{AT_RANDOM}" means dealt at random. Give that row another name.'] * (AT_RANDOM in rows)
        )
        refuse(
            f'{self.name}: "{name}" is not in {self.table}.{did_you_mean(name, names)} Give "{AT_RANDOM}" or one of: '
            f"{', '.join(names)}."
            for name in dict.fromkeys(chosen)
            if name != AT_RANDOM and name_key(name) not in rows
        )
        places = [rows.get(name_key(name)) for name in chosen]
        if (left := len(_undealt(cards, places))) < places.count(None):
            refuse(
                [
                    f"{self.name}: {places.count(None)} seats are dealt from {self.table}, which has only {left} to "
                    f"deal. Add rows or copies, or name each seat's {self.label}."
                ]
            )
        return places

    def _deal(self, game: Rules, places: Sequence[int | None]) -> None:
        cards = getattr(game, self.table)
        stream = game._context.stream(f"deal of {self.name}", self.name)
        pack = iter(in_order_of(stream.word(), _undealt(cards, places)))
        rows = tuple(next(pack) if place is None else cards[place] for place in places)
        setattr(game, self.name, rows)
        for seat, row in enumerate(rows) if game._context.log is not None else ():
            record(game, seat, "start", "starts with {}", row)


def _undealt(cards: Cards, places: Sequence[int | None]) -> list[Any]:
    return [card for place, card in enumerate(cards) for _ in range(getattr(card, "copies", 1) - places.count(place))]
