import numpy as np
from numpy.typing import NDArray

SELECTIONS: tuple[str, ...]

def tally(
    settings: tuple[str, bool, float, float],
    costs: NDArray[np.float64],
    progress: float,
    draws: int,
) -> list[int]: ...
