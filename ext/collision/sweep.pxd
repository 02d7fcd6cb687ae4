from glengine._ext.collision.collider cimport Collider
from glengine._ext.geometry.convex cimport Gap, Piece


cdef struct Turn:
    # A turn in radians about a point.
    double x, y, angle


cdef struct Sweep:
    # How two pieces move in a tick. The first only turns, and the second also moves by (x, y).
    double x, y
    Turn first, second
    double swing  # no less than the turns alone move any two points towards each other


# Moves `b` by (x, y). True if it sinks `depth` into `a`, and then `time`, from 0 to 1, is when
# they touched. So with a depth, what only grazes is no hit. Nor is a move out of an overlap.
cdef bint cast(
    const Piece* a, const Piece* b, double x, double y, double depth, double* time, Gap* gap
) noexcept nogil

# The same for the pieces of a shape. It takes only a hit that is earlier than `time`.
cdef bint cast_shape(
    const Piece* a, const Collider* b, double x, double y, double depth, double* time, Gap* gap
) noexcept nogil

# Moves both pieces on to when they touch, if they do. `gap` is theirs, before and after.
cdef bint advance_to_touch(
    Piece* a, Piece* b, const Sweep* sweep, double* time, Gap* gap
) noexcept nogil
