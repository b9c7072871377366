"""What is wrong with my game: every check that suits it, with the worst problems first."""

import html
from typing import Any

import pandas as pd
from matplotlib.axes import Axes

from sim.analysis.core.wording import small_print
from sim.analysis.diagnose import sections, words
from sim.analysis.diagnose.measure import Checkup, Examiner
from sim.analysis.diagnose.players import cast
from sim.analysis.diagnose.problems import needs_more_games, problems_in
from sim.analysis.diagnose.sections import DIAGNOSIS_TYPE, Section
from sim.engines.columns import batch_from_frame
from sim.engines.plan import Plan
from sim.execution.executor import Executor
from sim.execution.sizing import DefaultGameCount, sized
from sim.kit.errors import InputError
from sim.kit.finding import Finding
from sim.kit.phrases import counted
from sim.results.result import Result, run
from sim.scenario.provenance import input_records
from sim.scenario.scenario import Scenario, plan_of, scenario_of

GAMES = DefaultGameCount(10_000)
NOTHING = "No problem was found"


class Diagnosis(Finding):
    """What `diagnose` found. Its chart is that of the first section.

    Attributes
    ----------
    table : DataFrame
        A row for each problem, the worst first: its `kind` and `size`, and in words the `problem`, its `evidence` and
        its `remedy`.
    sections : list of Finding
        One for each problem, and then for each other check that has something to show. Each has a `heading`.
    scenario : Scenario
        The scenario with the policy that played.
    """

    def __init__(self, found: Checkup) -> None:
        faults = problems_in(found)
        rows = [(each.kind, each.size, *words.said(found, each)) for each in faults]
        table = pd.DataFrame(rows, columns=["kind", "size", "problem", "evidence", "remedy"])
        rest = list(sections.others(found, faults))
        self.sections = list(sections.of_problems(found, faults))
        self.sections += [each for each in rest if isinstance(each, Section)]
        self.scenario, self._policy = scenario_of(found.plan), found.plan.policy_names
        self._is_open = not faults and needs_more_games(found)
        self._nothing = f"{NOTHING} so far" if self._is_open else NOTHING
        self._players = words.who_played(found)
        self._passed = small_print(*(each for each in rest if isinstance(each, str)))
        lines = [f"{each.heading}. {each} Remedy: {each.remedy}" for each in self.sections[: len(faults)]]
        first = self.sections[0] if self.sections else None
        super().__init__(
            "\n".join(lines or [f"{self._nothing}."]) + f"\n{self._players}",
            table,
            first._draw if first else _no_chart,
            size=first._size if first else (4, 1),
            detail=small_print(*(f"{each.heading} {each}" for each in self.sections[len(faults) :]), self._passed),
        )

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        """What comes before the sections; and for a report's first screen, the problems as data."""
        problems = list(self.table["problem"])
        answer = f"{counted(len(problems), 'problem')} found: {'; '.join(map(_mid_sentence, problems))}"
        passed = f"<p>{html.escape(self._passed)}</p>" if self._passed else ""
        page = (
            '<div class="finding tex2jax_ignore mathjax_ignore"><p class="answer">'
            f"<b>{html.escape(answer if problems else self._nothing)}.</b></p>{passed}"
            f'<p class="detail"><small>{html.escape(self._players)}</small></p></div>'
        )
        data = {"policy": self._policy, "players": self._players, "passed": self._passed, "open": self._is_open}
        return {
            "text/plain": str(self),
            "text/html": page,
            DIAGNOSIS_TYPE: data | {"problems": self.table.to_dict("records")},
        }


def _mid_sentence(headline: str) -> str:
    return headline[:1].lower() + headline[1:]


def _no_chart(ax: Axes) -> None:
    ax.set_axis_off()
    ax.text(0.5, 0.5, NOTHING, ha="center", va="center")


def diagnose(
    scenario: Scenario,
    games: int = GAMES,
    *,
    played: Result | None = None,
    seed: int | None = None,
    jobs: int | None = None,
    cluster: str | None = None,
) -> Diagnosis:
    """What is wrong with my game? Check its cards, pairs, factions, seats, luck and length, and seek remedies.

    If the scenario's policy is poor, a player first learns the game, which takes a few minutes the first time.

    Parameters
    ----------
    scenario : Scenario
    games : int
        As each of `run`, `components`, `price`, `combos`, `matchups`, `tune` and `luck` counts them. By default each
        has a size of its own, to suit the pace of the game.
    played : Result, optional
        A run of this scenario to quote for the seats, endings and length, so that those agree with it. It is passed
        over if other players are needed.
    seed, jobs, cluster
        As for `run`. The seed is by default that of `played`.

    Returns
    -------
    Diagnosis
        A finding with `sections` and `scenario`. Its table has a row for each problem.

    Examples
    --------
    >>> class Race(kit.Rules):
    ...     def legal(self, seat):
    ...         return ["roll"]
    ...     def play(self, seat, move):
    ...         self.end(winner=int(kit.Die(self, 6).roll() == 6))
    >>> sim.diagnose(sim.Scenario(Race), 200, seed=1).table["problem"].tolist()
    ['The first player wins too often']
    """
    executor = Executor.checked(games, played.seed if played and seed is None else seed, jobs, cluster)
    casting = cast(plan_of(scenario), executor)
    plan = casting.plan
    if played is None or not _is_of(played, plan, executor.seed):
        played = run(scenario_of(plan), sized(games, plan), seed=executor.seed, jobs=jobs, cluster=cluster)
    batch = batch_from_frame(plan.columns, played.games)
    return Diagnosis(Examiner(casting, executor, games is GAMES).checkup(batch))


def _is_of(played: Result, plan: Plan, seed: int) -> bool:
    """Whether it has these players and this seed."""
    manifest = played.manifest
    theirs, ours = ([each["hash"] for each in inputs] for inputs in (manifest["inputs"], input_records(plan)))
    if (manifest["game"], theirs) != (plan.game.name, ours):
        raise InputError("played: that is a run of another game, or of other dials or tables. Run this scenario.")
    return played.seed == seed and set(manifest["policies"]) == {spec.short for spec in plan.chosen}
