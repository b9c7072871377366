"""Pig: roll to add to the turn's total, and hold to bank it. A 1 loses it. The first to the goal wins."""

from enum import IntEnum

from sim import kit


class Dials(kit.Dials):
    goal = kit.Whole(100, "Points that win.", kit.rulebook(), low=1, high=10_000)


class Action(IntEnum):
    ROLL = 0
    HOLD = 1


class Outcome(IntEnum):
    WON = 1


class Setup(kit.Record):
    goal: int


class State(kit.GameState):
    setup: Setup
    scores: kit.Array[int] = kit.array(2)
    turn_total: int


class Chance(kit.Record):
    dice: kit.Array[kit.Rng] = kit.array(2)


class View(kit.Record):
    score: int
    rival_score: int
    turn_total: int
    goal: int


class Row(kit.Record):
    winner: int = kit.column("The seat that reached {goal} points.")


@kit.kernel
def start(state: State, chance: Chance) -> None:
    state.seat = 0


@kit.kernel
def legal(state: State, choices: kit.Choices) -> None:
    if state.scores[state.seat] + state.turn_total < state.setup.goal:  # who can win by holding must hold
        kit.allow(choices, Action.ROLL)
    kit.allow(choices, Action.HOLD)


@kit.kernel
def observe(state: State, seat: int, view: View) -> None:
    view.score, view.rival_score = state.scores[seat], state.scores[1 - seat]
    view.turn_total, view.goal = state.turn_total, state.setup.goal


@kit.kernel
def apply(state: State, action: int, chance: Chance) -> None:
    if action == Action.ROLL:
        face = 1 + kit.below(chance.dice[state.seat], 6)
        kit.note(state, Action.ROLL, state.seat, face)
        if face > 1:
            state.turn_total += face
            return
    else:
        state.scores[state.seat] += state.turn_total
        kit.note(state, Action.HOLD, state.seat, state.scores[state.seat])
        if state.scores[state.seat] >= state.setup.goal:
            state.outcome = Outcome.WON
            return
    state.seat, state.turn, state.turn_total = 1 - state.seat, state.turn + 1, 0


@kit.kernel
def score(state: State, row: Row) -> None:
    row.winner = state.seat if state.outcome == Outcome.WON else kit.NOBODY


class Hold(kit.Record):
    at: int = kit.parameter(20, low=1)


@kit.kernel
def hold(view: View, legal: kit.Legal, rng: kit.Rng, mind: Hold) -> int:
    """Rolls until the turn's total reaches `at`."""
    return Action.ROLL if view.turn_total < mind.at and kit.is_legal(legal, Action.ROLL) else Action.HOLD


GAME = kit.Game(
    name="pig", title="Pig", version=1, seats=2, dials=Dials, actions=Action, outcomes=Outcome,
    start=start, legal=legal, observe=observe, apply=apply, score=score,
    events={Action.ROLL: "rolls a {face}", Action.HOLD: "holds, and has {score}"},
    policies={"hold": hold}, default_policy="hold", batch=32_768, inline=True,
)  # fmt: skip
