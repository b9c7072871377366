"""What a log can tell of a competitive play, mostly without its seats, as columns that simulated games have too."""

import itertools
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from sim.engines.columns import Batch, ColumnSpec
from sim.engines.plan import Plan
from sim.engines.standings import Standings, seat_columns
from sim.inputs.logs.sheets import NO_SOLE_WINNER
from sim.kit.declaring.dials import Choice
from sim.kit.errors import InputError

SCORES = ("score", "scores", "points", "vp", "victory_points")
ROLES = ("role", "faction", "character")
OF_SCORES = {
    "winning_score": "the winner's score",
    "margin": "the winning margin",
    "highest_score": "the highest score",
    "lowest_score": "the lowest score",
    "total_score": "the sum of the scores",
}
FIRST = ("winning_role", "winning_score", "highest_score")  # if there is room for only some columns
MOST_SEATS_PERMUTED = 3  # more seats are only rotated

Seatings = tuple[tuple[str, tuple[str, ...]], ...]
"""Settings of the dial that gives each seat its role."""


class Roles(NamedTuple):
    """The game's faction or character: a column for each seat if it `is_dealt`, and otherwise only a dial."""

    name: str
    labels: tuple[str, ...]
    is_dealt: bool


def roles_of(plan: Plan) -> Roles | None:
    dials = plan.game.all_dials
    found = [Roles(spec.stem, spec.labels, True) for spec in plan.columns if spec.seat == 0 and spec.labels]
    found += [Roles(n, tuple(d.options), False) for n, d in dials.items() if isinstance(d, Choice) and d.per_seat]
    named = [each for each in found if each.name in ROLES or (each.is_dealt and each.name in dials)]
    return named[0] if named and plan.competitive else None


def score_columns(plan: Plan) -> list[str]:
    each = (seat_columns(plan.columns, stem) for stem in SCORES)
    return next((names for names in each if len(names) == plan.seats > 1 and plan.competitive), [])


def columns(plan: Plan) -> tuple[ColumnSpec, ...]:
    """The game's own columns, and those that a log of rivals can give. The game's keep their names."""
    added = []
    if plan.competitive:
        added.append(
            ColumnSpec("winner", "The seat that won alone.", "winner", True, tuple(map(str, range(plan.seats))))
        )
    if scores := score_columns(plan):
        kind = next(spec.kind for spec in plan.columns if spec.name == scores[0])
        added += [ColumnSpec(name, "", kind, label=label) for name, label in OF_SCORES.items()]
    if roles := roles_of(plan):
        added.append(ColumnSpec("winning_role", "", "category", True, roles.labels, label=f"the winning {roles.name}"))
    own = {spec.name for spec in plan.columns}
    return (*plan.columns, *(spec for spec in added if spec.name not in own))


def completed(plan: Plan, batch: Batch) -> Batch:
    """Simulated games with all of `columns`."""
    if not plan.competitive:
        return batch
    won = Standings(plan.columns, batch, plan.seats).won
    added = {"winner": np.where(won.sum(axis=1) == 1, won.argmax(axis=1), NO_SOLE_WINNER)}
    if scores := score_columns(plan):
        added |= _of_scores(np.column_stack([batch[name] for name in scores]), won)
    if roles := roles_of(plan):
        if roles.is_dealt:
            dealt = np.column_stack([batch[name] for name in seat_columns(plan.columns, roles.name)])
        else:
            names = getattr(plan.dials, roles.name)
            dealt = np.array([[roles.labels.index(name) if name in roles.labels else -1 for name in names]])
        added["winning_role"] = _winning_role(dealt.astype(int), won)
    return Batch(added | batch)


def _of_scores(scores: Any, won: Any) -> dict[str, Any]:
    """The margin is to the nearest rival, so the lowest score may as well win. With no winner, the highest does."""
    scores = scores.astype(np.result_type(scores, np.int64))
    winner = np.where(won | ~won.any(axis=1, keepdims=True), scores, -np.inf).argmax(axis=1)
    winning = scores[np.arange(len(scores)), winner]
    margin = np.sort(np.abs(scores - winning[:, None]), axis=1)[:, 1]
    each = winning, margin, scores.max(axis=1), scores.min(axis=1), scores.sum(axis=1)
    return dict(zip(OF_SCORES, each, strict=True))


def _winning_role(roles: Any, won: Any) -> Any:
    """The role that all the winners have, if there is one."""
    highest, lowest = np.where(won, roles, -1).max(axis=1), np.where(won, roles, np.iinfo(int).max).min(axis=1)
    return np.where(highest == lowest, highest, NO_SOLE_WINNER)


def results_of(plan: Plan, play: Mapping[str, Any]) -> dict[str, Any]:
    """What a real play's `scores`, `roles` and `winners` come to. Raises InputError if the game has other seats."""
    if any(len(play[name]) != plan.seats for name in ("scores", "roles") if name in play):
        raise InputError("players")
    found, won, own = {}, np.array([play.get("winners", [False] * plan.seats)]), {spec.name for spec in plan.columns}
    if "scores" in play:
        wanted = ["winning_score", "margin"] if won.any() else ["highest_score", "lowest_score"]
        wanted += ["total_score"] if plan.seats > 2 else []  # of two scores, those say all
        found = {name: each[0] for name, each in _of_scores(np.array([play["scores"]]), won).items() if name in wanted}
    if "roles" in play:
        if not won.any() and 0 <= play.get("winner", NO_SOLE_WINNER) < plan.seats:
            won[0, play["winner"]] = True
        if won.any():
            names = {name for name, wins in zip(play["roles"], won[0], strict=True) if wins}
            found["winning_role"] = names.pop() if len(names) == 1 else NO_SOLE_WINNER
    return {name: value for name, value in found.items() if name not in own}


def lineup(plan: Plan, play: Mapping[str, Any]) -> tuple[dict[str, Any], Seatings]:
    """The setting that gives a play's roles to the seats and, if the log does not say who sat where, the ways to."""
    roles = roles_of(plan) if "roles" in play else None
    if roles is None or roles.name not in plan.game.all_dials:
        return {}, ()
    if "winner" in play:
        return {roles.name: play["roles"]}, ()
    names = tuple(sorted(play["roles"]))
    rotations = (names[turn:] + names[:turn] for turn in range(len(names)))
    orders = itertools.permutations(names) if len(names) <= MOST_SEATS_PERMUTED else rotations
    return {roles.name: names}, tuple((roles.name, order) for order in dict.fromkeys(orders))
