"""Genetic algorithms, neural networks, pathfinding, a pilot, fuzzy logic and state machines.

All of it is repeatable from its seed, and none of it needs a window.
"""

from glengine.ai.fuzzy_rules import Rules, Variable
from glengine.ai.fuzzy_sets import Boolean, FuzzySet, Gaussian, Shoulder, Trapezoid, Triangle
from glengine.ai.genetic import Evolution, Result, minimize
from glengine.ai.grid import Grid
from glengine.ai.network import Network
from glengine.ai.paths import FlowField, Path
from glengine.ai.pilot import Pilot
from glengine.ai.states import State, StateMachine, Transition

__all__ = [
    "Boolean", "Evolution", "FlowField", "FuzzySet", "Gaussian", "Grid", "Network", "Path", "Pilot",
    "Result", "Rules", "Shoulder", "State", "StateMachine", "Transition", "Trapezoid", "Triangle",
    "Variable", "minimize",
]  # fmt: skip
