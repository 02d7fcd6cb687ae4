cimport cython
from libc.stdint cimport uint32_t

from glengine._ext.core.memory cimport Block


cdef struct Placed:
    double x  # in ems, from the start of its line
    uint32_t glyph, line


@cython.final
cdef class Paragraph:
    cdef Block memory
    cdef Placed* glyphs
    cdef double* widths  # of each line
    cdef Py_ssize_t count
    cdef readonly Py_ssize_t lines
    cdef readonly double width
