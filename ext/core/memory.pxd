cimport cython


@cython.final
cdef class Block:
    # Zeroed memory of a fixed size. An array made on it keeps it alive.
    cdef char* data
    cdef Py_ssize_t size


@cython.final
cdef class Scratch:
    # Memory that grows on demand and is never shown to Python.
    cdef void* data
    cdef size_t capacity

    # At least `size` bytes, keeping the contents. Earlier pointers become invalid.
    cdef void* reserve(self, size_t size) except NULL nogil


@cython.final
cdef class Borrowed:
    # Another object's contiguous memory, pinned for as long as this lives.
    cdef Py_buffer view
    cdef char* data
    cdef Py_ssize_t count


cdef inline int clamp_floor(double value, int low, int high) noexcept nogil:
    # floor(value) limited to [low, high]. NaN gives `low`, so the result is always a safe index.
    value = value if value > low else low
    value = value if value < high else high
    cdef int whole = <int>value
    return whole - (whole > value)
