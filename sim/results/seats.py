"""A result by seat, and its metrics within each value of a column."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from sim.engines.columns import ColumnSpec, batch_from_frame
from sim.engines.standings import Standings, seat_columns
from sim.execution.metrics import metrics_of
from sim.execution.reducers import Tally
from sim.kit import intervals
from sim.kit.errors import InputError
from sim.kit.intervals import Estimate

if TYPE_CHECKING:
    import pandas as pd

MOST_GROUPS = 1000


def seats_frame(games: pd.DataFrame, specs: tuple[ColumnSpec, ...], policies: Sequence[str]) -> pd.DataFrame:
    """A row for each game and seat. `policies` has a name for each seat."""
    import pandas as pd

    count, seats = len(games), len(policies)
    standings = Standings(specs, batch_from_frame(specs, games), seats)
    names = list(dict.fromkeys(policies))
    columns = {
        "game": np.repeat(games["game"].to_numpy(), seats),
        "seat": np.tile(np.arange(seats), count),
        "policy": pd.Categorical.from_codes(np.tile([names.index(name) for name in policies], count), names),
        "won": standings.won.ravel(),
        "payoff": standings.payoff.ravel(),
    }
    for stem in dict.fromkeys(spec.stem for spec in specs if spec.seat is not None and spec.stem not in columns):
        stacked = pd.concat([games[name] for name in seat_columns(specs, stem)], ignore_index=True)
        # A column may have room for fewer seats than there are.
        columns[stem] = stacked.reindex(columns["seat"] * count + np.repeat(np.arange(count), seats)).array
    return pd.DataFrame(columns)


def games_summary(games: pd.DataFrame, specs: tuple[ColumnSpec, ...], by: list[str]) -> pd.DataFrame:
    """Every metric, within each combination of some columns of the games."""
    names = [name for name, metric in metrics_of(specs).items() if metric.printed]
    return _stacked(
        by,
        [
            (value, Tally(specs, names, [batch_from_frame(specs, part)]).estimates())
            for value, part in _groups(games, by)
        ],
    )


def seats_summary(seats: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """Wins, payoff and each seat's own numbers, within each combination of some columns of the seats."""
    names = [name for name in seats.columns[3:] if name not in by and seats[name].dtype != "category"]
    return _stacked(by, [(value, {name: _by_game(part, name) for name in names}) for value, part in _groups(seats, by)])


def _by_game(seats: pd.DataFrame, name: str) -> Estimate:
    """A mean over seats. Those of one game are not independent, so `n` and the interval count games."""
    known = seats[seats[name].notna()]
    totals = known[name].astype(float).groupby(known["game"]).agg(["sum", "count"])
    is_rate = seats[name].dtype == bool
    alone = (totals["count"] == 1).all()
    found = intervals.mean(totals["sum"]) if alone else intervals.ratio(totals["sum"], totals["count"])
    if is_rate and (alone or found.estimate in (0, 1)):
        return intervals.rate(totals["sum"].sum() if alone else found.estimate * found.n, found.n)
    is_share = is_rate or (name == "payoff" and known[name].between(0, 1).all())
    return intervals.clipped(found, 0, 1) if is_share else found


def _groups(table: pd.DataFrame, by: list[str]) -> list[tuple[tuple[object, ...], pd.DataFrame]]:
    groups = table.groupby(by, observed=True, dropna=False)
    if groups.ngroups > MOST_GROUPS:
        widest = max(by, key=lambda name: table[name].nunique())
        together = f", and these columns have {groups.ngroups:,} combinations" if by[1:] else ""
        raise InputError(
            f'"{widest}" has {table[widest].nunique():,} values{together}. Cut it into ranges with pandas.cut, and '
            "summarise by that column."
        )
    return list(groups)


def _stacked(by: list[str], groups: list[tuple[tuple[object, ...], dict[str, Estimate]]]) -> pd.DataFrame:
    import pandas as pd

    keys = [(*value, name) for value, estimates in groups for name in estimates]
    rows = [estimate for _, estimates in groups for estimate in estimates.values()]
    return pd.DataFrame(rows, pd.MultiIndex.from_tuples(keys, names=[*by, "metric"]), Estimate._fields)
