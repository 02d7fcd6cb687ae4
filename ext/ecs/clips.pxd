cimport cython
from libc.math cimport floor
from libc.stdint cimport uint32_t

from glengine._ext.core.memory cimport Scratch


cdef struct Reel:
    # An animation: a cycle of frames that is repeated for `seconds`, which can be infinite.
    const double* ends      # when each frame gives way to the next
    const uint32_t* frames  # the store's names for them
    uint32_t count          # 0 for a name that is no animation
    double seconds


cdef struct ReelShelf:
    const Reel* reels  # by name
    uint32_t count


@cython.final
cdef class Reels:
    cdef ReelShelf shelf
    cdef Scratch memory
    cdef list blocks

    cdef int add(self, uint32_t name, list frames, ends, double seconds) except -1


cdef inline double slack() noexcept nogil:
    # Seconds, so that rounding in a sum of ticks never holds a frame for one more.
    return 1e-6


cdef inline const Reel* reel_at(const ReelShelf* shelf, uint32_t name) noexcept nogil:
    return &shelf.reels[name] if name < shelf.count and shelf.reels[name].count else NULL


cdef inline uint32_t frame_at(const Reel* reel, double time) noexcept nogil:
    cdef uint32_t half, first = 0, count = reel.count
    cdef double cycle = reel.ends[count - 1]
    time += slack()
    if reel.seconds < 1e300:
        time = min(max(time, 0), reel.seconds - slack())
    time -= cycle * floor(time / cycle)
    while count > 1:
        half = count // 2
        first += half * (reel.ends[first + half - 1] <= time)
        count -= half
    return reel.frames[first]
