cimport cython

from glengine._ext.ai.nav_grid cimport NavGrid
from glengine._ext.core.memory cimport clamp_floor
from glengine._ext.vec2 cimport Pair


@cython.final
cdef class Lattice:
    # Where a grid's cells are in the world. In its coordinates (u, v), the centre of each cell is
    # at whole numbers, from (0, 0) in the border. A cell has a pair of opposite faces on each axis.
    cdef NavGrid grid
    cdef Pair position        # of the grid, in the world
    cdef Pair first, origin   # the centre of (0, 0): from `position`, and in the world
    cdef Pair across, down    # a step in u and in v, in the world
    cdef Pair to_u, to_v      # the inverse of those
    cdef int axes             # 2, or 3 for hexagons
    cdef Pair[3] normals      # in the world, towards the neighbour in `axis_direction`
    cdef double[3] pitch      # the distance between the two faces
    cdef double[3] per_pixel  # 1 / pitch
    cdef double most_per_pixel
    cdef double least_pitch, least_side  # the latter of `across` and `down`
    cdef size_t synced        # the steering pass in which the grid last caught up with its layer

    # Whether a shape that reaches `half[axis]` cells each way can go straight from `start` to
    # `end`, in (u, v), without meeting a cell that is blocked or costs more than `max_cost`.
    cdef bint is_clear(
        self, Pair start, Pair end, const double* half, double max_cost
    ) noexcept


cdef inline int axis_direction(int axis) noexcept nogil:
    # EAST, SOUTH or SOUTH_WEST.
    return axis if axis < 2 else 5


cdef inline double along_axis(Lattice lattice, int axis, double u, double v) noexcept nogil:
    # An offset along an axis, in cells: a cell's faces are at 0.5 and -0.5.
    if lattice.axes == 2:
        return v if axis else u
    return u + v / 2 if axis == 0 else v + u / 2 if axis == 1 else (v - u) / 2


cdef inline Pair to_lattice(Lattice lattice, Pair point) noexcept nogil:
    # A point of the world as (u, v).
    cdef double x = point.x - lattice.origin.x, y = point.y - lattice.origin.y
    return Pair(x * lattice.to_u.x + y * lattice.to_u.y, x * lattice.to_v.x + y * lattice.to_v.y)


cdef inline Pair world_offset(Lattice lattice, double u, double v) noexcept nogil:
    # An offset in (u, v) as one in the world.
    return Pair(
        u * lattice.across.x + v * lattice.down.x, u * lattice.across.y + v * lattice.down.y
    )


cdef inline Pair to_world(Lattice lattice, Pair place) noexcept nogil:
    # Undoes `to_lattice`.
    cdef Pair offset = world_offset(lattice, place.x, place.y)
    return Pair(lattice.origin.x + offset.x, lattice.origin.y + offset.y)


cdef inline Pair place_of(NavGrid grid, int cell) noexcept nogil:
    # The centre of a cell, as (u, v).
    return Pair(cell % grid.stride, cell // grid.stride)


cdef inline double square_distance(NavGrid grid, double u, double v) noexcept nogil:
    # Of an offset, in cells that are taken to be squares or regular hexagons.
    return u * u + v * v + (u * v if grid.hexagonal else 0)


cdef inline int cell_under(NavGrid grid, Pair place) noexcept nogil:
    # The cell at (u, v). Anywhere outside the grid is in its border.
    cdef int u = clamp_floor(place.x + 0.5, 0, grid.width + 1)
    cdef int v = clamp_floor(place.y + 0.5, 0, grid.height + 1)
    cdef double x = place.x - u, y = place.y - v
    if grid.hexagonal and x * y > 0:  # two corners of the rhombus are in other hexagons
        if x * x >= y * y:
            u = min(max(u + (2 * x + y > 1) - (2 * x + y < -1), 0), grid.width + 1)
        else:
            v = min(max(v + (2 * y + x > 1) - (2 * y + x < -1), 0), grid.height + 1)
    return v * grid.stride + u
