"""The change of levers that brings a missed aim within reach, or else the nearest that was tried.

Changes are played on the chapter's own deals, so the advice quotes the figures that the chapter's charts show.
"""

import contextlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from sim.analysis.core.bands import HIGH, HOLDS, LOW, Band
from sim.analysis.core.doubts import ENDINGS
from sim.analysis.tune.space import Space, own_levers
from sim.analysis.tune.trials import MOST_TRUNCATED
from sim.analysis.worlds.sensitivity import Worlds
from sim.engines.plan import Plan
from sim.execution.executor import Executor
from sim.execution.reducers import Tally
from sim.kit.declaring.dials import Whole
from sim.kit.errors import InputError
from sim.kit.intervals import Estimate
from sim.reporting.aims import aims_of
from sim.scenario.planning import changed

# These bound the search at about 40 times the chapter's games.
SCREENING_RUNS, FEWEST_SCREENING_GAMES = 6, 16
MOST_ON_A_LINE, MOST_LEVERS, MOST_FINALISTS, MOST_TABLE_SIZES = 3, 6, 3, 3
FINALISTS_WORLDS = 64
PLAYERS = "players"


@dataclass(frozen=True, eq=False)
class Change:
    """Some levers' new values, for one `seat` or for all. `step` is how far they move, as a share of their ranges."""

    settings: dict[str, Any]
    seat: int | None
    step: float
    plan: Plan


@dataclass(frozen=True)
class Advice:
    """`figures` has the aim's metric under each change that is worth showing, and `chosen` is the one to tell.

    That `reaches` the aim, and then does so in a share of the worlds; or is the nearest; or is None if nothing helps.
    `table_size` is another number of players that meets the aim, where no change does.
    """

    levers: list[str]
    figures: dict[Change, Estimate]
    chosen: Change | None
    reaches: bool
    worlds_within: float | None = None
    table_size: Change | None = None


def advice_on(plan: Plan, bands: Sequence[Band], now: Tally, executor: Executor) -> Advice | None:
    """For the first of the `bands`, without clearly breaking another. None if there is nothing to change."""
    search = _Search(plan, bands, now, executor)
    lines = search.lines()
    if not lines and not search.table_sizes():
        return None
    executor.prepare([plan, *(line[-1].plan for line in lines.values())])
    every = [change for line in lines.values() for change in line]
    games = max(FEWEST_SCREENING_GAMES, SCREENING_RUNS * executor.games // max(len(every), 1))
    screened = search.figures(every, min(games, executor.games))
    nearest = {
        lever: min(played, key=lambda change: (search.miss(screened[change]), change.step))
        for lever, line in lines.items()
        if (played := [change for change in line if change in screened])
    }
    # The sort is stable, so of the levers that reach the aim, the game's first leads.
    order = sorted(nearest, key=lambda lever: search.miss(screened[nearest[lever]]))[:MOST_LEVERS]
    line = _around(nearest[order[0]], lines[order[0]], plan) if order else []
    figures = search.figures([*line, *(nearest[lever] for lever in order[1:])])
    helpful = sorted(filter(search.helps, figures), key=lambda change: search.miss(figures[change]))
    if not any(map(search.reaches, figures)):
        figures |= search.figures(search.together(helpful))
    if reaching := list(filter(search.reaches, figures)):
        chosen, within = search.surest(reaching[:MOST_FINALISTS])
        shown = [each for each in figures if each in reaching or each in line]
        return Advice(list(lines), {each: figures[each] for each in shown}, chosen, True, within)
    closest = min(filter(search.helps, figures), key=lambda change: search.miss(figures[change]), default=None)
    sizes = search.figures(search.table_sizes())
    return Advice(list(lines), figures | sizes, closest, False, None, next(filter(search.reaches, sizes), None))


def _around(nearest: Change, line: Sequence[Change], plan: Plan) -> list[Change]:
    """The settings of one lever that lie next to this one, on its side of the present value, smallest step first."""
    ((lever, value),) = nearest.settings.items()
    if not isinstance(value, int | float) or isinstance(value, bool):
        return [nearest]
    now = plan.values[lever] if nearest.seat is None else getattr(plan.dials, lever)[nearest.seat]
    same_side = [change for change in line if (change.settings[lever] > now) == (value > now)]
    closest = sorted(same_side, key=lambda change: abs(change.settings[lever] - value))[:MOST_ON_A_LINE]
    return sorted(closest, key=lambda change: change.step)


class _Search:
    def __init__(self, plan: Plan, bands: Sequence[Band], now: Tally, executor: Executor) -> None:
        self._plan, self._band, self._now, self._executor = plan, bands[0], now, executor
        self._name = self._band.metric.name
        self._kept = [band for band in bands[1:] if band.judge(now[band.metric.name]) not in (LOW, HIGH)]
        self._tallies: dict[Change, Tally] = {}

    def _change(self, settings: Mapping[str, Any], seat: int | None = None, step: float = 0.0) -> list[Change]:
        """Nothing if the game refuses it, warns of it, or then aims at something else."""

        def seated(lever: str, value: Any) -> Any:
            if seat is None or not self._plan.game.all_dials[lever].per_seat:
                return value
            return [value if place == seat else own for place, own in enumerate(getattr(self._plan.dials, lever))]

        with contextlib.suppress(InputError):
            plan = changed(self._plan, {lever: seated(lever, value) for lever, value in settings.items()})
            same_aim = any(_alike(band, self._band) for band in aims_of(plan))
            if same_aim and not plan.new_cautions(self._plan):
                return [Change(dict(settings), seat, step, plan)]
        return []

    def lines(self) -> dict[str, list[Change]]:
        """The settings of each lever, moved alone. If the aim is one seat's, a lever that seats have is that seat's."""
        seat, dials = self._band.metric.seat, self._plan.game.all_dials
        try:
            axes = Space(self._plan, own_levers(self._plan, [PLAYERS])).axes
        except InputError:  # no lever is a number, a switch or a choice
            return {}
        lines = {
            axis.key: [
                change
                for at in axis.levels(7)
                if at != axis.start
                for change in self._change(
                    {axis.key: axis.setting(at)}, seat if dials[axis.key].per_seat else None, axis.cost(at)
                )
            ]
            for axis in axes
        }
        return {lever: line for lever, line in lines.items() if line}

    def table_sizes(self) -> list[Change]:
        dial = self._plan.game.all_dials.get(PLAYERS)
        if not isinstance(dial, Whole) or not self._plan.seats > 1:
            return []
        now = self._plan.values[PLAYERS]
        counts = (now + way * gap for gap in range(1, MOST_TABLE_SIZES + 1) for way in (-1, 1))
        return [each for count in counts if count > 1 for each in self._change({PLAYERS: count})][:MOST_TABLE_SIZES]

    def together(self, helpful: Sequence[Change]) -> list[Change]:
        """The most helpful change, with the best of another lever."""
        others = [change for change in helpful if change.settings.keys() != helpful[0].settings.keys()]
        if not others:
            return []
        first, second = helpful[0], others[0]
        seat = second.seat if first.seat is None else first.seat
        return self._change(first.settings | second.settings, seat, first.step + second.step)

    def figures(self, changes: Sequence[Change], games: int | None = None) -> dict[Change, Estimate]:
        """Leaves out a change with no figure, or with so many more unfinished games that its figure would mislead."""
        if not changes:
            return {}
        only = [self._name, *(band.metric.name for band in self._kept), *ENDINGS]
        tallies = self._executor.tallies([change.plan for change in changes], games=games, only=only)
        self._tallies |= dict(zip(changes, tallies, strict=True))
        usual = max(self._now["truncated"].high, MOST_TRUNCATED)
        return {
            change: tally[self._name]
            for change, tally in zip(changes, tallies, strict=True)
            if tally[self._name].n and tally["truncated"].low <= usual
        }

    def miss(self, figure: Estimate | float) -> float:
        value = figure.estimate if isinstance(figure, Estimate) else figure
        return max(self._band.low - value, value - self._band.high, 0.0)

    def _breaks_another(self, change: Change) -> bool:
        tally = self._tallies[change]
        theirs = [band for band in self._kept if any(_alike(band, own) for own in aims_of(change.plan))]
        return any(band.judge(tally[band.metric.name]) in (LOW, HIGH) for band in theirs)

    def reaches(self, change: Change) -> bool:
        return not self.miss(self._tallies[change][self._name]) and not self._breaks_another(change)

    def helps(self, change: Change) -> bool:
        """Whether even the worse end of its interval is nearer to the aim than the figure is now."""
        figure = self._tallies[change][self._name]
        nearer = max(self.miss(figure.low), self.miss(figure.high)) < self.miss(self._now[self._name])
        return nearer and not self._breaks_another(change)

    def surest(self, finalists: Sequence[Change]) -> tuple[Change, float | None]:
        """The first that brings the middle world within the aim too, or else the nearest; and its share of worlds."""
        found = []
        for change in finalists:
            worlds = Worlds((change.plan,), self._executor, [self._name], FINALISTS_WORLDS)
            spread = worlds.spread(self._name)
            if not spread.varies:
                return change, None
            found.append((self.miss(spread.typical), change, spread.shares(self._band)[HOLDS].estimate))
            if not found[-1][0]:
                break
        return min(found, key=lambda each: each[0])[1:]


def _alike(one: Band, other: Band) -> bool:
    """Whether two plans' aims are the same, though the plans' columns may differ."""
    return (one.metric.name, one.low, one.high, one.aim.unit) == (
        other.metric.name,
        other.low,
        other.high,
        other.aim.unit,
    )
