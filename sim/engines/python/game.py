"""A game written as a `kit.Rules` class."""

import functools
import uuid
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from types import FunctionType
from typing import Any, SupportsIndex

from sim.engines.lookalikes import Lookalikes, first_peek
from sim.engines.plan import Plan
from sim.engines.python import hiding, views
from sim.engines.python.copying import frozen
from sim.engines.python.lookalikes import lookalikes, varying_piles
from sim.engines.python.loop import Position
from sim.engines.python.mistakes import own_lines
from sim.engines.python.stepped import SteppedGame, blank
from sim.engines.python.unseen import redraw_cards
from sim.kit.declaring.dials import Dials, Table
from sim.kit.declaring.rows import name_key
from sim.kit.errors import GameError, InputError
from sim.kit.python.cards import Card, Cards
from sim.kit.python.dealt import OneEach
from sim.kit.python.mixes import EVERYONE
from sim.kit.python.rules import Context, Rules
from sim.kit.python.streams import Stream, StreamRandom, key_of

SETUPS_KEPT = 32


class Setup:
    """A plan's dials. Its games are of a subclass that holds their values, so a copy of a game copies none."""

    def __init__(self, game: "PythonGame", dials: Dials) -> None:
        self.game, self.dials = game, dials
        self.peek: str | None = None  # `would_peek`, once it is known
        self._token = uuid.uuid4()

    def __reduce__(self) -> tuple[Any, ...]:
        return _arrived, (_Sent(self._token, self.game, self.dials),), {"peek": self.peek}

    @functools.cached_property
    def rules(self) -> type[Rules]:
        game, values = self.game, dict(vars(self.dials))
        for name, dial in game.all_dials.items():
            if isinstance(dial, Table):
                values[name] = _cards(dial, values[name])
        values["seats"] = range(game.seats(self.dials) if callable(game.seats) else game.seats)
        view = type("View", (views.View,), {"__slots__": (), "_kind": game})
        values["_varying_piles"] = staticmethod(lambda: self.varying_piles)
        return type(game.rules.__name__, (game.rules,), {**values, "_view": view, "__module__": game.rules.__module__})

    @functools.cached_property
    def varying_piles(self) -> frozenset[int]:
        return varying_piles(lambda context: Position(self.game, self.game.begin(self, context), self.game.max_turns))

    @functools.cached_property
    def dealt(self) -> list[tuple[OneEach, list[int | None]]]:
        """Each dial that gives every seat a row, with the rows that are set."""
        dials = [dial for dial in self.game.all_dials.values() if isinstance(dial, OneEach)]
        return [(dial, dial._places(getattr(self.dials, dial.name), getattr(self.rules, dial.table))) for dial in dials]


@functools.lru_cache(maxsize=SETUPS_KEPT)
def _arrived(setup: "_Sent") -> Setup:
    """A worker keeps the setups that it is sent, since what they work out can take longer than a batch."""
    return Setup(setup.game, setup.dials)


@dataclass(frozen=True)
class _Sent:
    token: uuid.UUID
    game: "PythonGame"
    dials: Dials = field(compare=False)


def _cards(table: Table[Any], rows: Any) -> Cards:
    kind: Any = type("Card", (Card, table.row), {})
    cards = Cards(kind(*row) for row in rows)
    for card, name in zip(cards, table.row_names(rows), strict=True):
        vars(card).update(_table=table.name, _name=name, _key=key_of(f"{table.name}: {name_key(name)}"))
    cards.table, cards.copies = table.name, tuple(card for card in cards for _ in range(getattr(card, "copies", 1)))
    return cards


@dataclass(frozen=True, eq=False, kw_only=True)
class PythonGame(SteppedGame):
    """`describing.described` makes one from a class."""

    rules: type[Rules]

    how_to_hide = (
        "Cards that are given to a hand or deck, or added to it, are taken to be known. So deal secret ones from a "
        "kit.Deck of all that they could be, roll secret dice with hand.roll(die), and move a secret choice from one "
        "hand to another. If everyone does know them, show them or take them from a kit.Pile or kit.Supply. An "
        'attribute that starts with "_" is for redraw(self, seat, chance) to draw again.'
    )

    def __reduce_ex__(self, protocol: SupportsIndex) -> Any:
        return object.__reduce_ex__(self, protocol)  # an entry point names the class, and not this

    def configure(self, dials: Dials) -> tuple[Any, tuple[str, ...]]:
        setup = Setup(self, dials)
        _ = setup.dealt  # which refuses a name that is not in its table
        if self.rules.configure is Rules.configure:
            return setup, ()
        try:
            cautions = blank(setup.rules, Context(0, None)).configure() or ()
            return setup, (cautions,) if isinstance(cautions, str) else tuple(cautions)
        except InputError:
            raise
        except (Exception, SystemExit) as error:
            lines = [f"The rules of {self.name} raised {type(error).__name__}: {error}", *own_lines(error)]
            raise GameError("\n".join(lines)) from error

    def begin(self, setup: Setup, context: Context) -> Rules:
        game = blank(setup.rules, context)
        for dial, places in setup.dealt:
            dial._deal(game, places)
        game.setup()
        return game

    def view(self, game: Any, seat: int) -> Any:
        return game._view(game, seat)

    def sight(self, game: Rules, seat: int) -> dict[str, Any]:
        seen = vars(game).copy()
        for name in ("_context", "seat", "over", *views.hidden_names(game)):
            del seen[name]
        seen.update(game.knows(seat))
        if isinstance(getattr(type(game), "features", None), FunctionType):
            seen["features"] = dict(self.view(game, seat).features(seat))
        return seen

    def shown(self, game: Rules, seat: int | None) -> dict[str, Any]:
        if seat is None:
            return {name: value for name, value in vars(game).items() if name != "_context"}
        view = self.view(game, seat)
        return {name: getattr(view, name) for name in views.shown_names(game, seat)}

    def knowledge(self, game: Rules, seat: int) -> Hashable:
        view = self.view(game, seat)
        return frozen([getattr(view, name) for name in views.shown_names(game, seat)])

    def hides(self, game: Rules) -> bool:
        return any(pile._sight != EVERYONE for pile in game._context.piles) or bool(views.hidden_names(game))

    def redraw(self, game: Rules, seat: int, key: int) -> None:
        if self.rules.redraw is Rules.redraw and (hidden := views.hidden_names(game)):
            raise InputError(
                f"{self.name} hides {', '.join(hidden)} and has no method redraw(self, seat, chance), so imagined "
                "games would peek. Write that method."
            )
        stream = Stream(key, "redraw")
        redraw_cards(game, seat, stream)
        game.redraw(seat, StreamRandom(stream))

    def check_views(self, plan: Plan, seed: int) -> str:
        return hiding.check_views(plan, seed)

    def secret_in_view(self, plan: Plan) -> str:
        return hiding.secret_in_view(plan)

    def lookalikes(self, plan: Plan, seed: int) -> Iterator[Lookalikes]:
        return lookalikes(plan, seed)

    def would_peek(self, plan: Plan) -> str:
        if plan.setup.peek is None:
            try:
                _, peek = first_peek(lookalikes(plan, 0, only_new_cards=True))
            except InputError:
                raise
            except (Exception, SystemExit) as error:
                lines = [f"A redraw of {self.name} raised {type(error).__name__}: {error}", *own_lines(error)]
                raise GameError("\n".join(lines)) from error
            plan.setup.peek = peek and f"{peek}. {self.how_to_hide}"
        return str(plan.setup.peek)
