"""Sorts points along a Hilbert curve, in linear time.

The curve goes through a grid with about a cell for each point. A cell with a crowd in it is
sorted again on a grid of its own, so neither a cluster nor a far stray spoils the order.
"""

from libc.stdint cimport uint16_t, uint32_t
from libc.string cimport memset

from glengine._ext.core.memory cimport Block

cdef enum:
    MAX_BITS = 10  # of a grid's side
    CROWD = 8      # points in a cell, which are left in any order
    MAX_DEPTH = 6  # grids within grids
    LAST_IN_CELL = 1 << 30

# By a square's orientation and four bits each of x and y: eight bits of the distance along the
# curve, above the orientation of that part of the square.
cdef uint16_t[4][256] steps


cdef void fill_steps() noexcept:
    # An orientation has 1 if the square is mirrored about its diagonal, and 2 if turned half round.
    cdef int start, cell, bit, x, y, orientation, distance
    for start in range(4):
        for cell in range(256):
            orientation, distance = start, 0
            for bit in range(3, -1, -1):
                x = (cell >> 4 >> bit & 1) ^ orientation >> 1
                y = (cell >> bit & 1) ^ orientation >> 1
                if orientation & 1:
                    x, y = y, x
                distance = distance << 2 | (3 * x) ^ y
                if y == 0:
                    orientation ^= 1 + 2 * x
            steps[start][cell] = distance << 2 | orientation


fill_steps()


cdef inline uint32_t cell_of(float cells) noexcept nogil:
    cdef float most = 4096, least = 0
    cells = cells if cells > least else least  # which a NaN is not
    return <int>(cells if cells < most else most)


cdef inline uint32_t distance_along(uint32_t x, uint32_t y) noexcept nogil:
    # For coordinates of twelve bits.
    cdef uint32_t high = steps[0][x >> 4 & 0xF0 | y >> 8]
    cdef uint32_t middle = steps[high & 3][x & 0xF0 | y >> 4 & 15]
    cdef uint32_t low = steps[middle & 3][x << 4 & 0xF0 | y & 15]
    return high >> 2 << 16 | middle >> 2 << 8 | low >> 2


cdef void sort_on_grid(
    const float* points, uint32_t* order, int count, uint32_t* spare, int depth
) noexcept nogil:
    cdef float left = points[2 * order[0]], top = points[2 * order[0] + 1]
    cdef float right = left, bottom = top, x, y
    cdef int i, first = 0, bits = 2
    for i in range(1, count):
        x, y = points[2 * order[i]], points[2 * order[i] + 1]
        left, right, top, bottom = min(x, left), max(x, right), min(y, top), max(y, bottom)
    cdef float side = max(right - left, bottom - top)
    if not 1e-20 < side < 1e30:
        return
    while bits < MAX_BITS and 2 << 2 * bits < count:
        bits += 1
    cdef float scale = ((1 << bits) - 0.01) / side
    cdef uint32_t* keys = spare
    cdef uint32_t* given = spare + count
    cdef uint32_t* ends = given + count
    cdef uint32_t total = 0, most = 0, mask = (1 << bits) - 1
    memset(ends, 0, sizeof(uint32_t) << 2 * bits)
    for i in range(count):
        given[i] = order[i]
        x, y = (points[2 * given[i]] - left) * scale, (points[2 * given[i] + 1] - top) * scale
        keys[i] = distance_along(cell_of(x) & mask, cell_of(y) & mask)
        ends[keys[i]] += 1
    for i in range(1 << 2 * bits):
        most = max(ends[i], most)
        total, ends[i] = total + ends[i], total
    for i in range(count):
        order[ends[keys[i]]] = given[i]
        ends[keys[i]] += 1
    if most <= CROWD or depth == MAX_DEPTH:
        return
    # The crowds are noted in `order`'s own top bits, since sorting one overwrites `ends`.
    for i in range(1 << 2 * bits):
        if ends[i] and ends[i] != (ends[i - 1] if i else 0):
            order[ends[i] - 1] |= LAST_IN_CELL
    for i in range(count):
        if order[i] & LAST_IN_CELL:
            order[i] ^= LAST_IN_CELL
            if i - first >= CROWD:
                sort_on_grid(points, order + first, i + 1 - first, spare, depth + 1)
            first = i + 1


cdef void hilbert_sort(const float* points, uint32_t* order, int count, void* spare) noexcept nogil:
    if count > 4:
        sort_on_grid(points, order, count, <uint32_t*>spare, 0)


def order_of(points):
    """The indices of a list of (x, y), as they are sorted."""
    cdef Py_ssize_t i, count = len(points)
    cdef Block memory = Block(3 * count * sizeof(float) + spare_for(count))
    cdef float* pairs = <float*>memory.data
    cdef uint32_t* order = <uint32_t*>(pairs + 2 * count)
    for i in range(count):
        pairs[2 * i], pairs[2 * i + 1] = points[i]
        order[i] = i
    hilbert_sort(pairs, order, count, order + count)
    return [order[i] for i in range(count)]
