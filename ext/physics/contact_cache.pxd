cimport cython
from libc.stdint cimport int16_t, uint32_t, uint64_t, uint8_t

from glengine._ext.core.memory cimport Scratch
from glengine._ext.physics.body_set cimport BodySet
from glengine._ext.physics.contact cimport Contact


cdef struct CachedContact:
    # What a contact keeps from one tick to the next. Snapshots store these bytes.
    uint64_t key
    float[2] normal_impulse
    float tangent_impulse
    float mean_rn  # of its points' `rn_b`, to match them up if their number changes
    uint32_t slot  # of one of its bodies
    uint8_t count, colour
    int16_t rolling


@cython.final
cdef class ContactCache:
    # The impulses that each contact ended the last tick with, to start the next from.
    cdef CachedContact* awake
    cdef Py_ssize_t count, sleeping_count  # those of sleepers are kept aside
    cdef uint32_t* index  # a hash table of 1 + places in `awake`
    cdef size_t mask
    cdef Scratch memory, sleeping, index_memory

    # The entry of an awake contact, or NULL.
    cdef const CachedContact* find(self, uint64_t key) noexcept nogil
    # Sets its stored impulses and colour. Most contacts come in the order that they had, so this
    # takes a guess at its place, or -1, and returns one for the next.
    cdef Py_ssize_t warm_start_contact(self, Contact* contact, Py_ssize_t guess) noexcept nogil
    # Replaces the awake entries with this tick's contacts.
    cdef int store_contacts(
        self, const Contact* contacts, Py_ssize_t count, BodySet body_set
    ) except -1 nogil
    # Brings back the contacts of bodies that have woken, and drops those of bodies that are gone.
    cdef int restore_woken(self, BodySet body_set) except -1 nogil
    # Takes packed entries, which need not be aligned, in place of its own.
    cdef int load(
        self, const char* awake, Py_ssize_t count, const char* sleeping, Py_ssize_t sleeping_count
    ) except -1
    # For a sub-step that is `factor` times as long as the last.
    cdef void rescale(self, float factor) noexcept nogil
    # Its part of the world's checksum.
    cdef uint64_t digest(self) noexcept nogil
