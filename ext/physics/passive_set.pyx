"""Where the static, kinematic and sleeping bodies are, kept from one tick to the next.

Those that stay put go into a grid that lasts. Newcomers follow them in a list, which each search
reads afresh, and one that leaves the grid is only marked. The grid is made again once that has
cost as much as a new one would. A search gives the same result however the bodies are divided.
"""

cimport cython
from libc.stdint cimport uint32_t, uint64_t
from libc.stdlib cimport qsort
from libc.string cimport memcpy, memset

from glengine._ext.collision.broad_phase cimport BroadPhase, CandidatePair, FloatAABB, pair_budget
from glengine._ext.core.memory cimport Scratch
from glengine._ext.ecs.columns cimport DEAD
from glengine._ext.ecs.store cimport Slot, Store
from glengine._ext.physics.copy_passives cimport CopyPassives, copy_in

cdef enum:
    MIN_GRIDDED = 16         # bodies that are worth a grid
    MAX_STALE = 8            # entries that are never worth a new one
    MAX_INSERTION_SORT = 24  # slots
    UNTHINNED = 1 << 28      # pairs. Thinning a crowd would let one copy change another


cdef struct RankedSlot:
    uint64_t rank
    uint32_t slot


cdef inline uint64_t rank_of(const Slot* slots, uint32_t slot) noexcept nogil:
    return <uint64_t>slots[slot].table << 32 | slots[slot].row


cdef int compare_ranks(const void* first, const void* second) noexcept nogil:
    cdef uint64_t a = (<const RankedSlot*>first).rank, b = (<const RankedSlot*>second).rank
    return (a > b) - (a < b)


cdef inline void move_entry(PassiveSet self, int source, int target) noexcept nogil:
    self.entries[target], self.boxes[target] = self.entries[source], self.boxes[source]
    self.places[self.entries[target].slot] = target


cdef void drop_grid(PassiveSet self) noexcept nogil:
    cdef int i, length = self.length
    self.length = self.gridded = self.debt = 0
    for i in range(length):
        if self.entries[i].slot != DEAD:
            move_entry(self, i, self.length)
            self.length += 1


cdef int make_grid(PassiveSet self, const FloatAABB* queries, int count) except -1 nogil:
    # It leaves out what was added in this tick, which is likely to move again in the next.
    cdef PassiveEntry entry
    cdef FloatAABB box
    cdef int i, old = 0
    drop_grid(self)
    for i in range(self.length):
        entry, box = self.entries[i], self.boxes[i]
        if entry.added_at != self.tick:
            if old < i:
                move_entry(self, old, i)
                self.entries[old], self.boxes[old], self.places[entry.slot] = entry, box, old
            old += 1
    self.grid.keep(self.boxes, old, queries, count)
    self.gridded = old
    self.searched += old
    return 0


cdef int choose_gridded(PassiveSet self, const FloatAABB* queries, int count) except -1 nogil:
    # How many entries this search leaves to the grid. None of the rest is DEAD.
    if self.count < MIN_GRIDDED or count > 2 * self.count:  # the queries make the better grid
        if self.length > self.count:
            drop_grid(self)
        return 0
    cdef int stale = max(self.length - self.gridded - self.added, 0) + self.length - self.count
    if stale > MAX_STALE:
        self.debt += stale
        if self.debt >= self.count:
            make_grid(self, queries, count)
    return self.gridded


cdef int collect(PassiveSet self, int count, int offset) except -1 nogil:
    # Counting-sorts the pairs of both broad phases. Those of `broad` are off by `offset` entries.
    cdef const CandidatePair* kept = self.grid.pairs
    cdef const CandidatePair* recent = self.broad.pairs
    cdef uint32_t* ends = self.starts + 1
    cdef uint32_t slot, total = 0
    cdef Py_ssize_t i
    self.found = <uint32_t*>self.found_memory.reserve((self.grid.count + self.broad.count) * 4)
    for i in range(self.grid.count):
        ends[kept[i].first] += self.entries[kept[i].second].slot != DEAD
    for i in range(self.broad.count):
        ends[recent[i].first] += 1
    for i in range(count):
        total, ends[i] = total + ends[i], total
    for i in range(self.grid.count):
        slot = self.entries[kept[i].second].slot
        if slot != DEAD:
            self.found[ends[kept[i].first]] = slot
            ends[kept[i].first] += 1
    for i in range(self.broad.count):
        self.found[ends[recent[i].first]] = self.entries[<int>recent[i].second + offset].slot
        ends[recent[i].first] += 1
    for i in range(count):
        if ends[i] - self.starts[i] > 1:
            self.sort_slots(self.found + self.starts[i], ends[i] - self.starts[i])
    return 0


cdef bint search_crowd(PassiveSet self, FloatAABB* boxes, int count) except -1 nogil:
    # Which pairs are kept depends on the order of the boxes, so that has to be the rows' order.
    cdef uint32_t* order = <uint32_t*>self.order_memory.reserve(<size_t>self.count * 4)
    cdef int total = count + self.count
    cdef Py_ssize_t i
    drop_grid(self)
    for i in range(self.count):
        order[i] = self.entries[i].slot
    self.sort_slots(order, self.count)
    for i in range(self.count):
        boxes[count + i] = self.boxes[self.places[order[i]]]
    self.broad.count = self.grid.count = 0
    cdef bint is_whole = self.broad.find_pairs_between(
        boxes, 0, count, count, total, pair_budget(total), False
    )
    if not is_whole:
        self.broad.count = 0
        self.broad.find_pairs_between(boxes, 0, count, count, total, 0, True)
    for i in range(self.broad.count):
        self.broad.pairs[i].second = self.places[order[self.broad.pairs[i].second - count]]
    collect(self, count, 0)
    return is_whole


cdef bint search_shared(
    PassiveSet self, FloatAABB* boxes, int count, Py_ssize_t budget
) except -1 nogil:
    self.starts = <uint32_t*>self.start_memory.reserve((<size_t>count + 1) * 4)
    self.found = <uint32_t*>self.found_memory.reserve(0)
    memset(self.starts, 0, (<size_t>count + 1) * 4)
    if count == 0 or self.count == 0:
        return True
    cdef int first = choose_gridded(self, boxes, count)
    cdef int total = count + self.length - first
    memcpy(boxes + count, self.boxes + first, (total - count) * sizeof(FloatAABB))
    self.searched += total - count
    self.grid.count = self.broad.count = 0
    if (first and not self.grid.find_pairs_with_kept(boxes, count, budget)) or (
        not self.broad.find_pairs_between(
            boxes, 0, count, count, total, budget - self.grid.count, False
        )
    ):
        return search_crowd(self, boxes, count)
    if self.grid.count or self.broad.count:
        collect(self, count, first - count)
    return True


cdef int add_from_copies(
    PassiveSet self, const FloatAABB* boxes, int count, const uint32_t* copies
) except -1 nogil:
    cdef uint32_t first = 0, total = 0, shared, own
    cdef uint32_t* merged = NULL
    cdef int i
    for i in range(count):
        shared, first = self.starts[i + 1] - first, self.starts[i + 1]
        if 4 * (<size_t>total + shared + self.copies.count + 1) > self.merged_memory.capacity:
            self.merged_memory.reserve(4 * (<size_t>total + shared + self.copies.count + 1))
        merged = <uint32_t*>self.merged_memory.data
        if shared:
            memcpy(merged + total, self.found + first - shared, 4 * shared)
        own = self.copies.search(&boxes[i], copies[i], merged + total + shared)
        if own and shared + own > 1:
            self.sort_slots(merged + total, shared + own)
        total += shared + own
        self.starts[i + 1] = total
    self.found = merged
    return 0


@cython.final
cdef class PassiveSet:
    def __cinit__(self, Store store not None):
        self.store, self.grid, self.broad = store, BroadPhase(), BroadPhase()
        self.entry_memory, self.box_memory, self.place_memory = Scratch(), Scratch(), Scratch()
        self.found_memory, self.start_memory = Scratch(), Scratch()
        self.sort_memory, self.order_memory = Scratch(), Scratch()
        self.copies, self.merged_memory, self.query_memory = CopyPassives(), Scratch(), Scratch()

    cdef int begin_tick(self, bint has_copies) except -1:
        cdef size_t slots = self.store.slot_count  # each can have a DEAD entry and a live one
        self.entries = <PassiveEntry*>self.entry_memory.reserve(2 * slots * sizeof(PassiveEntry))
        self.boxes = <FloatAABB*>self.box_memory.reserve(2 * slots * sizeof(FloatAABB))
        self.places = <uint32_t*>self.place_memory.reserve(slots * 4)
        self.tick, self.added = self.tick + 1, 0
        return self.copies.reserve(slots) if has_copies else 0

    cdef void clear(self) noexcept nogil:
        self.count = self.length = self.gridded = self.debt = 0
        while self.copies.count:
            self.copies.remove(self.copies.slots[self.copies.count - 1])

    cdef void add(self, uint32_t slot, FloatAABB box, uint32_t copy) noexcept nogil:
        if copy and slot < self.copies.room:
            self.copies.add(slot, box, copy)
            return
        self.entries[self.length], self.boxes[self.length] = PassiveEntry(slot, self.tick), box
        self.places[slot] = self.length
        self.count, self.length, self.added = self.count + 1, self.length + 1, self.added + 1

    cdef void remove(self, uint32_t slot) noexcept nogil:
        if copy_in(self.copies, slot):
            self.copies.remove(slot)
            return
        cdef int place = self.places[slot]
        self.count -= 1
        if place < self.gridded:
            self.entries[place].slot = DEAD
        else:
            self.length -= 1
            move_entry(self, self.length, place)

    cdef bint search(self, FloatAABB* boxes, int count, const uint32_t* copies) except -1 nogil:
        if copies == NULL:
            return search_shared(self, boxes, count, pair_budget(count + self.count))
        search_shared(self, boxes, count, UNTHINNED)
        if self.copies.count:
            add_from_copies(self, boxes, count, copies)
        return True

    cdef uint32_t* reserve_copies(self, int count) except NULL nogil:
        return <uint32_t*>self.query_memory.reserve(4 * <size_t>count)

    cdef int sort_slots(self, uint32_t* slots, Py_ssize_t count) except -1 nogil:
        cdef const Slot* places = self.store.slots
        cdef Py_ssize_t i, j
        cdef uint32_t slot
        if count <= MAX_INSERTION_SORT:
            for i in range(1, count):
                slot, j = slots[i], i
                while j and rank_of(places, slots[j - 1]) > rank_of(places, slot):
                    slots[j] = slots[j - 1]
                    j -= 1
                slots[j] = slot
            return 0
        cdef RankedSlot* ranked = <RankedSlot*>self.sort_memory.reserve(count * sizeof(RankedSlot))
        cdef bint is_sorted = True
        for i in range(count):
            ranked[i] = RankedSlot(rank_of(places, slots[i]), slots[i])
            is_sorted &= i == 0 or ranked[i - 1].rank <= ranked[i].rank
        if not is_sorted:
            qsort(ranked, count, sizeof(RankedSlot), compare_ranks)
            for i in range(count):
                slots[i] = ranked[i].slot
        return 0
