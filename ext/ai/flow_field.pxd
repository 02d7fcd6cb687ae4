cimport cython
from libc.stdint cimport uint64_t, uint8_t

from glengine._ext.ai.nav_grid cimport Terrain
from glengine._ext.core.memory cimport Block, Scratch

cdef enum:
    NO_DIRECTION = 8  # in place of a direction: at a goal, or with no way to one


@cython.final
cdef class Flow:
    # For every cell, the direction to the nearest goal.
    cdef Terrain terrain
    cdef list goals
    cdef bint diagonal, fresh
    cdef uint64_t version  # the terrain's, when it was worked out
    cdef double* distance
    cdef uint8_t* directions
    cdef Block memory
    cdef Scratch heap_memory

    # Works it out again if the goals or the terrain have changed.
    cdef int refresh(self) except -1
