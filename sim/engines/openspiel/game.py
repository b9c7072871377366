"""One of OpenSpiel's games, described: its parameters are dials, and its returns are payoffs."""

import contextlib
import functools
import importlib.metadata
import math
import re
import sys
from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, SupportsIndex

from sim.engines.lookalikes import Lookalikes
from sim.engines.openspiel.lookalikes import lookalikes
from sim.engines.openspiel.position import Spiel, View, hides
from sim.engines.openspiel.redrawing import REDRAWS
from sim.engines.openspiel.trial import fault_in
from sim.engines.plan import Plan
from sim.engines.python.copying import copy_game
from sim.engines.python.stepped import SteppedGame, blank
from sim.kit.compiled.state import MOST_SEATS
from sim.kit.declaring.columns import Column
from sim.kit.declaring.description import RESERVED
from sim.kit.declaring.dials import Dial, Dials, Extras, Number, Switch, Text, Whole
from sim.kit.declaring.records import Field
from sim.kit.declaring.sources import published
from sim.kit.errors import InputError, did_you_mean
from sim.kit.python.rules import Context
from sim.kit.python.streams import Stream

PREFIX = "openspiel:"
SOURCE = published("https://github.com/google-deepmind/open_spiel", "OpenSpiel's default.")
TAKEN = {*RESERVED, "max_turns", "payoff", "won", "audience"}  # a parameter of such a name is the dial game_NAME
SEAT_COUNTS = ("players", "num_players", "numPlayers")
PATHS = re.compile(r".*_(file|root)")  # not dials, so that a stored result can make nobody read a file
NOT_RULES = re.compile(r"ansi|obs(?!ervation_noise)|egocentric|string_rep|colored|seed$")
MAX_TURNS = 100_000  # OpenSpiel ends its games itself

NO_REDRAW = "it hides things, and OpenSpiel has no dependable way to draw them again"

Parameters = tuple[tuple[str, Any], ...]


def _pyspiel() -> Any:
    try:
        import pyspiel
    except ImportError:
        raise InputError('OpenSpiel is not installed. Run: pip install "boardsim[openspiel]"') from None
    return pyspiel


@functools.lru_cache(maxsize=256)
def _loaded(name: str, parameters: Parameters) -> Any:
    """The parameters have passed `_tried`."""
    return _pyspiel().load_game(name, dict(parameters))


def _tried(name: str, parameters: Parameters, *, playing: bool = False) -> Any:
    if parameters and (fault := fault_in(name, parameters, playing=playing)):
        given = ", ".join(f"{key}={value!r}" for key, value in parameters)
        reason = " ".join(re.sub(r"\S+\.(cc|h):\d+", "", fault).split())
        raise InputError(f"OpenSpiel refuses {name} with {given}: {reason}")
    return _loaded(name, parameters)


@dataclass(frozen=True, eq=False, kw_only=True)
class OpenSpielGame(SteppedGame):
    """`named` makes one. A plan's setup is the parameters that OpenSpiel is given."""

    short_name: str

    def __reduce_ex__(self, protocol: SupportsIndex) -> Any:
        return named, (self.short_name,)

    def configure(self, dials: Dials) -> tuple[Parameters, tuple[str, ...]]:
        parameters = _parameters(self.short_name, vars(dials))
        _tried(self.short_name, parameters, playing=True)
        return parameters, ()

    def begin(self, setup: Parameters, context: Context) -> Spiel:
        loaded = _loaded(self.short_name, setup)
        game: Any = blank(Spiel, context)
        game.seats, game.cooperative = range(loaded.num_players()), not self.columns["won"].declared.shape
        game.state, game.best = loaded.new_initial_state(), loaded.max_utility()
        game.setup()
        return game  # type: ignore[no-any-return]

    def copy(self, game: Any) -> Spiel:
        twin: Spiel = copy_game(game, {id(game.state): game.state.clone()})
        return twin

    def view(self, game: Any, seat: int) -> View:
        return View(game, seat)

    def sight(self, game: Any, seat: int) -> dict[str, Any]:
        state, kind = game.state, game.state.get_game().get_type()
        if kind.provides_information_state_tensor and (self.hides(game) or not kind.provides_observation_tensor):
            numbers = state.information_state_tensor(seat)
        elif kind.provides_observation_tensor:
            numbers = state.observation_tensor(seat)
        else:
            text = (
                state.information_state_string(seat)
                if kind.provides_information_state_string
                else state.observation_string(seat)
            )
            return {"words": dict(enumerate(text.split()))}
        return {"tensor": {sys.intern(f"at {place}"): number for place, number in enumerate(numbers) if number}}

    def knowledge(self, game: Any, seat: int) -> Hashable:
        state = game.state
        if not self.hides(game):
            return tuple(state.history())
        recalls = _kinds()[self.short_name].provides_information_state_string
        return str(state.information_state_string(seat) if recalls else state.observation_string(seat))

    def shown(self, game: Any, seat: int | None) -> dict[str, Any]:
        if seat is None or not self.hides(game):
            return {"position": str(game.state)}
        kind, view = game.state.get_game().get_type(), View(game, seat)
        if kind.provides_observation_string:
            return {"position": view.observation}
        return {"position": view.information} if kind.provides_information_state_string else {}

    def hides(self, game: Any) -> bool:
        return hides(game.state.get_game())

    def redraw(self, game: Any, seat: int, key: int) -> None:
        if self.hides(game):
            game.state = REDRAWS[self.short_name](game.state, seat, Stream(key, "redraw").uniform)

    def check_views(self, plan: Plan, seed: int) -> str:
        return "its views are OpenSpiel's own"

    def would_peek(self, plan: Plan) -> str:
        if self.cannot_redraw or not hides(_loaded(self.short_name, plan.setup)):
            return ""
        is_subgame = self.short_name == "universal_poker" and dict(plan.setup).get("handReaches")
        return f"with these dials {NO_REDRAW}." if is_subgame or self.short_name not in REDRAWS else ""

    def lookalikes(self, plan: Plan, seed: int) -> Iterator[Lookalikes]:
        redraws = hides(_loaded(self.short_name, plan.setup)) and not self.would_peek(plan)
        return lookalikes(plan, seed) if redraws else iter(())

    def name_of(self, game: Any, seat: int, move: Any) -> str:
        return str(game.state.action_to_string(seat, move))

    def ceiling(self, game: Any) -> float:
        return float(game.best)

    def code(self) -> str:
        return importlib.metadata.version("open_spiel")


@functools.cache
def _kinds() -> dict[str, Any]:
    return {kind.short_name: kind for kind in _pyspiel().registered_games()}


def _dial_name(parameter: str) -> str:
    return f"game_{parameter}" if parameter in TAKEN else parameter


def _parameters(name: str, values: Mapping[str, Any]) -> Parameters:
    """The fewest that give the dials' values, since a game may work one out from another when it is left out."""
    usual = _kinds()[name].parameter_specification
    wanted = {key: values[_dial_name(key)] for key in sorted(usual) if _dial_name(key) in values}
    given = {key: value for key, value in wanted.items() if value != _default(name, key, ())}
    while stray := [key for key in wanted if key not in given and wanted[key] != _default(name, key, _pairs(given))]:
        given[stray[0]] = wanted[stray[0]]
    return _pairs(given)


def _pairs(given: Mapping[str, Any]) -> Parameters:
    return tuple(sorted(given.items()))


def _default(name: str, key: str, given: Parameters) -> Any:
    loaded = _tried(name, given)
    usual = _kinds()[name].parameter_specification[key]
    return loaded.num_players() if key in SEAT_COUNTS else loaded.get_parameters().get(key, usual)


def _dial(name: str, key: str, usual: Any) -> Dial[Any]:
    def default(earlier: Dials) -> Any:
        given: dict[str, Any] = {}
        for each in _order(name):
            if each == key:
                break
            with contextlib.suppress(InputError):  # the later dials may make it valid
                if (value := getattr(earlier, _dial_name(each))) != _default(name, each, _pairs(given)):
                    _tried(name, _pairs({**given, each: value}))
                    given[each] = value
        return _default(name, key, _pairs(given))

    about = f'OpenSpiel\'s parameter "{key}".'
    extras: Extras = {"role": "definition" if NOT_RULES.search(key) else "audience" if key in SEAT_COUNTS else "lever"}
    if key in SEAT_COUNTS:
        kind = _kinds()[name]
        return Whole(
            default, about, SOURCE, low=kind.min_num_players, high=min(kind.max_num_players, MOST_SEATS), **extras
        )
    if isinstance(usual, bool):
        return Switch(default, about, SOURCE, **extras)
    if isinstance(usual, int):
        return Whole(default, about, SOURCE, low=0 if usual >= 0 else -(10**9), **extras)
    if isinstance(usual, float):
        return Number(default, about, SOURCE, low=0 if usual >= 0 else -math.inf, **extras)
    return Text(default, about, SOURCE, **extras)


def _order(name: str) -> list[str]:
    """The parameters that are dials. Those from which others follow come first."""
    keys = [key for key in _kinds()[name].parameter_specification if not PATHS.fullmatch(key)]
    return sorted(keys, key=lambda key: (key not in (*SEAT_COUNTS, "board_size"), key))


def _refusal(name: str) -> str:
    kind = _kinds()[name]
    if not kind.default_loadable:
        return "it wraps another game or reads a file"
    if kind.dynamics.name == "MEAN_FIELD":
        return "it is a mean-field game, which has no seats"
    if kind.chance_mode.name == "SAMPLED_STOCHASTIC":
        return "it draws its own chance, so its games could not be repeated"
    if kind.action_structs_only:
        return "it cannot list its legal moves"
    return ""


@functools.cache
def named(name: str) -> OpenSpielGame:
    """The game of OpenSpiel's short name. Raises InputError, with the reason, for one that cannot be played."""
    if name not in _kinds():
        advice = " Give its parameters as dials, as in players=3." if "(" in name else ""
        raise InputError(f'OpenSpiel has no game "{name}".{advice or did_you_mean(name, _kinds())}')
    if reason := _refusal(name):
        raise InputError(f"{PREFIX}{name} cannot be played: {reason}.")
    kind, usual = _kinds()[name], _loaded(name, ())
    together = kind.utility.name == "IDENTICAL" or kind.max_num_players == 1

    def loaded(dials: Dials) -> Any:
        return _tried(name, _parameters(name, vars(dials)))

    def headline(dials: Dials) -> list[str]:
        game = loaded(dials)
        only_wins = (game.min_utility(), game.max_utility()) == (-1, 1) and game.num_players() > 1
        return [f"{'win' if only_wins else 'payoff'}_{seat}" for seat in range(1 if together else game.num_players())]

    won = (
        Column((), "The return was the best possible.")
        if together
        else Column((MOST_SEATS,), "Its return was the highest.")
    )
    dials = {_dial_name(key): _dial(name, key, kind.parameter_specification[key]) for key in _order(name)}
    game = OpenSpielGame(
        short_name=name,
        name=PREFIX + name,
        title=kind.long_name,
        version=1,
        dials=type("Dials", (Dials,), dials),
        seats=lambda dials: int(loaded(dials).num_players()),
        columns={
            "won": Field(bool, won),
            "payoff": Field(float, Column((MOST_SEATS,), "OpenSpiel's return.", label="the payoff")),
        },
        outcomes=("won", "lost") if together else ("finished",),
        events={},
        headline=headline,
        max_turns=MAX_TURNS,
        cannot_redraw=NO_REDRAW if hides(usual) and name not in REDRAWS else "",
        names_moves=True,
        seconds_a_call=2e-6,
    )
    game.home.entry_point = f"{__name__}:{name}"  # it counts as installed, and is found again by its name
    return game
