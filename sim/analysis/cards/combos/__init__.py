"""Which two cards break the game: pairs of rows that do more, or less, together than each does alone."""

import functools

from sim.analysis.cards.combos import chart, words
from sim.analysis.cards.combos.measure import combinations
from sim.analysis.cards.effort import executor_for
from sim.analysis.cards.reach import Stake, table_named
from sim.engines.choosing import is_stepped
from sim.engines.plan import Plan
from sim.execution.job import as_one_job
from sim.execution.sizing import GameCeiling
from sim.kit.errors import InputError
from sim.kit.finding import Finding
from sim.scenario.scenario import Scenario, plan_of

GAMES = GameCeiling(20_000)
RUNS = 40  # about how many times `games` are played; a game whose cards are followed counts as three
RUNS_WITH_EVENTS = 100  # compiled rules are much slower when they note events


def runs_for(plan: Plan) -> float:
    return RUNS if is_stepped(plan.game) else RUNS_WITH_EVENTS


@as_one_job()
def combos(
    scenario: Scenario,
    table: str | None = None,
    *,
    metric: str | None = None,
    games: int = GAMES,
    seed: int | None = None,
    jobs: int | None = None,
    cluster: str | None = None,
) -> Finding:
    """Find the pairs of cards that are worth more, or less, together than the sum of each alone.

    All pairs are screened at once, and up to eight of the likeliest are measured on fresh deals.

    Parameters
    ----------
    scenario : Scenario
    table : str, optional
        The table dial whose rows to pair. It may be left out if the game has only one.
    metric : str, optional
        As in `sim.components`, but not a percentile.
    games : int
        The screen plays four times as many, however many rows there are. Dealt pairs are confirmed on as many again,
        and others on `games` for each way of lacking one or both.
    seed, jobs, cluster
        As in `sim.run`.

    Returns
    -------
    Finding
        `.table` has a row for each pair that was measured, those that stand out first. `estimate` is what `first` and
        `second` do together less what each does alone, in a game where a player has both. Its `low` and `high` hold
        for all the pairs at once. `met` is the share of such games, and `n` their number.

    Examples
    --------
    >>> found = sim.combos(sim.Scenario("docs/examples/night_market.py"), games=100, seed=1)
    >>> list(found.table.columns[:6])
    ['first', 'second', 'estimate', 'low', 'high', 'verdict']
    """
    base = plan_of(scenario)
    dial, stake = table_named(base, table), Stake.of(base, metric)
    if len(base.values[dial.name]) < 2:
        raise InputError(f"{dial.name} has only one row, so it has no pairs.")
    if stake.metric.percentile:
        raise InputError(f'Effects on a percentile do not add up. Use "{stake.metric.column.name}", its average.')
    found = combinations(executor_for(base, games, seed, jobs, cluster, runs=runs_for(base)), base, dial, stake)
    draw = functools.partial(chart.draw, found)
    return Finding(words.sentence(found), found.rows, draw, size=chart.size(found), detail=words.detail(found))
