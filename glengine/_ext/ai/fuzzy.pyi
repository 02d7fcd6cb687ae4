import numpy as np
from numpy.typing import NDArray

OPERATIONS: tuple[str, ...]

class Program:
    def __new__(cls, steps: tuple[tuple[str, int, float, float, float, float], ...]) -> Program: ...
    def degrees(self, values: NDArray[np.float64]) -> NDArray[np.float64]: ...

class Inference:
    def __new__(
        cls,
        program: Program,
        names: tuple[str, ...],
        ranges: NDArray[np.float64],
        table: NDArray[np.float64],
        default: float,
    ) -> Inference: ...
    def one(self, values: list[float]) -> float: ...
    def many(self, rows: NDArray[np.float64]) -> NDArray[np.float64]: ...
