from typing import Any

import numpy as np
from numpy.typing import NDArray

from glengine._ext.geometry.compound import CompoundShape

class TileGrid:
    def __new__(
        cls,
        cells: NDArray[np.uint32],
        tile_width: int,
        tile_height: int,
        shapes: dict[int, tuple[CompoundShape, tuple[int, int], tuple[int, int]]],
    ) -> TileGrid: ...
    def set_solid(self, solid: bytes) -> None: ...
    def set_lattice(self, layout: Any, cell: CompoundShape) -> None: ...
