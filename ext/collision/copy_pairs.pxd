cimport cython
from libc.stdint cimport int64_t, uint32_t

from glengine._ext.collision.broad_phase cimport BroadPhase, FloatAABB
from glengine._ext.core.memory cimport Scratch
from glengine._ext.ecs.columns cimport COLLISION_BITS, COLLISION_MASK, Column, copy_of, integer


cdef struct Member:
    # Whose a box is.
    int64_t bits, mask
    uint32_t copy


@cython.final
cdef class CopyPairs:
    # The broad phase of a world whose copies lie on top of each other. Each method adds to `out`.
    cdef Member* members  # of each box, which the caller fills
    cdef BroadPhase inner
    cdef Scratch member_memory, order_memory, box_memory, index_memory
    cdef Scratch first_starts, second_starts

    # Makes room in `members`.
    cdef int reserve(self, Py_ssize_t count) except -1 nogil
    # `find_self_pairs` for each copy, and for the shared boxes among themselves.
    cdef int find_self_pairs(
        self, BroadPhase out, const FloatAABB* boxes, int count
    ) except -1 nogil
    # As the broad phase's own, for boxes of one copy, or of which one is shared.
    cdef int find_pairs_within(
        self, BroadPhase out, const FloatAABB* boxes, int start, int stop, Py_ssize_t limit
    ) except -1 nogil
    # The same.
    cdef int find_pairs_between(
        self, BroadPhase out, const FloatAABB* boxes, int start, int stop, int other_start,
        int other_stop, Py_ssize_t limit,
    ) except -1 nogil


cdef inline Member member_at(const Column* columns, Py_ssize_t row) noexcept nogil:
    # Of an entity.
    return Member(
        integer(&columns[COLLISION_BITS], row)[0], integer(&columns[COLLISION_MASK], row)[0],
        copy_of(columns, row),
    )
