"""Field of view by symmetric shadowcasting (Albert Ford, 2020), in whole numbers.

The space around a viewer is cut into four sectors, or six among hexagons. A sector is scanned row
by row away from the viewer, between two slopes that walls narrow. A wall is seen if any of it is
between them, and an open cell if its centre is. So two open cells see each other or neither does.
"""

from libc.math cimport sqrt
from libc.stdint cimport int64_t, uint8_t

from glengine._ext.ai.lattice cimport Lattice, cell_under, to_lattice
from glengine._ext.ai.nav_grid cimport NavGrid
from glengine._ext.core.memory cimport Borrowed, Scratch
from glengine._ext.vec2 cimport Pair

import numpy as np

# The steps (u, v) in depth and then along a row, for each sector.
cdef int[4][4] SQUARE_SECTORS = [[0, -1, 1, 0], [0, 1, 1, 0], [1, 0, 0, 1], [-1, 0, 0, 1]]
cdef int[6][4] HEXAGON_SECTORS = [
    [1, 0, -1, 1], [0, 1, -1, 0], [-1, 1, 0, -1], [-1, 0, 1, -1], [0, -1, 1, 0], [1, -1, 0, 1]
]


cdef struct Slope:
    int64_t rise, run  # columns for so many rows. `run` is above 0


cdef struct Row:
    # The part of a row that is still to be scanned.
    int64_t depth
    Slope low, high


cdef struct Viewer:
    const uint8_t* open  # the grid's cells, inside their border
    uint8_t* seen        # laid out the same
    int width, height, stride
    int u, v             # from (0, 0) in the border
    double radius
    bint hexagonal
    bint is_near_edge    # it could look beyond the border


cdef inline int64_t nearest_column(int64_t depth, int64_t rise, int64_t run) noexcept nogil:
    # To depth * rise / run, with a half rounded up. That is from -depth to depth.
    if run == 1:
        return depth * rise
    return (2 * depth * (rise + run) + run) // (2 * run) - depth


cdef inline int64_t half_width(const Viewer* viewer, int64_t depth) noexcept nogil:
    # The furthest column of a row that is within the radius.
    if viewer.hexagonal:
        return depth
    cdef double square = viewer.radius * viewer.radius
    cdef int64_t column = <int64_t>sqrt(max(square - depth * depth, 0))
    return column - (column * column + depth * depth > square)


cdef inline Row* push(Scratch memory, Py_ssize_t count) except NULL nogil:
    if (count + 1) * sizeof(Row) > memory.capacity:
        memory.reserve((count + 1) * sizeof(Row))
    return <Row*>memory.data + count


cdef inline bint mark_open_row(
    const Viewer* viewer, const Row* row, const int* steps, int64_t first, int64_t last
) noexcept nogil:
    # Most rows have no wall. Returns False if this one may have.
    if viewer.is_near_edge or first >= last:
        return False
    cdef int64_t column, along = steps[3] * viewer.stride + steps[2]
    cdef int64_t middle = (
        (viewer.v + row.depth * steps[1]) * viewer.stride + viewer.u + row.depth * steps[0]
    )
    cdef const uint8_t* cells = viewer.open + middle
    cdef uint8_t* seen = viewer.seen + middle
    for column in range(first, last + 1):
        if not cells[column * along]:
            return False
    first += first * row.low.run < row.depth * row.low.rise
    last -= last * row.high.run > row.depth * row.high.rise
    for column in range(first, last + 1):
        seen[column * along] = True
    return True


cdef inline int scan_row(
    const Viewer* viewer, Row* row, const int* steps, Scratch memory, Py_ssize_t* waiting
) except -1 nogil:
    # Returns whether its last cell is open. Earlier runs of open cells are left waiting.
    cdef int64_t column, u, v, cell, most = half_width(viewer, row.depth)
    cdef int64_t first = max(nearest_column(row.depth, row.low.rise, row.low.run), -most)
    cdef int64_t last = min(-nearest_column(row.depth, -row.high.rise, row.high.run), most)
    cdef bint is_inside, is_open, was_open = False
    if mark_open_row(viewer, row, steps, first, last):
        return True
    for column in range(first, last + 1):
        u = viewer.u + row.depth * steps[0] + column * steps[2]
        v = viewer.v + row.depth * steps[1] + column * steps[3]
        cell, is_inside = v * viewer.stride + u, 0 < u <= viewer.width and 0 < v <= viewer.height
        is_open = is_inside and viewer.open[cell]
        if is_open:
            viewer.seen[cell] |= (
                (column * row.low.run >= row.depth * row.low.rise)
                & (column * row.high.run <= row.depth * row.high.rise)
            )
            if not was_open and column > first:
                row.low = Slope(2 * column - 1, 2 * row.depth)
        else:
            if is_inside:
                viewer.seen[cell] = True
            if was_open:
                push(memory, waiting[0])[0] = Row(
                    row.depth + 1, row.low, Slope(2 * column - 1, 2 * row.depth)
                )
                waiting[0] += 1
        was_open = is_open
    return was_open


cdef int scan_sector(const Viewer* viewer, const int* steps, Scratch memory) except -1 nogil:
    cdef Row row = Row(1, Slope(0 if viewer.hexagonal else -1, 1), Slope(1, 1))
    cdef Py_ssize_t waiting = 0
    while True:
        while row.depth <= viewer.radius and scan_row(viewer, &row, steps, memory, &waiting):
            row.depth += 1
        if not waiting:
            return 0
        waiting -= 1
        row = (<Row*>memory.data)[waiting]


cdef int look(Viewer* viewer, int u, int v, double radius, Scratch memory) except -1 nogil:
    cdef int sector
    viewer.u, viewer.v = u, v
    viewer.radius = min(radius, <double>viewer.width + viewer.height) if radius > 0 else 0
    viewer.is_near_edge = viewer.radius >= min(u, v, viewer.width + 1 - u, viewer.height + 1 - v)
    viewer.seen[<Py_ssize_t>v * viewer.stride + u] = True
    if viewer.hexagonal:
        for sector in range(6):
            scan_sector(viewer, HEXAGON_SECTORS[sector], memory)
    else:
        for sector in range(4):
            scan_sector(viewer, SQUARE_SECTORS[sector], memory)
    return 0


def cast_shadows(NavGrid grid not None, cells, radii):
    """What any viewer sees, as bools [v, u]. It takes int32 pairs, and a double for each.

    A viewer outside the grid sees nothing.
    """
    cdef Borrowed places = Borrowed(cells, 8), reaches = Borrowed(radii, 8)
    cdef const int* pairs = <const int*>places.data
    if places.count != reaches.count:
        raise ValueError("each viewer needs one radius")
    seen = np.zeros((grid.height + 2, grid.stride), bool)
    cdef Borrowed marks = Borrowed(seen, 1)
    cdef Scratch memory = Scratch()
    cdef Viewer viewer
    cdef Py_ssize_t i
    cdef int u, v
    viewer.open, viewer.seen, viewer.hexagonal = grid.open, <uint8_t*>marks.data, grid.hexagonal
    viewer.width, viewer.height, viewer.stride = grid.width, grid.height, grid.stride
    for i in range(places.count):
        u, v = pairs[2 * i], pairs[2 * i + 1]
        if 0 <= u < grid.width and 0 <= v < grid.height:
            look(&viewer, u + 1, v + 1, (<const double*>reaches.data)[i], memory)
    return seen[1:grid.height + 1, 1:grid.width + 1].copy()


def cells_under(Lattice lattice not None, points):
    """The cell (u, v) under each pair of doubles, which may be just outside the grid."""
    cdef Borrowed given = Borrowed(points, sizeof(Pair))
    cells = np.empty((given.count, 2), np.int32)
    cdef Borrowed found = Borrowed(cells, 8)
    cdef int* pairs = <int*>found.data
    cdef int cell, stride = lattice.grid.stride
    cdef Py_ssize_t i
    for i in range(given.count):
        cell = cell_under(lattice.grid, to_lattice(lattice, (<const Pair*>given.data)[i]))
        pairs[2 * i], pairs[2 * i + 1] = cell % stride - 1, cell // stride - 1
    return cells
