cimport cython
from libc.stdint cimport uint32_t

from glengine._ext.core.memory cimport Scratch
from glengine._ext.geometry.convex cimport Extent, grown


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
    cdef BroadPhase twin  # while it is set, the partner finds half of the pairs `within`
    cdef char[64] apart   # so that two threads never write to one line of the cache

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
    # The same for the first `count` boxes against the rest, in order of the first of each pair.
    cdef int surroundings(self, const Box* boxes, int count, int total) except -1 nogil
    # Orders `pairs` by first, then second. Every index must be below `boxes`.
    cdef int sort(self, int boxes) except -1 nogil


cdef inline Py_ssize_t plenty_for(Py_ssize_t boxes) noexcept nogil:
    # More pairs than boxes that are mostly apart can have.
    return 24 * boxes + 4096


cdef inline Box box_of(Extent extent) noexcept nogil:
    return Box(<float>extent.left, <float>extent.top, <float>extent.right, <float>extent.bottom)


cdef inline Extent extent_of_box(Box box) noexcept nogil:
    # With room for what rounding took.
    cdef double most = max(-box.left, box.right, -box.top, box.bottom)
    return grown(Extent(box.left, box.top, box.right, box.bottom), most * 1.2e-7)


cdef inline Py_ssize_t end_of_run(
    BroadPhase broad, Py_ssize_t start, uint32_t first
) noexcept nogil:
    # Where the pairs from `start` on that have that `first` end.
    while start < broad.count and broad.pairs[start].first == first:
        start += 1
    return start


cdef inline bint meet(const Box* a, const Box* b) noexcept nogil:
    return (a.left <= b.right) & (b.left <= a.right) & (a.top <= b.bottom) & (b.top <= a.bottom)
