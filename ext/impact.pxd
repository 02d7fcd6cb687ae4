from glengine._ext.arena cimport Setting
from glengine._ext.collider cimport Collider, Touch


cdef struct Body:
    # A solid entity during one tick. Its velocity stays in its column.
    Collider shape
    double* position  # in its column; `shape` holds the working copy
    double* velocity
    double inverse_mass  # 0 for what nothing can push
    double friction, restitution
    double shoved_x, shoved_y  # how far it has been moved out of overlaps
    bint walled  # the bounds stop it


# Moves two overlapping bodies apart and leaves their velocities, so that overlap adds no energy.
cdef void separate(Body* a, Body* b, const Touch* touch) noexcept nogil

# Bounces two touching bodies and moves them apart. One of them must have mass. With `rewind`,
# the overlap is taken to come from this tick's motion, and the bounce happens where they met.
cdef void resolve(
    Body* a, Body* b, Touch touch, bint rewind, const Setting* setting
) noexcept nogil
