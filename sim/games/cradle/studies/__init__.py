"""The questions that only Cat's Cradle raises. Each study takes a result and gives a finding about its scenario."""

from sim.kit import later

_MODULES = {
    "strategies": "players",
    "routes": "players",
    "settings": "chapter",
    "pages": "chapter",
    "losses": "chapter",
    "wheel": "chapter",
    "carrying": "players",
    "parties": "players",
    "wandering": "players",
    "best_player": "players",
}
STUDIES = {name: later(f"{__name__}.{module}", name) for name, module in _MODULES.items()}
