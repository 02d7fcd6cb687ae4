cimport cython
from libc.stdint cimport uint8_t, uint32_t

from glengine._ext.collider cimport Collider, reach_x, reach_y
from glengine._ext.memory cimport Borrowed, clamp_floor

cdef enum:
    # A cell is a tile's id, with Tiled's flip flags above it.
    TILE_ID = 0x0FFFFFFF
    FLIP_SHIFT = 29  # then 4 is left to right, 2 is top to bottom and 1 is along the diagonal


cdef struct Tiles:
    const uint32_t* cells  # [row, column]; numpy can write anything here
    const uint8_t* solid   # by id
    uint32_t solid_count
    int columns, rows
    double x, y, tile_width, tile_height


cdef struct Span:
    # The cells from (left, top) up to, but not including, (right, bottom).
    int left, top, right, bottom


@cython.final
cdef class TileGrid:
    # A tile layer, as native code sees it.
    cdef Tiles tiles
    cdef Borrowed cells, solid


cdef inline bint is_solid(const Tiles* tiles, int column, int row) noexcept nogil:
    if not (0 <= column < tiles.columns and 0 <= row < tiles.rows):
        return False
    cdef uint32_t tile = tiles.cells[<Py_ssize_t>row * tiles.columns + column] & TILE_ID
    return tile < tiles.solid_count and tiles.solid[tile] != 0


cdef inline Span cells_in(
    const Tiles* tiles, double left, double top, double right, double bottom
) noexcept nogil:
    return Span(
        clamp_floor((left - tiles.x) / tiles.tile_width, 0, tiles.columns),
        clamp_floor((top - tiles.y) / tiles.tile_height, 0, tiles.rows),
        clamp_floor((right - tiles.x) / tiles.tile_width + 1, 0, tiles.columns),
        clamp_floor((bottom - tiles.y) / tiles.tile_height + 1, 0, tiles.rows),
    )


cdef inline Span cells_near(const Tiles* tiles, const Collider* c, double skin) noexcept nogil:
    cdef double x = reach_x(c) + skin, y = reach_y(c) + skin
    return cells_in(tiles, c.x - x, c.y - y, c.x + x, c.y + y)


cdef inline Collider tile_collider(const Tiles* tiles, int column, int row) noexcept nogil:
    return Collider(
        tiles.x + (column + 0.5) * tiles.tile_width, tiles.y + (row + 0.5) * tiles.tile_height,
        tiles.tile_width / 2, tiles.tile_height / 2, 0, 1, 0,
    )
