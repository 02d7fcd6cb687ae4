"""The cells of a tile layer: which are solid, and which have changed since it was made."""

from __future__ import annotations

import weakref
import zlib
from collections.abc import Iterable
from typing import TYPE_CHECKING

from glengine._core.validation import whole_number
from glengine._ext.collision.tile_grid import TileGrid
from glengine._lazy import np
from glengine.geometry.shapes import Polygon, native_shape
from glengine.maps.orientation import GridLayout
from glengine.maps.tile_table import TileTable
from glengine.maps.tileset import Tileset, table_of

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

MAX_CELLS = 1 << 26
ID_BITS = 0x0FFFFFFF


class TileData:
    """What is behind a TileLayer. Write to `cells` only through `editable`."""

    def __init__(self, tileset: Tileset, cells: ArrayLike) -> None:
        self.tileset, self.table = tileset, table_of(tileset)
        self.cells = _check_cells(cells, self.table)
        self.grid = TileGrid(self.cells, *tileset.tile_size, self.table.shapes)
        self.layout = GridLayout(tileset.tile_size)
        self.extras = np.zeros((0, 4))  # only drawn: (x, y of the bottom, cell, opacity)
        self.from_file = False
        self.solid: frozenset[int] = frozenset()
        self.one_way: frozenset[int] = frozenset()
        self._original: NDArray[np.uint32] | None = None  # copied before anything can write
        self._original_digest: int | None = None
        self._edits = 0
        self._lent: weakref.ref[NDArray[np.uint32]] | None = None

    @property
    def original(self) -> NDArray[np.uint32]:
        """The cells as they were made."""
        return self.cells if self._original is None else self._original

    def clone(self) -> TileData:
        """With cells of its own."""
        twin = object.__new__(TileData)
        vars(twin).update(vars(self), cells=self.cells.copy(), _lent=None)
        twin.grid = TileGrid(twin.cells, *self.tileset.tile_size, self.table.shapes)
        twin.set_layout(self.layout)
        twin.set_blocking(self.solid, self.one_way)
        return twin

    def set_layout(self, layout: GridLayout) -> None:
        self.layout = layout
        if layout.orientation != "orthogonal":
            self.grid.set_lattice(layout, native_shape(Polygon(layout.corners)))

    def editable(self) -> NDArray[np.uint32]:
        if self._original is None:
            self._original = self.cells.copy()
        self._edits += 1
        return self.cells

    def lend(self) -> NDArray[np.uint32]:
        """The cells for a game, which can write to them for as long as it keeps the array."""
        cells = self.editable()
        lent = None if self._lent is None else self._lent()
        if lent is None:
            lent = np.asarray(cells.data)  # so that a slice of it keeps it alive, and not `cells`
            self._lent = weakref.ref(lent)
        return lent

    @property
    def revision(self) -> int | None:
        """It changes when the cells or the solid ids may have. None while a game has the array."""
        return self._edits if self._lent is None or self._lent() is None else None

    def ids(self) -> NDArray[np.uint32]:
        """The cells without their flags."""
        return self.cells & np.uint32(ID_BITS)

    def check_id(self, tile: int) -> None:
        if tile and tile not in self.tileset:
            raise ValueError(self.table.no_such_tile(tile))

    def digest(self) -> int:
        return self.original_digest() if self._original is None else zlib.crc32(self.cells.data)

    def original_digest(self) -> int:
        if self._original_digest is None:
            self._original_digest = zlib.crc32(self.original.data)
        return self._original_digest

    def changes(self) -> NDArray[np.uint32]:
        """A row (index, id and flags) for each cell that is not as it was made."""
        if self._original is None:
            return np.zeros((0, 2), np.uint32)
        return self.changes_to(self.cells)

    def changes_to(self, cells: NDArray[np.uint32]) -> NDArray[np.uint32]:
        """The same, for other cells."""
        places = np.flatnonzero(cells != self.original)
        return np.column_stack([places.astype(np.uint32), cells.take(places)])

    def set_changes(self, changes: NDArray[np.uint32]) -> None:
        if self._original is not None:
            self.editable()[...] = self._original
        if len(changes):
            self.editable().put(changes[:, 0], changes[:, 1])

    def choose(self, value: bool | Iterable[int], name: str) -> frozenset[int]:
        """Checked ids for `set_blocking`, from True for all, False for none, or a list."""
        known = self.table.ids
        if isinstance(value, bool | np.bool_):
            ids = known if value else frozenset()
        elif isinstance(value, int):
            raise TypeError(f"{name} must be True, False or a list of tile ids, such as [{value}]")
        else:
            ids = frozenset(whole_number(tile, f"a {name} tile's id") for tile in value)
            for unknown in sorted(ids - known):
                raise ValueError(f"{name}: {self.table.no_such_tile(unknown)}")
        return ids

    def is_all(self, ids: frozenset[int]) -> bool:
        """Whether they were chosen with True."""
        return ids is self.table.ids

    def set_blocking(self, solid: frozenset[int], one_way: frozenset[int]) -> None:
        self.solid, self.one_way = solid, one_way
        self._edits += 1
        marks = np.zeros(self.table.last_id + 2 if solid or one_way else 1, np.uint8)
        for mark, ids in enumerate((solid, one_way), 1):
            if self.is_all(ids):
                marks[1:][self.table.allowed[1:]] = mark
            else:
                marks[list(ids)] = mark
        self.grid.set_solid(marks.tobytes())

    def blocking_cell(self, index: int) -> tuple[int, int] | None:
        """The (x, y) of that cell of `cells.flat`, if it is there and is solid or one-way."""
        row, column = divmod(index, self.cells.shape[1])
        if row >= len(self.cells):
            return None
        tile = int(self.cells[row, column]) & ID_BITS
        return (column, row) if tile in self.solid or tile in self.one_way else None


def _check_cells(cells: ArrayLike, table: TileTable) -> NDArray[np.uint32]:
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
    known = table.allowed.take(checked & np.uint32(ID_BITS), mode="clip")
    if not known.all():
        y, x = np.unravel_index(known.argmin(), known.shape)
        raise ValueError(f"cell ({x}, {y}): {table.no_such_tile(int(checked[y, x]) & ID_BITS)}")
    return checked
