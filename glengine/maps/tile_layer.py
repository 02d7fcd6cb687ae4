"""A grid of tiles."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, ClassVar

from glengine._core.validation import whole_number
from glengine._ext.vec2 import Vec2, finite_vector
from glengine._lazy import np
from glengine.geometry.types import VecLike
from glengine.maps.layers import Layer, arguments_of, clone_layer
from glengine.maps.tile_data import ID_BITS, TileData
from glengine.maps.tileset import Tileset

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray


class TileLayer(Layer):
    """A layer with a grid of tiles under its entities.

    `cells` is a 2D array of ids [y, x], which is copied; 0 is empty. Add the FLIP_ flags to an
    id to mirror it. `solid` is True for every tile, or the ids that are. `one_way` is the same
    for platforms, which are solid only from above. Other keywords are those of Layer.
    """

    FLIP_X: ClassVar[int] = 1 << 31
    FLIP_Y: ClassVar[int] = 1 << 30
    FLIP_DIAGONAL: ClassVar[int] = 1 << 29

    def __init__(
        self,
        name: str,
        tileset: Tileset,
        cells: ArrayLike,
        *,
        solid: bool | Iterable[int] = False,
        one_way: bool | Iterable[int] = False,
        **options: Any,
    ) -> None:
        super().__init__(name, **options)
        if not isinstance(tileset, Tileset):
            raise TypeError(f"tileset must be a ge.Tileset, not {tileset!r}")
        self._data = TileData(tileset, cells)
        self.solid = solid
        if one_way is not False:
            self.one_way = one_way

    @property
    def tileset(self) -> Tileset:
        return self._data.tileset

    @property
    def tile_size(self) -> tuple[int, int]:
        return self._data.tileset.tile_size

    @property
    def cells(self) -> NDArray[np.uint32]:
        """Ids and flags [y, x]. Writes show at once; an id with no tile counts as empty."""
        return self._data.lend()

    @property
    def solid(self) -> frozenset[int]:
        """The tile ids that stop bodies, and that `Tile` collisions report."""
        return self._data.solid

    @solid.setter
    def solid(self, value: bool | Iterable[int]) -> None:
        self._data.set_blocking(self._data.choose(value, "solid"), self.one_way)

    @property
    def one_way(self) -> frozenset[int]:
        """The ids that stop only what comes from above, whether they are in `solid` or not."""
        return self._data.one_way

    @one_way.setter
    def one_way(self, value: bool | Iterable[int]) -> None:
        self._data.set_blocking(self.solid, self._data.choose(value, "one_way"))

    def cell_at(self, point: VecLike) -> tuple[int, int] | None:
        """The (x, y) of the cell at a point in the world, or None outside the layer."""
        rows, columns = self._data.cells.shape
        x, y = self._data.layout.cell_at(finite_vector(point, "point") - self.position)
        return (x, y) if 0 <= x < columns and 0 <= y < rows else None

    def center_of(self, cell: tuple[int, int]) -> Vec2:
        """The centre of a cell, in the world."""
        return self.position + self._data.layout.center_of(*cell)

    def __getitem__(self, cell: tuple[int, int]) -> int:
        """`layer[x, y]` is the id there, without its flags."""
        return int(self._data.cells[self._index(cell)]) & ID_BITS

    def __setitem__(self, cell: tuple[int, int], tile: int) -> None:
        tile = whole_number(tile, "a tile", 0, 0xFFFFFFFF)
        self._data.check_id(tile & ID_BITS)
        self._data.editable()[self._index(cell)] = tile

    def terrain_at(self, cell: tuple[int, int], *, terrain_set: str | None = None) -> str | None:
        """The name of the terrain on most of a cell's corners and edges, or None if it has none."""
        from glengine.maps.terrain_brush import terrain_at

        return terrain_at(self._data, self._whole_cell(cell), terrain_set)

    def paint_terrain(
        self, cell: tuple[int, int], terrain: str | None, *, terrain_set: str | None = None
    ) -> None:
        """Fill a cell with one of Tiled's terrains, or erase it with None, and fit its neighbours.

        If a tile that this needs is missing, it raises ValueError and changes nothing.
        """
        from glengine.maps.terrain_brush import paint_terrain

        paint_terrain(self._data, self._whole_cell(cell), terrain, terrain_set)

    def _whole_cell(self, cell: tuple[int, int]) -> tuple[int, int]:
        y, x = self._index(cell)
        return whole_number(x, "a cell's x"), whole_number(y, "a cell's y")

    def _index(self, cell: tuple[int, int]) -> tuple[int, int]:
        rows, columns = self._data.cells.shape
        try:
            x, y = cell
            is_inside = 0 <= x < columns and 0 <= y < rows
        except TypeError:
            raise TypeError(
                f"a tile layer's index is one cell (x, y), not {cell!r:.60}: "
                "for a block of cells, slice layer.cells[y, x]"
            ) from None
        if not is_inside:
            raise IndexError(f"{self!r} is {columns} by {rows} cells, so it has no ({x}, {y})")
        return y, x


def data_of(layer: TileLayer) -> TileData:
    return layer._data


def _arguments(layer: TileLayer) -> dict[str, Any]:
    return {"tileset": layer.tileset}


def _clone(layer: TileLayer) -> TileLayer:
    twin: TileLayer = clone_layer.dispatch(Layer)(layer)
    twin._data = layer._data.clone()
    return twin


clone_layer.register(TileLayer, _clone)  # type: ignore[has-type]
arguments_of.register(TileLayer, _arguments)  # type: ignore[has-type]
