"""The cells of a tile layer, shared by collision and drawing."""

cimport cython
from libc.stdint cimport uint8_t, uint32_t

from glengine._ext.memory cimport Borrowed


@cython.final
cdef class TileGrid:
    """A view of `cells`, a uint32 array [row, column], so that changes to it show at once."""

    def __cinit__(self, cells, int tile_width, int tile_height):
        self.cells = Borrowed(cells, 4)
        self.tiles.cells = <const uint32_t*>self.cells.data
        self.tiles.rows, self.tiles.columns = cells.shape
        if self.cells.count != <Py_ssize_t>self.tiles.rows * self.tiles.columns:
            raise ValueError("cells must be an array of 32-bit ids")
        self.tiles.tile_width, self.tiles.tile_height = tile_width, tile_height

    def move_to(self, double x, double y):
        self.tiles.x, self.tiles.y = x, y

    def set_solid(self, bytes solid not None):
        """A byte for each tile id: nonzero if it is solid."""
        cdef Borrowed pinned = Borrowed(solid, 1)
        self.tiles.solid = <const uint8_t*>pinned.data
        self.tiles.solid_count = pinned.count
        self.solid = pinned
