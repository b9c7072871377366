"""What the tools know of a game, whichever engine plays its rules."""

import abc
import functools
import pkgutil
import uuid
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, SupportsIndex

from sim.kit.declaring.columns import Column
from sim.kit.declaring.dials import Choice, Dial, Dials, Whole, declared
from sim.kit.declaring.intents import Aim, Audience, InPlay
from sim.kit.declaring.records import Field
from sim.kit.declaring.sources import Source, assumed
from sim.kit.errors import GameError
from sim.kit.finding import Finding

AUDIENCE, NO_AUDIENCE = "audience", "default"
RESERVED = {"policy", "metric", "estimate", "low", "high", "n", "game", "outcome", "turns", "truncated"}


@dataclass
class Home:
    """Where a game was found. One that was made in a notebook cell has neither an entry point nor a file."""

    entry_point: str = ""  # as "module:NAME", if it is installed
    file: str = ""
    code: str = ""  # a digest of that file, and of the user's modules that it imported
    token: str = field(default_factory=lambda: uuid.uuid4().hex)  # the same in every copy of the game


@dataclass(frozen=True, eq=False, kw_only=True)
class Description(abc.ABC):
    """A game's dials, columns, events, policies and studies. A subclass adds rules of a kind that an engine plays."""

    name: str
    title: str
    version: int
    dials: type[Dials]
    seats: int | Callable[[Any], int]
    events: Mapping[Any, str]

    labels: Callable[[Any], Mapping[str, Sequence[str]]] | None = None
    headline: Callable[[Any], Sequence[str]] | None = None
    audiences: Mapping[str, Audience] = field(default_factory=dict)
    aims: Callable[[Any], Sequence[Aim]] | None = None
    in_play: Mapping[str, InPlay] = field(default_factory=dict)
    sign_of_progress: str = ""
    known_as: Sequence[str] = ()
    max_turns: int = 1000
    default_policy: str = "random"
    policies: Mapping[str, Callable[..., Any]] = field(default_factory=dict)
    studies: Mapping[str, Callable[..., Finding]] = field(default_factory=dict)
    draw_replay: Callable[[Any, Any, Any, int | None], None] | None = None

    home: Home = field(default_factory=Home, init=False, repr=False)

    def __post_init__(self) -> None:
        for problem in self._problems():
            raise GameError(f"{self.name}: {problem}")

    @property
    @abc.abstractmethod
    def row_fields(self) -> Mapping[str, Field]:
        """The type and the `kit.column` of each field of a game's row."""

    @property
    @abc.abstractmethod
    def endings(self) -> Mapping[int, str]:
        """The name of each outcome, by its number."""

    @property
    @abc.abstractmethod
    def action_kinds(self) -> Sequence[str]:
        """The kinds of action that a policy may play `without`."""

    @functools.cached_property
    def all_dials(self) -> dict[str, Dial[Any]]:
        """`audience` if the game names any, then its own dials, then the turn cap that every game has."""
        own = declared(self.dials)
        source = assumed("A guard against endless games.", either=[self.max_turns, 2 * self.max_turns])
        about = "Turns after which a game stops as truncated."
        cap = Whole(self.max_turns, about, source, low=1, role="definition", label="the turn cap")
        cap.name = "max_turns"
        if not self.audiences or AUDIENCE in own:
            return {**own, cap.name: cap}
        about = " ".join(["Who is at the table.", *(f"{name}: {each.about}" for name, each in self.audiences.items())])
        source = Source("assumed", "It fills in the audience dials that you leave alone.")
        who = Choice(NO_AUDIENCE, about, source, of=[NO_AUDIENCE, *self.audiences], role="audience")
        who.name = AUDIENCE
        return {AUDIENCE: who, **own, cap.name: cap}

    def audience_in(self, values: Mapping[str, Any]) -> Audience | None:
        """The audience that these values of the dials name, if any."""
        chosen = self.audiences and not hasattr(self.dials, AUDIENCE) and values.get(AUDIENCE)
        return self.audiences.get(chosen) if chosen else None

    def __reduce_ex__(self, protocol: SupportsIndex) -> Any:
        if self.home.entry_point:
            return _installed, (self.home.entry_point,)
        return super().__reduce_ex__(protocol)

    def _problems(self) -> Iterable[str]:
        columns = {
            (spec.declared.name if isinstance(spec.declared, Column) else "") or name: spec
            for name, spec in self.row_fields.items()
        }
        # A column that only records the dial of its name, as dealt, has a field of another name.
        clashing = {
            name for name in columns if name in self.row_fields or not getattr(self.all_dials.get(name), "table", "")
        }
        for name in sorted(set(self.all_dials) & (clashing | RESERVED) | set(columns) & RESERVED):
            yield f'"{name}" is taken: dials and columns need names of their own.'
        for name in [*(name for each in self.audiences.values() for name in each.dials), *self.in_play]:
            if name not in self.all_dials:
                yield f'`audiences` or `in_play` names "{name}", which is not a dial.'
        for who, audience in self.audiences.items():
            for name in sorted(audience.between.keys() - audience.dials.keys()):
                yield f'the audience "{who}" has a range for "{name}", and needs a value for it too.'
        payoffs = "payoff" in columns and getattr(columns["payoff"].declared, "shape", False)
        if not (payoffs or set(columns) & {"won", "winner"}):
            yield "the row needs `won: bool` (co-operative), `winner: int`, or a `won` or `payoff` for each seat."


def _installed(entry_point: str) -> Description:
    game: Description = pkgutil.resolve_name(entry_point)
    game.home.entry_point = entry_point
    return game
