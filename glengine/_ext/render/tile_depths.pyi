from typing import Any

from numpy.typing import NDArray

from glengine._ext.collision.tile_grid import TileGrid
from glengine._ext.render.batch import Batch
from glengine._ext.render.draw_list import DrawList

class TileDepths:
    def __new__(
        cls,
        draws: DrawList,
        grid: TileGrid,
        traits: NDArray[Any],
        x: float,
        y: float,
        tint: int,
        offset: float,
        is_flat: bool,
    ) -> TileDepths: ...

def join_tiles(
    batch: Batch, layers: list[TileDepths], overhang: float, has_repeats: bool
) -> None: ...
