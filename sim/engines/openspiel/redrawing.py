"""Drawing again what a seat cannot see, in those of OpenSpiel's games where that can be done without peeking."""

from collections.abc import Callable
from typing import Any

Uniform = Callable[[], float]


def drawn(state: Any, uniform: Uniform) -> int:
    """The outcome of a chance node."""
    left = uniform()
    for outcome, probability in state.chance_outcomes():
        if probability > 0:
            chosen, left = outcome, left - probability
            if left < 0:
                break
    return int(chosen)


def resampled(state: Any, seat: int, uniform: Uniform) -> Any:
    return state.resample_from_infostate(seat, uniform)


def _bargaining(state: Any, seat: int, uniform: Uniform) -> Any:
    """Only the first draw is hidden. OpenSpiel would take a draw of `prob_end` for another such."""
    first, *rest = state.history()
    twin = resampled(state.get_game().new_initial_state().child(first), seat, uniform)
    for action in rest:
        twin.apply_action(action)
    return twin


def _leduc(state: Any, seat: int, uniform: Uniform) -> Any:
    """With `suit_isomorphism`, OpenSpiel deals the others' cards as if the board's had not been seen."""
    game = state.get_game()
    if not game.get_parameters()["suit_isomorphism"]:
        return resampled(state, seat, uniform)
    while True:  # deal all afresh until the seat's card and the board come out as they did
        twin = game.new_initial_state()
        for at, action in enumerate(state.history()):
            outcome = drawn(twin, uniform) if twin.is_chance_node() else action
            if outcome != action and (at == seat or at >= game.num_players()):
                break
            twin.apply_action(outcome)
        else:
            return twin


def _poker(state: Any, seat: int, uniform: Uniform) -> Any:
    """Each seat in turn is dealt its whole hand. OpenSpiel's own redraw crashes with more than two."""
    game, history = state.get_game(), state.history()
    hand = game.get_parameters()["numHoleCards"]
    hidden = [at for at in range(hand * game.num_players()) if at // hand != seat]
    seen = {each.action for at, each in enumerate(state.full_history()) if each.player < 0 and at not in hidden}
    twin = game.new_initial_state()
    unseen = [card for card in twin.legal_actions() if card not in seen]
    for at, action in enumerate(history):
        twin.apply_action(unseen.pop(int(uniform() * len(unseen))) if at in hidden else action)
    return twin


REDRAWS: dict[str, Callable[[Any, int, Uniform], Any]] = {
    "bargaining": _bargaining,
    "blackjack": resampled,
    "kuhn_poker": resampled,
    "leduc_poker": _leduc,
    "universal_poker": _poker,
}
"""OpenSpiel's own redraw keeps true hidden cards in `euchre`, `gin_rummy`, `hearts`, `oh_hell` and some others."""
