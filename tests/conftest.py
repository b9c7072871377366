import sys

import pytest
from hypothesis import HealthCheck, settings

from sim.scenario.registry import game_names

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

HAS_OPENSPIEL = sys.version_info < (3, 15)  # as in the dev extra
collect_ignore = [] if HAS_OPENSPIEL else ["engines/test_openspiel.py"]


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Keep a game's tests on one worker, so that two do not compile the same rules side by side."""
    for item in items:
        game = next((name for name in game_names() if name in item.nodeid), None)
        if game and not item.get_closest_marker("xdist_group"):
            item.add_marker(pytest.mark.xdist_group(game))
        if "openspiel" in item.name and not HAS_OPENSPIEL:
            item.add_marker(pytest.mark.skip("OpenSpiel has no wheel for this Python"))
