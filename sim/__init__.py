"""boardsim: Monte Carlo balance analysis for board games.

The names here and in `sim.kit` are public. Nothing else under `sim` is.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sim.analysis.cards.combos import combos as combos
    from sim.analysis.cards.components import components as components
    from sim.analysis.cards.price import price as price
    from sim.analysis.changes.compare import compare as compare
    from sim.analysis.changes.sweep import sweep as sweep
    from sim.analysis.diagnose import diagnose as diagnose
    from sim.analysis.drama import drama as drama
    from sim.analysis.luck import luck as luck
    from sim.analysis.plays.fit import fit as fit
    from sim.analysis.plays.playtests import playtests as playtests
    from sim.analysis.strength.improve import improve as improve
    from sim.analysis.strength.ladder import ladder as ladder
    from sim.analysis.strength.matchups import matchups as matchups
    from sim.analysis.strength.tournament import tournament as tournament
    from sim.analysis.tune import tune as tune
    from sim.analysis.worlds.assumptions import assumptions as assumptions
    from sim.explorer.explorer import explore as explore
    from sim.kit.errors import GameError as GameError
    from sim.kit.errors import InputError as InputError
    from sim.kit.errors import PolicyError as PolicyError
    from sim.learning.learn import learn as learn
    from sim.results.result import Result as Result
    from sim.results.result import load as load
    from sim.results.result import run as run
    from sim.scenario.scenario import Scenario as Scenario

_ANALYSES = (
    *("diagnose", "luck", "strength.matchups"),
    *("cards.combos", "cards.components", "cards.price"),
    *("changes.compare", "changes.sweep", "drama", "plays.fit", "plays.playtests"),
    *("strength.improve", "strength.ladder", "strength.tournament", "tune", "worlds.assumptions"),
)
# numba and pandas are slow to import, so each name loads at its first use and `boardsim --help` is instant.
_HOMES = {
    "GameError": "sim.kit.errors",
    "InputError": "sim.kit.errors",
    "PolicyError": "sim.kit.errors",
    "Result": "sim.results.result",
    "Scenario": "sim.scenario.scenario",
    "load": "sim.results.result",
    "run": "sim.results.result",
    "learn": "sim.learning.learn",
    "explore": "sim.explorer.explorer",
    **{home.rpartition(".")[2]: f"sim.analysis.{home}" for home in _ANALYSES},
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name == "kit":
        return importlib.import_module("sim.kit")
    if name not in _HOMES:
        raise AttributeError(f"module 'sim' has no attribute {name!r}")
    return getattr(importlib.import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return [*__all__, "kit"]
