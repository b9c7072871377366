"""A whole course for a player: from its start, over some variants, to how it does against the game's own policies."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from sim.analysis.core.differences import sign
from sim.engines.choosing import engine_for
from sim.engines.network.player import Player, Schooling
from sim.engines.plan import Plan, PolicySpec
from sim.execution.executor import Executor
from sim.execution.job import as_one_job
from sim.execution.sizing import games_within, seconds_a_game
from sim.inputs.dials import plain
from sim.kit._runtime.fingerprint import digest
from sim.kit.errors import PolicyError
from sim.learning.model import untrained
from sim.learning.training import Course, Trained
from sim.learning.trials import Standing, against
from sim.scenario.policies import learned_policy, read_policy
from sim.scenario.registry import named_policies, policies_of

SECONDS = 150.0  # as `sizing` estimates them, for a default course
KEEPING_PACE = 0.5  # for a player that has something to lose
TRIAL_SECONDS, FEWEST_IN_A_TRIAL, MOST_IN_A_TRIAL, IN_HASTE = 4.0, 200, 20_000, 40


def rules_of(plan: Plan) -> str:
    """What changes when the rules do. An installed game says so itself, since its code changes for other reasons."""
    if plan.installed:
        return f"version {plan.game.version}"
    with as_one_job() as job:
        return plan.game.home.code or job.packer.code_digest(plan, plan.game)


def variant_of(plan: Plan) -> str:
    """A digest of the dials and tables."""
    return digest(json.dumps({name: plain(value) for name, value in plan.values.items()}))


def own_policies(plan: Plan) -> list[PolicySpec]:
    """Those that the scenario or the game has, less `random`, searches and learned players."""
    known = [*plan.chosen, *(read_policy(plan.game, name) for name in policies_of(plan.game))]
    able = (spec for spec in known if not (spec.looks_ahead or spec.is_learned or spec.name == "random"))
    return list({spec.short: spec for spec in able}.values())


def course_for(plans: Sequence[Plan], start: PolicySpec | None, seed: int, seconds: float) -> Course:
    """One for a new player, which may imitate `start`; or for the player that `start` has."""
    plan = plans[0]
    if start and start.player:
        return Course(plans, start.player, seconds, pace=KEEPING_PACE)
    # A saved player can name the game's own policy, but cannot hold a user's code.
    advises = start and start.named and not start.looks_ahead and start.name in named_policies(plan.game)
    survey = engine_for(plan.game).survey(plans, seed)
    schooling = Schooling(plan.game.name, "", survey, advisor=str(start) if advises else "")
    player = untrained(schooling, np.random.default_rng(seed))
    return Course(plans, player, seconds, teacher=start, pace=KEEPING_PACE if start else 1.0)


def certified(course: Course, trained: Trained) -> Player:
    """The best self, with the rules and the variants that it has learned."""
    variants = sorted(set(map(variant_of, course.plans)))
    return trained.best.with_schooling(rules=rules_of(course.plans[0]), variants=variants)


@dataclass(frozen=True)
class Graduate:
    """`standings` are against the game's own policies, on so many fresh `trial_games`. `failed` raised errors."""

    player: Player
    standings: dict[PolicySpec, Standing]
    failed: dict[PolicySpec, str]
    trial_games: int


def graduate(course: Course, trained: Trained, executor: Executor) -> Graduate:
    plan, standings, failed = course.plans[0], {}, {}
    seconds = seconds_a_game(replace(plan, chosen=(learned_policy(plan.game, trained.best),)))
    games = max(FEWEST_IN_A_TRIAL, games_within(TRIAL_SECONDS, seconds, MOST_IN_A_TRIAL))
    games = min(
        games, max(course.games // 4 if course.games else games, IN_HASTE), IN_HASTE if trained.interrupted else games
    )
    with as_one_job() as job, job.without_learning():
        for rival in own_policies(plan):
            try:
                standings[rival] = against(
                    executor, course.plans, trained.best, rival, games, executor.fresh_seed("trial")
                )
            except PolicyError as error:  # a new player leads it into positions that its author never saw
                failed[rival] = str(error).splitlines()[0]
    better = [rival for rival, standing in standings.items() if sign(standing.lead, len(standings)) < 0]
    beaten_by = min(better, key=lambda rival: standings[rival].lead.estimate).short if better else ""
    return Graduate(certified(course, trained).with_schooling(beaten_by=beaten_by), standings, failed, games)
