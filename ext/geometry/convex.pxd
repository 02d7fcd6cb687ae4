from libc.math cimport fabs

cdef enum:
    MOST_CORNERS = 8


cdef struct Piece:
    # Everything within `radius` of a convex core. Corners run clockwise on the screen, and side i
    # goes from corner i to the next. A circle has one corner. A segment has four, two at each
    # end, so that it has a normal along itself too.
    int count
    int seams  # a bit for each side that lies inside the polygon that this was cut from
    double radius
    double[8] x, y, normal_x, normal_y


cdef struct Pose:
    double x, y, cosine, sine


cdef struct Extent:
    double left, top, right, bottom


cdef struct Gap:
    # The shortest way from one piece to another. Negative: the shortest way out.
    double distance
    double normal_x, normal_y  # from the first to the second
    double x, y                # on the surface of the first
    int side                   # the side whose normal it is, or BETWEEN_CORNERS

cdef enum:
    BETWEEN_CORNERS = -1
    OF_SECOND = 8  # added to a side of the second piece


cdef void gap_to_point(const Piece* piece, double x, double y, Gap* gap) noexcept nogil
cdef void gap_between(const Piece* a, const Piece* b, Gap* gap) noexcept nogil


cdef inline double positive(double value) noexcept nogil:
    # max(value, 0), which a compiler would make a branch that cannot be predicted.
    return (value + fabs(value)) / 2


cdef inline int after(const Piece* piece, int corner) noexcept nogil:
    return corner + 1 if corner + 1 < piece.count else 0


cdef inline bint is_segment(const Piece* piece) noexcept nogil:
    return piece.count == 4 and piece.x[1] == piece.x[2] and piece.y[1] == piece.y[2]


cdef inline double height_over(const Piece* piece, int side, double x, double y) noexcept nogil:
    # How far a point is in front of a side of the core.
    return piece.normal_x[side] * (x - piece.x[side]) + piece.normal_y[side] * (y - piece.y[side])


cdef inline double way_along(const Piece* piece, int side, double x, double y) noexcept nogil:
    # How far a point is along a side, from its start.
    return piece.normal_x[side] * (y - piece.y[side]) - piece.normal_y[side] * (x - piece.x[side])


cdef inline int side_facing(const Piece* piece, double x, double y) noexcept nogil:
    # The side whose normal is nearest to a direction.
    cdef double facing, best = piece.normal_x[0] * x + piece.normal_y[0] * y
    cdef int side, found = 0
    for side in range(1, piece.count):
        facing = piece.normal_x[side] * x + piece.normal_y[side] * y
        found = side if facing > best else found
        best = facing if facing > best else best
    return found


cdef inline double furthest_along(const Piece* piece, double x, double y) noexcept nogil:
    # The greatest dot product of a unit vector with any point of the piece.
    cdef double most = piece.x[0] * x + piece.y[0] * y
    cdef int i
    for i in range(1, piece.count):
        most = max(piece.x[i] * x + piece.y[i] * y, most)
    return most + piece.radius


cdef inline void middle_of(const Piece* piece, double* x, double* y) noexcept nogil:
    cdef int i
    x[0] = y[0] = 0
    for i in range(piece.count):
        x[0] += piece.x[i] / piece.count
        y[0] += piece.y[i] / piece.count


cdef inline void make_circle(double x, double y, double radius, Piece* out) noexcept nogil:
    out.count, out.seams, out.radius, out.x[0], out.y[0] = 1, 0, radius, x, y
    out.normal_x[0], out.normal_y[0] = 1, 0


cdef inline void make_box(Pose at, double half_x, double half_y, Piece* out) noexcept nogil:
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


cdef inline void place(const Piece* piece, Pose at, Piece* out) noexcept nogil:
    # Turns a piece about the origin, then moves it. `out` may be `piece`.
    cdef double x, y
    cdef int i
    out.count, out.seams, out.radius = piece.count, piece.seams, piece.radius
    for i in range(piece.count):
        x, y = piece.x[i], piece.y[i]
        out.x[i] = at.x + (x * at.cosine - y * at.sine)
        out.y[i] = at.y + (x * at.sine + y * at.cosine)
        x, y = piece.normal_x[i], piece.normal_y[i]
        out.normal_x[i], out.normal_y[i] = x * at.cosine - y * at.sine, x * at.sine + y * at.cosine


cdef inline void shift(const Piece* piece, double x, double y, Piece* out) noexcept nogil:
    cdef int i
    out.count, out.seams, out.radius = piece.count, piece.seams, piece.radius
    for i in range(piece.count):
        out.x[i], out.y[i] = piece.x[i] + x, piece.y[i] + y
        out.normal_x[i], out.normal_y[i] = piece.normal_x[i], piece.normal_y[i]


cdef inline Extent extent_of(const Piece* piece) noexcept nogil:
    cdef Extent out = Extent(piece.x[0], piece.y[0], piece.x[0], piece.y[0])
    cdef int i
    for i in range(1, piece.count):
        out = joined(out, Extent(piece.x[i], piece.y[i], piece.x[i], piece.y[i]))
    return grown(out, piece.radius)


cdef inline Extent joined(Extent a, Extent b) noexcept nogil:
    return Extent(
        min(a.left, b.left), min(a.top, b.top), max(a.right, b.right), max(a.bottom, b.bottom)
    )


cdef inline Extent grown(Extent a, double by) noexcept nogil:
    return Extent(a.left - by, a.top - by, a.right + by, a.bottom + by)


cdef inline Extent moved(Extent a, double x, double y) noexcept nogil:
    return Extent(a.left + x, a.top + y, a.right + x, a.bottom + y)


cdef inline Extent swept(Extent a, double x, double y) noexcept nogil:
    return Extent(
        a.left - positive(-x), a.top - positive(-y), a.right + positive(x), a.bottom + positive(y)
    )


cdef inline bint extents_meet(const Extent* a, const Extent* b) noexcept nogil:
    return (a.left <= b.right) & (b.left <= a.right) & (a.top <= b.bottom) & (b.top <= a.bottom)


cdef inline Extent seen_from(Extent a, Pose at) noexcept nogil:
    # An extent around `a`, in the frame of a pose.
    cdef double x = (a.left + a.right) / 2 - at.x, y = (a.top + a.bottom) / 2 - at.y
    cdef double half_x = (a.right - a.left) / 2, half_y = (a.bottom - a.top) / 2
    x, y = x * at.cosine + y * at.sine, y * at.cosine - x * at.sine
    half_x, half_y = (
        fabs(at.cosine) * half_x + fabs(at.sine) * half_y,
        fabs(at.sine) * half_x + fabs(at.cosine) * half_y,
    )
    return grown(Extent(x - half_x, y - half_y, x + half_x, y + half_y), 1e-6)


cdef inline bint narrow_to(
    double low, double high, double speed, double* first, double* last
) noexcept nogil:
    # Narrows [first, last] to the times at which speed * time is within [low, high].
    if speed == 0:
        return low <= 0 <= high
    first[0] = max(min(low / speed, high / speed), first[0])
    last[0] = min(max(low / speed, high / speed), last[0])
    return first[0] <= last[0]


cdef inline bint crossing(
    const Extent* mover, double x, double y, const Extent* other, double* first, double* last
) noexcept nogil:
    # Narrows [first, last] to the part of a move by (x, y) during which two extents meet.
    return (
        narrow_to(other.left - mover.right, other.right - mover.left, x, first, last)
        and narrow_to(other.top - mover.bottom, other.bottom - mover.top, y, first, last)
    )
