cimport cython
from libc.stdint cimport uint32_t

from glengine._ext.core.memory cimport Block


cdef struct PlacedGlyph:
    # A glyph and where it lies.
    double x  # in ems, from the start of its line
    uint32_t glyph, line


@cython.final
cdef class Paragraph:
    # Text that has been laid out, in ems.
    cdef Block memory
    cdef PlacedGlyph* glyphs
    cdef double* widths  # of each line
    cdef Py_ssize_t count
    cdef readonly Py_ssize_t lines
    cdef readonly double width
