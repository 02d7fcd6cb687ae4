cimport cython
from libc.stdint cimport uint32_t, uint64_t

from glengine._ext.core.memory cimport Scratch, clamp_floor
from glengine._ext.render.batch cimport Quad, View

cdef enum:
    LEVELS = 1 << 26  # of depth, over VIEWS times the view's height
    VIEWS = 9


cdef struct Entry:
    # A quad that waits for its turn.
    Quad quad
    int page  # below 0, its owner packs it from `table` and `row`
    float order
    uint32_t table, row


@cython.final
cdef class DrawList:
    # Quads to draw by their `order`, then by their depth, and then as they were added.
    cdef Scratch entry_memory, key_memory
    cdef Entry* entries
    cdef uint64_t* keys
    cdef Py_ssize_t count, capacity
    cdef bint has_orders  # some `order` is not 0
    cdef double top, scale  # from a depth to a level

    # Empties it, for the depths in and around a view.
    cdef void reset(self, View view) noexcept
    # Makes room for more entries.
    cdef int reserve(self, Py_ssize_t extra) except -1
    # Gives words whose low halves are the indices of the entries, from back to front.
    cdef const uint64_t* sort(self) noexcept


cdef inline void commit(DrawList draws, double depth, uint32_t rank) noexcept:
    # Keeps the entry at `count`. `depth` is a y from the view's origin. A `rank` of up to 63
    # settles a tie.
    cdef uint64_t level = clamp_floor((depth - draws.top) * draws.scale, 0, LEVELS - 1)
    draws.keys[draws.count] = (level << 6 | rank) << 32 | <uint64_t>draws.count
    draws.count += 1
