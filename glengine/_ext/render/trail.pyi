import numpy as np
from numpy.typing import NDArray

from glengine._ext.render.rasteriser import Rasteriser

def draw_trail(
    target: Rasteriser, points: NDArray[np.float64], tail: float, head: float, first: int, last: int
) -> bytes: ...
