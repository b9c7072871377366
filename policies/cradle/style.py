"""What sets one strategy apart from another: how much it cares for each thing. Worth is counted in attacks."""

from enum import IntEnum
from typing import Any

from sim.games.cradle.terms import MOST_MINIONS, SLOTS
from sim.kit import Array, Long, Record, array, parameter


class Course(IntEnum):
    AUTO = 0
    DRY = 1
    WET = 2


def weight(default: float) -> Any:
    return parameter(default, low=0, high=1000)


class Tactician(Record):
    route: Course = parameter(Course.AUTO)

    fighting: float = weight(1.0)  # being able to attack
    hunting: float = weight(0.1)  # each step toward the best target
    escorting: float = weight(0.05)  # each step toward Crumbles
    rushing: float = weight(0.02)  # each step toward the way on, while minions remain
    guarding: float = weight(1.0)  # a cheese of Crumbles', when he has plenty
    screening: float = weight(1.0)  # drawing a thief off him, as a share of that cheese
    feeding: float = weight(0.5)  # each cheese brought to him, likewise
    caution: float = weight(0.6)  # each minion that could strike a mouse with one life left
    trap: float = weight(1.5)  # springing a mousetrap
    haste: float = weight(0.0)  # each step that Crumbles is carried toward the music
    pickup: float = weight(0.6)  # picking him up
    crossing: float = weight(0.4)  # each stroke toward the far bank
    ferrying: float = weight(1.5)  # each such stroke of Crumbles'
    drowning: float = weight(4.0)  # being swept off
    meeting: float = weight(1.5)  # being where he can be pulled out of the water
    helping: float = weight(0.5)  # standing on the bank beside him
    feed_to: int = parameter(6, low=0, high=99)  # the cheese that Crumbles is fed up to
    thrift: int = parameter(3, low=0, high=99)  # below this cheese of his, the mice save theirs for him
    heal_at: int = parameter(2, low=0, high=99)  # life left at which a mouse gets first aid
    baits: bool = parameter(True)  # leave cheese for him in the Guardroom

    # Working space for one decision.
    offered: Long  # kinds of action
    spaces: Long  # being weighed
    worth: Array[float] = array(SLOTS)
    blow: Array[float] = array(SLOTS)  # the best attack from each space
    peril: Array[float] = array(SLOTS)  # the cheese that Crumbles would lose on each
    value: Array[float] = array(MOST_MINIONS)  # of attacking each minion


class Plain(Tactician):
    """No tactics but those needed to get through the water."""

    hunting: float = weight(0.02)
    escorting: float = weight(0.0)
    rushing: float = weight(0.0)
    guarding: float = weight(0.0)
    caution: float = weight(0.0)
    feed_to: int = parameter(0, low=0, high=99)
    thrift: int = parameter(0, low=0, high=99)
    baits: bool = parameter(False)


class Rush(Plain):
    rushing: float = weight(0.5)


class Escort(Plain):
    escorting: float = weight(1.5)
    guarding: float = weight(1.0)
    feed_to: int = parameter(6, low=0, high=99)
    thrift: int = parameter(6, low=0, high=99)


class Carry(Plain):
    escorting: float = weight(0.5)
    haste: float = weight(2.0)
    feed_to: int = parameter(6, low=0, high=99)


class Fight(Plain):
    hunting: float = weight(0.3)
