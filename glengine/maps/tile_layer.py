"""A grid of tiles."""

import zlib
from collections.abc import Iterable
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from glengine._core.validation import whole_number
from glengine._ext.collision.tile_grid import TileGrid
from glengine._ext.vec2 import Vec2, finite_vector
from glengine.geometry.types import VecLike
from glengine.maps.layers import Layer
from glengine.maps.orientation import Lattice
from glengine.maps.tileset import Tileset

MAX_CELLS = 1 << 26
ID_BITS = 0x0FFFFFFF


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
        self._tileset = tileset
        self._cells = _check_cells(cells, tileset)
        self._original: NDArray[np.uint32] | None = None  # copied before anything can write
        self._original_digest: int | None = None
        self._from_file = False
        self._grid = TileGrid(self._cells, *tileset.tile_size, tileset._moulds)
        self._lattice = Lattice(tileset.tile_size)
        self._extras = np.zeros((0, 4))  # only drawn: (x, y of the bottom, cell, opacity)
        self._one_way: frozenset[int] = frozenset()
        self.solid = solid
        if one_way is not False:
            self.one_way = one_way

    @property
    def tileset(self) -> Tileset:
        return self._tileset

    @property
    def tile_size(self) -> tuple[int, int]:
        return self._tileset.tile_size

    @property
    def cells(self) -> NDArray[np.uint32]:
        """Ids and flags [y, x]. Writes show at once; an id with no tile counts as empty."""
        if self._original is None:
            self._original = self._cells.copy()
        return self._cells

    @property
    def solid(self) -> frozenset[int]:
        """The ids that stop bodies and that `Tile` collisions report."""
        return self._solid

    @solid.setter
    def solid(self, value: bool | Iterable[int]) -> None:
        self._solid = self._choose(value, "solid")
        self._mark()

    @property
    def one_way(self) -> frozenset[int]:
        """The ids that stop only what comes from above, whether they are in `solid` or not."""
        return self._one_way

    @one_way.setter
    def one_way(self, value: bool | Iterable[int]) -> None:
        self._one_way = self._choose(value, "one_way")
        self._mark()

    def cell_at(self, point: VecLike) -> tuple[int, int] | None:
        """The (x, y) of the cell at a point in the world, or None outside the layer."""
        rows, columns = self._cells.shape
        x, y = self._lattice.cell_at(finite_vector(point, "point") - self.position)
        return (x, y) if 0 <= x < columns and 0 <= y < rows else None

    def center_of(self, cell: tuple[int, int]) -> Vec2:
        """The middle of a cell, in the world."""
        return self.position + self._lattice.center_of(*cell)

    def __getitem__(self, cell: tuple[int, int]) -> int:
        """`layer[x, y]` is the id there, without its flags."""
        return int(self._cells[self._index(cell)]) & ID_BITS

    def __setitem__(self, cell: tuple[int, int], tile: int) -> None:
        tile = whole_number(tile, "a tile", 0, 0xFFFFFFFF)
        if tile & ID_BITS and tile & ID_BITS not in self._tileset:
            raise ValueError(self._tileset._unknown(tile & ID_BITS))
        self.cells[self._index(cell)] = tile

    def _digest(self) -> int:
        return self._digest_as_made() if self._original is None else zlib.crc32(self._cells.data)

    def _digest_as_made(self) -> int:
        if self._original_digest is None:
            cells = self._cells if self._original is None else self._original
            self._original_digest = zlib.crc32(cells.data)
        return self._original_digest

    def _changes(self) -> NDArray[np.uint32]:
        """A row (index, id and flags) for each cell that is not as it was made."""
        if self._original is None:
            return np.zeros((0, 2), np.uint32)
        places = np.flatnonzero(self._cells != self._original)
        return np.column_stack([places.astype(np.uint32), self._cells.take(places)])

    def _set_changes(self, changes: NDArray[np.uint32]) -> None:
        if self._original is not None:
            self._cells[...] = self._original
        if len(changes):
            self.cells.put(changes[:, 0], changes[:, 1])

    def _choose(self, value: bool | Iterable[int], name: str) -> frozenset[int]:
        ids = self._listed(value, name)
        if ids and self._lattice.orientation != "orthogonal":
            raise ValueError(f"only orthogonal tiles can be {name}: draw shapes on an object layer")
        return ids

    def _listed(self, value: bool | Iterable[int], name: str) -> frozenset[int]:
        if isinstance(value, bool | np.bool_):
            return self._tileset._ids if value else frozenset()
        ids = frozenset(whole_number(tile, f"a {name} tile's id") for tile in value)
        if unknown := ids - self._tileset._ids:
            raise ValueError(f"{name}: {self._tileset._unknown(min(unknown))}")
        return ids

    def _mark(self) -> None:
        table = np.zeros(
            self._tileset._last_id + 2 if self._solid or self._one_way else 1, np.uint8
        )
        for mark, ids in enumerate((self._solid, self._one_way), 1):
            if ids is self._tileset._ids:
                table[1:][self._tileset._allowed[1:]] = mark
            else:
                table[list(ids)] = mark
        self._grid.set_solid(table.tobytes())

    def _stops(self, tile: int) -> bool:
        return tile in self._solid or tile in self._one_way

    def _ids(self) -> NDArray[np.uint32]:
        return self._cells & np.uint32(ID_BITS)

    def _index(self, cell: tuple[int, int]) -> tuple[int, int]:
        x, y = cell
        rows, columns = self._cells.shape
        if not (0 <= x < columns and 0 <= y < rows):
            raise IndexError(f"{self!r} is {columns} by {rows} cells, so it has no ({x}, {y})")
        return y, x


def _check_cells(cells: ArrayLike, tileset: Tileset) -> NDArray[np.uint32]:
    try:
        given = np.asarray(cells)
    except ValueError:
        raise ValueError("cells must have rows of equal length") from None
    if given.ndim != 2 or not 0 < given.size <= MAX_CELLS:
        raise ValueError(
            f"cells must be a 2D array of 1 to {MAX_CELLS:,} ids, not of shape {given.shape}"
        )
    if given.dtype.kind not in "biu":
        raise TypeError(f"cells must be integers, not {given.dtype}")
    if given.dtype != np.uint32 and (given.min() < 0 or given.max() > 0xFFFFFFFF):
        raise ValueError(f"cells must be 32-bit ids, not from {given.min()} to {given.max()}")
    checked = np.array(given, np.uint32, order="C")
    known = tileset._allowed.take(checked & np.uint32(ID_BITS), mode="clip")
    if not known.all():
        y, x = np.unravel_index(known.argmin(), known.shape)
        raise ValueError(f"cell ({x}, {y}): {tileset._unknown(int(checked[y, x]) & ID_BITS)}")
    return checked
