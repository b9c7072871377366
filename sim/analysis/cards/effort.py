"""How many games an analysis of a whole table plays, and a warning if they will take long."""

from typing import Any

from sim.engines.choosing import is_stepped
from sim.engines.plan import Plan
from sim.execution.executor import Executor
from sim.execution.sizing import PATIENCE, DefaultGameCount, forewarn, seconds_a_game
from sim.kit.declaring.rows import Rows

FEWEST = 10  # games
SECONDS_A_CARD = 1e-6  # to shuffle it, which a count of calls does not show
SECONDS_A_ROW = 6e-5  # to make a variant of a table, check it and send it to a worker, for each row that it has


def seconds_with_shuffling(plan: Plan) -> float:
    tables = (rows for rows in plan.values.values() if isinstance(rows, Rows) and is_stepped(plan.game))
    cards = sum(getattr(row, "copies", 1) or 0 for rows in tables for row in rows)
    return seconds_a_game(plan) + SECONDS_A_CARD * cards


def _rounded_down(games: float) -> int:
    """To one significant digit."""
    digits = str(int(games))
    return int(digits[0].ljust(len(digits), "0"))


def executor_for(
    plan: Plan, games: Any, seed: Any, jobs: int | None, cluster: str | None, *, runs: float, rows_copied: int = 0
) -> Executor:
    """For an analysis that plays up to `runs` times `games`. A default is lowered to suit someone who is waiting."""
    each = seconds_with_shuffling(plan) * runs
    if isinstance(games, DefaultGameCount):
        is_too_many = (games.ceiling or is_stepped(plan.game)) and each * games > PATIENCE
        games = max(FEWEST, _rounded_down(PATIENCE / each)) if is_too_many else int(games)
    executor = Executor.checked(games, seed, jobs, cluster)
    if not executor.workers.cluster:
        cores = executor.workers.cores
        forewarn(each * executor.games + cores * SECONDS_A_ROW * rows_copied, cores)
    return executor
