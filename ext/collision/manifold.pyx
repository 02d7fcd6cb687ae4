"""Points of contact: the facing side of one shape, clipped to a side of the other."""

from libc.math cimport copysign, fabs

from glengine._ext.geometry.convex cimport (
    BETWEEN_CORNERS,
    OF_SECOND,
    Convex,
    DistanceResult,
    Transform,
    distance_along_side,
    distance_from_side,
    next_corner,
    side_facing,
)


cdef inline bint clip(
    double x, double y, double length, double start, double start_height, double end,
    double end_height, double skin, Manifold* out,
) noexcept nogil:
    # The side runs for `length` from (x, y), and its normal is in `out`. The edge to clip is given
    # by how far along and how high its ends are.
    cdef double slope = (end_height - start_height) / (end - start) if end - start > 1e-9 else 0
    if end < 0 or start > length:
        return False
    start_height += slope * (max(start, 0) - start)
    end_height += slope * (min(end, length) - end)
    start, end = max(start, 0), min(end, length)
    if end - start < 1e-3:
        start_height, end_height = min(start_height, end_height), skin
    cdef int count = start_height < skin
    out.x[0], out.y[0] = x - out.normal_y * start, y + out.normal_x * start
    out.separation[0] = start_height
    out.x[count], out.y[count] = x - out.normal_y * end, y + out.normal_x * end
    out.separation[count] = end_height
    out.count = count + (end_height < skin)
    return out.count > 0


cdef bint clip_to_side(
    const Convex* a, int side, const Convex* b, double skin, Manifold* out
) noexcept nogil:
    out.normal_x, out.normal_y = a.normal_x[side], a.normal_y[side]
    cdef int end = side_facing(b, -out.normal_x, -out.normal_y), start = next_corner(b, end)
    cdef int corner = next_corner(a, side)
    cdef double radii = a.radius + b.radius
    return clip(
        a.x[side] + out.normal_x * a.radius, a.y[side] + out.normal_y * a.radius,
        distance_along_side(a, side, a.x[corner], a.y[corner]),
        distance_along_side(a, side, b.x[start], b.y[start]),
        distance_from_side(a, side, b.x[start], b.y[start]) - radii,
        distance_along_side(a, side, b.x[end], b.y[end]),
        distance_from_side(a, side, b.x[end], b.y[end]) - radii,
        skin, out,
    )


cdef bint manifold_of(
    const Convex* a, const Convex* b, const DistanceResult* gap, double skin, Manifold* out
) noexcept nogil:
    if not gap.distance < skin:
        return False
    if gap.side != BETWEEN_CORNERS and a.count > 1 and b.count > 1:
        if gap.side < OF_SECOND:
            if clip_to_side(a, gap.side, b, skin, out):
                return True
        elif clip_to_side(b, gap.side - OF_SECOND, a, skin, out):
            reverse_manifold(out)
            return True
    one_point(gap.normal_x, gap.normal_y, gap.x, gap.y, gap.distance, out)
    return True


cdef bint manifold_of_boxes(
    Transform a, double a_x, double a_y, Transform b, double b_x, double b_y, double skin,
    Manifold* out,
) noexcept nogil:
    cdef double dx = b.x - a.x, dy = b.y - a.y
    cdef double cosine = fabs(a.cosine * b.cosine + a.sine * b.sine)
    cdef double sine = fabs(a.cosine * b.sine - a.sine * b.cosine)
    cdef double a_across = fabs(dx * a.cosine + dy * a.sine) - (a_x + b_x * cosine + b_y * sine)
    cdef double a_down = fabs(dy * a.cosine - dx * a.sine) - (a_y + b_x * sine + b_y * cosine)
    cdef double b_across = fabs(dx * b.cosine + dy * b.sine) - (b_x + a_x * cosine + a_y * sine)
    cdef double b_down = fabs(dy * b.cosine - dx * b.sine) - (b_y + a_x * sine + a_y * cosine)
    cdef double from_a = max(a_across, a_down), from_b = max(b_across, b_down)
    if not max(from_a, from_b) < skin:
        return False
    if from_b <= from_a + 1e-3:  # a little favour, so that a resting pair keeps its normal
        return clip_boxes(a, a_x, a_y, a_across > a_down, b, b_x, b_y, skin, out)
    if not clip_boxes(b, b_x, b_y, b_across > b_down, a, a_x, a_y, skin, out):
        return False
    reverse_manifold(out)
    return True


cdef inline bint clip_boxes(
    Transform a, double a_x, double a_y, bint across, Transform b, double b_x, double b_y,
    double skin, Manifold* out,
) noexcept nogil:
    cdef double dx = b.x - a.x, dy = b.y - a.y
    cdef double nx = a.cosine if across else -a.sine, ny = a.sine if across else a.cosine
    cdef double depth = a_x if across else a_y, half = a_y if across else a_x
    cdef double sign = copysign(1, dx * nx + dy * ny)
    nx, ny = nx * sign + 0.0, ny * sign + 0.0
    out.normal_x, out.normal_y = nx, ny
    # The axis of `b` that is nearest to the normal, as (up, along) that side of `a`.
    cdef double up = b.cosine * nx + b.sine * ny, along = b.sine * nx - b.cosine * ny
    cdef bint turned = fabs(along) > fabs(up)
    cdef double b_depth = b_y if turned else b_x, b_half = b_x if turned else b_y
    up, along = -along if turned else up, up if turned else along
    up, along = fabs(up), along * copysign(1, up)
    cdef double height = dx * nx + dy * ny - depth - up * b_depth
    cdef double middle = dy * nx - dx * ny + half - along * b_depth
    return clip(
        a.x + nx * depth + ny * half, a.y + ny * depth - nx * half, 2 * half,
        middle - up * b_half, height + along * b_half,
        middle + up * b_half, height - along * b_half, skin, out,
    )
