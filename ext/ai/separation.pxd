cimport cython
from libc.stdint cimport uint32_t, uint64_t

from glengine._ext.core.memory cimport Scratch
from glengine._ext.vec2 cimport Pair


@cython.final
cdef class SeparationGrid:
    # It keeps only memory between calls.
    cdef Scratch cells, numbers, floats, groups
    cdef uint32_t* starts  # where each cell's members begin
    cdef uint32_t* ranks   # each member's place in the order of cells, which the rest are in
    cdef uint32_t* keys
    cdef float* x
    cdef float* y
    cdef int count, columns

    # Replaces each place with the sum of the pushes on it, each of 2 at no distance and 0 at
    # `spacing`. Returns 0 and changes nothing if they are few, far-flung or heaped on one spot.
    cdef int separate(self, Pair* places, int count, double spacing, uint64_t salt) except -1 nogil
