"""The prices that a column may have, as whole numbers of steps."""

import math
from dataclasses import dataclass
from typing import Any

from sim.analysis.core.settings import is_number
from sim.engines.plan import Plan
from sim.kit.declaring.dials import Table
from sim.kit.errors import InputError
from sim.scenario.cells import COPIES, Cell, cell_named

FEWEST_STEPS_UP = 6  # above the dearest row
FURTHER = 16  # times the usual span, for a row that is still too strong at the top of it
MOST_DECIMALS = 3


@dataclass(frozen=True)
class Scale:
    """A price is a number of ticks. `now` has each row's.

    The search keeps from `least` to `most`, but goes on to `utmost` for a row that is still too strong.
    """

    table: Table[Any]
    column: str
    names: tuple[str, ...]
    power: int  # of ten, in a tick
    now: tuple[int, ...]
    least: int
    most: int
    utmost: int

    @staticmethod
    def of(plan: Plan, table: Table[Any], column: str) -> "Scale":
        rows = plan.values[table.name]
        names = tuple(table.row_names(rows))
        cell = cell_named(plan.game, f"{table.name}[{names[0]}].{column}")
        if cell is None or cell.column in (COPIES, *table.named_by):
            raise InputError(f'"{column}" cannot be a price. Name a column of numbers in {table.name}, such as a cost.')
        cells = [getattr(row, cell.column) for row in rows]
        if odd := [name for name, each in zip(names, cells, strict=True) if not is_number(each)]:
            raise InputError(
                f'{table.name}, column "{cell.column}": "{odd[0]}" has no number there. Give each row one.'
            )
        # Prices keep the designer's own rounding: halves to a tenth, whole numbers whole, and hundreds to tens.
        powers = range(6, -MOST_DECIMALS - 1, -1)
        power = next((p for p in powers if all(round(each, -p) == round(each, 9) for each in cells)), powers[-1])
        power = max(power - 1, 0) if power > 0 and any(cells) else min(power, 0)
        now = tuple(round(each / 10**power) for each in cells)
        reach = max(FEWEST_STEPS_UP, *map(abs, now))
        least, most = 0 if min(now) >= 0 else min(now) - reach, max(now) + reach
        low, high = (getattr(cell.dial, end, way * math.inf) / 10**power for end, way in (("low", -1), ("high", 1)))
        tops = (math.floor(min(top, high)) for top in (most, least + FURTHER * (most - least)))
        return Scale(table, cell.column, names, power, now, math.ceil(max(least, low)), *tops)

    def price(self, ticks: int) -> float:
        return ticks * 10**self.power if self.power >= 0 else round(ticks * 10.0**self.power, -self.power)

    def cells(self, sheet: tuple[int, ...]) -> dict[str, float]:
        """The settings that turn today's prices into these."""
        return {
            Cell(self.table, name, self.column).key: self.price(ticks)
            for name, ticks, now in zip(self.names, sheet, self.now, strict=True)
            if ticks != now
        }

    @property
    def stride(self) -> int:
        """The first step of a search."""
        return max(1, (self.most - self.least) // 20)

    @property
    def is_a_cost(self) -> bool:
        return any(word in self.column.lower() for word in ("cost", "price"))
