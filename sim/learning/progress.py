"""A sign of progress among a game's columns, which rewards a player before it can win."""

import collections
from collections.abc import Sequence
from typing import Any

import numpy as np

from sim.engines.columns import Batch
from sim.engines.plan import Plan
from sim.engines.standings import rival_count, seat_columns
from sim.kit.errors import InputError, did_you_mean

ROUNDS_KEPT = 12
FEWEST_WINS = 8
TELLING = 0.2  # the least correlation with the payoff
SCORES = ("score", "points")  # a column of such a name is the first guess
RISING = 0.1  # standard deviations by which a guess must rise in a stage, to be kept


def signs_in(plan: Plan, batch: Batch) -> dict[str, Any]:
    """Each column that might be one, by game and seat, with more as better. Among rivals it is a seat's lead."""
    signs, rivals = {}, rival_count(plan.columns) > 1
    for spec in plan.columns:
        if spec.kind in ("category", "winner") or spec.stem in ("won", "payoff", "team") or spec.optional or spec.seat:
            continue
        if spec.seat is None and not rivals:
            values = np.repeat(batch[spec.name][:, None], plan.seats, axis=1).astype(float)
        elif len(names := seat_columns(plan.columns, spec.stem)) == plan.seats:
            values = np.column_stack([batch[name] for name in names]).astype(float)
            total = values.sum(axis=1, keepdims=True)
            values = values - (total - values) / (plan.seats - 1) if rivals else np.repeat(total, plan.seats, axis=1)
        else:
            continue
        signs[spec.stem] = np.nan_to_num(-values if spec.less_is_better else values)
    return signs


class Progress:
    """Follows the column that goes best with winning. Until there are wins to tell by, it tries one after another."""

    def __init__(self, plan: Plan, named: str | None) -> None:
        self._named = named or plan.game.sign_of_progress
        self._headline = [name.partition(".")[0] for name in plan.headline]
        self._rounds: collections.deque[tuple[Any, dict[str, Any]]] = collections.deque(maxlen=ROUNDS_KEPT)
        self._guesses, self._level = 0, -np.inf
        self.column, self._way, self._centre, self._spread = "", 1.0, 0.0, 1.0
        self.sees_wins = self.always_wins = False

    def note(self, payoffs: Sequence[Any], signs: Sequence[dict[str, Any]]) -> None:
        """One round's games, as arrays by game and seat for each batch."""
        shared = [name for name in signs[0] if all(name in each for each in signs)]
        if self._named and self._named not in shared:
            known = ", ".join(shared) or "none"
            raise InputError(
                f'"{self._named}" cannot be a sign of progress.{did_you_mean(self._named, shared)} It takes a number '
                f"that every game has, with one for each seat among rivals. This game has: {known}."
            )
        flat = {name: np.concatenate([each[name].ravel() for each in signs]) for name in shared}
        self._rounds.append((np.concatenate([each.ravel() for each in payoffs]), flat))
        gains = np.concatenate([gain for gain, _ in self._rounds])
        columns = {name: np.concatenate([each[name] for _, each in self._rounds if name in each]) for name in shared}
        columns = {name: values for name, values in columns.items() if len(values) == len(gains) and values.std()}
        self.sees_wins = bool((gains != np.median(gains)).sum() >= FEWEST_WINS * payoffs[0].shape[1])
        self.always_wins = not self.sees_wins and gains.mean() > 0.95
        self.column, self._way = self._pick(gains, columns)
        if self.column:
            self._centre, self._spread = columns[self.column].mean(), columns[self.column].std()

    def _pick(self, gains: Any, columns: dict[str, Any]) -> tuple[str, float]:
        if self._named:
            return self._named if self._named in columns else "", 1.0
        if self.always_wins:  # the headline then says what is better
            return next((name for name in self._headline if name in columns), ""), 1.0
        if self.sees_wins:
            # Length goes with winning in many games without bringing it about.
            fits = {name: np.corrcoef(values, gains)[0, 1] for name, values in columns.items() if name != "turns"}
            best = max(fits, key=lambda name: abs(fits[name]), default="")
            if best and abs(fits[best]) >= min(TELLING, gains.std()):
                return best, float(np.sign(fits[best]))
            return ("", 1.0) if gains.std() > TELLING else (self.column if self.column in columns else "", self._way)
        # Progress is what bad play seldom makes, so a column with a long tail on its good side comes first.
        skews = {name: (((each - each.mean()) / each.std()) ** 3).mean() for name, each in columns.items()}
        order = sorted(
            columns,
            key=lambda name: (name not in SCORES, name == "turns", len(np.unique(columns[name])) < 3, -skews[name]),
        )
        guesses = [(name, way) for way in (1.0, -1.0) for name in order]
        if self.column in columns and self._level > -np.inf:
            return self.column, self._way
        self._level = -np.finfo(float).max
        return guesses[self._guesses % len(guesses)] if guesses else ("", 1.0)

    def end_stage(self) -> bool:
        """Whether the column in use has risen. A guess that has not gives way to the next."""
        if not self.column:
            return False
        before, self._level = self._level, self._way * float(self._rounds[-1][1][self.column].mean())
        rose = self._level > before + RISING * self._spread
        if not (rose or self.sees_wins):
            self._guesses, self._level = self._guesses + 1, -np.inf
        return bool(rose)

    def reward(self, signs: dict[str, Any]) -> Any:
        """For each game and seat, about -1 to 1."""
        if self.column not in signs:
            return 0.0
        return 2 * np.tanh(self._way * (signs[self.column] - self._centre) / (2 * self._spread))
