"""Sorts points along a Hilbert curve, in linear time.

The curve goes through a grid with about two cells for each point. A cell with a crowd in it is
sorted again on a grid of its own, so neither a cluster nor a far stray spoils the order.
"""

from libc.stdint cimport uint16_t, uint32_t
from libc.string cimport memset

from glengine._ext.core.memory cimport Block

cdef enum:
    MAX_BITS = 11  # of a grid's side
    CROWD = 8      # points in a cell, which are left in any order
    MAX_DEPTH = 6  # grids within grids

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


cdef inline uint32_t distance_along(uint32_t x, uint32_t y) noexcept nogil:
    # For coordinates of twelve bits.
    cdef uint32_t high = steps[0][x >> 4 & 0xF0 | y >> 8]
    cdef uint32_t middle = steps[high & 3][x & 0xF0 | y >> 4 & 15]
    cdef uint32_t low = steps[middle & 3][x << 4 & 0xF0 | y & 15]
    return high >> 2 << 16 | middle >> 2 << 8 | low >> 2


cdef void sort_by_digit(
    const Point* source, Point* target, int count, int shift, int bits
) noexcept nogil:
    cdef uint32_t[1 << MAX_BITS] starts
    cdef uint32_t digit, total = 0, mask = (1 << bits) - 1
    cdef int i
    memset(starts, 0, sizeof(uint32_t) << bits)
    for i in range(count):
        starts[source[i].key >> shift & mask] += 1
    for i in range(1 << bits):
        total, starts[i] = total + starts[i], total
    for i in range(count):
        digit = source[i].key >> shift & mask
        target[starts[digit]] = source[i]
        starts[digit] += 1


cdef void sort_on_grid(Point* points, Point* spare, int count, int depth) noexcept nogil:
    cdef float left = points[0].x, top = points[0].y, right = left, bottom = top
    cdef int i, first = 0, bits = 2
    for i in range(1, count):
        left, right = min(points[i].x, left), max(points[i].x, right)
        top, bottom = min(points[i].y, top), max(points[i].y, bottom)
    cdef double side = max(<double>right - left, <double>bottom - top)
    if not 0 < side < 1e300:
        return
    while bits < MAX_BITS and 1 << 2 * bits < 2 * count:
        bits += 1
    cdef double scale = ((1 << bits) - 0.01) / side, x, y
    for i in range(count):
        x, y = (<double>points[i].x - left) * scale, (<double>points[i].y - top) * scale
        points[i].key = distance_along(<int>x if x > 0 else 0, <int>y if y > 0 else 0)  # or NaN
    sort_by_digit(points, spare, count, 0, bits)
    sort_by_digit(spare, points, count, bits, bits)
    while depth < MAX_DEPTH and first + CROWD < count:
        i = first + 1
        if points[first + CROWD].key == points[first].key:
            while i < count and points[i].key == points[first].key:
                i += 1
            sort_on_grid(points + first, spare, i - first, depth + 1)
        first = i


cdef void hilbert_sort(Point* points, Point* spare, int count) noexcept nogil:
    if count > 4:
        sort_on_grid(points, spare, count, 0)


def order_of(points):
    """The indices of a list of (x, y), as they are sorted."""
    cdef Py_ssize_t i, count = len(points)
    cdef Block memory = Block(2 * count * sizeof(Point))
    cdef Point* items = <Point*>memory.data
    for i in range(count):
        items[i].x, items[i].y = points[i]
        items[i].index = i
    hilbert_sort(items, items + count, count)
    return [items[i].index for i in range(count)]
