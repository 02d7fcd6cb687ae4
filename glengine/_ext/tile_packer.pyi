from collections.abc import Callable

from glengine._ext.batch import Batch, Regions
from glengine._ext.tile_grid import TileGrid

def pack_tiles(
    batch: Batch,
    grid: TileGrid,
    regions: Regions,
    locate: Callable[[int], tuple[int, ...]],
    last_id: int,
    overhang: float,
    opacity: float,
    leftward: bool,
    upward: bool,
) -> None: ...
