"""Keeps a pathfinding grid as its tile layer is."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from glengine._ext.ai.lattice import Lattice
from glengine._ext.ai.nav_grid import NavGrid
from glengine._ext.vec2 import Vec2
from glengine.ai.cell_layout import CellLayout
from glengine.maps.tile_data import ID_BITS
from glengine.maps.tile_layer import TileLayer, data_of

SKIP_CELL, SKIP_COST = np.uint8(2), np.float64(0)  # what the native grid leaves as it is


class Seen(NamedTuple):
    """A layer as a grid last saw it."""

    cells: NDArray[np.uint32]
    solid: frozenset[int]


class LayerMirror:
    """It passes on only what changes in the layer, so what a game sets on the grid itself stays."""

    def __init__(
        self,
        layer: TileLayer,
        costs: dict[int, float],
        layout: CellLayout,
        nav_grid: NavGrid,
        lattice: Lattice,
    ) -> None:
        self.layer, self.costs = layer, costs
        self._tiles, self._layout = data_of(layer), layout
        self._nav_grid, self._lattice = nav_grid, lattice
        self._position: Vec2 | None = None
        self._seen = Seen(self._tiles.cells.copy(), self._tiles.solid)
        self._revision, self._is_lent = self._tiles.revision, False

    def save(self) -> Seen:
        self.sync()
        self._is_lent = True  # so it is copied before it next changes
        return self._seen

    def restore(self, seen: Seen) -> None:
        if seen is not self._seen:
            self._seen, self._revision, self._is_lent = seen, None, True

    def sync(self) -> None:
        """Pass on all that has changed."""
        if self.layer.position is not self._position:
            self._position = self.layer.position
            self._lattice.move_to(self._position)
        revision = self._tiles.revision
        if revision is None or revision != self._revision:
            self._compare(slice(0, None), slice(0, None))
            self._revision = revision

    def sync_block(self, columns: slice, rows: slice) -> None:
        """Pass on at least the changes to those cells. The slices have a start, and no step."""
        revision = self._tiles.revision
        if revision is not None and revision == self._revision:
            return
        if self._tiles.solid is self._seen.solid:
            self._compare(columns, rows)
        else:
            self.sync()

    def _compare(self, columns: slice, rows: slice) -> None:
        (seen, was_solid), cells, solid = self._seen, self._tiles.cells, self._tiles.solid
        changed = seen[rows, columns] != cells[rows, columns]
        if solid is not was_solid:
            changed[...] = True
        elif not changed.any():
            return
        ys, xs = np.divmod(np.flatnonzero(changed), changed.shape[1])
        ys, xs = ys + rows.start, xs + columns.start
        before, now = seen[ys, xs], cells[ys, xs]
        if self._is_lent:
            seen, self._is_lent = seen.copy(), False
        seen[ys, xs], self._seen = now, Seen(seen, solid)
        walkable, costs = is_walkable(now, solid), costs_of(now, self.costs)
        if (which := walkable != is_walkable(before, was_solid)).any():
            block = self._layout.scatter(xs[which], ys[which], walkable[which], SKIP_CELL)
            self._nav_grid.set_cells(*block)
        if self.costs and (which := costs != costs_of(before, self.costs)).any():
            block = self._layout.scatter(xs[which], ys[which], costs[which], SKIP_COST)
            self._nav_grid.set_costs(*block)


def is_walkable(cells: NDArray[np.uint32], solid: frozenset[int]) -> NDArray[np.bool_]:
    ids = cells & np.uint32(ID_BITS)
    if ids.size < 200:  # for which numpy is slow to start
        return np.array([tile not in solid for tile in ids.ravel().tolist()]).reshape(ids.shape)
    return ~np.isin(ids, list(solid))


def costs_of(cells: NDArray[np.uint32], costs: dict[int, Any]) -> NDArray[np.float64]:
    ids, table = cells & np.uint32(ID_BITS), np.ones(cells.shape)
    for tile, cost in costs.items():
        table[ids == tile] = cost
    return table
