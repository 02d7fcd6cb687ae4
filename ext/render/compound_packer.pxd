from libc.stdint cimport uint32_t

from glengine._ext.geometry.compound cimport Figure
from glengine._ext.render.batch cimport Batch


cdef struct Look:
    double x, y  # from the view's origin
    double scale_x, scale_y
    double angle
    uint32_t color


# Adds a figure to the batch, flushing as it has to. Python can run meanwhile.
cdef int pack_figure(Batch batch, const Figure* figure, Look look) except -1
