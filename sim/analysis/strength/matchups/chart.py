"""The pairings as a heat map, over each entrant's share at each setting. Parties are bars."""

import pandas as pd
from matplotlib.axes import Axes

from sim.analysis.core.settings import group_in_words
from sim.analysis.core.wording import subject
from sim.analysis.strength.matchups.measure import Matchups, Party
from sim.kit import charts
from sim.kit.intervals import Estimate
from sim.kit.phrases import capital

PARTIES_AT_EACH_END = 10


def _parties(found: Matchups, place: int = 0) -> list[Party]:
    parties = found.parties[place]
    return parties[:PARTIES_AT_EACH_END] + parties[PARTIES_AT_EACH_END:][-PARTIES_AT_EACH_END:]


def size(found: Matchups) -> tuple[float, float]:
    if found.fixtures.are_parties:
        return 7.5, 1.4 + 0.28 * len(_parties(found))
    count = len(found.meetings[0].entrants)
    return max(6.5, 2.5 + 0.55 * (count + len(found.meetings))), 2.4 + 0.5 * count


def draw(found: Matchups, ax: Axes, place: int = 0) -> None:
    """The pairings or parties are those of the meeting at `place`."""
    metric, meeting = found.metric, found.meetings[place]
    label = capital(subject(metric).removeprefix("the "))
    at = f", with {group_in_words(found.settings[place])}" if found.settings[1:] else ""
    if found.fixtures.are_parties:
        rows = [(", ".join(party.members), *party.figure) for party in _parties(found, place)]
        ends = " (the best and the worst)" if len(rows) < len(found.parties[place]) else ""
        table = pd.DataFrame(rows, columns=["party", *Estimate._fields])
        charts.bars(ax, table, "party", label + at + ends, percent=metric.is_rate)
        return
    blank, names = (float("nan"),) * 4, list(meeting.entrants)
    cells = [
        (one, other, *(meeting.pairs[one, other].own if (one, other) in meeting.pairs else blank), meeting.even)
        for one in names
        for other in names
    ]
    for setting, each in zip(found.settings, found.meetings, strict=True):
        column = f"All, {group_in_words(setting)}" if found.settings[1:] else "All rivals"
        cells += [(name, column, *own, each.even) for name, (own, _) in each.entrants.items()]
    table = pd.DataFrame(cells, columns=["entrant", "rival", *Estimate._fields, "even"])
    charts.heat_map(ax, table, "rival", "entrant", f"{label}, above or below even", percent=metric.is_rate)
    ax.invert_yaxis()
    ax.axvline(len(names) - 0.5, color="white", linewidth=6)
    ax.set(xlabel=charts.plain(f"Against{at}"), ylabel="")
    for tick in ax.get_xticklabels():
        tick.set(rotation=40, ha="right", rotation_mode="anchor")
