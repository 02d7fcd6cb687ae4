cimport cython
from libc.stdint cimport uint64_t

from glengine._ext.collision.pairs cimport PairList
from glengine._ext.physics.shape_cast cimport CastHit, ShapeCaster


cdef struct CharacterState:
    # A character during one tick. Its shape and position are the caster's.
    uint64_t id
    double vx, vy
    double ax, ay       # gravity, as it feels it
    double mass, strength, step_height
    double min_floor_cos  # the cosine of the steepest slope that it stands on
    bint top_down         # the world has no gravity, so there is no floor
    bint on_floor, on_wall, on_ceiling
    double floor_x, floor_y, wall_x, wall_y  # their normals
    CastHit floor                            # set with `on_floor`
    bint buried      # so deep in tiles or fixed bodies that it did not move
    bint overlapped  # it was in something that it could not wholly get out of
    bint blocked     # and it hardly moved in trying


@cython.final
cdef class CharacterMover:
    # Move and slide, for one character at a time.
    cdef ShapeCaster caster
    cdef PairList touches      # or None
    cdef CharacterState state  # its `on_floor` and floor's normal start as those of the last tick

    # Moves the character through a tick.
    cdef int step(self) except -1 nogil


cdef inline double max_depenetration() noexcept nogil:
    # A character gets out of an overlap of this many pixels at once.
    return 8
