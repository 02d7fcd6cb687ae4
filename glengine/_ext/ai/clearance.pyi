from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from glengine._ext.ai.lattice import Lattice
from glengine._ext.ai.nav_grid import NavGrid

def footprint(lattice: Lattice, radius: float) -> tuple[int, int]: ...

class Clearance:
    nodes: NavGrid
    def __new__(cls, lattice: Lattice, radius: float) -> Clearance: ...
    def refresh(self) -> int: ...
    def ends(
        self, x0: int, y0: int, x1: int, y1: int, nearest: bool
    ) -> tuple[int, int, int, int] | None: ...
    def covers(self, node: Sequence[int], cell: Sequence[int]) -> bool: ...
    def places(
        self, cells: NDArray[np.int32], nodes: NDArray[np.int32], radius: float
    ) -> bytes: ...
    def smooth(
        self, cells: NDArray[np.int32], places: NDArray[np.float64], radius: float
    ) -> list[int]: ...
