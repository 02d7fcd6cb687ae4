cimport cython
from libc.stdint cimport uint32_t, uint64_t, uint8_t

from glengine._ext.core.memory cimport Scratch
from glengine._ext.physics.body_set cimport Roster
from glengine._ext.physics.contact cimport Contact


cdef struct Memory:
    uint64_t key
    float[2] warm
    float warm_rub
    float middle    # of its points' levers, to match them up if their number changes
    uint32_t slot   # of one of its bodies
    uint8_t count, colour


@cython.final
cdef class ContactCache:
    # The impulses that each contact ended the last tick with, to start the next from.
    cdef Memory* recent
    cdef Py_ssize_t count, dormant_count  # those of sleepers are kept aside
    cdef uint32_t* index  # a hash table of 1 + places in `recent`
    cdef size_t mask
    cdef Scratch memory, dormant, index_memory

    cdef const Memory* find(self, uint64_t key) noexcept nogil
    # Sets its warm impulses and colour. Most contacts come in the order that they had, so this
    # takes a guess at its place, or -1, and returns one for the next.
    cdef Py_ssize_t recall(self, Contact* contact, Py_ssize_t guess) noexcept nogil
    cdef int keep(self, const Contact* contacts, Py_ssize_t count, Roster roster) except -1 nogil
    # Brings back the contacts of bodies that have woken, and drops those of bodies that are gone.
    cdef int revive(self, Roster roster) except -1 nogil
    # Takes packed memories, which need not be aligned, in place of its own.
    cdef int load(
        self, const char* recent, Py_ssize_t count, const char* dormant, Py_ssize_t dormant_count
    ) except -1
    # For a sub-step that is `factor` times as long as the last.
    cdef void rescale(self, float factor) noexcept nogil
    cdef uint64_t digest(self) noexcept nogil
