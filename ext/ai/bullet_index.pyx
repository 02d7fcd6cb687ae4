"""Exact tests of a route against bullets that fly straight.

For each segment of time and each band of each axis there are two sets of bullets, as bits: those
that start at or before the band, and those that end at or after it. Four such sets, intersected,
are the bullets near any box.
"""

cimport cython
from libc.stdint cimport uint64_t
from libc.string cimport memset

from glengine._ext.core.bit_scan cimport lowest_bit
from glengine._ext.core.memory cimport Scratch

cdef enum:
    COARSE_STEP = 4  # the last segment takes this many frames in each step


cdef inline int band_of(float place, float low, float scale) noexcept nogil:
    place = (place - low) * scale
    place = place if place > <float>0 else <float>0
    return <int>(place if place < <float>(BANDS - 1) else <float>(BANDS - 1))


cdef inline uint64_t* sets_of(BulletIndex self, int index, int word) noexcept nogil:
    # [x starts | x ends | y starts | y ends], each by band, for 64 bullets.
    return self.masks + (<Py_ssize_t>word * SEGMENTS + index) * 4 * BANDS


@cython.final
cdef class BulletIndex:
    def __cinit__(self):
        self.memory = Scratch()

    cdef Bullet* reserve(self, int count) except NULL:
        cdef size_t words = (count + 63) // 64, masks = words * SEGMENTS * 4 * BANDS
        self.masks = <uint64_t*>self.memory.reserve(8 * masks + count * sizeof(Bullet))
        self.bullets = <Bullet*>(self.masks + masks)
        self.count, self.words = count, words
        return self.bullets

    cdef void build(
        self, const float* low, const float* high, float margin, int frames
    ) noexcept nogil:
        cdef int index, word, axis
        for axis in range(2):
            self.low[axis] = low[axis]
            self.scale[axis] = BANDS / max(high[axis] - low[axis], <float>1e-3)
        for index in range(SEGMENTS):
            self.starts[index], self.step_frames[index] = index * SEGMENT_FRAMES, 1
        self.starts[SEGMENTS - 1], self.step_frames[SEGMENTS - 1] = frames, COARSE_STEP
        for word in range(self.words):
            for axis in range(2):
                build_axis(self, word, axis, high[axis], margin)

    cdef void measure(self, int index, const Segment* route, float* nearest) noexcept nogil:
        cdef float left = route.x[0], right = left, top = route.y[0], bottom = top
        cdef float[SEGMENT_FRAMES] times, run_x, run_y, least
        cdef float step = self.step_frames[index], x, y, dx, dy, part, inverse
        cdef int i, word
        for i in range(SEGMENT_FRAMES):
            left, right = min(route.x[i + 1], left), max(route.x[i + 1], right)
            top, bottom = min(route.y[i + 1], top), max(route.y[i + 1], bottom)
        for i in range(SEGMENT_FRAMES):
            run_x[i], run_y[i] = route.x[i + 1] - route.x[i], route.y[i + 1] - route.y[i]
            times[i], least[i] = self.starts[index] + i * step, 1e30
        cdef int a = band_of(right, self.low[0], self.scale[0])
        cdef int b = band_of(left, self.low[0], self.scale[0]) + BANDS
        cdef int c = band_of(bottom, self.low[1], self.scale[1]) + 2 * BANDS
        cdef int d = band_of(top, self.low[1], self.scale[1]) + 3 * BANDS
        cdef const uint64_t* sets
        cdef uint64_t near
        cdef Bullet bullet
        for word in range(self.words):
            sets = sets_of(self, index, word)
            near = sets[a] & sets[b] & sets[c] & sets[d]
            while near:
                bullet = self.bullets[64 * word + lowest_bit(near)]
                near &= near - 1
                inverse = <float>1 / (bullet.hit_radius * bullet.hit_radius)
                for i in range(SEGMENT_FRAMES):  # the closest approach of two straight motions
                    x = bullet.x + bullet.dx * times[i] - route.x[i]
                    y = bullet.y + bullet.dy * times[i] - route.y[i]
                    dx, dy = bullet.dx * step - run_x[i], bullet.dy * step - run_y[i]
                    part = -(x * dx + y * dy) / (dx * dx + dy * dy + <float>1e-20)
                    part = part if part > <float>0 else <float>0
                    part = part if part < <float>1 else <float>1
                    x, y = x + dx * part, y + dy * part
                    part = (x * x + y * y) * inverse
                    least[i] = part if part < least[i] else least[i]
        for i in range(SEGMENT_FRAMES):
            nearest[i] = least[i]


cdef void build_axis(BulletIndex self, int word, int axis, float high, float margin) noexcept nogil:
    cdef int i, index, count = min(self.count - 64 * word, 64)
    cdef float[64] places, speeds, radii
    cdef int[64] firsts, lasts
    cdef float early, late, start, end, low = self.low[axis], scale = self.scale[axis]
    cdef const Bullet* bullets = self.bullets + 64 * word
    cdef uint64_t* sets
    cdef uint64_t opened, closed
    for i in range(count):
        places[i] = bullets[i].y if axis else bullets[i].x
        speeds[i] = bullets[i].dy if axis else bullets[i].dx
        radii[i] = bullets[i].hit_radius * margin
    for index in range(SEGMENTS):
        start, end = (
            self.starts[index], self.starts[index] + SEGMENT_FRAMES * self.step_frames[index]
        )
        for i in range(count):
            early, late = places[i] + speeds[i] * start, places[i] + speeds[i] * end
            early, late = min(early, late) - radii[i], max(early, late) + radii[i]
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
