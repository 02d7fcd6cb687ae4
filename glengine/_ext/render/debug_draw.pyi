import numpy as np
from numpy.typing import NDArray

from glengine._ext.ecs.environment import Environment
from glengine._ext.ecs.store import Store
from glengine._ext.physics.solver import Solver

KINDS: tuple[str, ...]

def wireframe(
    store: Store,
    environment: Environment,
    solver: Solver | None,
    view: tuple[float, ...],
    lag: float,
) -> NDArray[np.float64]: ...
