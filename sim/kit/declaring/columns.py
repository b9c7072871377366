"""How a field of a game's `Row` becomes a column of results."""

from dataclasses import dataclass
from typing import Any

from sim.kit.declaring.records import Shaped


@dataclass(frozen=True)
class Column(Shaped):
    about: str = ""
    labels: str = ""
    optional: bool = False
    name: str = ""
    less_is_better: bool = False
    label: str = ""


def column(
    about: str,
    *,
    labels: str = "",
    optional: bool = False,
    seats: int = 0,
    name: str = "",
    less_is_better: bool = False,
    label: str = "",
) -> Any:
    """Describe a result column: `score: int = column("Stars collected.")`.

    `about` may quote a dial, as in "{goal}". A `bool` is reported as a rate and a number as a mean. An
    `IntEnum`, or an index into the game's list of `labels`, is a category, reported as shares. With
    `optional`, a negative value means that there is none. An `Array` with room for `seats` gives the
    columns NAME_0, NAME_1 and so on. `name` replaces the field's name, for one that NumPy or another
    field has taken. `less_is_better` tells a ladder which way to rank, as for a time. `label` names it
    in a sentence, as in "the score".
    """
    return Column((seats,) if seats else (), about, labels, optional, name, less_is_better, label)
