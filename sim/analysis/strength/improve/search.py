"""Searching for a policy's best parameters: CMA-ES moves the numbers, and single changes try the options."""

import functools
import itertools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from sim.analysis.core.axes import evolve, values_at
from sim.analysis.core.contests import Pairing, Showing, play
from sim.analysis.core.differences import Deals, standard_error
from sim.analysis.strength.improve.parameters import Parameters
from sim.execution.executor import Executor
from sim.execution.reducers import merged
from sim.kit.intervals import Estimate

Settings = Mapping[str, Any]

FIRST_STEP = 0.5  # in bold steps
SHARE_FOR_A_CANDIDATE = 12  # a candidate plays one game for so many of the final measurement
LEAST_AT_A_SEATING = 16  # games; fewer are not worth a plan's making
MOST_SINGLE_CHANGES = 3
FEW_AXES = 6  # with more, stepping each whole number costs more than it finds


def try_out(
    executor: Executor, seatings: Sequence[Pairing], candidates: Sequence[Settings], games: int, seed: int
) -> list[Showing]:
    """Each candidate's showing over some scenarios. Every scenario has as many deals, of its own."""
    deals = max(1, games // sum(len(each.seatings()) for each in seatings))

    def pairing(place: int, settings: Settings) -> Pairing:
        usual, spec = seatings[place], seatings[place].entrant["policy"]
        entrant = {"policy": replace(spec, settings={**spec.settings, **settings})}
        return replace(usual, entrant=entrant, games=deals * len(usual.seatings()), first=place * deals)

    places = range(len(seatings))
    showings = iter(play(executor, [pairing(place, each) for each in candidates for place in places], seed))
    return [functools.reduce(merged, itertools.islice(showings, len(places))) for _ in candidates]


@dataclass
class Search:
    """`seatings` has the policy as it stands, in each scenario or world."""

    executor: Executor
    seatings: Sequence[Pairing]
    parameters: Parameters
    played: int = field(default=0, init=False)
    tried: set[str] = field(default_factory=set, init=False)
    _trials: int = field(default=0, init=False)

    def best(self, rounds: int) -> Settings:
        """The most promising settings, which may be the starting ones."""
        best = self._changed_singly(self.parameters.start, wholes=False)
        if self.parameters.axes:
            best = self._winner([best, *self._evolved(best, rounds)], self.executor.games, margin=0)
            best = self._changed_singly(best, wholes=len(self.parameters.axes) <= FEW_AXES)
        return self._without_idle_changes(best)

    def _trial(self, candidates: Sequence[Settings], games: int) -> list[Deals]:
        """On deals that no other trial has. If the scenarios are too many for the games, trials take them in turn."""
        self._trials += 1
        count = min(len(self.seatings), max(1, games // (LEAST_AT_A_SEATING * len(self.seatings[0].seatings()))))
        seed = self.executor.fresh_seed("trial", self._trials)
        picked = [
            self.seatings[at] for at in sorted(np.random.default_rng(seed).permutation(len(self.seatings))[:count])
        ]
        distinct = {repr(each): each for each in candidates}
        showings = dict(
            zip(distinct, try_out(self.executor, picked, list(distinct.values()), games, seed), strict=True)
        )
        self.played += sum(showing.endings.games for showing in showings.values())
        self.tried |= distinct.keys()
        return [showings[repr(each)].own for each in candidates]

    def _merit(self, figure: Estimate, margin: float = 0) -> float:
        """Higher is better, less `margin` standard errors. A candidate with no figure comes last."""
        merit = self.seatings[0].judged_by.direction * figure.estimate - (
            margin * standard_error(figure) if margin else 0
        )
        return merit if math.isfinite(merit) else -math.inf

    def _winner(self, candidates: Sequence[Settings], games: int, margin: float) -> Settings:
        """The first candidate, unless another leads it by `margin` standard errors."""
        first, *others = self._trial(candidates, games)
        return candidates[int(np.argmax([0, *(self._merit(each.lead_over(first), margin) for each in others)]))]

    def _changed_singly(self, best: Settings, *, wholes: bool) -> Settings:
        for _ in range(MOST_SINGLE_CHANGES):
            if not (others := self.parameters.neighbours(best, wholes=wholes)):
                break
            before, best = best, self._winner([best, *others], self.executor.games // 2, margin=1.5)
            if best is before:
                break
        return best

    def _without_idle_changes(self, best: Settings) -> Settings:
        """With each parameter put back if that changes no result. The search moves those as freely as any."""
        start = self.parameters.start

        def idle(names: Sequence[str]) -> list[str]:
            kept, *others = self._trial(
                [best, *({**best, name: start[name]} for name in names)], self.executor.games // 2
            )
            return [name for name, other in zip(names, others, strict=True) if other.is_same_as(kept)]

        moved = [name for name in best if best[name] != start[name]]
        for place, name in enumerate(idle(moved) if moved else ()):
            if not place or idle([name]):  # of two that do the same, one is needed
                best = {**best, name: start[name]}
        return best

    def _evolved(self, start: Settings, rounds: int) -> list[Settings]:
        """A few finalists. The centre of the search wanders with chance, so they are averages of it."""
        names, axes = list(self.parameters.axes), list(self.parameters.axes.values())

        def settings(values: Sequence[float]) -> Settings:
            return {**start, **dict(zip(names, values, strict=True))}

        def losses(points: Sequence[Sequence[float]]) -> list[float]:
            tried = self._trial(list(map(settings, points)), self.executor.games // SHARE_FOR_A_CANDIDATE)
            return [-self._merit(each.estimate()) for each in tried]

        seed, population = self.executor.fresh_seed("optimiser"), min(8 + len(axes) // 2, 16)
        generations = evolve(
            axes, [start[name] for name in names], losses, seed, boldness=FIRST_STEP, population=population
        )
        centres = [centre for centre, _ in itertools.islice(generations, rounds)]
        third = max(1, len(centres) // 3)
        spans = (centres[-1:], centres[-third:], centres[-2 * third :], centres[:third])
        return [settings(values_at(axes, np.mean(span, axis=0))) for span in spans]
