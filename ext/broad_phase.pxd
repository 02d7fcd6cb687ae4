cimport cython
from libc.stdint cimport uint32_t

from glengine._ext.collider cimport Collider, reach_x, reach_y
from glengine._ext.memory cimport Scratch


cdef struct Box:
    # Rounding to float keeps order, so comparing edges with <= never loses a pair.
    float left, top, right, bottom


cdef struct Candidate:
    uint32_t first, second


@cython.final
cdef class BroadPhase:
    # Finds the boxes that meet. It keeps only memory between searches.
    cdef Candidate* pairs
    cdef Py_ssize_t count
    cdef Scratch found, spare, entries, starts, keys, order, sorted, bundles

    # Each adds to `pairs`, and returns 0 if that would make `count` pass `limit`.
    # With `thin`, a box gets only a few partners, so that a crowd costs linear time.
    cdef int within(
        self, const Box* boxes, int start, int stop, Py_ssize_t limit, bint thin
    ) except -1 nogil
    cdef int between(
        self, const Box* boxes, int start, int stop, int other_start, int other_stop,
        Py_ssize_t limit, bint thin,
    ) except -1 nogil
    # Replaces `pairs` with the neighbours among boxes that should not overlap, and so have few.
    # Far more than that is a crowd on one spot, which is thinned: the rest meet as it spreads.
    cdef int neighbours(self, const Box* boxes, int count) except -1 nogil
    # Orders `pairs` by first, then second. Every index must be below `boxes`.
    cdef int sort(self, int boxes) except -1 nogil


cdef inline Py_ssize_t plenty_for(Py_ssize_t boxes) noexcept nogil:
    # More pairs than boxes that are mostly apart can have.
    return 24 * boxes + 4096


cdef inline void enclose(const Collider* c, double margin, Box* box) noexcept nogil:
    cdef double x = reach_x(c) + margin, y = reach_y(c) + margin
    box.left, box.top = <float>(c.x - x), <float>(c.y - y)
    box.right, box.bottom = <float>(c.x + x), <float>(c.y + y)
