cimport cython
from libc.stdint cimport int64_t


@cython.final
cdef class Clock:
    # A world's ticks, and the game time that they stand for.
    cdef public double tick_rate, time_scale
    cdef public int64_t tick
    cdef public int substeps
    cdef public bint is_stepping
    # The tick and the time from which a scale has applied.
    cdef int64_t epoch_tick
    cdef double epoch_time, epoch_scale

    # The time at which the coming tick ends. It is never a running sum, which would drift.
    cdef double end_of_tick(self, double now) noexcept
