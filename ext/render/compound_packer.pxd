from libc.stdint cimport uint32_t

from glengine._ext.geometry.compound cimport Compound
from glengine._ext.render.batch cimport Batch


cdef struct DrawParams:
    # Where and how a compound is drawn.
    double x, y  # from the view's origin
    double scale_x, scale_y
    double angle
    uint32_t color


# Adds a compound to the batch, flushing as it has to. Python can run meanwhile.
cdef int pack_compound(Batch batch, const Compound* compound, DrawParams params) except -1
