cimport cython
from libc.stdint cimport uint64_t

from glengine._ext.core.memory cimport Scratch
from glengine._ext.physics.pusher cimport Pusher
from glengine._ext.vec2 cimport Pair


cdef struct Follower:
    # A body that goes on behind a character, at a speed along a unit vector.
    uint64_t id
    Pair way
    double speed


@cython.final
cdef class Yielding:
    # Moves characters out of the way of dynamic bodies.
    cdef Pusher pusher
    cdef Follower* followers
    cdef int count
    cdef Scratch memory

    # Call it before the solver.
    cdef int give_way(self) except -1
    # And this after it, which will have stopped the followers as they caught up.
    cdef int restore_speeds(self) except -1
