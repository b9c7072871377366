"""The mice's strategies: one way of deciding, and a set of weights for each."""

from collections.abc import Callable

from policies.cradle.deciding import decide
from policies.cradle.style import Carry, Escort, Fight, Rush, Tactician
from sim.games.cradle.state import View
from sim.kit import Legal, Rng, kernel


def strategy(style: type[Tactician], about: str) -> Callable[..., int]:
    """The styles differ only in their defaults, so all strategies share one piece of machine code."""

    def play(view: View, legal: Legal, rng: Rng, mind: Tactician) -> int:
        return decide(view, legal, mind)

    play.__annotations__["mind"], play.__doc__ = style, about
    return kernel(play)


POLICIES = {
    "tactician": strategy(
        Tactician, "Screens and feeds Crumbles, picks targets, spends cheese and spares the wounded."
    ),
    "rush": strategy(Rush, "Runs for the way on, and fights what is in reach."),
    "escort": strategy(Escort, "Stays with Crumbles, feeds him and fights what comes."),
    "carry": strategy(Carry, "Carries Crumbles toward the music whenever it can."),
    "fight": strategy(Fight, "Hunts minions, and minds Crumbles only in the water."),
}
