"""Turns the pairs that touch in each tick into begin and end events."""

cimport cython
from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_FromStringAndSize
from libc.math cimport isfinite
from libc.stdint cimport uint32_t, uint64_t
from libc.string cimport memcpy, memset

from glengine._ext.collision.pairs cimport ENDED_IN_TICK, KIND, STOPPED, Hit, PairList
from glengine._ext.core.memory cimport Block, Borrowed, Scratch
from glengine._ext.core.rng cimport mix
from glengine._ext.ecs.environment cimport ENTITY, WALL
from glengine._ext.ecs.store cimport Store, check_thread, is_live
from glengine._ext.ecs.table cimport Table

cdef enum:
    IN_FIRST_GROUP = 1
    IN_SECOND_GROUP = 2


cdef inline uint64_t key_of(const Hit* hit) noexcept nogil:
    # The same for both orders of two entities.
    if hit.flags & KIND == ENTITY and hit.second_id < hit.first_id:
        return mix(hit.second_id, hit.first_id)
    return mix(hit.first_id, hit.second_id)


@cython.final
cdef class HitSet:
    cdef PairList list
    cdef Scratch memory
    cdef uint32_t* index  # a hash table of 1 + places in the list
    cdef size_t mask

    def __cinit__(self):
        self.list, self.memory = PairList(), Scratch()
        self.clear(0)

    cdef int clear(self, Py_ssize_t room) except -1:
        cdef size_t size = 1
        while size <= 2 * <size_t>room:
            size *= 2
        self.index = <uint32_t*>self.memory.reserve(4 * size)
        self.mask, self.list.count = size - 1, 0
        memset(self.index, 0, 4 * size)
        return 0

    cdef uint32_t* bucket_of(self, const Hit* hit) noexcept:
        cdef size_t at = key_of(hit) & self.mask
        cdef const Hit* other
        while self.index[at]:
            other = &self.list.hits[self.index[at] - 1]
            if (other.first_id == hit.first_id and other.second_id == hit.second_id) or (
                hit.flags & KIND == ENTITY
                and other.first_id == hit.second_id and other.second_id == hit.first_id
            ):
                break
            at = (at + 1) & self.mask
        return &self.index[at]

    cdef bint has(self, const Hit* hit) noexcept:
        return self.bucket_of(hit)[0] != 0

    cdef int add(self, const Hit* hit) except -1:
        # A pair that touches in several places has the sum of their impulses, and the point of
        # the one that outweighs those before it.
        cdef uint32_t* place = self.bucket_of(hit)
        cdef Hit* known
        cdef double impulse
        if place[0] == 0:
            self.list.append(hit)
            place[0] = self.list.count
            return 0
        known = &self.list.hits[place[0] - 1]
        impulse = known.impulse + hit.impulse
        if hit.impulse > known.impulse:
            known[0] = hit[0]
        known.impulse = impulse
        return 0


cdef inline void reverse(Hit* hit) noexcept nogil:
    hit.first_id, hit.second_id = hit.second_id, hit.first_id
    hit.touch.normal_x, hit.touch.normal_y = 0 - hit.touch.normal_x, 0 - hit.touch.normal_y


cdef bint orient_to_groups(Hit* hit, Store store, const char* groups) noexcept:
    # Whether it is a pair of the two groups, and if so puts it in their order.
    if not is_live(store, hit.first_id) or (
        hit.flags & KIND == ENTITY and not is_live(store, hit.second_id)
    ):
        return False  # it has gone with its parent, or been crushed
    cdef int first = groups[store.slots[<uint32_t>hit.first_id].table], second = IN_SECOND_GROUP
    if hit.flags & KIND == ENTITY:
        second = groups[store.slots[<uint32_t>hit.second_id].table]
    cdef bint forwards = first & IN_FIRST_GROUP and second & IN_SECOND_GROUP
    cdef bint backwards = second & IN_FIRST_GROUP and first & IN_SECOND_GROUP
    if backwards and (not forwards or (first == second and hit.second_id < hit.first_id)):
        reverse(hit)
    return forwards or backwards


@cython.final
cdef class ContactTracker:
    """Remembers the pairs of two groups that touched in the last tick.

    `kind` is that of the second: 0 for entities, 1 for tiles and 2 for walls. It reports those
    that begin to touch, or with `reports_ends` those that stop touching.
    """

    cdef HitSet known, spare
    cdef int kind
    cdef bint reports_ends
    cdef readonly uint64_t checksum

    def __cinit__(self, int kind, bint reports_ends):
        self.known = HitSet()
        self.spare = HitSet()
        self.kind = kind
        self.reports_ends = reports_ends

    def update(
        self, Store store not None, PairList found not None, PairList solver_hits not None,
        tuple firsts not None, tuple seconds not None,
    ):
        """Replace `found`, the pairs that a search gave, with the events. Returns their count.

        Pairs that the physics keeps apart begin to touch only by being among `solver_hits`.
        """
        cdef HitSet now = self.spare, before = self.known
        cdef Py_ssize_t i
        cdef Hit* hit
        check_thread(store)
        now.clear(found.count + solver_hits.count)
        if solver_hits.count:
            self.add_solver_hits(store, solver_hits, firsts, seconds)
        for i in range(found.count):
            hit = &found.hits[i]
            if not hit.flags & (ENDED_IN_TICK if before.has(hit) else STOPPED):
                now.add(hit)
        self.known, self.spare, self.checksum, found.count = now, before, 0, 0
        for i in range(now.list.count):
            self.checksum += key_of(&now.list.hits[i])
        if self.reports_ends:
            now, before = before, now
        for i in range(now.list.count):
            if not before.has(&now.list.hits[i]):
                found.append(&now.list.hits[i])
        return found.count

    def dump(self):
        """The pairs that it remembers."""
        cdef Py_ssize_t i, count = self.known.list.count
        cdef bytes data = PyBytes_FromStringAndSize(NULL, count * sizeof(Hit))
        cdef Hit hit
        for i in range(count):
            hit = self.known.list.hits[i]
            hit.first = hit.second = 0
            memcpy(PyBytes_AS_STRING(data) + i * sizeof(Hit), &hit, sizeof(Hit))
        return data

    def loaded(self, data):
        """A tracker like this one that remembers the pairs of a dump. Raises ValueError."""
        cdef Borrowed hits = Borrowed(data, sizeof(Hit))
        cdef ContactTracker tracker = ContactTracker(self.kind, self.reports_ends)
        cdef Py_ssize_t i
        cdef Hit hit
        tracker.known.clear(hits.count)
        for i in range(hits.count):
            memcpy(&hit, hits.data + i * sizeof(Hit), sizeof(Hit))
            if hit.flags & KIND != self.kind or (self.kind == WALL and hit.second_id > 3) or not (
                isfinite(hit.touch.x + hit.touch.y + hit.touch.normal_x + hit.touch.normal_y)
            ):
                raise ValueError(f"touching pair {i} is impossible")
            tracker.known.add(&hit)
            tracker.checksum += key_of(&hit)
        return tracker

    cdef int add_solver_hits(
        self, Store store, PairList solver_hits, tuple firsts, tuple seconds
    ) except -1:
        cdef Block groups = Block(len(store.tables))
        cdef Table table
        cdef Py_ssize_t i
        cdef Hit hit
        for table in firsts:
            groups.data[table.number] |= IN_FIRST_GROUP
        for table in seconds:
            groups.data[table.number] |= IN_SECOND_GROUP
        for i in range(solver_hits.count):
            hit = solver_hits.hits[i]
            if hit.flags & KIND == self.kind and orient_to_groups(&hit, store, groups.data):
                self.spare.add(&hit)
        return 0
