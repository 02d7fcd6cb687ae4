"""The exact distance between convex pieces, by separating axes.

The side that shows the widest gap is next to the nearest point, so only its ends need a look.
"""

from libc.math cimport sqrt


cdef inline bint between_corners(
    const Piece* piece, int corner, double x, double y, Gap* gap
) noexcept nogil:
    # False, with nothing changed, if the point is too near to the corner to give a direction.
    x, y = x - piece.x[corner], y - piece.y[corner]
    cdef double distance = sqrt(x * x + y * y)
    if not distance > 1e-12:
        return False
    gap.distance, gap.side = distance, BETWEEN_CORNERS
    gap.normal_x, gap.normal_y = x / distance, y / distance
    gap.x, gap.y = piece.x[corner], piece.y[corner]
    return True


cdef inline void over_side(
    const Piece* piece, int side, double height, double x, double y, Gap* gap
) noexcept nogil:
    gap.distance, gap.side = height, side
    gap.normal_x, gap.normal_y = piece.normal_x[side], piece.normal_y[side]
    gap.x, gap.y = x - gap.normal_x * height, y - gap.normal_y * height


cdef inline int end_passed(const Piece* piece, int side, double x, double y) noexcept nogil:
    # The end of a side that a point lies beyond, or -1.
    cdef int end = after(piece, side)
    cdef double along = way_along(piece, side, x, y)
    if along < 0:
        return side
    return end if along > way_along(piece, side, piece.x[end], piece.y[end]) else -1


cdef inline void add_radii(double first, double second, Gap* gap) noexcept nogil:
    gap.distance -= first + second
    gap.x += gap.normal_x * first
    gap.y += gap.normal_y * first


cdef inline void reverse(Gap* gap) noexcept nogil:
    gap.x += gap.normal_x * gap.distance
    gap.y += gap.normal_y * gap.distance
    gap.normal_x, gap.normal_y = 0 - gap.normal_x, 0 - gap.normal_y
    if gap.side != BETWEEN_CORNERS:
        gap.side += OF_SECOND


cdef void gap_to_point(const Piece* piece, double x, double y, Gap* gap) noexcept nogil:
    cdef double height, best = height_over(piece, 0, x, y)
    cdef int i, side = 0, corner = 0
    for i in range(1, piece.count):
        height = height_over(piece, i, x, y)
        side = i if height > best else side
        best = height if height > best else best
    over_side(piece, side, best, x, y, gap)
    if piece.count == 1:
        gap.side = BETWEEN_CORNERS
    else:
        corner = end_passed(piece, side, x, y) if best > 0 else -1
    if corner >= 0:
        between_corners(piece, corner, x, y, gap)
    add_radii(piece.radius, 0, gap)


cdef inline double widest_side(const Piece* a, const Piece* b, int* side) noexcept nogil:
    cdef double least, best = -1e300
    cdef int i, j
    side[0] = 0
    for i in range(a.count):
        least = height_over(a, i, b.x[0], b.y[0])
        for j in range(1, b.count):
            least = min(height_over(a, i, b.x[j], b.y[j]), least)
        side[0] = i if least > best else side[0]
        best = least if least > best else best
    return best


cdef void gap_from_side(
    const Piece* a, int side, double height, const Piece* b, Gap* gap
) noexcept nogil:
    cdef int facing = side_facing(b, -a.normal_x[side], -a.normal_y[side])
    cdef int low = facing, other = after(b, facing)
    if height_over(a, side, b.x[other], b.y[other]) < height_over(a, side, b.x[low], b.y[low]):
        low = other
    over_side(a, side, height, b.x[low], b.y[low], gap)
    cdef int end = end_passed(a, side, b.x[low], b.y[low])
    if end >= 0:
        gap.x, gap.y = a.x[end], a.y[end]
        other = end_passed(b, facing, a.x[end], a.y[end])
        if height > 0 and other >= 0 and end_passed(a, side, b.x[other], b.y[other]) == end:
            between_corners(a, end, b.x[other], b.y[other], gap)
    add_radii(a.radius, b.radius, gap)


cdef void gap_between(const Piece* a, const Piece* b, Gap* gap) noexcept nogil:
    cdef double from_a, from_b
    cdef int side_a, side_b
    if b.count == 1:
        gap_to_point(a, b.x[0], b.y[0], gap)
        gap.distance -= b.radius
    elif a.count == 1:
        gap_to_point(b, a.x[0], a.y[0], gap)
        gap.distance -= a.radius
        reverse(gap)
    else:
        from_a, from_b = widest_side(a, b, &side_a), widest_side(b, a, &side_b)
        if from_b > from_a + 1e-9:
            gap_from_side(b, side_b, from_b, a, gap)
            reverse(gap)
        else:
            gap_from_side(a, side_a, from_a, b, gap)
