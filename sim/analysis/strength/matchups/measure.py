"""What `matchups` measures."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from sim.analysis.core.differences import Deals, circle, leads_among, pair_count, ranks, sign
from sim.analysis.core.doubts import Doubts, doubts_of
from sim.analysis.core.lineups import Fixtures, Lineup, Meeting, Pair, meet
from sim.analysis.core.settings import Setting
from sim.execution.executor import Executor
from sim.execution.metrics import Metric
from sim.kit.intervals import Estimate


@dataclass(frozen=True)
class Party:
    members: Lineup
    rank: int
    figure: Estimate


@dataclass(frozen=True)
class Matchups:
    """A meeting for each setting. The first `asked` are those that the user asked for; other player counts follow."""

    settings: Sequence[Setting]
    meetings: Sequence[Meeting]
    asked: int
    doubts: Doubts
    seed: int

    @property
    def fixtures(self) -> Fixtures:
        return self.meetings[0].fixtures

    @property
    def metric(self) -> Metric:
        return self.fixtures.judged_by.metric

    @functools.cached_property
    def comparisons(self) -> int:
        return sum(len(each.entrants) + len(each.pairs) // 2 for each in self.meetings)

    def side(self, edge: Estimate) -> int:
        """1 if clearly better than even and -1 if clearly worse, allowing for all the entrants and pairs."""
        return self.fixtures.judged_by.direction * sign(edge, self.comparisons)

    def beats(self, meeting: Meeting, pair: Pair) -> bool:
        return pair in meeting.pairs and self.side(meeting.pairs[pair].edge) > 0

    def circle(self, meeting: Meeting) -> tuple[str, ...]:
        return circle(list(meeting.entrants), lambda one, other: self.beats(meeting, (one, other)))

    @functools.cached_property
    def parties(self) -> list[list[Party]]:
        """For each meeting, from best to worst. There are none among rivals."""
        comparisons = sum(pair_count(len(each.values)) for each in self.meetings)
        return [_ranked(each, comparisons) if each.fixtures.are_parties else [] for each in self.meetings]

    def _frame(
        self, rows: Sequence[Sequence[tuple[object, ...]]], columns: Sequence[str], labelled: bool = True
    ) -> pd.DataFrame:
        """From the rows of each setting, led by its values."""
        labels = [setting.labels if labelled else {} for setting in self.settings]
        led = [(*label.values(), *row) for label, each in zip(labels, rows, strict=False) for row in each]
        return pd.DataFrame(led, columns=[*labels[0], *columns])

    def table(self) -> pd.DataFrame:
        rows = [[(*pair, *own) for pair, (own, _) in each.pairs.items()] for each in self.meetings[: self.asked]]
        return self._frame(rows, ["entrant", "rival", *Estimate._fields], self.asked == len(self.settings))

    def shares_table(self) -> pd.DataFrame:
        rows = [[(name, *own, each.even) for name, (own, _) in each.entrants.items()] for each in self.meetings]
        return self._frame(rows, ["entrant", *Estimate._fields, "even"])

    def parties_table(self) -> pd.DataFrame:
        rows = [[(", ".join(party.members), party.rank, *party.figure) for party in each] for each in self.parties]
        return self._frame(rows, ["party", "rank", *Estimate._fields])


def _ranked(meeting: Meeting, comparisons: int) -> list[Party]:
    judged_by, seats = meeting.fixtures.judged_by, meeting.fixtures.plan.seats
    deals = {lineup: Deals(judged_by.metric, values) for lineup, values in meeting.values.items()}
    leads = leads_among(deals, comparisons)
    places = ranks([[judged_by.direction * sign(leads[a, b]) > 0 for b in deals] for a in deals])
    parties = [
        Party(lineup, place, each.estimate()._replace(n=each.count * seats))
        for (lineup, each), place in zip(deals.items(), places, strict=True)
    ]
    return sorted(parties, key=lambda party: -judged_by.direction * party.figure.estimate)


def matchups_of(settings: Sequence[Setting], contests: Sequence[Fixtures], asked: int, executor: Executor) -> Matchups:
    meetings = meet(executor, contests, executor.games)
    doubts = doubts_of([each.plan for each in contests], [each.endings for each in meetings])
    return Matchups(settings, meetings, asked, doubts, executor.seed)
