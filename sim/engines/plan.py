"""What an engine is given: a scenario worked out in full. `sim.scenario` makes these."""

import functools
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from sim.engines.columns import ColumnSpec, columns_of
from sim.engines.network.player import Player
from sim.engines.standings import rival_count
from sim.inputs.dials import brief
from sim.kit._runtime.fingerprint import digest
from sim.kit.declaring.description import Description
from sim.kit.declaring.dials import Dial, Dials
from sim.kit.declaring.sources import YOURS, Source

WITHOUT, ROLLOUT, JUDGE, LEARNED = "without", "rollout", "judge", "learned"


@dataclass(frozen=True, repr=False)
class PolicySpec:
    """A policy with its settings. `name` is a registered name or "file.py:name"; a bare function is not `named`."""

    name: str
    target: Callable[..., Any]
    named: bool = True
    file: Path | None = None
    code: str = ""  # a digest of that file
    settings: Mapping[str, Any] = field(default_factory=dict, hash=False)
    without: tuple[str, ...] = ()
    rollout: "PolicySpec | None" = None
    judge: "PolicySpec | None" = None  # what scores a search's positions, in place of playing them out

    # A learned player, whose digest is `code`. The policy LEARNED has none until its first games are due.
    player: Player | None = field(default=None, compare=False)
    advisor: "PolicySpec | None" = None
    records: bool = False

    # The engine fills in the rest. A parameter's dial is None where its type is unknown.
    parameters: Mapping[str, Dial[Any] | None] = field(default_factory=dict, compare=False)
    looks_ahead: bool = False
    plays_out: bool = False  # whether it can be another policy's rollout

    def __repr__(self) -> str:
        settings = ",".join(f"{name}={value}" for name, value in self.typed().items())
        return f"{self.name}:{settings}" if settings else self.name

    def __call__(self, *arguments: Any) -> Any:
        """Ask a Python function, with its parameters as set."""
        return self.target(*arguments, **self.settings)

    def typed(self) -> dict[str, str]:
        """Each setting as it would be typed."""
        typed = {
            name: repr(value) if isinstance(value, float) else brief(value) for name, value in self.settings.items()
        }
        if self.without:
            typed[WITHOUT] = "+".join(self.without)
        if self.rollout:
            typed[ROLLOUT] = self.rollout.name
            typed |= {f"{ROLLOUT}.{name}": value for name, value in self.rollout.typed().items()}
        if self.judge:
            typed[JUDGE] = self.judge.name
        return typed

    @property
    def short(self) -> str:
        """As `str`, without the file's folder."""
        return self.naming_files(lambda file: file.name)

    def naming_files(self, place: Callable[[Path], str]) -> str:
        """As `str`, with another path for its file and for those of its rollout policy and judge."""

        def moved(part: PolicySpec | None) -> Any:
            if not (part and part.file):
                return part
            return replace(part, name=part.name.replace(str(part.file), place(part.file)))

        return str(replace(moved(self), rollout=moved(self.rollout), judge=moved(self.judge)))

    @property
    def parts(self) -> tuple["PolicySpec", ...]:
        """The policy, and any rollout policy and judge that it has."""
        return tuple(part for part in (self, self.rollout, self.judge) if part)

    @property
    def is_learned(self) -> bool:
        return getattr(self.target, "__module__", "") == "sim.engines.learned"

    @property
    def advises_root_only(self) -> bool:
        """Whether a search with a judge asks for no advice within its tree, where a learned player is too slow."""
        return bool(self.judge and self.rollout and self.rollout.player and not self.rollout.advisor)

    def takes(self, name: str) -> bool:
        if name == JUDGE and self.looks_ahead and self.name == "mcts":
            return True
        return name == WITHOUT or name in self.parameters or (self.looks_ahead and name.split(".")[0] == ROLLOUT)


@dataclass(frozen=True)
class Fitted:
    """The worlds that real plays leave, all equally likely.

    Each row has a value for each of `dials`, and then for each of `others` a share of the way through its plausible
    values.
    """

    plays: int
    dials: tuple[str, ...]
    others: tuple[str, ...]
    rows: tuple[tuple[float, ...], ...]
    replaced: frozenset[str] = frozenset()  # those of `dials` that the user has set since

    @functools.cached_property
    def key(self) -> str:
        return f"fit {digest(self.dials, self.others, self.rows)}"

    @property
    def standing(self) -> list[str]:
        """The dials that are still as the plays left them."""
        return [name for name in self.dials if name not in self.replaced]

    def world(self, share: float) -> tuple[dict[str, float], dict[str, float]]:
        """The fitted dials' values, and the others' shares, in the row that lies a share of the way down."""
        row = dict(zip((*self.dials, *self.others), self.rows[int(share * len(self.rows))], strict=True))
        return {name: row[name] for name in self.standing}, {name: row[name] for name in self.others}

    def without(self, names: Iterable[str]) -> "Fitted | None":
        """What is left once the user sets some dials."""
        replaced = self.replaced | (set(names) & set(self.dials))
        if replaced == self.replaced:
            return self
        return replace(self, replaced=replaced) if len(replaced) < len(self.dials) else None


@dataclass(frozen=True, eq=False)
class Plan:
    """Every dial's value, the engine's setup, and the policies."""

    reference: str  # the game's name, or the path of its file
    game: Description
    given: Mapping[str, Any]  # the dials and cells that the user set
    edited: frozenset[str]  # those dials that count as the user's own
    values: dict[str, Any]
    dials: Dials  # the values as rules see them, with one for each seat where a dial allows that
    seats: int
    chosen: tuple[PolicySpec, ...]  # one for all seats, or one for each
    setup: Any
    cautions: tuple[str, ...]
    fitted: Fitted | None = None
    remarks: tuple[str, ...] = ()  # on the stored file that it came from

    @property
    def installed(self) -> bool:
        """Whether the game can be found by its name."""
        return bool(self.game.home.entry_point) and self.reference == self.game.name

    def new_cautions(self, other: "Plan") -> list[str]:
        """Those that the other plan does not draw too, with whatever numbers in them."""

        def kind(caution: str) -> str:
            return re.sub(r"[\d.,]+", "", caution)

        return [caution for caution in self.cautions if kind(caution) not in map(kind, other.cautions)]

    @property
    def sources(self) -> dict[str, Source]:
        """Where each dial's value came from. One that an audience sets is assumed, over the audience's own range."""
        sources = {name: dial.source for name, dial in self.game.all_dials.items()}
        if audience := self.game.audience_in(self.values):
            sources |= {name: audience.source_of(name) for name in audience.dials}
        sources |= dict.fromkeys(self.edited, YOURS)
        if self.fitted:
            note = f"Fitted to {self.fitted.plays:,} of your plays, whose doubt goes with it."
            sources |= dict.fromkeys(self.fitted.standing, Source(YOURS.label, note))
        return sources

    @property
    def policies(self) -> tuple[PolicySpec, ...]:
        """One for each seat."""
        return self.chosen * self.seats if len(self.chosen) == 1 else self.chosen

    @property
    def policy_parts(self) -> list[PolicySpec]:
        """The chosen policies and their rollout policies."""
        return [part for spec in self.chosen for part in spec.parts]

    @property
    def players_think(self) -> bool:
        """Whether they weigh moves for themselves, as those do that learn or look ahead."""
        return all(spec.looks_ahead or spec.is_learned for spec in self.chosen)

    @property
    def policy_names(self) -> str:
        return ", ".join(spec.short for spec in self.chosen)

    @functools.cached_property
    def labels(self) -> Mapping[str, Sequence[str]]:
        return self.game.labels(self.dials) if self.game.labels else {}

    @functools.cached_property
    def columns(self) -> tuple[ColumnSpec, ...]:
        return columns_of(self.game, self.values, self.labels, self.seats)

    @property
    def headline(self) -> tuple[str, ...]:
        """The metrics that a designer asks for first."""
        if self.game.headline:
            return tuple(self.game.headline(self.dials))
        return tuple(f"win_{seat}" for seat in range(self.seats)) if self.competitive else ("won",)

    @property
    def competitive(self) -> bool:
        return rival_count(self.columns) > 0
