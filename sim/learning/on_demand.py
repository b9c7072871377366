"""The players behind learned policies: each learns once, and trains on briefly for the variants that a job plays."""

import contextlib
import sys
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace

from sim.engines.network.player import SUFFIX, Player
from sim.engines.plan import Plan, PolicySpec
from sim.execution.executor import Executor
from sim.execution.job import as_one_job
from sim.execution.pupils import Pupil
from sim.execution.workers import Workers, workers_for
from sim.kit._runtime.cache_folder import folder
from sim.kit._runtime.fingerprint import digest
from sim.kit.declaring.rows import Rows
from sim.kit.errors import InputError
from sim.learning import schooling
from sim.learning.schooling import certified, course_for, graduate, rules_of, variant_of
from sim.learning.training import train
from sim.scenario.planning import make_plan
from sim.scenario.policies import learned_policy, read_policies
from sim.scenario.user_code import package_digest

SEED = 0  # the same rules give the same player, whatever the seed of the analysis
BRIEFLY, BRIEF_STAGES = 1 / 7, 3  # of a whole course
MOST_KEPT = 64
LEARNER = ("sim.learning", "sim.engines.network", "sim.engines.python.learned", "sim.engines.compiled.features")


def with_players(plans: Sequence[Plan], workers: Workers | None = None, spanning: bool = False) -> Sequence[Plan]:
    """A job keeps the players of its first plans, so that its figures can be compared. `spanning` trains them on."""
    with as_one_job() as job:
        if job.is_learning:
            return plans
        wanted: dict[Hashable, tuple[PolicySpec, dict[str, Plan]]] = {}
        for plan in plans:
            for part in plan.policy_parts:
                if part.is_learned:
                    wanted.setdefault(_source(plan, part), (part, {}))[1].setdefault(variant_of(plan), plan)
        executor = Executor(1, SEED, workers or workers_for(None))
        for source, (spec, variants) in wanted.items():
            job.pupils[source] = _pupil(job.pupils.get(source), spec, variants, executor, spanning)

        def filled(plan: Plan, spec: PolicySpec) -> PolicySpec:
            parts = {name: filled(plan, part) for name in ("rollout", "judge") if (part := getattr(spec, name))}
            if not spec.is_learned:
                return replace(spec, **parts)  # type: ignore[arg-type]
            player = job.pupils[_source(plan, spec)].player
            return replace(spec, player=player, code=player.digest)

        ready = [tuple(filled(plan, spec) for spec in plan.chosen) for plan in plans]
        return [
            plan if each == plan.chosen else replace(plan, chosen=each) for plan, each in zip(plans, ready, strict=True)
        ]


def _source(plan: Plan, spec: PolicySpec) -> Hashable:
    return plan.game, spec.code


def _pupil(
    pupil: Pupil | None, spec: PolicySpec, variants: dict[str, Plan], executor: Executor, spanning: bool
) -> Pupil:
    first, is_new = next(iter(variants.values())), pupil is None
    if pupil is None:
        player = spec.player or _kept(["whole", variant_of(root := _root(first))], root, lambda: _learn(root, executor))
        pupil = Pupil(player, is_out_of_date=player.schooling.rules != rules_of(first))
    if set(variants) <= set(pupil.player.schooling.variants):
        return pupil
    # A player that the user names plays one variant as it is, since it may be what they are asking about.
    if (is_new or spanning) and (len(variants) > 1 or not spec.player):
        start, plans = pupil.player, [variants[key] for key in sorted(variants)]
        player = _kept([start.digest, *sorted(variants)], first, lambda: _train_on(start, plans, executor))
        return replace(pupil, player=player, spans=spanning)
    return replace(pupil, has_strayed=pupil.has_strayed or not pupil.spans)


def _root(plan: Plan) -> Plan:
    """The game with only its tables and its number of players set, so that other dials need no whole course."""
    given = {key: value for key, value in plan.given.items() if key == "players" or isinstance(value, Rows)}
    chosen = read_policies(plan.game, None)
    with contextlib.suppress(InputError):
        if (root := make_plan(plan.reference, plan.game, given, chosen)).seats == plan.seats:
            return root
    return replace(plan, chosen=chosen)


def _learn(root: Plan, executor: Executor) -> Player:
    _announce(
        executor, f"Learning to play {root.game.title}, which takes about two minutes. Later runs reuse the player."
    )
    course = course_for([root], None, SEED, schooling.SECONDS)
    return graduate(course, train(course, executor), executor).player


def _train_on(start: Player, plans: Sequence[Plan], executor: Executor) -> Player:
    _announce(executor, "Training the learned player on these numbers, which takes about half a minute.")
    plans = [replace(plan, chosen=read_policies(plan.game, None)) for plan in plans]
    course = course_for(plans, learned_policy(plans[0].game, start), SEED, BRIEFLY * schooling.SECONDS)
    player, before = certified(course, train(replace(course, stages=BRIEF_STAGES), executor)), start.schooling
    return player.with_schooling(
        games_adapting=before.games_adapting + player.schooling.games - before.games,
        still_improving=before.still_improving or player.schooling.still_improving,
    )


def _announce(executor: Executor, line: str) -> None:
    if not executor.workers.quiet:
        print(line, file=sys.stderr)


def _kept(what: Sequence[str], plan: Plan, learn: Callable[[], Player]) -> Player:
    """From the cache folder, which holds the latest few players; or else learned now."""
    if not (kernels := folder()):
        return learn()
    name = digest(*map(package_digest, LEARNER), schooling.SECONDS, plan.game.name, rules_of(plan), *what)
    file = kernels.parent / "players" / f"{name}{SUFFIX}"
    with contextlib.suppress(InputError, OSError):
        player = Player.load(file)
        file.touch()
        return player
    player = learn()
    with contextlib.suppress(InputError, OSError):
        file.parent.mkdir(exist_ok=True)
        player.save(file)
        for old in sorted(file.parent.glob(f"[!.]*{SUFFIX}"), key=lambda each: each.stat().st_mtime)[:-MOST_KEPT]:
            old.unlink()
    return player
