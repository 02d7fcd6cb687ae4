cimport cython
from libc.stdint cimport uint32_t

from glengine._ext.core.memory cimport Scratch
from glengine._ext.geometry.convex cimport AABB, inflated


cdef struct FloatAABB:
    # The broad phase's box. Rounding keeps order, so comparing edges with <= never loses a pair.
    float left, top, right, bottom


cdef struct CandidatePair:
    # The indices of two boxes that overlap.
    uint32_t first, second


@cython.final
cdef class BroadPhase:
    # Finds the boxes that overlap. Between searches it keeps only memory, unless told to `keep`.
    cdef CandidatePair* pairs
    cdef Py_ssize_t count
    cdef Scratch found, spare, entries, starts, keys, order, sorted, chunks
    cdef Scratch kept  # the grids that `keep` made
    cdef int kept_levels
    cdef int threads       # above 1, that many share `find_pairs_within`
    cdef void** outputs    # then the BroadPhase in which each puts its pairs. The first is this one
    cdef char[64] padding  # so that two threads never write to one line of the cache

    # Each adds to `pairs`, and returns 0 if that would make `count` pass `limit`.
    # With `capped`, a box gets only a few pairs, so that a crowd costs linear time.
    cdef int find_pairs_within(
        self, const FloatAABB* boxes, int start, int stop, Py_ssize_t limit, bint capped
    ) except -1 nogil
    # The same for pairs with one box from each range.
    cdef int find_pairs_between(
        self, const FloatAABB* boxes, int start, int stop, int other_start, int other_stop,
        Py_ssize_t limit, bint capped,
    ) except -1 nogil
    # Puts boxes in a grid that suits queries like those. Any search but the next method's ends it.
    cdef int keep(
        self, const FloatAABB* boxes, int count, const FloatAABB* queries, int query_count
    ) except -1 nogil
    # As `find_pairs_between`, for these boxes against those that were kept.
    cdef int find_pairs_with_kept(
        self, const FloatAABB* boxes, int count, Py_ssize_t limit
    ) except -1 nogil
    # Replaces `pairs` with the pairs among boxes that should not overlap, and so have few.
    # Far more than that is a crowd on one spot, which is thinned: the rest meet as it spreads.
    cdef int find_self_pairs(self, const FloatAABB* boxes, int count) except -1 nogil
    # The same for the first `count` boxes against the rest, in order of the first of each pair.
    cdef int find_cross_pairs(self, const FloatAABB* boxes, int count, int total) except -1 nogil
    # Orders `pairs` by first, then second. Every index must be below `boxes`.
    cdef int sort(self, int boxes) except -1 nogil


cdef inline Py_ssize_t pair_budget(Py_ssize_t boxes) noexcept nogil:
    # More pairs than boxes that are mostly apart can have.
    return 24 * boxes + 4096


cdef inline FloatAABB box_of(AABB aabb) noexcept nogil:
    # An AABB in floats.
    return FloatAABB(<float>aabb.left, <float>aabb.top, <float>aabb.right, <float>aabb.bottom)


cdef inline AABB aabb_of_box(FloatAABB box) noexcept nogil:
    # With room for what rounding took.
    cdef double most = max(-box.left, box.right, -box.top, box.bottom)
    return inflated(AABB(box.left, box.top, box.right, box.bottom), most * 1.2e-7)


cdef inline Py_ssize_t end_of_run(
    BroadPhase broad, Py_ssize_t start, uint32_t first
) noexcept nogil:
    # Where the pairs from `start` on that have that `first` end.
    while start < broad.count and broad.pairs[start].first == first:
        start += 1
    return start


cdef inline bint boxes_overlap(const FloatAABB* a, const FloatAABB* b) noexcept nogil:
    # Also true if they only touch.
    return (a.left <= b.right) & (b.left <= a.right) & (a.top <= b.bottom) & (b.top <= a.bottom)
