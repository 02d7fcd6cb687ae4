cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport uint32_t

from glengine._ext.collision.tile_grid cimport TILE_ID, Span, TileGrid
from glengine._ext.core.memory cimport Borrowed, Scratch
from glengine._ext.render.draw_list cimport DrawList

cdef enum:
    # A tile's flags.
    FLAT = 1     # it lies on the ground, under all that is sorted
    REPEATS = 2  # it joins a copy of itself beneath it


cdef struct Traits:
    # How one tile id sorts. glengine/graphics/tile_traits.py fills it in.
    uint32_t[4] joins  # the id that continues its picture to the right, left, bottom and top, or 0
    float offset       # from its cell's foot down to where it sorts
    uint32_t flags


@cython.final
cdef class TileDepths:
    # Where the tiles of one layer sort in a frame. A tile's drop is how far that is below its
    # cell's foot, or minus infinity if it is flat.
    cdef DrawList draws
    cdef TileGrid grid
    cdef Borrowed pinned
    cdef const Traits* traits
    cdef Py_ssize_t trait_count
    cdef double x, y  # the layer's position
    cdef uint32_t tint
    cdef double offset  # of all its tiles
    cdef bint is_flat
    cdef Scratch memory
    cdef const float* drops  # from `join_tiles`, for the cells in `known`
    cdef Py_ssize_t stride
    cdef Span known


cdef inline float own_drop(TileDepths depths, uint32_t cell) noexcept:
    # Of a tile that is joined to nothing.
    cdef Py_ssize_t tile = cell & TILE_ID
    if depths.is_flat or tile >= depths.trait_count or depths.traits[tile].flags & FLAT:
        return -INFINITY
    return depths.traits[tile].offset + depths.offset


cdef inline float drop_at(TileDepths depths, uint32_t cell, int column, int row) noexcept:
    # Of the tile in a cell.
    cdef Span known = depths.known
    if known.left <= column < known.right and known.top <= row < known.bottom:
        return depths.drops[(row - known.top) * depths.stride + column - known.left]
    return own_drop(depths, cell)
