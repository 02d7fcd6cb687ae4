from libc.math cimport fabs

cdef enum:
    # Of one convex polygon.
    MAX_CORNERS = 8


cdef struct Convex:
    # Everything within `radius` of a convex core. Corners run clockwise on the screen, and side i
    # goes from corner i to the next. A circle has one corner. A segment has four, two at each
    # end, so that it has a normal along itself too.
    int count
    int seams  # a bit for each side that lies inside the polygon that this was cut from
    double radius
    double[8] x, y, normal_x, normal_y


cdef struct Transform:
    # A position and a rotation.
    double x, y, cosine, sine


cdef struct AABB:
    # An axis-aligned bounding box.
    double left, top, right, bottom


cdef struct DistanceResult:
    # The shortest way from one convex shape to another. Negative: the shortest way out.
    double distance
    double normal_x, normal_y  # from the first to the second
    double x, y                # on the surface of the first
    int side                   # the side whose normal it is, or BETWEEN_CORNERS

cdef enum:
    # Special values of a DistanceResult's `side`.
    BETWEEN_CORNERS = -1
    OF_SECOND = 8  # added to a side of the second shape


# The signed distance from a shape to a point.
cdef void point_distance(
    const Convex* convex, double x, double y, DistanceResult* gap
) noexcept nogil
# The signed distance between two shapes.
cdef void convex_distance(const Convex* a, const Convex* b, DistanceResult* gap) noexcept nogil


cdef inline double positive(double value) noexcept nogil:
    # max(value, 0), which a compiler would make a branch that cannot be predicted.
    return (value + fabs(value)) / 2


cdef inline int next_corner(const Convex* convex, int corner) noexcept nogil:
    # Clockwise, wrapping round.
    return corner + 1 if corner + 1 < convex.count else 0


cdef inline bint is_segment(const Convex* convex) noexcept nogil:
    # Whether its core is a line segment, as a capsule's is.
    return convex.count == 4 and convex.x[1] == convex.x[2] and convex.y[1] == convex.y[2]


cdef inline double distance_from_side(
    const Convex* convex, int side, double x, double y
) noexcept nogil:
    # How far a point is in front of a side of the core.
    return (
        convex.normal_x[side] * (x - convex.x[side]) + convex.normal_y[side] * (y - convex.y[side])
    )


cdef inline double distance_along_side(
    const Convex* convex, int side, double x, double y
) noexcept nogil:
    # How far a point is along a side, from its start.
    return (
        convex.normal_x[side] * (y - convex.y[side]) - convex.normal_y[side] * (x - convex.x[side])
    )


cdef inline int side_facing(const Convex* convex, double x, double y) noexcept nogil:
    # The side whose normal is nearest to a direction.
    cdef double facing, best = convex.normal_x[0] * x + convex.normal_y[0] * y
    cdef int side, found = 0
    for side in range(1, convex.count):
        facing = convex.normal_x[side] * x + convex.normal_y[side] * y
        found = side if facing > best else found
        best = facing if facing > best else best
    return found


cdef inline double support(const Convex* convex, double x, double y) noexcept nogil:
    # The greatest dot product of a unit vector with any point of the shape.
    cdef double most = convex.x[0] * x + convex.y[0] * y
    cdef int i
    for i in range(1, convex.count):
        most = max(convex.x[i] * x + convex.y[i] * y, most)
    return most + convex.radius


cdef inline void mean_corner(const Convex* convex, double* x, double* y) noexcept nogil:
    # The average of its corners, which lies inside it.
    cdef int i
    x[0] = y[0] = 0
    for i in range(convex.count):
        x[0] += convex.x[i] / convex.count
        y[0] += convex.y[i] / convex.count


cdef inline void make_circle(double x, double y, double radius, Convex* out) noexcept nogil:
    # A circle about (x, y).
    out.count, out.seams, out.radius, out.x[0], out.y[0] = 1, 0, radius, x, y
    out.normal_x[0], out.normal_y[0] = 1, 0


cdef inline void make_box(Transform at, double half_x, double half_y, Convex* out) noexcept nogil:
    # A box with those half sizes.
    cdef double ux = at.cosine * half_x, uy = at.sine * half_x
    cdef double vx = -at.sine * half_y, vy = at.cosine * half_y
    out.count, out.seams, out.radius = 4, 0, 0
    out.x[0], out.y[0] = at.x - ux - vx, at.y - uy - vy
    out.x[1], out.y[1] = at.x + ux - vx, at.y + uy - vy
    out.x[2], out.y[2] = at.x + ux + vx, at.y + uy + vy
    out.x[3], out.y[3] = at.x - ux + vx, at.y - uy + vy
    out.normal_x[0], out.normal_y[0] = at.sine, 0 - at.cosine
    out.normal_x[1], out.normal_y[1] = at.cosine, at.sine
    out.normal_x[2], out.normal_y[2] = 0 - at.sine, at.cosine
    out.normal_x[3], out.normal_y[3] = 0 - at.cosine, 0 - at.sine


cdef inline void transform_convex(const Convex* convex, Transform at, Convex* out) noexcept nogil:
    # Rotates a shape about the origin, then moves it. `out` may be `convex`.
    cdef double x, y
    cdef int i
    out.count, out.seams, out.radius = convex.count, convex.seams, convex.radius
    for i in range(convex.count):
        x, y = convex.x[i], convex.y[i]
        out.x[i] = at.x + (x * at.cosine - y * at.sine)
        out.y[i] = at.y + (x * at.sine + y * at.cosine)
        x, y = convex.normal_x[i], convex.normal_y[i]
        out.normal_x[i], out.normal_y[i] = x * at.cosine - y * at.sine, x * at.sine + y * at.cosine


cdef inline void translate_convex(
    const Convex* convex, double x, double y, Convex* out
) noexcept nogil:
    # Moves a shape by (x, y). `out` may be `convex`.
    cdef int i
    out.count, out.seams, out.radius = convex.count, convex.seams, convex.radius
    for i in range(convex.count):
        out.x[i], out.y[i] = convex.x[i] + x, convex.y[i] + y
        out.normal_x[i], out.normal_y[i] = convex.normal_x[i], convex.normal_y[i]


cdef inline AABB convex_aabb(const Convex* convex) noexcept nogil:
    # The smallest AABB that holds it.
    cdef AABB out = AABB(convex.x[0], convex.y[0], convex.x[0], convex.y[0])
    cdef int i
    for i in range(1, convex.count):
        out = aabb_union(out, AABB(convex.x[i], convex.y[i], convex.x[i], convex.y[i]))
    return inflated(out, convex.radius)


cdef inline AABB aabb_union(AABB a, AABB b) noexcept nogil:
    # The smallest AABB that holds both.
    return AABB(
        min(a.left, b.left), min(a.top, b.top), max(a.right, b.right), max(a.bottom, b.bottom)
    )


cdef inline AABB inflated(AABB a, double by) noexcept nogil:
    # With a margin on every side.
    return AABB(a.left - by, a.top - by, a.right + by, a.bottom + by)


cdef inline AABB translated(AABB a, double x, double y) noexcept nogil:
    # Moved by (x, y).
    return AABB(a.left + x, a.top + y, a.right + x, a.bottom + y)


cdef inline AABB swept(AABB a, double x, double y) noexcept nogil:
    # Around all that it covers as it moves by (x, y).
    return AABB(
        a.left - positive(-x), a.top - positive(-y), a.right + positive(x), a.bottom + positive(y)
    )


cdef inline bint aabbs_overlap(const AABB* a, const AABB* b) noexcept nogil:
    # Also true if they only touch.
    return (a.left <= b.right) & (b.left <= a.right) & (a.top <= b.bottom) & (b.top <= a.bottom)


cdef inline AABB aabb_in_frame(AABB a, Transform at) noexcept nogil:
    # An AABB around `a`, in the frame of a transform.
    cdef double x = (a.left + a.right) / 2 - at.x, y = (a.top + a.bottom) / 2 - at.y
    cdef double half_x = (a.right - a.left) / 2, half_y = (a.bottom - a.top) / 2
    x, y = x * at.cosine + y * at.sine, y * at.cosine - x * at.sine
    half_x, half_y = (
        fabs(at.cosine) * half_x + fabs(at.sine) * half_y,
        fabs(at.sine) * half_x + fabs(at.cosine) * half_y,
    )
    return inflated(AABB(x - half_x, y - half_y, x + half_x, y + half_y), 1e-6)


cdef inline bint clip_slab(
    double low, double high, double speed, double* first, double* last
) noexcept nogil:
    # Narrows [first, last] to the times at which speed * time is within [low, high].
    if speed == 0:
        return low <= 0 <= high
    first[0] = max(min(low / speed, high / speed), first[0])
    last[0] = min(max(low / speed, high / speed), last[0])
    return first[0] <= last[0]


cdef inline bint sweep_aabbs(
    const AABB* mover, double x, double y, const AABB* other, double* first, double* last
) noexcept nogil:
    # Narrows [first, last] to the part of a move by (x, y) during which two AABBs overlap.
    return (
        clip_slab(other.left - mover.right, other.right - mover.left, x, first, last)
        and clip_slab(other.top - mover.bottom, other.bottom - mover.top, y, first, last)
    )
