"""The best player that can be found among a game's candidates, against the scenario's own."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd
from matplotlib.axes import Axes

from sim.kit import charts, intervals
from sim.kit.finding import Finding, Played
from sim.kit.intervals import Estimate
from sim.kit.phrases import capital, listed, percent, tenths

STUDY = "best_player"  # a report's verdict draws on a game's study of this name
OWN = "These players"
SHARE_FOR_A_SEARCH, FEWEST_FOR_A_SEARCH = 60, 10


@dataclass(frozen=True)
class BestPlayer:
    """A metric with the scenario's `own` players, and with the `best`, which is `own` unless one is clearly ahead."""

    metric: str
    own: Estimate
    best: Estimate


class BestPlayerFinding(Finding):
    figure: BestPlayer


def best_of(
    result: Played,
    candidates: Mapping[str, str],
    metric: str = "payoff",
    *,
    unit: str = "",
    less_is_better: bool = False,
    skill: tuple[str, Mapping[str, Any]] = ("", {}),
) -> BestPlayerFinding:
    """Rank the `candidates`, each given with what its players do, on the result's own deals.

    By "payoff", each takes one seat after another against the scenario's players. A metric with no `unit` is a share of
    games won. `skill` has some words and the dials that the candidates play with, if those are not the scenario's.
    """
    games, (able, dials), rivals = len(result.games), skill, metric == "payoff"
    usual = result.policy[0] if isinstance(result.policy, list) else result.policy
    table = (
        result.rerun(1, policy=usual, **dials)
        .analyse(
            "ladder",
            games,
            policies=list(candidates),
            search_games=max(FEWEST_FOR_A_SEARCH, games // SHARE_FOR_A_SEARCH),
            metric=metric,
        )
        .table
    )
    does = table["policy"].map(lambda policy: candidates.get(policy, "play as these do") + able)
    is_usual = table["policy"] == table.attrs["usual"]
    usual_figure = Estimate.in_row(table[is_usual].iloc[0])
    is_own = rivals or (usual == result.policy and all(result.dials[name] == value for name, value in dials.items()))
    own = usual_figure if is_own else Estimate.in_row(result.summary().loc[metric])
    # Of those that are clearly ahead the surest is taken, so that a lucky run of a few games is not called the best.
    sure_lead = -table["lead_high"] if less_is_better else table["lead_low"]
    better = bool((sure_lead > 0).any())
    top = sure_lead.idxmax() if better else is_usual.idxmax()
    best = Estimate.in_row(table.loc[top])
    if not is_own:
        gain = intervals.correlated_difference(own, best)
        better = gain.high < 0 if less_is_better else gain.low > 0

    shown = table.assign(players=does.map(capital))
    if not is_own:
        shown = pd.concat([pd.DataFrame([{"players": OWN, **own._asdict()}]), shown], ignore_index=True)
    else:
        shown.loc[is_usual, "players"] += f" ({OWN.lower()})"

    even = usual_figure.estimate  # among like players

    def gets(figure: Estimate) -> str:
        if unit:
            return f"average {tenths(figure, unit)}"
        return f"get {percent(figure)} of the wins" if rivals else f"win {percent(figure)} of games"

    if better:
        against = f"against these, where an even share is {percent(even)}" if rivals else f"where these {gets(own)}"
        sentence = f"The best players found {does[top]}. They {gets(best)}, {against}."
    else:
        sentence = (
            f"No player found does clearly better than these, who {'win their even share' if rivals else gets(own)}."
        )
    could_lead = table["low"] < best.estimate if less_is_better else table["high"] > best.estimate
    if len(open_rows := table[could_lead & (table["n"] < usual_figure.n)].drop(top, errors="ignore")):
        sentence += f" Players who {listed(does[open_rows.index])} played too few games to be ruled out."

    def draw(ax: Axes) -> None:
        rate = "Share of the wins against these players" if rivals else "Games won"
        label = f"{capital(unit)}s (average)" if unit else rate
        named = shown.assign(players=shown["players"].map(charts.wrapped))
        charts.bars(ax, named, "players", label, percent=not unit, digits=1)
        if rivals:
            charts.limit(ax, "even", x=even)

    detail = (
        "All play the same deals, in one seat after another, and ties are split. "
        if rivals
        else "All play the same deals. "
    )
    if table["budget"].notna().any():
        detail += "Those who look ahead are slow, and so play fewer of them."
    else:
        detail += "Players who look ahead are too slow to measure here, and were not tried."
    finding = BestPlayerFinding(sentence, shown, draw, size=(6.5, 1.2 + 0.45 * len(shown)), detail=detail)
    finding.figure = BestPlayer(metric, own, best if better else own)
    return finding
