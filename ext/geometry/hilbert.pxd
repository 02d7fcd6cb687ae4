from libc.stdint cimport uint32_t


# Orders indices into pairs of floats so that points near each other are near in the order too.
cdef void hilbert_sort(const float* points, uint32_t* order, int count, void* spare) noexcept nogil


cdef inline size_t spare_for(Py_ssize_t count) noexcept nogil:
    # The bytes that sorting that many needs.
    return (4 * count + 32) * sizeof(uint32_t)
