cimport cython
from libc.stdint cimport uint32_t, uint8_t

from glengine._ext.core.memory cimport Block, Borrowed
from glengine._ext.geometry.compound cimport Compound
from glengine._ext.geometry.convex cimport AABB, Convex
from glengine._ext.vec2 cimport Pair

cdef enum:
    # A cell is a tile's id, with Tiled's flip flags above it.
    TILE_ID = 0x0FFFFFFF
    FLIP_SHIFT = 29  # then 4 is left to right, 2 is top to bottom and 1 is along the diagonal

cdef enum:
    EMPTY, SOLID, PLATFORM  # what a tile is to a body; a platform is one-way

cdef enum:
    TILE_BITS = 1  # the `collision_bits` of all tiles


cdef struct TileShape:
    # The collision shape of one tile id.
    const Compound* compound  # about the middle of the tile's picture; NULL fills the cell
    double width, height      # of that picture, which stands on the cell's bottom left corner
    double offset_x, offset_y


cdef struct Lattice:
    # Where the cells are on a map that is not orthogonal, from the layer's position.
    Pair first, across, down, shift  # as in GridLayout.steps
    Pair foot                        # from a cell's middle to its picture's bottom left corner
    bint staggered, staggers_x, staggers_even
    bint hexagonal  # two of a cell's flags turn it
    Convex cell     # about its middle
    Pair reach      # of any shape from there
    AABB middles    # around those of all the cells


cdef struct Tiles:
    # A tile layer's cells, shapes and position.
    const uint32_t* cells  # [row, column]; numpy can write anything here
    const uint8_t* solid   # by id
    const TileShape* shapes
    uint32_t solid_count, shape_count
    int columns, rows
    double x, y, tile_width, tile_height
    double overhang  # no shape goes further than this out of its cell
    const Lattice* lattice  # or NULL if it is orthogonal


cdef struct Span:
    # The cells from (left, top) up to, but not including, (right, bottom).
    int left, top, right, bottom


cdef struct TileIterator:
    # Goes through the solid tiles near an AABB as it moves by (x, y), a segment at a time.
    const Tiles* tiles
    AABB aabb
    double x, y
    double time, until, end, stride  # the segment is from `time` to `until`, from 0 to 1
    Span span, done
    # The tile that was given last.
    int column, row
    int count  # of its convex parts
    uint32_t flips
    int turns  # sixths of a circle, after the flips
    bint one_way
    const Compound* compound  # NULL if it fills its cell
    double middle_x, middle_y


@cython.final
cdef class TileGrid:
    # A tile layer, as native code sees it.
    cdef Tiles tiles
    cdef Lattice lattice
    cdef Borrowed cells, solid
    cdef Block shapes
    cdef list owners


# Around all the cells, or on a lattice all their middles.
cdef AABB bounds_of(const Tiles* tiles) noexcept nogil
# Starts an iterator over the tiles that an AABB passes as it moves by (x, y).
cdef TileIterator tiles_along(const Tiles* tiles, AABB aabb, double x, double y) noexcept nogil
# Moves on to the next solid tile. False at the end.
cdef bint next_tile(TileIterator* it) noexcept nogil
# One convex part of the current tile, in world space.
cdef void tile_part(const TileIterator* it, int part, Convex* out) noexcept nogil
# Whether a solid tile fills that cell.
cdef bint is_full(const Tiles* tiles, int column, int row) noexcept nogil
# Whether that tile and those beside it all fill their cells, so that nothing can reach it.
cdef bint is_enclosed(const TileIterator* it) noexcept nogil
