import numpy as np
from numpy.typing import NDArray

from glengine._ext.render.rasteriser import Rasteriser

JOINS: tuple[str, ...]

def add_stroke(
    outline: Rasteriser, points: NDArray[np.float64], half: float, closed: bool, join: int
) -> None: ...
