cimport cython
from libc.stdint cimport uint64_t, uint8_t

from glengine._ext.ai.nav_grid cimport NavGrid
from glengine._ext.core.memory cimport Block, Scratch

cdef enum:
    NO_DIRECTION = 8  # in place of a direction: at a goal, or with no way to one


@cython.final
cdef class NativeFlowField:
    # For every cell, the direction to the nearest goal.
    cdef NavGrid grid
    cdef list goals
    cdef bint diagonal, fresh
    cdef uint64_t version  # the grid's, when it was worked out
    cdef double* distance
    cdef uint8_t* directions
    cdef Block memory
    cdef Scratch heap_memory

    # Works it out again if the goals or the grid have changed.
    cdef int refresh(self) except -1
