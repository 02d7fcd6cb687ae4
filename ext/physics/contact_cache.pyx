"""Warm starting: a stack is held by impulses that carry over from tick to tick."""

cimport cython
from libc.stdint cimport uint32_t, uint64_t
from libc.string cimport memcpy, memset

from glengine._ext.core.memory cimport Scratch
from glengine._ext.core.rng cimport mix_real
from glengine._ext.physics.body_set cimport BodySet
from glengine._ext.physics.contact cimport RESOLVED, Contact


cdef inline float mean_rn_of(const Contact* contact) noexcept nogil:
    return <float>((contact.rn_b[0] + contact.rn_b[contact.count - 1]) / 2)


cdef int make_index(ContactCache self) except -1 nogil:
    cdef size_t size = 1, at
    cdef Py_ssize_t i
    while size < 2 * <size_t>self.count + 1:
        size *= 2
    self.index, self.mask = <uint32_t*>self.index_memory.reserve(size * 4), size - 1
    memset(self.index, 0, size * 4)
    for i in range(self.count):
        at = self.awake[i].key & self.mask
        while self.index[at]:
            at = (at + 1) & self.mask
        self.index[at] = i + 1
    return 0


cdef uint64_t digest_all(const CachedContact* entries, Py_ssize_t count) noexcept nogil:
    cdef const CachedContact* cached
    cdef uint64_t total = 0
    cdef Py_ssize_t i
    for i in range(count):
        cached = &entries[i]
        total += mix_real(
            mix_real(
                mix_real(
                    cached.key + cached.colour + 256 * cached.rolling, cached.normal_impulse[0]
                ),
                cached.normal_impulse[1],
            ),
            cached.tangent_impulse,
        )
    return total


@cython.final
cdef class ContactCache:
    def __cinit__(self):
        self.memory, self.sleeping, self.index_memory = Scratch(), Scratch(), Scratch()
        make_index(self)

    cdef const CachedContact* find(self, uint64_t key) noexcept nogil:
        cdef size_t at = key & self.mask
        while self.index[at]:
            if self.awake[self.index[at] - 1].key == key:
                return &self.awake[self.index[at] - 1]
            at = (at + 1) & self.mask
        return NULL

    cdef Py_ssize_t warm_start_contact(self, Contact* contact, Py_ssize_t guess) noexcept nogil:
        cdef const CachedContact* cached
        if 0 <= guess < self.count and self.awake[guess].key == contact.key:
            cached = &self.awake[guess]
        else:
            cached = self.find(contact.key)
            if cached == NULL:
                return guess
        contact.colour, contact.tangent_impulse = cached.colour, cached.tangent_impulse
        contact.rolling = cached.rolling
        if cached.count == contact.count:
            contact.normal_impulse[0], contact.normal_impulse[1] = (
                cached.normal_impulse[0], cached.normal_impulse[1]
            )
        elif contact.count == 1:  # rn falls from the first point to the second
            contact.normal_impulse[0] = cached.normal_impulse[mean_rn_of(contact) < cached.mean_rn]
        else:
            contact.normal_impulse[cached.mean_rn < mean_rn_of(contact)] = cached.normal_impulse[0]
        return cached - self.awake + 1

    cdef int store_contacts(
        self, const Contact* contacts, Py_ssize_t count, BodySet body_set
    ) except -1 nogil:
        cdef const Contact* contact
        cdef CachedContact* cached
        cdef Py_ssize_t i
        cdef uint32_t slot
        self.awake = <CachedContact*>self.memory.reserve(count * sizeof(CachedContact))
        self.count = 0
        for i in range(count):
            contact = &contacts[i]
            if contact.flags & RESOLVED:
                continue
            slot = <uint32_t>body_set.bodies[contact.b].id
            if body_set.sleepers and body_set.records[slot].island:
                cached = <CachedContact*>self.sleeping.reserve(
                    (self.sleeping_count + 1) * sizeof(CachedContact)
                )
                cached += self.sleeping_count
                self.sleeping_count += 1
            else:
                cached = &self.awake[self.count]
                self.count += 1
            cached.key, cached.slot, cached.mean_rn = contact.key, slot, mean_rn_of(contact)
            cached.normal_impulse[0], cached.normal_impulse[1] = (
                contact.normal_impulse[0], contact.normal_impulse[1]
            )
            cached.tangent_impulse = contact.tangent_impulse
            cached.count = contact.count
            cached.colour, cached.rolling = contact.colour, contact.rolling
        return make_index(self)

    cdef int restore_woken(self, BodySet body_set) except -1 nogil:
        cdef CachedContact* sleeping = <CachedContact*>self.sleeping.data
        cdef Py_ssize_t i, count = self.sleeping_count
        self.awake = <CachedContact*>self.memory.reserve(
            (self.count + count) * sizeof(CachedContact)
        )
        self.sleeping_count = 0
        for i in range(count):
            if body_set.records[sleeping[i].slot].island:
                sleeping[self.sleeping_count] = sleeping[i]
                self.sleeping_count += 1
            else:
                self.awake[self.count] = sleeping[i]
                self.count += 1
        return make_index(self)

    cdef int load(
        self, const char* awake, Py_ssize_t count, const char* sleeping, Py_ssize_t sleeping_count
    ) except -1:
        self.count = self.sleeping_count = 0
        self.awake = <CachedContact*>self.memory.reserve(count * sizeof(CachedContact))
        memcpy(self.awake, awake, count * sizeof(CachedContact))
        cdef size_t size = sleeping_count * sizeof(CachedContact)
        memcpy(self.sleeping.reserve(size), sleeping, size)
        self.count, self.sleeping_count = count, sleeping_count
        return make_index(self)

    cdef void rescale(self, float factor) noexcept nogil:
        cdef CachedContact* cached
        cdef Py_ssize_t i
        for i in range(-self.sleeping_count, self.count):
            cached = <CachedContact*>self.sleeping.data + ~i if i < 0 else self.awake + i
            cached.normal_impulse[0], cached.normal_impulse[1] = (
                cached.normal_impulse[0] * factor, cached.normal_impulse[1] * factor
            )
            cached.tangent_impulse *= factor

    cdef uint64_t digest(self) noexcept nogil:
        return (
            digest_all(self.awake, self.count)
            + digest_all(<CachedContact*>self.sleeping.data, self.sleeping_count)
        )
