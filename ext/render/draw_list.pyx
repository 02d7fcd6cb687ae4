"""Sorts sprites and tiles from back to front."""

cimport cython
from libc.stdint cimport uint32_t, uint64_t
from libc.string cimport memcpy, memset

from glengine._ext.core.memory cimport Scratch
from glengine._ext.render.batch cimport View

cdef enum:
    FEW = 64  # entries, which are sorted by insertion


cdef void sort_by_high_half(uint64_t* keys, uint64_t* spare, Py_ssize_t count) noexcept nogil:
    # A stable radix sort, which leaves its result in `spare`.
    cdef uint32_t[3][2048] starts
    cdef uint32_t total, size
    cdef uint32_t* start
    cdef Py_ssize_t i, j
    cdef uint64_t key
    cdef int digit
    if count <= FEW:
        for i in range(count):
            j = i
            while j and spare[j - 1] > keys[i]:
                spare[j] = spare[j - 1]
                j -= 1
            spare[j] = keys[i]
        return
    memset(starts, 0, sizeof(starts))
    for i in range(count):
        key = keys[i]
        starts[0][key >> 32 & 2047] += 1
        starts[1][key >> 43 & 2047] += 1
        starts[2][key >> 54] += 1
    for digit in range(3):
        total = 0
        for i in range(2048):
            size = starts[digit][i]
            starts[digit][i] = total
            total += size
        for i in range(count):
            key = keys[i]
            start = &starts[digit][key >> (32 + 11 * digit) & 2047]
            size = start[0]
            start[0] = size + 1
            spare[size] = key
        keys, spare = spare, keys


cdef inline uint64_t sortable(float number) noexcept nogil:
    # Bits that compare as the numbers do.
    cdef uint32_t bits
    memcpy(&bits, &number, 4)
    return <uint32_t>(0x80000000U - (bits & 0x7FFFFFFFU) if bits >> 31 else 0x80000000U + bits)


@cython.final
cdef class DrawList:
    def __cinit__(self):
        self.entry_memory, self.key_memory = Scratch(), Scratch()

    cdef void reset(self, View view) noexcept:
        cdef double span = VIEWS * (view.bottom - view.top)
        self.count = self.has_orders = 0
        self.top, self.scale = view.top - 0.45 * span, LEVELS / span

    cdef int reserve(self, Py_ssize_t extra) except -1:
        cdef Py_ssize_t room = self.count + extra + 1
        if room > self.capacity:
            room += room // 2
            self.entries = <Entry*>self.entry_memory.reserve(room * sizeof(Entry))
            self.keys = <uint64_t*>self.key_memory.reserve(3 * room * 8)
            self.capacity = room
        return 0

    cdef const uint64_t* sort(self) noexcept:
        cdef Py_ssize_t i, count = self.count
        if count == 0:
            return NULL
        cdef uint64_t* by_depth = self.keys + count
        cdef uint64_t* by_order = by_depth + count
        sort_by_high_half(self.keys, by_depth, count)
        if not self.has_orders:
            return by_depth
        for i in range(count):
            self.keys[i] = sortable(self.entries[<uint32_t>by_depth[i]].order) << 32 | <uint64_t>i
        sort_by_high_half(self.keys, by_order, count)
        for i in range(count):
            by_order[i] = by_depth[<uint32_t>by_order[i]]
        return by_order
