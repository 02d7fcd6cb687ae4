cimport cython
from libc.stdint cimport int32_t, uint64_t

from glengine._ext.collision.collider cimport Touch
from glengine._ext.core.memory cimport Scratch

cdef enum:
    # A hit's flags, above the kind of its second id.
    KIND = 3
    STOPPED = 4  # the physics keeps the two apart
    ENDED_IN_TICK = 8  # they overlapped at the start of the tick, and not at its end


cdef struct Hit:
    # Two things that touch. Python reads it as a HIT record.
    uint64_t first_id, second_id
    int32_t first, second  # places in the two groups; for a wall or tile, the id's low half
    Touch touch
    double impulse
    float time  # how far into the tick a fast one arrived; otherwise 1
    int32_t flags


@cython.final
cdef class PairList:
    # A list of hits.
    cdef Hit* hits
    cdef Py_ssize_t count
    cdef Scratch memory

    # Adds a copy of a hit.
    cdef int append(self, const Hit* hit) except -1 nogil
    # Adds what a body touched.
    cdef int add(
        self, uint64_t body, int kind, uint64_t other, Touch touch, double impulse
    ) except -1 nogil


# Raises the error for more than `max_pairs`.
cdef int raise_too_many_pairs() except -1 nogil


cdef inline Py_ssize_t max_pairs() noexcept nogil:
    # How many hits a list can hold.
    return 1 << 24
