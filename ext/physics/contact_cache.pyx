"""Warm starting: a stack is held by impulses that carry over from tick to tick."""

cimport cython
from libc.stdint cimport uint32_t, uint64_t
from libc.string cimport memcpy, memset

from glengine._ext.core.memory cimport Scratch
from glengine._ext.core.rng cimport mix_real
from glengine._ext.physics.body_set cimport Roster
from glengine._ext.physics.contact cimport EXEMPT, Contact


cdef inline float middle_of(const Contact* contact) noexcept nogil:
    return <float>((contact.lever_b[0] + contact.lever_b[contact.count - 1]) / 2)


cdef int make_index(ContactCache self) except -1 nogil:
    cdef size_t size = 1, at
    cdef Py_ssize_t i
    while size < 2 * <size_t>self.count + 1:
        size *= 2
    self.index, self.mask = <uint32_t*>self.index_memory.reserve(size * 4), size - 1
    memset(self.index, 0, size * 4)
    for i in range(self.count):
        at = self.recent[i].key & self.mask
        while self.index[at]:
            at = (at + 1) & self.mask
        self.index[at] = i + 1
    return 0


cdef uint64_t digest_all(const Memory* memories, Py_ssize_t count) noexcept nogil:
    cdef const Memory* memory
    cdef uint64_t total = 0
    cdef Py_ssize_t i
    for i in range(count):
        memory = &memories[i]
        total += mix_real(
            mix_real(mix_real(memory.key + memory.colour, memory.warm[0]), memory.warm[1]),
            memory.warm_rub,
        )
    return total


@cython.final
cdef class ContactCache:
    def __cinit__(self):
        self.memory, self.dormant, self.index_memory = Scratch(), Scratch(), Scratch()
        make_index(self)

    cdef const Memory* find(self, uint64_t key) noexcept nogil:
        cdef size_t at = key & self.mask
        while self.index[at]:
            if self.recent[self.index[at] - 1].key == key:
                return &self.recent[self.index[at] - 1]
            at = (at + 1) & self.mask
        return NULL

    cdef Py_ssize_t recall(self, Contact* contact, Py_ssize_t guess) noexcept nogil:
        cdef const Memory* memory
        if 0 <= guess < self.count and self.recent[guess].key == contact.key:
            memory = &self.recent[guess]
        else:
            memory = self.find(contact.key)
            if memory == NULL:
                return guess
        contact.colour, contact.warm_rub = memory.colour, memory.warm_rub
        if memory.count == contact.count:
            contact.warm[0], contact.warm[1] = memory.warm[0], memory.warm[1]
        elif contact.count == 1:  # levers fall from the first point to the second
            contact.warm[0] = memory.warm[middle_of(contact) < memory.middle]
        else:
            contact.warm[memory.middle < middle_of(contact)] = memory.warm[0]
        return memory - self.recent + 1

    cdef int keep(self, const Contact* contacts, Py_ssize_t count, Roster roster) except -1 nogil:
        cdef const Contact* contact
        cdef Memory* memory
        cdef Py_ssize_t i
        cdef uint32_t slot
        self.recent = <Memory*>self.memory.reserve(count * sizeof(Memory))
        self.count = 0
        for i in range(count):
            contact = &contacts[i]
            if contact.flags & EXEMPT:
                continue
            slot = <uint32_t>roster.bodies[contact.b].id
            if roster.sleepers and roster.records[slot].island:
                memory = <Memory*>self.dormant.reserve((self.dormant_count + 1) * sizeof(Memory))
                memory += self.dormant_count
                self.dormant_count += 1
            else:
                memory = &self.recent[self.count]
                self.count += 1
            memory.key, memory.slot, memory.middle = contact.key, slot, middle_of(contact)
            memory.warm[0], memory.warm[1] = contact.warm[0], contact.warm[1]
            memory.warm_rub, memory.count, memory.colour = (
                contact.warm_rub, contact.count, contact.colour
            )
        return make_index(self)

    cdef int revive(self, Roster roster) except -1 nogil:
        cdef Memory* dormant = <Memory*>self.dormant.data
        cdef Py_ssize_t i, count = self.dormant_count
        self.recent = <Memory*>self.memory.reserve((self.count + count) * sizeof(Memory))
        self.dormant_count = 0
        for i in range(count):
            if roster.records[dormant[i].slot].island:
                dormant[self.dormant_count] = dormant[i]
                self.dormant_count += 1
            else:
                self.recent[self.count] = dormant[i]
                self.count += 1
        return make_index(self)

    cdef int load(
        self, const char* recent, Py_ssize_t count, const char* dormant, Py_ssize_t dormant_count
    ) except -1:
        self.count = self.dormant_count = 0
        self.recent = <Memory*>self.memory.reserve(count * sizeof(Memory))
        memcpy(self.recent, recent, count * sizeof(Memory))
        cdef size_t size = dormant_count * sizeof(Memory)
        memcpy(self.dormant.reserve(size), dormant, size)
        self.count, self.dormant_count = count, dormant_count
        return make_index(self)

    cdef void rescale(self, float factor) noexcept nogil:
        cdef Memory* memory
        cdef Py_ssize_t i
        for i in range(-self.dormant_count, self.count):
            memory = <Memory*>self.dormant.data + ~i if i < 0 else self.recent + i
            memory.warm[0], memory.warm[1] = memory.warm[0] * factor, memory.warm[1] * factor
            memory.warm_rub *= factor

    cdef uint64_t digest(self) noexcept nogil:
        return (
            digest_all(self.recent, self.count)
            + digest_all(<Memory*>self.dormant.data, self.dormant_count)
        )
