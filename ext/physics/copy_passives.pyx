"""The static, kinematic and sleeping bodies of each copy of a game."""

cimport cython
from libc.stdint cimport uint32_t
from libc.string cimport memset

from glengine._ext.collision.broad_phase cimport FloatAABB, boxes_overlap
from glengine._ext.core.memory cimport Scratch


cdef inline void link(CopyPassives self, uint32_t slot) noexcept nogil:
    cdef CopyPassive* body = &self.bodies[slot]
    cdef uint32_t* head = &self.heads[body.copy & (self.room - 1)]
    body.previous, body.next = 0, head[0]
    if head[0]:
        self.bodies[head[0] - 1].previous = slot + 1
    head[0] = slot + 1


@cython.final
cdef class CopyPassives:
    def __cinit__(self):
        self.body_memory, self.slot_memory, self.head_memory = Scratch(), Scratch(), Scratch()

    cdef int reserve(self, size_t slots) except -1:
        cdef size_t room = max(self.room, 1)
        cdef int i
        if slots <= self.room:
            return 0
        while room < slots:
            room *= 2
        self.bodies = <CopyPassive*>self.body_memory.reserve(room * sizeof(CopyPassive))
        self.slots = <uint32_t*>self.slot_memory.reserve(4 * room)
        self.heads = <uint32_t*>self.head_memory.reserve(4 * room)
        memset(self.bodies + self.room, 0, (room - self.room) * sizeof(CopyPassive))
        memset(self.heads, 0, 4 * room)
        self.room = room
        for i in range(self.count):
            link(self, self.slots[i])
        return 0

    cdef void add(self, uint32_t slot, FloatAABB box, uint32_t copy) noexcept nogil:
        self.bodies[slot], self.slots[self.count] = CopyPassive(box, copy, self.count, 0, 0), slot
        self.count += 1
        link(self, slot)

    cdef void remove(self, uint32_t slot) noexcept nogil:
        cdef CopyPassive* body = &self.bodies[slot]
        if body.next:
            self.bodies[body.next - 1].previous = body.previous
        if body.previous:
            self.bodies[body.previous - 1].next = body.next
        else:
            self.heads[body.copy & (self.room - 1)] = body.next
        self.count, body.copy = self.count - 1, 0
        self.slots[body.place] = self.slots[self.count]
        self.bodies[self.slots[self.count]].place = body.place

    cdef int search(self, const FloatAABB* box, uint32_t copy, uint32_t* found) noexcept nogil:
        cdef uint32_t at = self.heads[copy & (self.room - 1)] if copy else 0
        cdef const CopyPassive* body
        cdef int i, count = 0
        while at:
            body, found[count] = &self.bodies[at - 1], at - 1
            count, at = count + ((body.copy == copy) & boxes_overlap(&body.box, box)), body.next
        for i in range(0 if copy else self.count):
            found[count] = self.slots[i]
            count += boxes_overlap(&self.bodies[self.slots[i]].box, box)
        return count
