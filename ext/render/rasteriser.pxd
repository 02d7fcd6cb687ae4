cimport cython
from libc.stdint cimport uint32_t

from glengine._ext.core.memory cimport Scratch
from glengine._ext.vec2 cimport Pair


cdef struct Span:
    # A run of pixels in rows that are alike, for shaders/span.vert. Values are its first pixel's.
    float x, y, length, height
    float cover, cover_step
    float u, v, u_step, v_step  # the gradient runs from (0, 0) to a distance of 1
    float u_rise, v_rise        # their steps from row to row
    uint32_t first, last        # its colours


@cython.final
cdef class Rasteriser:
    # Turns an outline into spans, in the pixels of the target, with y up.
    cdef Pair across, down, offset, origin  # from what is drawn to pixels
    cdef double scale                       # pixels in a unit of what is drawn
    cdef int width, height
    cdef double[3] u, v                     # the gradient's coordinates from (x, y, 1)
    cdef uint32_t first, last
    cdef Pair start, pen                    # of the contour that is open
    cdef bint is_open
    cdef double left, right, work
    cdef Scratch edges, active, row, spans
    cdef Py_ssize_t edge_count, span_count
    cdef Py_ssize_t last_row                # the first span of the latest row

    cdef Pair to_pixels(self, double x, double y) noexcept
    # Continues the contour, or starts one.
    cdef int line_to(self, double x, double y) except -1
    # Continues it along a circle. Angles are in radians.
    cpdef int arc(self, double x, double y, double radius, double start, double sweep) except -1
    cpdef int close(self) except -1
    # Makes spans of a row's coverage. `ramp` is NULL, or each pixel's place in the gradient.
    cdef int add_row(self, int y, int x, int stop, const float* cover, const float* ramp) except -1
    cdef void merge_rows(self, Py_ssize_t begun) noexcept
    cdef bytes take_spans(self)
    cdef int add_edge(self, Pair a, Pair b) except -1
