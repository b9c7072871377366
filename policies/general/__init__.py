"""Policies that fit every game."""

from policies.general.search import search
from sim.kit.compiled.actions import random
from sim.kit.compiled.mcts import mcts

POLICIES = {"random": random, "search": search, "mcts": mcts}
