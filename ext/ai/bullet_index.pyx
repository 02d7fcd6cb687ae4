"""Exact tests of a route against bullets that fly straight.

For each stretch of time and each band of each axis there are two sets of bullets, as bits: those
that start at or before the band, and those that end at or after it. Four such sets, intersected,
are the bullets near any box.
"""

cimport cython
from libc.stdint cimport uint64_t
from libc.string cimport memset

from glengine._ext.core.bit_scan cimport lowest_bit
from glengine._ext.core.memory cimport Scratch

cdef enum:
    BEYOND = 4  # the last stretch takes this many frames in each step


cdef inline int band_of(float place, float low, float scale) noexcept nogil:
    place = (place - low) * scale
    place = place if place > <float>0 else <float>0
    return <int>(place if place < <float>(BANDS - 1) else <float>(BANDS - 1))


cdef inline uint64_t* sets_of(Barrage self, int index, int word) noexcept nogil:
    # [x starts | x ends | y starts | y ends], each by band, for 64 bullets.
    return self.masks + (<Py_ssize_t>word * STRETCHES + index) * 4 * BANDS


@cython.final
cdef class Barrage:
    def __cinit__(self):
        self.memory = Scratch()

    cdef Shot* reserve(self, int count) except NULL:
        cdef size_t words = (count + 63) // 64, masks = words * STRETCHES * 4 * BANDS
        self.masks = <uint64_t*>self.memory.reserve(8 * masks + count * sizeof(Shot))
        self.shots = <Shot*>(self.masks + masks)
        self.count, self.words = count, words
        return self.shots

    cdef void file(
        self, const float* low, const float* high, float margin, int frames
    ) noexcept nogil:
        cdef int index, word, axis
        for axis in range(2):
            self.low[axis] = low[axis]
            self.scale[axis] = BANDS / max(high[axis] - low[axis], <float>1e-3)
        for index in range(STRETCHES):
            self.starts[index], self.paces[index] = index * STRETCH, 1
        self.starts[STRETCHES - 1], self.paces[STRETCHES - 1] = frames, BEYOND
        for word in range(self.words):
            for axis in range(2):
                file_axis(self, word, axis, high[axis], margin)

    cdef void measure(self, int index, const Stretch* route, float* nearest) noexcept nogil:
        cdef float left = route.x[0], right = left, top = route.y[0], bottom = top
        cdef float[STRETCH] times, run_x, run_y, least
        cdef float pace = self.paces[index], x, y, dx, dy, part, inverse
        cdef int i, word
        for i in range(STRETCH):
            left, right = min(route.x[i + 1], left), max(route.x[i + 1], right)
            top, bottom = min(route.y[i + 1], top), max(route.y[i + 1], bottom)
        for i in range(STRETCH):
            run_x[i], run_y[i] = route.x[i + 1] - route.x[i], route.y[i + 1] - route.y[i]
            times[i], least[i] = self.starts[index] + i * pace, 1e30
        cdef int a = band_of(right, self.low[0], self.scale[0])
        cdef int b = band_of(left, self.low[0], self.scale[0]) + BANDS
        cdef int c = band_of(bottom, self.low[1], self.scale[1]) + 2 * BANDS
        cdef int d = band_of(top, self.low[1], self.scale[1]) + 3 * BANDS
        cdef const uint64_t* sets
        cdef uint64_t near
        cdef Shot shot
        for word in range(self.words):
            sets = sets_of(self, index, word)
            near = sets[a] & sets[b] & sets[c] & sets[d]
            while near:
                shot = self.shots[64 * word + lowest_bit(near)]
                near &= near - 1
                inverse = <float>1 / (shot.reach * shot.reach)
                for i in range(STRETCH):  # the closest approach of two straight motions
                    x = shot.x + shot.dx * times[i] - route.x[i]
                    y = shot.y + shot.dy * times[i] - route.y[i]
                    dx, dy = shot.dx * pace - run_x[i], shot.dy * pace - run_y[i]
                    part = -(x * dx + y * dy) / (dx * dx + dy * dy + <float>1e-20)
                    part = part if part > <float>0 else <float>0
                    part = part if part < <float>1 else <float>1
                    x, y = x + dx * part, y + dy * part
                    part = (x * x + y * y) * inverse
                    least[i] = part if part < least[i] else least[i]
        for i in range(STRETCH):
            nearest[i] = least[i]


cdef void file_axis(Barrage self, int word, int axis, float high, float margin) noexcept nogil:
    cdef int i, index, count = min(self.count - 64 * word, 64)
    cdef float[64] places, speeds, reaches
    cdef int[64] firsts, lasts
    cdef float early, late, start, end, low = self.low[axis], scale = self.scale[axis]
    cdef const Shot* shots = self.shots + 64 * word
    cdef uint64_t* sets
    cdef uint64_t opened, closed
    for i in range(count):
        places[i] = shots[i].y if axis else shots[i].x
        speeds[i] = shots[i].dy if axis else shots[i].dx
        reaches[i] = shots[i].reach * margin
    for index in range(STRETCHES):
        start, end = self.starts[index], self.starts[index] + STRETCH * self.paces[index]
        for i in range(count):
            early, late = places[i] + speeds[i] * start, places[i] + speeds[i] * end
            early, late = min(early, late) - reaches[i], max(early, late) + reaches[i]
            firsts[i] = band_of(early, low, scale) if (early <= high) & (late >= low) else -1
            lasts[i] = band_of(late, low, scale)
        sets = sets_of(self, index, word) + 2 * BANDS * axis
        memset(sets, 0, 16 * BANDS)
        for i in range(count):
            if firsts[i] >= 0:
                sets[firsts[i]] |= <uint64_t>1 << i
                sets[BANDS + lasts[i]] |= <uint64_t>1 << i
        opened = closed = 0
        for i in range(BANDS):
            opened |= sets[i]
            closed |= sets[2 * BANDS - 1 - i]
            sets[i], sets[2 * BANDS - 1 - i] = opened, closed
