import numpy as np
from numpy.typing import NDArray

from glengine._ext.arena import Arena
from glengine._ext.solver import Solver
from glengine._ext.store import Store

KINDS: tuple[str, ...]

def wireframe(
    store: Store, arena: Arena, solver: Solver | None, view: tuple[float, ...], lag: float
) -> NDArray[np.float64]: ...
