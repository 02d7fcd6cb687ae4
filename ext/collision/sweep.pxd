from libc.math cimport fabs

from glengine._ext.collision.collider cimport Collider
from glengine._ext.geometry.convex cimport Convex, DistanceResult


cdef struct Rotation:
    # A rotation in radians about a point.
    double x, y, angle


cdef struct Sweep:
    # How two shapes move in a tick. The first only turns, and the second also moves by (x, y).
    double x, y
    Rotation first, second
    double angular_bound  # the most that rotation alone moves two points towards each other


# Moves `b` by (x, y). True if it sinks `depth` into `a`, and then `time`, from 0 to 1, is when
# they touched. So with a depth, what only grazes is no hit. Nor is a move out of an overlap.
cdef bint cast_convex(
    const Convex* a, const Convex* b, double x, double y, double depth, double* time,
    DistanceResult* gap,
) noexcept nogil

# The same for the parts of a collider. It takes only a hit that is earlier than `time`.
cdef bint cast_shape(
    const Convex* a, const Collider* b, double x, double y, double depth, double* time,
    DistanceResult* gap,
) noexcept nogil

# Moves both shapes on to when they touch, if they do. `gap` is theirs, before and after.
cdef bint conservative_advance(
    Convex* a, Convex* b, const Sweep* sweep, double* time, DistanceResult* gap
) noexcept nogil


cdef inline double rounding_of(double start_x, double start_y, double x, double y) noexcept nogil:
    # The gap that counts as none, for what moves by (x, y) from there.
    return 1e-10 + 1e-15 * (fabs(start_x) + fabs(start_y) + fabs(x) + fabs(y))
