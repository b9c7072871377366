"""Which rows each player had and how they fared, and what regressions on that show of pairs."""

import functools
import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from statistics import NormalDist
from typing import Any

import numpy as np
from scipy import sparse

from sim.analysis.cards.reach import Reach, Stake
from sim.analysis.core.doubts import ENDINGS
from sim.engines.columns import Batch
from sim.engines.holdings import holdings_of
from sim.engines.plan import Plan
from sim.execution.metrics import metric_named
from sim.execution.reducers import Tally
from sim.kit import intervals
from sim.kit.intervals import Estimate

MOST_ROWS = 400  # the commonest ones: a regression's memory grows as their square
FEWEST_MEETINGS = 5  # for a pair to be screened
CLEAR = 3  # standard errors

Pair = tuple[int, int]


@dataclass(frozen=True)
class Joint:
    """What two rows do together less what each does `alone`, in the share `met` of games where a player has both.

    `expected` is how much of that two rows with those effects would show anyway, on a rate that must stay in bounds.
    """

    pair: Pair
    extra: Estimate
    alone: tuple[float, float]
    met: float
    expected: float = 0.0


class Sample:
    """A line for each seat in each game; or for each game, if the players are one. It grows with the games."""

    def __init__(self, seats: int, results: Any, counts: Any, tally: Tally) -> None:
        self.seats, self.tally, self._results, self._counts = seats, tally, [results], [counts]

    def merge(self, later: "Sample") -> None:
        self._results += later._results
        self._counts += later._counts
        self.tally.merge(later.tally)

    @functools.cached_property
    def results(self) -> Any:
        return np.concatenate(self._results)

    @functools.cached_property
    def counts(self) -> Any:
        """The copies of each row that the player had."""
        return sparse.vstack(self._counts, "csc", float)

    def of_rivals(self, own: Any) -> Any:
        """For some columns of the players' own, the totals of their rivals'."""
        games = sparse.eye_array(len(self.results) // self.seats)
        return sparse.kron(games, 1 - np.eye(self.seats), "csr") @ own

    @property
    def is_left_to_chance(self) -> bool:
        """Whether most rows that are seen come in some games and not in others, or in differing numbers."""
        means, squares = self.counts.mean(axis=0), self.counts.power(2).mean(axis=0)
        varied = (squares - means**2 > 0.05 * means)[means > 0]
        return bool(len(varied) and varied.mean() > 0.5)


def sample_of(
    reach: Reach, stake: Stake, withheld: Sequence[int] | None, plans: Sequence[Plan], batches: Sequence[Batch]
) -> Sample:
    """With `withheld`, a player has every row but those, whatever the events show."""
    plan, batch, rows = plans[0], batches[0], len(reach.routes)
    by_seat = bool(stake.by_seat) and reach.is_held
    seats = plan.seats if by_seat else 1
    results = (
        stake.of_each_seat(plan, batch) if by_seat else metric_named(plan.columns, stake.metric.name).values(batch)
    )
    if withheld is not None:
        counts = sparse.csr_array(np.tile(~np.isin(np.arange(rows), withheld), (batch.size * seats, 1)), dtype=np.int16)
    else:
        found = holdings_of(plan, batch, reach.following.table)
        chosen = np.array([reach.is_chosen(place) for place in range(rows)])
        dealt, taken = found.arrivals[~chosen[found.arrivals["row"]]], found.offers[found.offers["taken"] > 0]
        # The seat that chance gave a row to, since who keeps it may follow from who is winning.
        game, row, seat = (
            np.concatenate([dealt[one], taken[other]])
            for one, other in (("game",) * 2, ("row",) * 2, ("first", "seat"))
        )
        kept = (seat >= 0) | (not by_seat)
        places = (game * seats + seat * by_seat)[kept], row[kept]
        counts = sparse.csr_array((np.ones(kept.sum(), np.int16), places), (batch.size * seats, rows))
    tally = Tally(plan.columns, [stake.metric.name, *ENDINGS], [batch])
    return Sample(seats, np.asarray(results, float).ravel(), counts, tally)


def commonest(sample: Sample) -> Any:
    seen = (sample.counts > 0).sum(axis=0)
    return np.sort(np.argsort(-seen, kind="stable")[: min(MOST_ROWS, np.count_nonzero(seen))])


def _background(sample: Sample) -> list[Any]:
    """Each row's own effect, for the player and the rivals, and a curve in the number of rows that the player had."""
    own = sample.counts[:, commonest(sample)]
    seats = np.tile(np.eye(sample.seats), (len(sample.results) // sample.seats, 1))
    curve = np.column_stack([_number_had(sample) ** power for power in (1, 2, 3)])
    return [own, sample.of_rivals(own), sparse.csc_array(seats), sparse.csc_array(curve)]


def _number_had(sample: Sample) -> Any:
    totals = sample.counts.sum(axis=1)
    return (totals - totals.mean()) / (totals.std() or 1)


def _fitted(sample: Sample, columns: Sequence[Any]) -> tuple[Any, Any, Any, Any]:
    """The design, its Gram matrix's inverse, the coefficients and the residuals. A game with no result counts nil."""
    known = ~np.isnan(sample.results)
    design = sparse.diags_array(known.astype(float)) @ sparse.hstack(columns, "csr")
    results = np.where(known, sample.results, 0)
    inverse = np.linalg.pinv((design.T @ design).toarray(), 1e-11, hermitian=True)
    coefficients = inverse @ (design.T @ results)
    return design, inverse, coefficients, results - design @ coefficients


def _products(sample: Sample, pairs: Sequence[Pair]) -> Any:
    return sparse.hstack([sample.counts[:, [first]] * sample.counts[:, [second]] for first, second in pairs], "csc")


def screened(sample: Sample, most: int, among: Collection[int] | None = None) -> list[Pair]:
    """Pair after pair, the one that best explains what the rows alone and the earlier pairs leave unexplained."""
    places = np.array([place for place in commonest(sample) if among is None or place in among], int)
    own, background = sample.counts[:, places], _background(sample)
    present, variances = (own > 0).astype(float), own.power(2).mean(axis=0) - own.mean(axis=0) ** 2
    meetings, absent = (present.T @ present).toarray(), 1 - present.mean(axis=0)
    # Rows that come together more often than by chance have a noisier score.
    noise = np.maximum(np.outer(variances, variances) * len(sample.results), meetings * np.outer(absent, absent))
    is_open = np.triu((meetings >= FEWEST_MEETINGS) & (noise > 1e-9), 1)
    residuals, pairs = _fitted(sample, background)[3], list[Pair]()
    for _ in range(2 * most):
        if len(pairs) == most or not is_open.any():
            break
        scores = np.abs((own.T @ sparse.diags_array(residuals) @ own).toarray()) / np.sqrt(np.maximum(noise, 1e-9))
        best = np.unravel_index(np.argmax(np.where(is_open, scores.round(7), -1)), scores.shape)
        # In a small deck many pairs would blur one another.
        if 2 * len(pairs) >= len(places) and scores[best] <= CLEAR * residuals.std() + 1e-7:
            break
        is_open[best], more = False, [*pairs, (int(places[best[0]]), int(places[best[1]]))]
        both = _products(sample, more)
        design, inverse, _, left = _fitted(sample, [both, sample.of_rivals(both), *background])
        if not pairs or _are_identified(design, inverse)[: len(more)].all():
            pairs, residuals = more, left
    return pairs


def _are_identified(design: Any, inverse: Any) -> Any:
    """For each column, whether the others cannot make it up."""
    return np.einsum("ij,ji->i", inverse, (design.T @ design).toarray()) > 0.999


def regressed(sample: Sample, pairs: Sequence[Pair], is_rate: bool = False) -> list[Joint]:
    """All the pairs in one regression, since in a small deck having one pair makes another less likely."""
    counts, places = sample.counts, commonest(sample).tolist()
    both = _products(sample, pairs)
    # A row may be worth more in a set of its own, or in a game that shows many rows.
    members = counts[:, sorted({place for pair in pairs for place in pair})]
    curves = [members.power(2) - members, sparse.diags_array(_number_had(sample)) @ members]
    design, inverse, coefficients, residuals = _fitted(
        sample, [both, *_background(sample), sample.of_rivals(both), *curves]
    )
    identified, games, found = _are_identified(design, inverse), len(residuals) // sample.seats, []
    free = np.count_nonzero(~np.isnan(sample.results)) - np.trace(inverse @ (design.T @ design).toarray())
    for number, pair in enumerate(pairs):
        weights, meetings = design @ inverse[:, number], int((both[:, [number]] > 0).sum())
        # The seats of a game are not independent; and a few meetings that all end alike prove little.
        by_game = ((weights * residuals).reshape(games, -1).sum(axis=1) ** 2).sum() * len(residuals)
        variance = max(by_game, (weights**2).sum() * (residuals**2).sum()) / max(free, 1)
        is_known = meetings >= FEWEST_MEETINGS and free > 1 and identified[number]
        half = intervals.student(meetings) * math.sqrt(variance) if is_known else math.inf
        extra = round(float(coefficients[number]), 7) + 0.0 if is_known else math.nan
        ends = (extra - half, extra + half) if is_known else (-half, half)
        first, second = (_alone(sample, coefficients[len(pairs) :], places, place) for place in pair)
        met, expected = meetings / len(residuals), _expected(sample, pair) if is_rate else 0.0
        found.append(Joint(pair, Estimate(extra, *ends, meetings), (first, second), met, expected))
    return found


def on_probit_curve(start: float, one: float, other: float) -> float:
    """How far two changes to a rate, which take it from `start` to `one` or `other`, fail to add up by its bounds."""
    normal = NormalDist()
    origin, first, second = (normal.inv_cdf(min(max(each, 1e-3), 1 - 1e-3)) for each in (start, one, other))
    return start - one - other + normal.cdf(first + second - origin)


def _expected(sample: Sample, pair: Pair) -> float:
    """From the players with the usual number of copies of both rows, and those with one more of either."""
    counts = sample.counts[:, list(pair)].toarray()
    more, known = counts - np.floor(counts.mean(axis=0)), ~np.isnan(sample.results)
    cells = [sample.results[known & (more == each).all(axis=1)] for each in ((0, 0), (1, 0), (0, 1))]
    return on_probit_curve(*(each.mean() for each in cells)) if min(map(len, cells)) >= FEWEST_MEETINGS else 0.0


def _alone(sample: Sample, coefficients: Any, places: list[int], place: int) -> float:
    """A row's effect in place of an average one, since a player who lacks it has another."""
    if place not in places:
        return math.nan
    average = np.average(coefficients[: len(places)], weights=sample.counts[:, places].sum(axis=0))
    return round(float(coefficients[places.index(place)] - average), 7)
