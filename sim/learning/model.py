"""The weights as they are trained, and the features that they have come to know."""

import collections
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from sim.engines.learned import ADVISED, OF_A_MOVE, Journal, Memory, features_known
from sim.engines.network.layers import (
    ENTRY_BYTES,
    FIRST_FEATURE,
    HALF,
    HIDDEN_BIAS,
    LIKING,
    OPTION_BYTES,
    QUERY_BIAS,
    UNKNOWN,
    WIDTH,
    Feature,
)
from sim.engines.network.player import Player, Schooling
from sim.kit.declaring.records import dtype_of
from sim.learning import gradients
from sim.learning.gradients import Learner, Lesson, Pace

FEWEST_SIGHTINGS, MOST_FEATURES = 4, 16_000
DECAY = 4.0  # times the rate, in each round
BARRIER = 0.2  # times the entropy's weight, for a player that has habits to unlearn
MINIBATCH = 256
FIRST_WEIGHTS, LATER_WEIGHTS = 0.05, 0.01  # their standard deviations, for a new feature
# A feature's spread counts as at least this. A rare one has the higher floor: it is seen too seldom for big steps.
SPREAD_IF_RARE, SPREAD_IF_ALWAYS = 0.7, 0.15
COMMON = 0.03  # the share of positions that must have a feature for it to be centred, which costs time at every step
# The lambdas of generalised advantages. A move is judged by what follows soon, since later luck would drown it.
MOVE_FADING, VALUE_FADING = 0.75, 0.9
TASTES = 0.7  # the standard deviation of the factors that `with_other_tastes` draws
AVERAGED = 1 / 16  # about the share of the lessons so far that `Model.steady` is an average of
FAVOURED = 30.0  # what is added to the score of a move that `keeping_to` keeps
FEW_FEATURES = 6  # a position with no more than these learns at the full rate


@dataclass(frozen=True)
class Experience:
    """A seat's journal with, for each decision, its `line` of play and how that ended.

    `targets` has the training reward, and then each seat's payoff from the deciding one's on.
    """

    journal: Journal
    line: Any
    targets: Any


def untrained(schooling: Schooling, rng: np.random.Generator) -> Player:
    """It knows no feature, and so moves at random."""
    weights = np.zeros((FIRST_FEATURE, WIDTH), np.float32)
    weights[:HALF] = rng.normal(0, 0.5 / np.sqrt(HALF), (HALF, WIDTH))
    weights[HIDDEN_BIAS] = 0.1
    weights[QUERY_BIAS] = np.concatenate([np.full(HALF, 0.2), rng.normal(0, 0.2, HALF)])
    return Player((), np.zeros(0, np.float32), weights, schooling)


def with_other_tastes(player: Player, rng: np.random.Generator) -> Player:
    """It cares more or less for each feature of a move, and so follows another strategy from start to end."""
    weights, rows = player.weights.copy(), np.flatnonzero([name.startswith(OF_A_MOVE) for name in player.names])
    weights[FIRST_FEATURE + rows] *= rng.normal(1, TASTES, (len(rows), 1)).astype(np.float32)
    return Player(player.names, player.scaling, weights, player.schooling)


def keeping_to(player: Player, moves: Collection[str]) -> Player:
    """It makes no other move while one of these is on offer. They are named as features."""
    weights = player.weights.copy()
    weights[FIRST_FEATURE + np.flatnonzero([name in moves for name in player.names]), LIKING] = FAVOURED
    return Player(player.names, player.scaling, weights, player.schooling)


class Model:
    """Trains a copy of a player. `player` is what it has become, and is replaced, never changed, by learning."""

    def __init__(self, player: Player, rng: np.random.Generator) -> None:
        self.player, self._rng, self._barrier = player, rng, BARRIER * bool(player.names)
        self._moments = np.zeros((3, *player.weights.shape), np.float32)
        self._paces = np.zeros(len(player.weights), dtype_of(Pace))
        self._average, self.lessons = player.weights, 0

    @property
    def steady(self) -> Player:
        """The player with its recent weights averaged, which has less of the latest games' luck in it."""
        weights = np.concatenate([self._average, self.player.weights[len(self._average) :]])
        return Player(self.player.names, self.player.scaling, weights, self.player.schooling)

    def admit(self, journals: Sequence[Journal]) -> None:
        """Take in the features that are new. One that every position has, always alike, says nothing yet."""
        player, decisions = self.player, sum(len(journal.decisions) for journal in journals)
        sums: dict[str, Any] = collections.defaultdict(lambda: np.zeros(3))
        for journal in journals:
            codes, values = journal.entries["code"], journal.entries["value"].astype(float)
            totals = np.stack(
                [np.bincount(codes), np.bincount(codes, values), np.bincount(codes, values * values)], axis=1
            )
            rows = features_known(player, journal.names.values())["row"]
            for (code, name), known in zip(journal.names.items(), rows, strict=True):
                if known == UNKNOWN and (name != ADVISED or player.schooling.advisor):
                    sums[name] += totals[code]
        new = {}
        for name in sorted(sums, key=lambda name: (-sums[name][0], name)):
            count, total, squares = sums[name]
            is_constant = count == decisions and squares * count - total * total <= 1e-8 * total * total
            if count >= FEWEST_SIGHTINGS and squares and (name.startswith(OF_A_MOVE) or not is_constant):
                new[name] = np.sqrt(count / squares), total / decisions
        names = tuple(new)[: MOST_FEATURES - len(player.names)]
        scaling, means = np.array([new[name] for name in names], np.float32).reshape(-1, 2).T
        size = LATER_WEIGHTS if player.names else FIRST_WEIGHTS
        rows = self._rng.normal(0, size, (len(names), WIDTH)).astype(np.float32)
        rows[[name.startswith(OF_A_MOVE) for name in names]] = 0
        weights = np.concatenate([player.weights, rows])
        weights[HIDDEN_BIAS] -= ((scaling * means)[:, None] * rows).sum(axis=0)
        self.player = Player(player.names + names, np.append(player.scaling, scaling), weights, player.schooling)
        self._moments = np.pad(self._moments, ((0, 0), (0, len(names)), (0, 0)))
        self._paces = np.append(self._paces, np.zeros(len(names), self._paces.dtype)).astype(self._paces.dtype)

    def _set_paces(self, decisions: Any, rate: float) -> Any:
        """A position's features learn as if standardised over these decisions. It gives which rows those are.

        They all move the same units, so each takes smaller steps where there are many.
        """
        sums = np.zeros((3, len(self._paces)))
        gradients.add_up_inputs(decisions.ctypes.data, len(decisions), sums)
        share, mean, square = sums / len(decisions)
        share = np.minimum(share, 1)  # two of a game's values may have one name
        spread = np.sqrt(np.maximum(square - mean * mean, 0))
        boost = 1 / np.maximum(spread, SPREAD_IF_RARE + (SPREAD_IF_ALWAYS - SPREAD_IF_RARE) * share)
        boost *= min(1.0, np.sqrt(FEW_FEATURES / max(((boost * spread) ** 2).sum(), 1)))
        self._paces["rate"] = rate * np.where(share > 0, boost, 1)
        self._paces["centre"] = mean * (share > COMMON)
        return share > 0

    def learn(
        self, experience: Sequence[Experience], rate: float, entropy: float, epochs: int, *, imitates: bool
    ) -> None:
        old = self.player
        player = Player(old.names, old.scaling, old.weights.copy(), old.schooling)
        tables = [_features_by_code(old, each.journal) for each in experience]
        decisions = np.concatenate(
            [_addressed(each.journal, table) for each, table in zip(experience, tables, strict=True)]
        )
        decisions = decisions.astype(experience[0].journal.decisions.dtype)
        memory, learner = Memory(player), np.zeros(1, dtype_of(Learner))
        memory.make_room(0, 0, 0, int(decisions["count"].max()))
        of_positions = self._set_paces(decisions, rate)
        learner["network"], learner["imitates"] = memory.network.ctypes.data, imitates
        learner["entropy"], learner["barrier"] = entropy, self._barrier * entropy
        learner["gradients"], learner["means"], learner["squares"] = (each.ctypes.data for each in self._moments)

        lessons = np.zeros(len(decisions), dtype_of(Lesson))
        lessons["targets"] = np.concatenate([each.targets for each in experience])
        lines = np.concatenate([each.line for each in experience])
        order = np.lexsort((decisions["turn"], lines))[::-1].copy()
        last = np.append(True, np.diff(lines[order]) != 0)
        gradients.advantages(learner[0], decisions.ctypes.data, lessons, order, last, MOVE_FADING, VALUE_FADING)
        lessons["advantage"] = (lessons["advantage"] - lessons["advantage"].mean()) / (
            lessons["advantage"].std() + 0.02
        )
        due = np.zeros(len(player.weights), np.int8)
        for _ in range(epochs):
            for picked in np.array_split(self._rng.permutation(len(decisions)), max(1, len(decisions) // MINIBATCH)):
                gradients.step(learner[0], decisions.ctypes.data, lessons, picked, due, self._paces)
        # Most of a position's many features say nothing, and their weights would only gather noise.
        lost = player.weights[of_positions] * np.float32(DECAY * rate * (of_positions.sum() > 4 * FEW_FEATURES))
        player.weights[of_positions] -= lost
        player.weights[HIDDEN_BIAS] += (self._paces["centre"][of_positions, None] * lost).sum(axis=0)
        self.player, self.lessons = player, self.lessons + 1
        before = self.steady.weights
        self._average = before + np.float32(min(1, 1 / (AVERAGED * self.lessons))) * (player.weights - before)


def _features_by_code(player: Player, journal: Journal) -> Any:
    table = np.zeros(1 + max(journal.names), dtype_of(Feature))
    table[list(journal.names)] = features_known(player, journal.names.values())
    return table


def _addressed(journal: Journal, features: Any) -> Any:
    decisions = journal.decisions.copy()
    decisions["entries"] = journal.entries.ctypes.data + decisions["entries"] * ENTRY_BYTES
    decisions["options"] = journal.options.ctypes.data + decisions["options"] * OPTION_BYTES
    decisions["features"] = features.ctypes.data
    return decisions
