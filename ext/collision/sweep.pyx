"""When moving pieces first touch. Conservative advancement, Mirtich 1996."""

from libc.math cimport fabs

from glengine._ext.collision.collider cimport Collider, PieceWalk, next_piece, pieces_near
from glengine._ext.core.trig cimport sincos_radians
from glengine._ext.geometry.convex cimport (
    Gap,
    Piece,
    Pose,
    extent_of,
    gap_between,
    place,
    shift,
    swept,
)

cdef enum:
    MOST_STEPS = 40  # a graze halves its distance in each; anything else needs two or three

cdef double CLOSE = 0.05  # pixels at which turning pieces count as touching


cdef bint cast(
    const Piece* a, const Piece* b, double x, double y, double depth, double* time, Gap* gap
) noexcept nogil:
    cdef double rounding = 1e-10 + 1e-15 * (fabs(b.x[0]) + fabs(b.y[0]) + fabs(x) + fabs(y))
    cdef double closing, now = 0
    cdef Gap before
    cdef Piece there
    gap_between(a, b, gap)
    for _ in range(MOST_STEPS):
        closing = -(x * gap.normal_x + y * gap.normal_y)
        if not closing > rounding:
            return False
        if gap.distance + depth <= rounding:
            break
        now += (gap.distance + depth) / closing
        if not now <= 1 + min(depth / closing, 1):
            return False
        before = gap[0]
        shift(b, x * now, y * now, &there)
        gap_between(a, &there, gap)
        if gap.distance + depth <= rounding and x * gap.normal_x + y * gap.normal_y >= -rounding:
            # On a corner, or on a line with no thickness: the side that it came from counts.
            gap.normal_x, gap.normal_y, gap.side = before.normal_x, before.normal_y, before.side
    time[0] = max(now + gap.distance / closing, 0)
    return time[0] <= 1


cdef bint cast_shape(
    const Piece* a, const Collider* b, double x, double y, double depth, double* time, Gap* gap
) noexcept nogil:
    cdef PieceWalk walk = pieces_near(b, swept(extent_of(a), -x, -y))
    cdef bint found = False
    cdef double when
    cdef Piece piece
    cdef Gap touch
    while next_piece(&walk, &piece):
        if cast(a, &piece, x, y, depth, &when, &touch) and when < time[0]:
            found, time[0], gap[0] = True, when, touch
    return found


cdef inline void turn(
    const Piece* piece, Turn about, double time, double x, double y, Piece* out
) noexcept nogil:
    cdef Pose pose = Pose(about.x + x, about.y + y, 1, 0)
    sincos_radians(about.angle * time, &pose.sine, &pose.cosine)
    shift(piece, -about.x, -about.y, out)
    place(out, pose, out)


cdef bint advance_to_touch(
    Piece* a, Piece* b, const Sweep* sweep, double* time, Gap* gap
) noexcept nogil:
    if sweep.swing < CLOSE:
        if not cast(a, b, sweep.x, sweep.y, 0, time, gap):
            return False
        shift(b, sweep.x * time[0], sweep.y * time[0], b)
        return True
    cdef Piece first = a[0], second = b[0]
    cdef double closing
    time[0] = 0
    for _ in range(MOST_STEPS):  # if they run out, the contact is made early, with its gap
        if gap.distance < 2 * CLOSE:
            break
        closing = sweep.swing - (sweep.x * gap.normal_x + sweep.y * gap.normal_y)
        if not gap.distance - CLOSE < closing * (1 - time[0]):
            return False
        time[0] += (gap.distance - CLOSE) / closing
        turn(&first, sweep.first, time[0], 0, 0, a)
        turn(&second, sweep.second, time[0], sweep.x * time[0], sweep.y * time[0], b)
        gap_between(a, b, gap)
    return True
