"""Actions are numbers: a kind from the game's `Action` enum, and up to two details such as a room."""

from collections.abc import Sequence
from typing import Annotated, Any

from sim.kit._runtime.numba.compiling import READ_ONLY_INTS, kernel
from sim.kit.compiled.streams import Rng, below
from sim.kit.declaring.records import Array, Record, array

MOST_CHOICES = 512
KINDS = 63  # one bit each in a mask of denied kinds
DETAILS = 4096

Legal = Annotated[Sequence[int], READ_ONLY_INTS]
"""The actions that a policy may choose from."""


class Choices(Record):
    """Where a game lists the legal actions, with `allow`."""

    count: int
    actions: Array[int] = array(MOST_CHOICES)


@kernel
def allow(choices: Choices, action: int) -> None:
    """List an action as legal. A decision may have up to 512."""
    if choices.count == MOST_CHOICES:
        raise IndexError("A seat may have at most 512 legal actions. Split the decision into steps.")
    choices.actions[choices.count] = action
    choices.count += 1


@kernel
def act(kind: int, first: int = 0, second: int = 0) -> int:
    """The action of a kind with its details, each from 0 to 4095. Without details it is the kind itself."""
    if not (0 <= first < DETAILS and 0 <= second < DETAILS):
        raise ValueError("The details of an action run from 0 to 4095.")
    return kind + (first << 6) + (second << 18)


@kernel
def kind_of(action: int) -> int:
    """An action's kind, from the game's `Action` enum."""
    return action & 63


@kernel
def first_of(action: int) -> int:
    """An action's first detail, as given to `act`."""
    return (action >> 6) & (DETAILS - 1)


@kernel
def second_of(action: int) -> int:
    """An action's second detail, as given to `act`."""
    return action >> 18


@kernel
def is_legal(legal: Legal, action: int) -> bool:
    """Whether an action is among the legal ones."""
    found = False
    for place in range(len(legal)):
        found |= legal[place] == action  # no early exit, whose branch the processor could not predict
    return found


@kernel
def pick(rng: Rng, legal: Legal) -> int:
    """One of the legal actions, each as likely as the next."""
    return legal[below(rng, len(legal))]


@kernel
def random(view: Any, legal: Legal, rng: Rng) -> int:
    """Any legal action, each as likely as the next."""
    return pick(rng, legal)


def split(action: int) -> tuple[int, int, int]:
    """An action's kind and details, without a call into compiled code."""
    return action & 63, (action >> 6) & (DETAILS - 1), action >> 18
