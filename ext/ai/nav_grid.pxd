cimport cython
from libc.stdint cimport uint32_t, uint64_t, uint8_t

from glengine._ext.core.memory cimport Block

cdef enum:
    # Then the diagonals: each lies clockwise of (its number - 4). `direction ^ 2` is the opposite.
    EAST, SOUTH, WEST, NORTH, SOUTH_EAST, SOUTH_WEST, NORTH_WEST, NORTH_EAST

cdef enum:
    NO_CELL = -1


@cython.final
cdef class NavGrid:
    # The cells of a grid, inside a blocked border so that no loop needs to check its edges.
    # Hexagons are in axial coordinates: their neighbours lack SOUTH_EAST and NORTH_WEST.
    cdef readonly int width, height
    cdef readonly bint hexagonal
    cdef int stride, size
    cdef int[8] steps          # what each direction adds to a cell's number
    cdef uint8_t* open
    cdef double* costs         # of entering each cell; NULL while all are 1
    cdef double cheapest       # no cost is below it
    cdef readonly uint64_t version  # changes with every edit
    cdef int* edits            # a ring of the cells that changed, by the version before each
    cdef uint64_t edit_mask
    cdef uint32_t* areas       # equal for cells that can reach each other
    cdef uint32_t area_count   # 0 while `areas` is out of date; 2 if there is only one
    cdef uint64_t* stops[4]    # bits, for each straight direction: a jump must stop here
    cdef int[2] words          # in a row of stops, and in a column
    cdef Block memory, cost_memory

    # The number of the cell at (x, y), or an IndexError.
    cdef int cell_at(self, int x, int y) except -1
    # Brings `areas` up to date.
    cdef int find_areas(self) except -1
    # Whether there is any way from one cell to the other.
    cdef bint connects(self, int start, int goal) except -1
    # Sets a block of cells, whose rows are `pitch` apart, to 0 or 1. Other values change nothing.
    cdef void put_cells(
        self, int first, int width, int height, const uint8_t* values, Py_ssize_t pitch
    ) noexcept nogil
    # Sets the cost of one cell. It leaves `cheapest` to the caller.
    cdef int put_cost(self, int cell, double cost) except -1


cdef inline int x_step(int direction) noexcept nogil:
    # From a table of two bits for each direction.
    return (0x8246 >> 2 * direction & 3) - 1


cdef inline int y_step(int direction) noexcept nogil:
    # As `x_step`, for the change in y.
    return (0x0A19 >> 2 * direction & 3) - 1


cdef inline bint can_step(NavGrid grid, int cell, int direction) noexcept nogil:
    # A diagonal step needs both cells beside it, so that it cuts no corner.
    if not grid.open[cell + grid.steps[direction]]:
        return False
    if direction < 4 or grid.hexagonal:
        return direction < 4 or direction & 1
    return (
        grid.open[cell + grid.steps[direction - 4]]
        and grid.open[cell + grid.steps[(direction - 3) & 3]]
    )


cdef inline int next_around(NavGrid grid, int direction) noexcept nogil:
    # The next direction clockwise, from a table of four bits for each.
    return (0x00207351 if grid.hexagonal else 0x03217654) >> 4 * direction & 7


cdef inline double cost_of(NavGrid grid, int cell) noexcept nogil:
    # The cost of entering a cell.
    return 1 if grid.costs == NULL else grid.costs[cell]


cdef inline double step_length(int direction, bint hexagonal) noexcept nogil:
    # In cells: 1, or the root of 2 for a diagonal.
    return 1 if direction < 4 or hexagonal else 1.4142135623730951


cdef inline bint is_logged(NavGrid grid, uint64_t version) noexcept nogil:
    # Whether `edited_cell` knows every edit since that version.
    return grid.version - version <= grid.edit_mask


cdef inline int edited_cell(NavGrid grid, uint64_t version) noexcept nogil:
    # The cell whose change ended that version.
    return grid.edits[version & grid.edit_mask]
