cimport cython
from libc.stdint cimport uint32_t

from glengine._ext.collision.broad_phase cimport FloatAABB
from glengine._ext.core.memory cimport Scratch


cdef struct CopyPassive:
    # By slot. Each link is 1 + a slot, or 0.
    FloatAABB box
    uint32_t copy   # or 0 if it is not in the set
    uint32_t place  # in `slots`
    uint32_t previous, next


@cython.final
cdef class CopyPassives:
    # The passive bodies that belong to copies, in a list for each copy.
    cdef CopyPassive* bodies
    cdef uint32_t* slots  # of all of them
    cdef uint32_t* heads  # by a copy's number, modulo their count
    cdef int count
    cdef size_t room  # in all three: 0, or a power of two
    cdef Scratch body_memory, slot_memory, head_memory

    # Makes room for a body in each of that many slots.
    cdef int reserve(self, size_t slots) except -1
    # Adds a body that is not in it.
    cdef void add(self, uint32_t slot, FloatAABB box, uint32_t copy) noexcept nogil
    # Removes one that is.
    cdef void remove(self, uint32_t slot) noexcept nogil
    # Writes the slots of a copy's bodies that overlap a box, and counts them. 0 is every copy.
    cdef int search(self, const FloatAABB* box, uint32_t copy, uint32_t* found) noexcept nogil


cdef inline uint32_t copy_in(CopyPassives passives, uint32_t slot) noexcept nogil:
    # The copy number of a body that is in the set, or else 0.
    return passives.bodies[slot].copy if slot < passives.room else 0
