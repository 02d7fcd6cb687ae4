cdef extern from "core/prefetch.h" nogil:
    # For a loop whose branches keep the CPU from reading ahead by itself.
    void prefetch(const void* start, int size) noexcept
