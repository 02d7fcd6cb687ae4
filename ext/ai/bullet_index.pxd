cimport cython
from libc.stdint cimport uint64_t

from glengine._ext.core.memory cimport Scratch

cdef enum:
    STRETCH = 8    # frames that are looked at together
    STRETCHES = 9  # eight for a plan, and one for a rough look beyond it
    BANDS = 32     # across the bounds, on each axis


cdef struct Shot:
    # A bullet, measured from the pilot, with time counted in frames.
    float x, y, dx, dy
    float reach  # the distance between centres at which it hits


cdef struct Stretch:
    # A pilot's places at the start of each of some frames, and at the end of the last.
    float x[STRETCH + 1]
    float y[STRETCH + 1]


@cython.final
cdef class Barrage:
    # Bullets in flight, filed so that a piece of a route meets only those that come near it.
    cdef Scratch memory
    cdef Shot* shots
    cdef uint64_t* masks
    cdef int count, words
    cdef float[2] low, scale
    cdef float[STRETCHES] starts, paces  # each stretch's first frame, and frames to each step

    # Room for `count` shots, to be filled in before `file`.
    cdef Shot* reserve(self, int count) except NULL
    # Files the shots over an area. Those more than `margin` reaches from a route may be left out.
    cdef void file(
        self, const float* low, const float* high, float margin, int frames
    ) noexcept nogil
    # For each frame of a stretch: the least of (distance / reach)^2 to any shot. Under 1 is a hit.
    cdef void measure(self, int index, const Stretch* route, float* nearest) noexcept nogil
