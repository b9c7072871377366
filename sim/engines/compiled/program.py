"""Where a game's machine code is. Each kernel is compiled, or loaded, the first time that it is asked for."""

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from sim.engines.compiled import features, imagining, loop, tree_search
from sim.engines.compiled.payoffs import Scoring
from sim.engines.compiled.policies import mind_of
from sim.engines.plan import Plan, PolicySpec
from sim.kit._runtime.modules import is_own
from sim.kit._runtime.numba.compiling import checked, is_kernel
from sim.kit._runtime.numba.pointers import entry_point
from sim.kit.compiled.actions import Legal
from sim.kit.compiled.game import Game
from sim.kit.compiled.mcts import Mcts
from sim.kit.compiled.policy import Lookahead
from sim.kit.compiled.streams import Rng, key_of
from sim.kit.declaring.records import dtype_of, fields_of, offset_of

Kernel = Callable[..., Any]

_turn_taker = functools.lru_cache(maxsize=64)(loop.turn_taker)


def is_users(function: Kernel) -> bool:
    """Whether a function is compiled code from outside boardsim."""
    return is_kernel(function) and not is_own(function.__module__)


class Program:
    """`check` says which kernels run as their checked twins. A `stepped` program can pause at every decision."""

    def __init__(self, game: Game, check: Callable[[Kernel], bool] | None = None, *, stepped: bool = False) -> None:
        self.game, self.stepped, self.is_checked = game, stepped, check is not None
        self._check = check or (lambda _: False)
        self._addresses: dict[Kernel, int] = {}
        self._latest: tuple[tuple[PolicySpec, ...], dict[str, int]] = (), {}  # variants mostly share their policies
        self.idle_lanes: dict[int, Any] = {}  # by thread, the `Lanes` of its last batch
        self.rules = [
            rule
            for rule in (game.start, game.legal, game.observe, game.apply, game.score, game.redraw, game.reward)
            if rule
        ]
        self._users_rules = any(map(is_users, self.rules))
        self._checks_rules = any(map(self._check, self.rules))

    def is_own(self, plan: Plan) -> bool:
        """Whether all the compiled code that plays a plan is boardsim's."""
        return not (self._users_rules or any(is_users(spec.target) for spec in plan.policy_parts))

    def rule(self, function: Kernel) -> Kernel:
        """One of the game's kernels, as this program runs it."""
        return checked(function) if self._checks_rules else function

    def _address(self, function: Kernel, *hints: Any) -> int:
        if function not in self._addresses:
            self._addresses[function] = entry_point(function, hints)
        return self._addresses[function]

    @functools.cached_property
    def stream_sources(self) -> list[str]:
        """For each stream of the chance record, the name of its field."""
        chance = self.game.chance
        return [name for name in fields_of(chance) for _ in range(math.prod(dtype_of(chance)[name].shape))]

    @functools.cached_property
    def stream_keys(self) -> Any:
        """A key for each stream of the chance record, from its name: adding a stream changes no other."""
        names = self.stream_sources
        return np.array([key_of(f"{name}[{at - names.index(name)}]") for at, name in enumerate(names)], np.uint64)

    def machine(self, plan: Plan) -> dict[str, int]:
        """The fields of `loop.Machine` that follow from the plan."""
        chosen, code = self._latest
        if chosen is not plan.chosen:
            self._latest = plan.chosen, (code := self._code_for(plan))
        return code | {"seats": plan.seats, "max_turns": plan.values["max_turns"]}

    def _code_for(self, plan: Plan) -> dict[str, int]:
        game, looks_ahead = self.game, any(spec.looks_ahead for spec in plan.chosen)
        self._address(loop.play, int)
        return {
            "start": self._address(self.rule(game.start), game.state, game.chance),
            "take_turns": self._address(self._turn_taker(plan), loop.Lane),
            "score": self._address(self.rule(game.score), game.state, game.row),
            "redraw": self.redraw() if looks_ahead else 0,
            "reward": self._address(self.rule(game.reward), game.state, int) if looks_ahead and game.reward else 0,
            "state_bytes": offset_of(game.state, "setup"),
            "view_bytes": offset_of(game.view, "setup"),
            "row_bytes": dtype_of(game.row).itemsize,
            "stream_keys": self.stream_keys.ctypes.data,
            "streams": len(self.stream_keys),
        }

    def redraw(self) -> int:
        """The address of the game's `redraw`; 0 if nothing is hidden."""
        game = self.game
        return self._address(self.rule(game.redraw), game.state, int, Rng) if game.redraw else 0

    def _turn_taker(self, plan: Plan) -> Kernel:
        """A small game's loop has the policy built in, where that is the same for all and needs nothing special."""
        one_piece, policy = self.game.inline and not self._checks_rules, plan.chosen[0].target
        plain = all(
            spec.target is policy and not (spec.without or spec.looks_ahead or spec.player) for spec in plan.chosen
        )
        built_in = one_piece and plain and is_kernel(policy) and not (self.stepped or self._check(policy))
        return self.rule(_turn_taker(self.game, policy if built_in else None, one_piece))

    def decide(self, spec: PolicySpec) -> int:
        """The address of a compiled policy; 0 for any other."""
        if not is_kernel(spec.target):
            return 0
        policy, mind = checked(spec.target) if self._check(spec.target) else spec.target, mind_of(spec)
        return self._address(policy, self.game.view, Legal, Rng, *([mind] if mind else []))

    def think(self) -> int:
        """The address of what the policy `learned` calls."""
        return self._address(features.think, int, Legal, Rng, int)

    def judge(self) -> int:
        """The address of what a learned judge calls."""
        return self._address(features.judge, int, int, Legal, Scoring)

    def lookahead(self, spec: PolicySpec) -> dict[str, int]:
        """The fields of `kit.Lookahead` that hold the code that this policy calls."""
        if mind_of(spec) is Mcts:
            return {"search_tree": self._address(tree_search.search_tree, Lookahead)}
        return {
            "play_out": self._address(imagining.play_out, Lookahead, int, int),
            "suggest": self._address(imagining.suggest, Lookahead),
        }

    def load(self, plan: Plan) -> tuple[int, ...]:
        """Compile all that a plan needs. The addresses change whenever the code does."""
        machine = self.machine(plan)
        for spec in plan.chosen:
            if spec.looks_ahead:
                self.lookahead(spec)
        rules = (machine[name] for name in ("start", "take_turns", "score", "redraw", "reward"))
        return (*rules, *map(self.decide, plan.policy_parts))
