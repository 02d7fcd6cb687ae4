"""Keeps apart a crowd whose members all want the same room, without listing its pairs.

They are sorted into cells of that size. Four that follow each other in that order then have all
their neighbours in three runs of it: in the row above, their own and the one below.
"""

cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport uint32_t, uint64_t
from libc.string cimport memcpy, memset

from glengine._ext.core.memory cimport Scratch
from glengine._ext.core.rng cimport angle_of, mix
from glengine._ext.core.trig cimport sincos_degrees
from glengine._ext.vec2 cimport Pair


cdef extern from "ai/separation_kernel.h" nogil:
    enum:
        SQUAD

    ctypedef struct Squad:
        float[SQUAD] x, y, push_x, push_y, on_the_spot

    void push_squad(Squad* squad, const float* x, const float* y, uint32_t, uint32_t) noexcept

cdef enum:
    FEWEST = 256
    CELLS_EACH = 32     # beyond which the empty cells cost more than pairs would
    LONGEST = 4096      # cells along a side, within which a float is good to 1/4096 of one
    FULLEST = 64        # members of a cell; a power of two


cdef int sort(Crowd self, const Pair* places, double room) except -1 nogil:
    cdef Pair low = Pair(INFINITY, INFINITY), high = Pair(-INFINITY, -INFINITY), at
    cdef double scale = 1 / room, check = 0
    cdef int i, count = self.count
    for i in range(count):
        at = places[i]
        low = Pair(min(at.x, low.x), min(at.y, low.y))
        high = Pair(max(at.x, high.x), max(at.y, high.y))
        check += at.x + at.y
    cdef double across = (high.x - low.x) * scale, down = (high.y - low.y) * scale
    if not (check - check == 0 and across < LONGEST and down < LONGEST):
        return 0
    # An empty border, and one more in case a float rounds up.
    cdef int columns = <int>across + 4, cells = columns * (<int>down + 4)
    if cells // CELLS_EACH > count:
        return 0
    cdef uint32_t* starts = <uint32_t*>self.cells.reserve((<size_t>cells + 1) * 4)
    cdef uint32_t* ranks = <uint32_t*>self.numbers.reserve(<size_t>count * 12)
    cdef uint32_t* homes = ranks + count
    cdef uint32_t* keys = homes + count
    cdef float* x = <float*>self.floats.reserve((<size_t>count + SQUAD) * 8)
    cdef float* y = x + count + SQUAD
    cdef uint32_t total = 0, counts = 0
    memset(starts, 0, (<size_t>cells + 1) * 4)
    for i in range(count):
        homes[i] = (
            (<int><float>((places[i].y - low.y) * scale) + 1) * columns
            + <int><float>((places[i].x - low.x) * scale) + 1
        )
    for i in range(count):
        ranks[i] = starts[homes[i]]
        starts[homes[i]] += 1
    for i in range(cells + 1):
        counts |= starts[i]
        total, starts[i] = total + starts[i], total
    if counts >= FULLEST:
        return 0
    for i in range(count):
        ranks[i] += starts[homes[i]]
    for i in range(count):
        x[ranks[i]] = <float>((places[i].x - low.x) * scale)
        y[ranks[i]] = <float>((places[i].y - low.y) * scale)
        keys[ranks[i]] = homes[i]
    for i in range(count, count + SQUAD):  # the last squad's spare lanes
        x[i], y[i] = 0, 0
    self.starts, self.ranks, self.keys, self.columns = starts, ranks, keys, columns
    self.x, self.y = x, y
    return 1


cdef inline void push(Crowd self, Squad* squad, int first) noexcept nogil:
    cdef int row, columns = self.columns
    cdef int left = self.keys[first] - 1, right = self.keys[min(first + SQUAD, self.count) - 1] + 1
    cdef uint32_t start, stop = 0
    memset(squad, 0, sizeof(Squad))
    memcpy(squad.x, self.x + first, sizeof(squad.x))
    memcpy(squad.y, self.y + first, sizeof(squad.y))
    for row in range(-1, 2):  # the runs of a squad that goes round a row's end can overlap
        start = max(self.starts[left + row * columns], stop)
        stop = self.starts[right + row * columns + 1]
        push_squad(squad, self.x, self.y, start, stop)


@cython.final
cdef class Crowd:
    def __cinit__(self):
        self.cells, self.numbers, self.floats = Scratch(), Scratch(), Scratch()
        self.squads = Scratch()

    cdef int part(self, Pair* places, int count, double room, uint64_t salt) except -1 nogil:
        self.count = count
        if count < FEWEST or not sort(self, places, room):
            return 0
        cdef int i, lane, squad_count = (count + SQUAD - 1) // SQUAD
        cdef Squad* squads = <Squad*>self.squads.reserve(squad_count * sizeof(Squad))
        cdef const Squad* squad
        cdef Pair way
        for i in range(squad_count):
            push(self, &squads[i], i * SQUAD)
        for i in range(count):
            squad, lane = &squads[self.ranks[i] // SQUAD], self.ranks[i] % SQUAD
            places[i] = Pair(squad.push_x[lane], squad.push_y[lane])
            if squad.on_the_spot[lane] > 1:
                sincos_degrees(angle_of(mix(i, salt)), &way.y, &way.x)
                places[i] = Pair(places[i].x + 2 * way.x, places[i].y + 2 * way.y)
        return 1
