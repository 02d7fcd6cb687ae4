"""The owners of all native memory."""

cimport cython
from cpython.buffer cimport (
    PyBUF_C_CONTIGUOUS,
    PyBuffer_FillInfo,
    PyBuffer_Release,
    PyObject_GetBuffer,
)
from libc.stdlib cimport calloc, free, realloc


cdef extern from "core/huge_pages.h" nogil:
    void prefer_huge_pages(void* start, size_t size) noexcept


@cython.final
cdef class Block:
    def __cinit__(self, Py_ssize_t size):
        self.data = <char*>calloc(max(size, 1), 1)
        if self.data == NULL:
            raise MemoryError(f"could not allocate {size:,} bytes")
        self.size = max(size, 0)

    def __dealloc__(self):
        free(self.data)

    def __getbuffer__(self, Py_buffer* view, int flags):
        PyBuffer_FillInfo(view, self, self.data, self.size, 0, flags)


@cython.final
cdef class Scratch:
    def __dealloc__(self):
        free(self.data)

    cdef void* reserve(self, size_t size) except NULL nogil:
        if size <= self.capacity and self.data != NULL:
            return self.data
        size += size // 2 + 64
        cdef void* grown = realloc(self.data, size)
        if grown == NULL:
            with gil:
                raise MemoryError(f"could not allocate {size:,} bytes")
        prefer_huge_pages(grown, size)
        self.data = grown
        self.capacity = size
        return grown


@cython.final
cdef class Borrowed:
    def __cinit__(self, source, Py_ssize_t item_size):
        PyObject_GetBuffer(source, &self.view, PyBUF_C_CONTIGUOUS)
        if item_size <= 0 or self.view.len % item_size:
            raise ValueError(f"{self.view.len} bytes are not whole items of {item_size} bytes")
        self.data = <char*>self.view.buf
        self.count = self.view.len // item_size

    def __dealloc__(self):
        PyBuffer_Release(&self.view)
