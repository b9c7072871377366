"""What Myriades' studies share: the same deals at a table of another size."""

from typing import Any

from sim.kit import Played


def first_seat(result: Played, dial: str) -> Any:
    value = result.dials[dial]
    return value[0] if isinstance(value, tuple) else value


def first_policy(result: Played) -> Any:
    return result.policy[0] if isinstance(result.policy, list) else result.policy


def table_of(result: Played, players: int, policy: Any, games: int | None = None, **changes: Any) -> Played:
    """Players as skilled as the result's seat 0, with no handicap. Values for each seat fit only one size of table."""
    alike = {dial: first_seat(result, dial) for dial in ("speed", "miscount", "unevenness")} | {"handicap": False}
    return result.rerun(games, players=players, policy=policy, **alike | changes)
