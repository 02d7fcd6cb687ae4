from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

BUILT_IN: dict[str, int]

class Fitness: ...

class ArrayFitness(Fitness):
    def __new__(
        cls, function: Callable[[NDArray[np.float64]], NDArray[np.float64]]
    ) -> ArrayFitness: ...

class CFitness(Fitness):
    def __new__(cls, address: int, owner: object) -> CFitness: ...

def open_capsule(capsule: object) -> tuple[str, int]: ...
