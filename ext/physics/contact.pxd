from libc.math cimport fabs
from libc.stdint cimport int16_t, uint64_t, uint8_t

from glengine._ext.core.trig cimport sincos_degrees
from glengine._ext.ecs.columns cimport ANGLE, SURFACE_VELOCITY, real, reals
from glengine._ext.physics.body cimport Body

cdef enum:
    # For a contact that is in no colour of the constraint graph.
    NO_COLOUR = 255

cdef enum:
    FULL_ROLLING = 32767  # a `rolling` that uses all of the rolling resistance

cdef enum:
    # A contact's flags.
    CIRCLES = 1   # between two circles
    RESOLVED = 2  # restitution.pyx has dealt with it, so the contact solver need not
    HIDDEN = 4    # it has an overlap that is to be pushed apart


cdef struct Contact:
    # Two convex parts that touch, or would within the tick. If one cannot be pushed, it is `a`.
    int a, b
    uint64_t key  # the same in every tick
    double normal_x, normal_y
    # At each point: the gap at the tick's start, and cross(r, normal) for each body's anchor r.
    double[2] separation, rn_a, rn_b
    double rt_a, rt_b  # cross(r, tangent)
    double friction, restitution
    double total_impulse  # all that it has pushed with in this tick
    double x, y
    uint64_t owner           # of the part on `a`, with its kind
    float[2] normal_impulse  # the solver's last impulses, as changes of the closing speed
    float tangent_impulse
    uint8_t count, colour, kind, flags
    int16_t rolling  # the solver's last rolling impulse, as a part of the most that it could be


cdef inline double max_push_speed() noexcept nogil:
    # Pixels a second, at which bodies come out of each other.
    return 120


cdef inline double along_normal(
    const Contact* c, int point, double x, double y, double turn_a, double turn_b
) noexcept nogil:
    # How much a point opens if `b` moves by (x, y) from `a`, and both turn.
    return c.normal_x * x + c.normal_y * y + c.rn_b[point] * turn_b - c.rn_a[point] * turn_a


cdef inline double normal_velocity(
    const Contact* c, int point, const Body* a, const Body* b
) noexcept nogil:
    # How fast the bodies separate at a point. Negative if they approach.
    return along_normal(c, point, b.vx - a.vx, b.vy - a.vy, a.spin, b.spin)


cdef inline double belt_speed(const Contact* c, const Body* body) noexcept nogil:
    # How fast a body's surface runs along the tangent.
    if not body.props.is_belt:
        return 0
    cdef const double* velocity = reals(&body.columns[SURFACE_VELOCITY], body.row)
    cdef double sine, cosine
    sincos_degrees(real(&body.columns[ANGLE], body.row), &sine, &cosine)
    return (
        (velocity[0] * sine + velocity[1] * cosine) * c.normal_x
        - (velocity[0] * cosine - velocity[1] * sine) * c.normal_y
    )


cdef inline double surface_speed(const Contact* c, const Body* a, const Body* b) noexcept nogil:
    # How fast `b` slides along the tangent when their surfaces do not slip.
    return belt_speed(c, a) - belt_speed(c, b)


cdef inline double rolling_arm(const Contact* c, const Body* a, const Body* b) noexcept nogil:
    # The torque that resists rolling, for a unit of normal force. The smaller body rolls.
    cdef bint a_rolls = a.props.inverse_inertia > 0 and (
        b.props.inverse_inertia == 0 or a.props.max_extent < b.props.max_extent
    )
    cdef double resistance = max(a.props.rolling_resistance, b.props.rolling_resistance)
    return resistance * fabs(c.rt_a if a_rolls else c.rt_b)


cdef inline double restitution_threshold(const Body* a, const Body* b, double dt) noexcept nogil:
    # Anything slower does not bounce. It is little more than a tick of gravity gives.
    return 1 + 2 * dt * max(fabs(a.ax) + fabs(a.ay), fabs(b.ax) + fabs(b.ay))
