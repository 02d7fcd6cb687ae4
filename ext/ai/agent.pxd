from libc.math cimport sqrt
from libc.stdint cimport uint32_t

from glengine._ext.vec2 cimport Pair

cdef enum:
    # An agent's flags, which hold for one tick.
    SOLID = 1 << 0     # it has a body
    HAS_WAY = 1 << 1   # `target` and `remaining` are set
    HAS_GOAL = 1 << 2  # and so is `goal`
    WALLED = 1 << 3    # it has to keep out of its grid's blocked cells
    ARRIVED = 1 << 4   # it is at its goal, or in the crowd around it
    HELD = 1 << 5      # it stands behind others, and no longer heads for its goal
    LEADS = 1 << 6     # it is the one of a crowd that takes the goal itself
    ROOMY = 1 << 7     # no step of half a cell takes it to a wall
    AVOIDS = 1 << 8    # its order says to avoid others
    BUILT_OVER = 1 << 9  # it is in a blocked cell, where it may not come to stand


cdef struct Agent:
    # A steered entity, during one tick.
    Pair at        # its position; for one that follows a path or a field, the centre of its shape
    Pair desired   # the velocity that it wants, as a part of its top speed
    Pair target    # the point that it heads for on the way to its goal
    Pair goal
    double remaining  # how far it has to go
    double* velocity
    void* rule
    double spacing  # its rule's separation
    float speed, acceleration
    float[3] half   # how far its shape reaches along each axis of its grid, in pixels
    float[2] off_centre  # from `at` to the centre of its shape
    float[2] drift  # if it is HELD: how its crowd shifts, as a part of its top speed
    float firmness  # and from 0 to 1, how hard it is to push
    float radius    # the room that it takes in a crowd, or 0 if others can be where it is
    uint32_t slot, flags


cdef inline double size_of(Pair vector) noexcept nogil:
    # Its length.
    return sqrt(vector.x * vector.x + vector.y * vector.y)


cdef inline double gap(Pair one, Pair other) noexcept nogil:
    # The distance between two points.
    return size_of(Pair(other.x - one.x, other.y - one.y))


cdef inline double dot(Pair a, Pair b) noexcept nogil:
    # The dot product.
    return a.x * b.x + a.y * b.y
