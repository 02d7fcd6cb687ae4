"""How a grid's cells lie in the world, and in the native grid that is searched.

There every cell has its neighbours at the same offsets. So staggered diamonds are numbered as an
isometric map is, and hexagons by axial coordinates, with blocked cells to fill out the rectangle.
"""

from dataclasses import astuple
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from glengine._core.kinds import expect, expect_number
from glengine._ext.vec2 import Vec2
from glengine.maps.orientation import ORIENTATIONS, GridLayout

Index = TypeVar("Index", int, NDArray[Any])


class CellLayout:
    """`tiles` is None for plain rectangles of `cell_size`."""

    def __init__(
        self, size: tuple[int, int], cell_size: Vec2, tiles: GridLayout | None = None
    ) -> None:
        self.size, self.cell_size, self.tiles = size, cell_size, tiles
        self.is_staggered = tiles is not None and tiles.is_staggered
        self.is_hexagonal = tiles is not None and self.is_staggered and tiles.side > 0
        self.native_size, self._spare = size, 0
        if tiles is None:
            self.first = cell_size / 2
            self.across, self.down = Vec2(cell_size.x, 0), Vec2(0, cell_size.y)
            return
        self.first, self.across, self.down, shift = tiles.steps
        if not self.is_staggered:
            return
        along, lines = size[::-1] if tiles.staggers_x else size
        to_next_line = self.across if tiles.staggers_x else self.down
        if self.is_hexagonal:
            self._spare, self.native_size = lines // 2, (along + lines // 2, lines)
            self.across, self.down = shift * 2, to_next_line + shift
        else:
            self._spare, self.native_size = along - 1, (along + lines // 2,) * 2
            self.across, self.down = to_next_line + shift, to_next_line - shift
        u, v = self.to_native(0, 0)
        self.first = tiles.center_of(0, 0) - self.across * u - self.down * v

    def to_native(self, x: Index, y: Index) -> tuple[Index, Index]:
        if self.tiles is None or not self.is_staggered:
            return x, y
        along, line = (y, x) if self.tiles.staggers_x else (x, y)
        behind = (line + self.tiles.staggers_even) // 2  # lines so far that were shifted back
        if self.is_hexagonal:
            return along - behind + self._spare, line
        return along + line - behind, behind - along + self._spare

    def from_native(self, u: Index, v: Index) -> tuple[Index, Index]:
        if self.tiles is None or not self.is_staggered:
            return u, v
        line = v if self.is_hexagonal else u + v - self._spare
        behind = (line + self.tiles.staggers_even) // 2
        along = u + behind - self._spare if self.is_hexagonal else u - line + behind
        return (line, along) if self.tiles.staggers_x else (along, line)

    def cells_of(self, native: NDArray[np.int32]) -> NDArray[np.int32]:
        """`from_native` for an (n, 2) array."""
        return np.column_stack(self.from_native(*native.T)) if self.is_staggered else native

    def gather(self, native: NDArray[Any]) -> NDArray[Any]:
        """An array [v, u] of the native grid as one [y, x], which is read-only if that was."""
        if not self.is_staggered:
            return native
        cells: NDArray[Any] = native[self._native_cells]
        cells.setflags(write=native.flags.writeable)
        return cells

    def scatter(
        self, xs: NDArray[Any], ys: NDArray[Any], values: Any, blank: np.generic
    ) -> tuple[int, int, int, NDArray[Any]]:
        """Values for some cells as a block of the native grid: its u, v and width, and its rows."""
        us, vs = self.to_native(xs, ys)
        left, top = int(us.min()), int(vs.min())
        block = np.full((int(vs.max()) - top + 1, int(us.max()) - left + 1), blank)
        block[vs - top, us - left] = values
        return left, top, block.shape[1], block

    def points(self, places: NDArray[Any]) -> NDArray[np.float64]:
        """Native (u, v), whole or not, as points from the grid's position."""
        if self.tiles is None:
            return np.asarray((places + 0.5) * tuple(self.cell_size))
        along = places[:, :1] * np.array(self.across) + places[:, 1:] * np.array(self.down)
        return np.asarray(along + np.array(self.first))

    def describe(self) -> tuple[Any, ...] | None:
        """What `tiles_from` takes."""
        return None if self.tiles is None else astuple(self.tiles)

    @cached_property
    def _native_cells(self) -> tuple[NDArray[Any], NDArray[Any]]:
        ys, xs = np.indices(self.size[::-1])
        return self.to_native(xs, ys)[::-1]


def tiles_from(description: Any) -> GridLayout:
    """Checks what a snapshot holds."""
    tiles = GridLayout(*expect(tuple, description))
    (width, height), (across, down) = tiles.size, tiles.skew
    for number in (width, height, across, down, tiles.rows, tiles.side):
        expect_number(expect(int, number), -1e9, 1e9)
    expect(bool, tiles.staggers_x), expect(bool, tiles.staggers_even)
    if tiles.orientation not in ORIENTATIONS or min(width, height) < 1:
        raise ValueError("a grid has an impossible layout")
    return tiles
