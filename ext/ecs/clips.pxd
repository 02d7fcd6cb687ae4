cimport cython
from libc.math cimport floor
from libc.stdint cimport uint32_t

from glengine._ext.core.memory cimport Scratch


cdef struct Clip:
    # An animation clip: a cycle of frames that is repeated for `seconds`, which can be infinite.
    const double* ends      # when each frame gives way to the next
    const uint32_t* frames  # the store's names for them
    uint32_t count          # 0 for a name that is no animation
    double seconds


cdef struct ClipArray:
    # A store's clips, for loops without the GIL.
    const Clip* items  # by name
    uint32_t count


@cython.final
cdef class ClipLibrary:
    # Owns a store's clips.
    cdef ClipArray array
    cdef Scratch memory
    cdef list blocks

    # Registers the clip that a name stands for.
    cdef int add(self, uint32_t name, list frames, ends, double seconds) except -1


cdef inline double time_epsilon() noexcept nogil:
    # Seconds, so that rounding in a sum of ticks never holds a frame for one more.
    return 1e-6


cdef inline const Clip* clip_at(const ClipArray* array, uint32_t name) noexcept nogil:
    # NULL for a name that is no animation.
    return &array.items[name] if name < array.count and array.items[name].count else NULL


cdef inline uint32_t frame_at(const Clip* clip, double time) noexcept nogil:
    # The name of the frame that shows at a time.
    cdef uint32_t half, first = 0, count = clip.count
    cdef double cycle = clip.ends[count - 1]
    time += time_epsilon()
    if clip.seconds < 1e300:
        time = min(max(time, 0), clip.seconds - time_epsilon())
    time -= cycle * floor(time / cycle)
    while count > 1:
        half = count // 2
        first += half * (clip.ends[first + half - 1] <= time)
        count -= half
    return clip.frames[first]
