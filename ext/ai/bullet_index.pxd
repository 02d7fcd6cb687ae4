cimport cython
from libc.stdint cimport uint64_t

from glengine._ext.core.memory cimport Scratch

cdef enum:
    SEGMENT_FRAMES = 8  # frames that are looked at together
    SEGMENTS = 9        # eight for a plan, and one for a rough look beyond it
    BANDS = 32          # across the bounds, on each axis


cdef struct Bullet:
    # A bullet, measured from the pilot, with time counted in frames.
    float x, y, dx, dy
    float hit_radius  # the distance between centres at which it hits


cdef struct Segment:
    # A pilot's positions at the start of each of some frames, and at the end of the last.
    float x[SEGMENT_FRAMES + 1]
    float y[SEGMENT_FRAMES + 1]


@cython.final
cdef class BulletIndex:
    # Bullets in flight, indexed so that a segment of a route is tested only against those near it.
    cdef Scratch memory
    cdef Bullet* bullets
    cdef uint64_t* masks
    cdef int count, words
    cdef float[2] low, scale
    cdef float[SEGMENTS] starts, step_frames  # each segment's start, and frames per step

    # Room for `count` bullets, to be filled in before `build`.
    cdef Bullet* reserve(self, int count) except NULL
    # Indexes an area. A bullet more than `margin` hit radii from a route may be left out.
    cdef void build(
        self, const float* low, const float* high, float margin, int frames
    ) noexcept nogil
    # For each frame of a segment: the least (distance / hit_radius)^2. Under 1 is a hit.
    cdef void measure(self, int index, const Segment* route, float* nearest) noexcept nogil
