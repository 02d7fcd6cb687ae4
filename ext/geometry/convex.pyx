"""The exact distance between convex shapes, by separating axes.

The side that shows the widest gap is next to the nearest point, so only its ends need a look.
"""

from libc.math cimport sqrt


cdef inline bint between_corners(
    const Convex* convex, int corner, double x, double y, DistanceResult* gap
) noexcept nogil:
    # False, with nothing changed, if the point is too near to the corner to give a direction.
    x, y = x - convex.x[corner], y - convex.y[corner]
    cdef double distance = sqrt(x * x + y * y)
    if not distance > 1e-12:
        return False
    gap.distance, gap.side = distance, BETWEEN_CORNERS
    gap.normal_x, gap.normal_y = x / distance, y / distance
    gap.x, gap.y = convex.x[corner], convex.y[corner]
    return True


cdef inline void over_side(
    const Convex* convex, int side, double height, double x, double y, DistanceResult* gap
) noexcept nogil:
    gap.distance, gap.side = height, side
    gap.normal_x, gap.normal_y = convex.normal_x[side], convex.normal_y[side]
    gap.x, gap.y = x - gap.normal_x * height, y - gap.normal_y * height


cdef inline int end_passed(const Convex* convex, int side, double x, double y) noexcept nogil:
    # The end of a side that a point lies beyond, or -1.
    cdef int end = next_corner(convex, side)
    cdef double along = distance_along_side(convex, side, x, y)
    if along < 0:
        return side
    return end if along > distance_along_side(convex, side, convex.x[end], convex.y[end]) else -1


cdef inline void add_radii(double first, double second, DistanceResult* gap) noexcept nogil:
    gap.distance -= first + second
    gap.x += gap.normal_x * first
    gap.y += gap.normal_y * first


cdef inline void reverse(DistanceResult* gap) noexcept nogil:
    gap.x += gap.normal_x * gap.distance
    gap.y += gap.normal_y * gap.distance
    gap.normal_x, gap.normal_y = 0 - gap.normal_x, 0 - gap.normal_y
    if gap.side != BETWEEN_CORNERS:
        gap.side += OF_SECOND


cdef void point_distance(
    const Convex* convex, double x, double y, DistanceResult* gap
) noexcept nogil:
    cdef double height, best = distance_from_side(convex, 0, x, y)
    cdef int i, side = 0, corner = 0
    for i in range(1, convex.count):
        height = distance_from_side(convex, i, x, y)
        side = i if height > best else side
        best = height if height > best else best
    over_side(convex, side, best, x, y, gap)
    if convex.count == 1:
        gap.side = BETWEEN_CORNERS
    else:
        corner = end_passed(convex, side, x, y) if best > 0 else -1
    if corner >= 0:
        between_corners(convex, corner, x, y, gap)
    add_radii(convex.radius, 0, gap)


cdef inline double max_separation(const Convex* a, const Convex* b, int* side) noexcept nogil:
    cdef double least, best = -1e300
    cdef int i, j
    side[0] = 0
    for i in range(a.count):
        least = distance_from_side(a, i, b.x[0], b.y[0])
        for j in range(1, b.count):
            least = min(distance_from_side(a, i, b.x[j], b.y[j]), least)
        side[0] = i if least > best else side[0]
        best = least if least > best else best
    return best


cdef void gap_from_side(
    const Convex* a, int side, double height, const Convex* b, DistanceResult* gap
) noexcept nogil:
    cdef int facing = side_facing(b, -a.normal_x[side], -a.normal_y[side])
    cdef int low = facing, other = next_corner(b, facing)
    cdef double other_height = distance_from_side(a, side, b.x[other], b.y[other])
    if other_height < distance_from_side(a, side, b.x[low], b.y[low]):
        low = other
    over_side(a, side, height, b.x[low], b.y[low], gap)
    cdef int end = end_passed(a, side, b.x[low], b.y[low])
    if end >= 0:
        gap.x, gap.y = a.x[end], a.y[end]
        other = end_passed(b, facing, a.x[end], a.y[end])
        if height > 0 and other >= 0 and end_passed(a, side, b.x[other], b.y[other]) == end:
            between_corners(a, end, b.x[other], b.y[other], gap)
    add_radii(a.radius, b.radius, gap)


cdef void convex_distance(const Convex* a, const Convex* b, DistanceResult* gap) noexcept nogil:
    cdef double from_a, from_b
    cdef int side_a, side_b
    if b.count == 1:
        point_distance(a, b.x[0], b.y[0], gap)
        gap.distance -= b.radius
    elif a.count == 1:
        point_distance(b, a.x[0], a.y[0], gap)
        gap.distance -= a.radius
        reverse(gap)
    else:
        from_a, from_b = max_separation(a, b, &side_a), max_separation(b, a, &side_b)
        if from_b > from_a + 1e-9:
            gap_from_side(b, side_b, from_b, a, gap)
            reverse(gap)
        else:
            gap_from_side(a, side_a, from_a, b, gap)
