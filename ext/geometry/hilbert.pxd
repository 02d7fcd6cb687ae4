from libc.stdint cimport uint32_t


cdef struct Point:
    float x, y
    uint32_t index  # the caller's
    uint32_t key    # the sort's


# Puts points that are near each other near in the array too. `spare` has room for as many.
cdef void hilbert_sort(Point* points, Point* spare, int count) noexcept nogil
