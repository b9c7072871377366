"""Real plays, sorted into strata and cells so that simulated games can be counted against them."""

import collections
import functools
import math
import re
from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from sim.analysis.plays import rivals
from sim.engines.columns import Batch, ColumnSpec
from sim.engines.plan import Plan
from sim.inputs import values
from sim.inputs.dials import brief, read_dial
from sim.inputs.logs import PlayReader, Plays, Reader
from sim.inputs.logs.sheets import NO_SOLE_WINNER
from sim.inputs.words import heading_key
from sim.kit.declaring.dials import Choice, Table
from sim.kit.declaring.rows import name_key
from sim.kit.errors import InputError
from sim.scenario.planning import changed

MOST_STRATA, MOST_VALUES, MOST_BINS = 80, 24, 8
GAMES_PER_CELL = 200
LIKE_A_GROUP = re.compile(r"\b(play ?)?(group|table|team|family|household|crew|class|club|session|tester|who)s?\b")
LIKE_A_VERSION = re.compile(r"\b(version|ver|rule ?set|rules|variant|edition|revision|rev|prototype|build)s?\b")


def readers_for(plan: Plan, fitted: Sequence[str], others: Sequence[Plan] = ()) -> dict[str, Reader]:
    """How to read each thing that a log may hold. A category stays a name, since its index depends on the dials.

    `others` are more versions of the plan.
    """

    def column(spec: ColumnSpec) -> Reader:
        if spec.kind == "rate":
            return values.switch
        if spec.kind == "category":
            return values.text
        return functools.partial(values.number, low=-1e9, high=1e9, whole=spec.kind != "number")

    dials = {
        name: dial for name, dial in plan.game.all_dials.items() if name not in fitted and not isinstance(dial, Table)
    }
    readers: dict[str, Reader] = {spec.name: column(spec) for spec in rivals.columns(plan)}
    if rivals.score_columns(plan):
        readers["scores"] = readers["winning_score"]
    if roles := rivals.roles_of(plan):
        named_roles = {name for each in (plan, *others) if (own := rivals.roles_of(each)) for name in own.labels}
        readers["roles"] = readers["winning_role"] = functools.partial(values.choice, options=named_roles)
    for name, dial in dials.items():
        if roles and name == roles.name and roles.is_dealt:
            continue  # a log gives it player by player
        readers[name] = functools.partial(read_dial, dial)
        if isinstance(dial, Choice) and dial.others and not dial.per_seat:
            # Such a dial takes any word, but a stray one in a log may be somebody's name.
            named = dict.fromkeys([*dial.options, *(each.values[name] for each in (plan, *others))])
            readers[name] = functools.partial(values.choice, options=list(named))
    return readers


def read_log(
    plays: Any, plans: Sequence[Plan], fitted: Sequence[str], columns: Mapping[str, Any], logged_as: str | int | None
) -> Plays:
    """The plays of a game, of which `plans` are the versions. The `fitted` dials are not read."""
    plan, *others = plans
    return PlayReader(plan.game, readers_for(plan, fitted, others), logged_as, plan.seats).read(plays, columns)


@dataclass(frozen=True)
class Scale:
    """The cells of one column: one for each value, or ranges that each hold a like number of the real plays."""

    spec: ColumnSpec
    edges: tuple[float, ...] | None

    def cells(self, column: Any) -> Any:
        if self.edges is None:
            return column.astype(np.int64)
        return np.where(np.isnan(column.astype(float)), -1, np.searchsorted(self.edges, column))

    def name(self, cell: int) -> str:
        if cell < 0 and self.spec.optional:
            return "none"
        if self.edges is not None:
            low, high = (-math.inf, *self.edges, math.inf)[cell : cell + 2]
            if cell == 0:
                return f"up to {high:,.4g}"
            return f"over {low:,.4g} to {high:,.4g}" if high < math.inf else f"over {low:,.4g}"
        if self.spec.kind == "rate":
            return "yes" if cell else "no"
        return self.spec.labels[cell] if self.spec.kind == "category" else str(cell)


def _scale(spec: ColumnSpec, seen: Any) -> Scale:
    # Many simulated values would each be too rare to count well, however few of them the real plays show.
    if spec.kind != "number" and np.ptp(seen) < MOST_VALUES:
        return Scale(spec, None)
    bins = min(MOST_BINS, max(2, round(math.sqrt(len(seen)))))
    return Scale(spec, tuple(np.unique(np.quantile(seen, np.arange(1, bins) / bins)).tolist()))


def cell_counts(scales: Sequence[Scale], columns: Mapping[str, Any]) -> collections.Counter[tuple[int, ...]]:
    """How many plays or games fall in each cell."""
    cells = np.column_stack([scale.cells(columns[scale.spec.name]) for scale in scales])
    # Counting one number a game is many times faster than counting rows.
    hashes = cells @ (0x9E3779B1 ** np.arange(cells.shape[1]))
    _, firsts, counts = np.unique(hashes, return_index=True, return_counts=True)
    return collections.Counter(dict(zip(map(tuple, cells[firsts].tolist()), counts.tolist(), strict=True)))


class Stratum:
    """Plays under the same dials, that record the same columns. `groups` has the number of each play's group.

    Where the plays give roles and no seats, `seatings` has the ways in which they may have sat.
    """

    def __init__(
        self, plan: Plan, seen: Mapping[str, Any], scales: Sequence[Scale], groups: Any, seatings: rivals.Seatings
    ) -> None:
        self.plan, self.seen, self.scales, self.groups, self.seatings = plan, seen, list(scales), groups, seatings
        self.size = len(groups)

    def seated(self, plan: Plan) -> list[Plan]:
        """A variant of this stratum's plan in each of its seatings."""
        return [changed(plan, dict([seating])) for seating in self.seatings] or [plan]

    def narrow(self, pilot: Batch) -> None:
        """Use columns together only while the simulated games can fill the cells that they make."""
        offered, self.scales, pilot = self.scales, [], rivals.completed(self.plan, pilot)
        for scale in offered:
            self.scales.append(scale)
            if len(self.scales) > 1 and len(cell_counts(self.scales, pilot)) * GAMES_PER_CELL > pilot.size:
                self.scales.pop()


def stratified(plan: Plan, plays: Plays, groups: Sequence[int]) -> list[Stratum]:
    """`groups` has a number for each play that is kept. Those that turn out to be unusable join `plays.left_out`."""
    dials = plan.game.all_dials
    recorded = {name for _, play in plays.kept for name in play if name in dials}
    plan_for = functools.cache(lambda settings: changed(plan, dict(settings)))
    members: dict[Any, list[dict[str, Any]]] = collections.defaultdict(list)
    who: dict[Any, list[int]] = collections.defaultdict(list)
    for (label, play), group in zip(plays.kept, groups, strict=True):
        lineup, seatings = rivals.lineup(plan, play)
        settings = tuple((name, (play | lineup)[name]) for name in dials if name in play | lineup)
        try:
            row = as_simulated(plan_for(settings), play)
        except InputError:
            plays.left_out.append((label, "its dials, or its result, are not possible in this scenario"))
            continue
        if not row:
            plays.left_out.append((label, "it records no result"))
            continue
        for name in sorted(recorded - set(play)):
            plays.remarks[f"did not record {name}, and take the scenario's"] += 1
        members[settings, tuple(row), seatings].append(row)
        who[settings, tuple(row), seatings].append(group)
        if len(members) > MOST_STRATA:
            raise InputError(
                f"The plays have over {MOST_STRATA} combinations of dials. Leave out a column, or round it. "
                'To leave out the roles in an app\'s log, give columns={"role": None} or --column role=.'
            )

    everything = collections.defaultdict(list)
    for row in (row for rows in members.values() for row in rows):
        for name, value in row.items():
            everything[name].append(value)
    strata = []
    for (settings, names, seatings), rows in members.items():
        specs = {spec.name: spec for spec in rivals.columns(plan_for(settings))}
        # The column that tells plays apart best comes first, in case there is room for only some.
        ordered = sorted(names, key=lambda name: -min(len(set(everything[name])), MOST_BINS))
        ordered.sort(key=lambda name: name not in rivals.FIRST)
        scales = [_scale(specs[name], np.array(everything[name], float)) for name in ordered]
        seen = {name: np.array([row[name] for row in rows]) for name in names}
        strata.append(Stratum(plan_for(settings), seen, scales, np.array(who[settings, names, seatings]), seatings))
    return strata


def as_simulated(plan: Plan, play: Mapping[str, Any]) -> dict[str, Any]:
    row, play = {}, {**rivals.results_of(plan, play), **play}
    for spec in rivals.columns(plan):
        if spec.name in play:
            try:
                value = play[spec.name]
                named = spec.labels and value != NO_SOLE_WINNER
                row[spec.name] = spec.labels.index(values.choice(value, spec.labels)) if named else value
            except values.Unreadable:
                raise InputError(spec.name) from None
    return row


def keys_under(plays: Plays, heading: str, argument: str) -> list[str]:
    """Each kept play's cell under a heading, in a form that can be compared; empty if it is blank."""
    cells = plays.column(heading)
    if cells is None:
        name = next((name for _, play in plays.kept for name in play if heading_key(name) == heading_key(heading)), "")
        if not name and plays.kept:
            raise InputError(f'{argument}: the plays have no column "{heading}". Name one of their headings.')
        cells = [play.get(name) for _, play in plays.kept]
    return list(map(cell_key, cells))


def cell_key(cell: Any) -> str:
    if values.is_blank(cell):
        return ""
    return name_key(brief(cell)).removesuffix(".0")


def group_numbers(plays: Plays, heading: str | None) -> list[int]:
    """A number for each kept play's group, so that no name goes further. Plays that name none are one more group."""
    keys = [""] * len(plays.kept) if heading is None else keys_under(plays, heading, "group")
    if heading is not None and (unnamed := keys.count("")):
        plays.remarks["name no group, and count as one more"] += unnamed
    return numbered(keys)


def numbered(keys: Sequence[Hashable]) -> list[int]:
    """Each key as a number from 0, in the order in which they first appear."""
    numbers = {key: number for number, key in enumerate(dict.fromkeys(keys))}
    return [numbers[key] for key in keys]


def pooled(plan: Plan, plays: Plays, *, groups: bool, ignoring: Collection[str], rules: bool = True) -> list[str]:
    """A warning for each unused column that seems to divide the plays: into sets of `rules`, or `groups` of players.

    The reader's own cautions come first.
    """
    warnings, spared = list(plays.cautions), set(map(heading_key, ignoring))
    tables = {heading_key(name) for name, dial in plan.game.all_dials.items() if isinstance(dial, Table)}
    for heading in (heading for heading in plays.ignored if heading_key(heading) not in spared):
        kinds = len({cell_key(cells[heading]) for cells in plays.others if heading in cells})
        # Only the word that was recognised is quoted, since the rest of a heading may be a name.
        version, group = (pattern.search(heading.casefold()) for pattern in (LIKE_A_VERSION, LIKE_A_GROUP))
        word = heading[slice(*found.span())] if (found := version or group) else heading
        if rules and kinds > 1 and (version or heading_key(heading) in tables):
            warnings.append(
                f'Caution: the column "{word}" has {kinds} different values, so these plays may pool different rules. '
                "Fit each version to its own plays, or compare them with playtests."
            )
        elif groups and group and 1 < kinds < len(plays.kept):
            warnings.append(
                f'Caution: the column "{word}" looks like {kinds} groups of players, whose plays are alike, so this '
                "may be too sure. Pass it as group= or --group."
            )
    return warnings


def left_out(plays: Plays) -> pd.DataFrame:
    return pd.DataFrame(plays.left_out, columns=["play", "reason"])


def log_notes(plays: Plays) -> list[str]:
    """Small print on what was read from the log, and what was not."""
    reasons = collections.Counter(reason for _, reason in plays.left_out).most_common()
    dropped = [f"Left out: {'; '.join(f'{count:,} ({reason})' for reason, count in reasons)}."] if reasons else []
    remarks = [f"{count:,} of the plays {remark}." for remark, count in plays.remarks.items() if count]
    return [*plays.readings, *dropped, *remarks]


def unusable(plays: Plays) -> InputError:
    return InputError(
        f"No play can be used. {' '.join(log_notes(plays)) or 'The log is empty.'} Check the columns; "
        "if the game is logged under another name, pass it as logged_as or --logged-as."
    )
