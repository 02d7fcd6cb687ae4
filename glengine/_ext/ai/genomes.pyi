from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from glengine._ext.ai.fitness import Fitness
from glengine._ext.ai.population import Population

class Numbers(Population):
    def __new__(
        cls,
        fitness: Fitness,
        bounds: NDArray[np.float64],
        *,
        bits: int,
        gray: bool,
        maximize: bool,
        crossover: float,
        mutation: float,
        size: int,
        elite: int,
        generations: int,
        scheme: tuple[str, bool, float, float],
        seed: int,
    ) -> Self: ...
    def best_values(self) -> Any: ...
    def parent_values(self) -> Any: ...
    def start_from(self, rows: NDArray[np.float64]) -> None: ...
    def ask(self) -> Any: ...
    def tell(self, values: NDArray[np.float64]) -> None: ...

class Reals(Numbers): ...
class Bits(Numbers): ...
