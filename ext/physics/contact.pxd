from libc.math cimport fabs
from libc.stdint cimport uint64_t, uint8_t

from glengine._ext.physics.body cimport Body

cdef enum:
    NO_COLOUR = 255

cdef enum:
    # A contact's flags.
    ROUND = 1   # between two circles
    EXEMPT = 2  # the impacts have dealt with it, so the solver need not


cdef struct Contact:
    # Two pieces that touch, or would within the tick. If one cannot be pushed, it is `a`.
    int a, b
    uint64_t key  # the same in every tick
    double normal_x, normal_y
    # At each point: the gap at the start of the tick, and how fast turning each body changes it.
    double[2] separation, lever_a, lever_b
    double grip_a, grip_b  # the same as levers, for sliding
    double friction, restitution
    double impulse  # all that it has pushed with in this tick
    double x, y
    uint64_t owner  # of the piece on `a`, with its kind
    float[2] warm   # the solver's last impulses, as changes of the closing speed
    float warm_rub
    uint8_t count, colour, kind, flags


cdef inline double along_normal(
    const Contact* c, int point, double x, double y, double turn_a, double turn_b
) noexcept nogil:
    # How much a point opens if `b` moves by (x, y) from `a`, and both turn.
    return c.normal_x * x + c.normal_y * y + c.lever_b[point] * turn_b - c.lever_a[point] * turn_a


cdef inline double opening_speed(
    const Contact* c, int point, const Body* a, const Body* b
) noexcept nogil:
    return along_normal(c, point, b.vx - a.vx, b.vy - a.vy, a.spin, b.spin)


cdef inline double resting_speed(const Body* a, const Body* b, double dt) noexcept nogil:
    # Anything slower does not bounce. It is little more than a tick of gravity gives.
    return 1 + 2 * dt * max(fabs(a.ax) + fabs(a.ay), fabs(b.ax) + fabs(b.ay))
