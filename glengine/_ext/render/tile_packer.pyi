from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from glengine._ext.collision.tile_grid import TileGrid
from glengine._ext.render.batch import Batch, Regions
from glengine._ext.render.tile_depths import TileDepths
from glengine._ext.vec2 import Vec2

FLAGS: dict[str, int]

def pack_tiles(
    batch: Batch,
    grid: TileGrid,
    regions: Regions,
    locate: Callable[[int], tuple[float, ...]],
    steps: tuple[Vec2, ...],
    flags: int,
    shown: NDArray[np.uint32],
    extras: NDArray[np.float64],
    last_id: int,
    overhang: float,
    opacity: float,
    depths: TileDepths | None,
) -> None: ...
