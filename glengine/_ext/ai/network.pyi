from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

ACTIVATIONS: tuple[str, ...]
MAX_WIDTH: int
MAX_LAYERS: int
MAX_WEIGHTS: int

class NativeNetwork:
    def __init__(self, layers: tuple[int, ...], hidden: int, last: int) -> None: ...
    @property
    def weight_count(self) -> int: ...
    def __call__(
        self, inputs: ArrayLike, weights: ArrayLike | None = None
    ) -> NDArray[np.float64]: ...

def allow_avx2(allowed: bool) -> None: ...
def as_numbers(given: ArrayLike, name: str) -> NDArray[Any]: ...
def set_weights(network: NativeNetwork, weights: NDArray[np.float64] | None) -> None: ...
