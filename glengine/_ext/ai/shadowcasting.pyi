import numpy as np
from numpy.typing import NDArray

from glengine._ext.ai.lattice import Lattice
from glengine._ext.ai.nav_grid import NavGrid

def cast_shadows(
    grid: NavGrid, cells: NDArray[np.int32], radii: NDArray[np.float64]
) -> NDArray[np.bool_]: ...
def cells_under(lattice: Lattice, points: NDArray[np.float64]) -> NDArray[np.int32]: ...
