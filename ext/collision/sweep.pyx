"""When moving convex shapes first touch. Conservative advancement, Mirtich 1996."""

from glengine._ext.collision.collider cimport Collider, PartIterator, next_part, parts_near
from glengine._ext.core.trig cimport sincos_radians
from glengine._ext.geometry.convex cimport (
    Convex,
    DistanceResult,
    Transform,
    convex_aabb,
    convex_distance,
    swept,
    transform_convex,
    translate_convex,
)

cdef enum:
    MAX_ITERATIONS = 40  # a graze halves its distance in each; anything else needs two or three

cdef double TOUCH_DISTANCE = 0.05  # pixels at which rotating shapes count as touching


cdef bint cast_convex(
    const Convex* a, const Convex* b, double x, double y, double depth, double* time,
    DistanceResult* gap,
) noexcept nogil:
    cdef double rounding = rounding_of(b.x[0], b.y[0], x, y)
    cdef double closing, now = 0
    cdef DistanceResult before
    cdef Convex there
    convex_distance(a, b, gap)
    for _ in range(MAX_ITERATIONS):
        closing = -(x * gap.normal_x + y * gap.normal_y)
        if not closing > rounding:
            return False
        if gap.distance + depth <= rounding:
            break
        now += (gap.distance + depth) / closing
        if not now <= 1 + min(depth / closing, 1):
            return False
        before = gap[0]
        translate_convex(b, x * now, y * now, &there)
        convex_distance(a, &there, gap)
        if gap.distance + depth <= rounding and x * gap.normal_x + y * gap.normal_y >= -rounding:
            # On a corner, or on a line with no thickness: the side that it came from counts.
            gap.normal_x, gap.normal_y, gap.side = before.normal_x, before.normal_y, before.side
    time[0] = max(now + gap.distance / closing, 0)
    return time[0] <= 1


cdef bint cast_shape(
    const Convex* a, const Collider* b, double x, double y, double depth, double* time,
    DistanceResult* gap,
) noexcept nogil:
    cdef PartIterator it = parts_near(b, swept(convex_aabb(a), -x, -y))
    cdef bint found = False
    cdef double when
    cdef Convex convex
    cdef DistanceResult touch
    while next_part(&it, &convex):
        if cast_convex(a, &convex, x, y, depth, &when, &touch) and when < time[0]:
            found, time[0], gap[0] = True, when, touch
    return found


cdef inline void rotate_convex(
    const Convex* convex, Rotation about, double time, double x, double y, Convex* out
) noexcept nogil:
    cdef Transform transform = Transform(about.x + x, about.y + y, 1, 0)
    sincos_radians(about.angle * time, &transform.sine, &transform.cosine)
    translate_convex(convex, -about.x, -about.y, out)
    transform_convex(out, transform, out)


cdef bint conservative_advance(
    Convex* a, Convex* b, const Sweep* sweep, double* time, DistanceResult* gap
) noexcept nogil:
    if sweep.angular_bound < TOUCH_DISTANCE:
        if not cast_convex(a, b, sweep.x, sweep.y, 0, time, gap):
            return False
        translate_convex(b, sweep.x * time[0], sweep.y * time[0], b)
        return True
    cdef Convex first = a[0], second = b[0]
    cdef double closing
    time[0] = 0
    for _ in range(MAX_ITERATIONS):  # if they run out, the contact is made early, with its gap
        if gap.distance < 2 * TOUCH_DISTANCE:
            break
        closing = sweep.angular_bound - (sweep.x * gap.normal_x + sweep.y * gap.normal_y)
        if not gap.distance - TOUCH_DISTANCE < closing * (1 - time[0]):
            return False
        time[0] += (gap.distance - TOUCH_DISTANCE) / closing
        rotate_convex(&first, sweep.first, time[0], 0, 0, a)
        rotate_convex(&second, sweep.second, time[0], sweep.x * time[0], sweep.y * time[0], b)
        convex_distance(a, b, gap)
    return True
