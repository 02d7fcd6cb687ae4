"""What is behind a Grid: its native cells, where they lie, and the layer that they follow."""

from operator import index
from typing import Any
from weakref import WeakValueDictionary

import numpy as np
from numpy.typing import NDArray

from glengine._ext.ai.clearance import Clearance, footprint
from glengine._ext.ai.lattice import Lattice
from glengine._ext.ai.nav_grid import MAX_CELLS, NavGrid
from glengine._ext.ai.path_search import PathSearch
from glengine._ext.vec2 import Vec2
from glengine.ai.cell_layout import CellLayout
from glengine.ai.layer_mirror import SKIP_COST, LayerMirror
from glengine.geometry.cells import Cell
from glengine.maps.tile_layer import TileLayer

Dump = tuple[bytes, bytes, float]  # the cells, their costs, and the least cost

KEPT_SIZES = 8  # of agents, whose clearances stay when no path or flow field uses them


class Terrain:
    """Cells that its methods take and give are native (u, v), unless they say otherwise."""

    def __init__(self, layout: CellLayout, walkable: NDArray[Any], position: Vec2) -> None:
        """`walkable` is [y, x]."""
        width, height = layout.native_size
        if width * height > MAX_CELLS:
            raise ValueError(f"a staggered grid of {layout.size} cells is too long for its width")
        cells = np.ascontiguousarray(walkable, bool)
        if layout.is_staggered:
            us, vs = layout.to_native(*np.indices(cells.shape)[::-1])
            cells = np.zeros((height, width), bool)
            cells[vs, us] = walkable
        self.layout, self.nav_grid = layout, NavGrid(cells, layout.is_hexagonal)
        self.lattice = Lattice(self.nav_grid, layout.first, layout.across, layout.down)
        self.mirror: LayerMirror | None = None
        self.move_to(position)
        self._dumped: tuple[int, Dump] | None = None  # with its version
        self._sizes: WeakValueDictionary[tuple[int, int], Clearance] = WeakValueDictionary()
        self._searches: dict[tuple[int, int] | None, tuple[Clearance, PathSearch]] = {}

    @property
    def position(self) -> Vec2:
        return self._position if self.mirror is None else self.mirror.layer.position

    def move_to(self, position: Vec2) -> None:
        self._position = position
        self.lattice.move_to(position)

    def follow(self, layer: TileLayer, costs: dict[int, float]) -> None:
        """Pass on what changes in a layer from now on."""
        self.mirror = LayerMirror(layer, costs, self.layout, self.nav_grid, self.lattice)

    def sync(self) -> None:
        """Call it before the native grid is read or changed."""
        if self.mirror is not None:
            self.mirror.sync()

    def sync_between(self, one: Cell, other: Cell) -> None:
        """The same for the block between two of the game's cells, which is quicker."""
        if self.mirror is not None:
            pad = self.layout.is_staggered
            left, right = sorted((one[0], other[0]))
            top, bottom = sorted((one[1], other[1]))
            columns = slice(max(left - pad, 0), right + 1 + pad)
            self.mirror.sync_block(columns, slice(max(top - pad, 0), bottom + 1 + pad))

    def check(self, cell: Any, name: str) -> Cell:
        """One of the game's cells, as it is."""
        if cell is None:
            raise TypeError(f"{name} must be a cell, not None: cell_at gives that off the grid")
        try:
            x, y = map(index, cell)
        except (TypeError, ValueError) as error:
            raise type(error)(
                f"{name} must be a cell, two whole numbers (x, y), not {cell!r}: "
                "cell_at gives the cell at a point"
            ) from None
        width, height = self.layout.size
        if not (0 <= x < width and 0 <= y < height):
            raise ValueError(
                f"{name} ({x}, {y}) is outside the grid, which is {width} by {height} cells: "
                "if that is in pixels, cell_at gives its cell"
            )
        return x, y

    def native(self, cell: Any, name: str) -> Cell:
        """One of the game's cells, checked."""
        return self.layout.to_native(*self.check(cell, name))

    def set_all_costs(self, costs: NDArray[np.float64]) -> None:
        """`costs` is [y, x]."""
        if self.layout.is_staggered:
            ys, xs = np.indices((len(costs), costs.shape[1]))
            self.nav_grid.set_costs(*self.layout.scatter(xs, ys, costs, SKIP_COST))
        else:
            self.nav_grid.set_costs(0, 0, costs.shape[1], costs)

    def clearance(self, radius: float) -> Clearance:
        """All radii that need the same block of cells share one."""
        size = footprint(self.lattice, radius)
        clearance = self._sizes.get(size)
        if clearance is None:
            clearance = self._sizes[size] = Clearance(self.lattice, radius)
        return clearance

    def search(self, radius: float) -> tuple[Clearance, PathSearch]:
        size = footprint(self.lattice, radius) if radius else None
        found = self._searches.get(size)
        if found is None:
            if len(self._searches) == KEPT_SIZES:
                del self._searches[next(iter(self._searches))]
            clearance = self.clearance(radius)
            found = self._searches[size] = clearance, PathSearch(clearance.nodes)
        return found

    def dump(self) -> Dump:
        if self._dumped is None or self._dumped[0] != self.nav_grid.version:
            self._dumped = self.nav_grid.version, self.nav_grid.dump()
        return self._dumped[1]

    def load(self, dump: Dump) -> None:
        if dump != self.dump():
            self.nav_grid.load(*dump)
