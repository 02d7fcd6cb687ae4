"""Keeps apart a crowd whose members all want the same spacing, without listing its pairs.

They are sorted into cells of that size. Four that follow each other in that order then have all
their neighbours in three runs of it: in the row above, their own and the one below.
"""

cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport uint32_t, uint64_t
from libc.string cimport memcpy, memset

from glengine._ext.core.memory cimport Scratch
from glengine._ext.core.rng cimport hashed_angle, mix
from glengine._ext.core.trig cimport sincos_degrees
from glengine._ext.vec2 cimport Pair


cdef extern from "ai/separation_kernel.h" nogil:
    enum:
        GROUP_SIZE

    ctypedef struct AgentGroup:
        float[GROUP_SIZE] x, y, push_x, push_y, coincident

    void push_group(AgentGroup* group, const float* x, const float* y, uint32_t, uint32_t) noexcept

cdef enum:
    MIN_AGENTS = 256
    MAX_CELLS_PER_AGENT = 32  # beyond which the empty cells cost more than pairs would
    MAX_SIDE = 4096           # cells along a side, within which a float is good to 1/4096 of one
    MAX_PER_CELL = 64         # members of a cell; a power of two


cdef int sort(SeparationGrid self, const Pair* places, double spacing) except -1 nogil:
    cdef Pair low = Pair(INFINITY, INFINITY), high = Pair(-INFINITY, -INFINITY), at
    cdef double scale = 1 / spacing, check = 0
    cdef int i, count = self.count
    for i in range(count):
        at = places[i]
        low = Pair(min(at.x, low.x), min(at.y, low.y))
        high = Pair(max(at.x, high.x), max(at.y, high.y))
        check += at.x + at.y
    cdef double across = (high.x - low.x) * scale, down = (high.y - low.y) * scale
    if not (check - check == 0 and across < MAX_SIDE and down < MAX_SIDE):
        return 0
    # An empty border, and one more in case a float rounds up.
    cdef int columns = <int>across + 4, cells = columns * (<int>down + 4)
    if cells // MAX_CELLS_PER_AGENT > count:
        return 0
    cdef uint32_t* starts = <uint32_t*>self.cells.reserve((<size_t>cells + 1) * 4)
    cdef uint32_t* ranks = <uint32_t*>self.numbers.reserve(<size_t>count * 12)
    cdef uint32_t* agent_cells = ranks + count
    cdef uint32_t* keys = agent_cells + count
    cdef float* x = <float*>self.floats.reserve((<size_t>count + GROUP_SIZE) * 8)
    cdef float* y = x + count + GROUP_SIZE
    cdef uint32_t total = 0, counts = 0
    memset(starts, 0, (<size_t>cells + 1) * 4)
    for i in range(count):
        agent_cells[i] = (
            (<int><float>((places[i].y - low.y) * scale) + 1) * columns
            + <int><float>((places[i].x - low.x) * scale) + 1
        )
    for i in range(count):
        ranks[i] = starts[agent_cells[i]]
        starts[agent_cells[i]] += 1
    for i in range(cells + 1):
        counts |= starts[i]
        total, starts[i] = total + starts[i], total
    if counts >= MAX_PER_CELL:
        return 0
    for i in range(count):
        ranks[i] += starts[agent_cells[i]]
    for i in range(count):
        x[ranks[i]] = <float>((places[i].x - low.x) * scale)
        y[ranks[i]] = <float>((places[i].y - low.y) * scale)
        keys[ranks[i]] = agent_cells[i]
    for i in range(count, count + GROUP_SIZE):  # the last group's spare lanes
        x[i], y[i] = 0, 0
    self.starts, self.ranks, self.keys, self.columns = starts, ranks, keys, columns
    self.x, self.y = x, y
    return 1


cdef inline void push(SeparationGrid self, AgentGroup* group, int first) noexcept nogil:
    cdef int row, columns = self.columns
    cdef int left = self.keys[first] - 1
    cdef int right = self.keys[min(first + GROUP_SIZE, self.count) - 1] + 1
    cdef uint32_t start, stop = 0
    memset(group, 0, sizeof(AgentGroup))
    memcpy(group.x, self.x + first, sizeof(group.x))
    memcpy(group.y, self.y + first, sizeof(group.y))
    for row in range(-1, 2):  # the runs of a group that goes round a row's end can overlap
        start = max(self.starts[left + row * columns], stop)
        stop = self.starts[right + row * columns + 1]
        push_group(group, self.x, self.y, start, stop)


@cython.final
cdef class SeparationGrid:
    def __cinit__(self):
        self.cells, self.numbers, self.floats = Scratch(), Scratch(), Scratch()
        self.groups = Scratch()

    cdef int separate(self, Pair* places, int count, double spacing, uint64_t salt) except -1 nogil:
        self.count = count
        if count < MIN_AGENTS or not sort(self, places, spacing):
            return 0
        cdef int i, lane, group_count = (count + GROUP_SIZE - 1) // GROUP_SIZE
        cdef AgentGroup* groups = <AgentGroup*>self.groups.reserve(group_count * sizeof(AgentGroup))
        cdef const AgentGroup* group
        cdef Pair way
        for i in range(group_count):
            push(self, &groups[i], i * GROUP_SIZE)
        for i in range(count):
            group, lane = &groups[self.ranks[i] // GROUP_SIZE], self.ranks[i] % GROUP_SIZE
            places[i] = Pair(group.push_x[lane], group.push_y[lane])
            if group.coincident[lane] > 1:
                sincos_degrees(hashed_angle(mix(i, salt)), &way.y, &way.x)
                places[i] = Pair(places[i].x + 2 * way.x, places[i].y + 2 * way.y)
        return 1
