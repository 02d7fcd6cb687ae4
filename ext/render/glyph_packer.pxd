from libc.stdint cimport uint32_t

from glengine._ext.render.compositor cimport NativeCompositor
from glengine._ext.text.paragraph cimport Paragraph


cdef struct Lettering:
    # How a paragraph is drawn. The point `across` and `down` its box lies at (x, y).
    double x, y, across, down
    double align  # from 0 to 1, or negative for the side that each line starts from
    double size, outline, angle
    double reveal  # how many of its characters are shown
    uint32_t color, outline_color


cdef int draw_paragraph(NativeCompositor compositor, Paragraph text, Lettering how) except -1
