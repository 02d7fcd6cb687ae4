cimport cython
from cpython.ref cimport PyObject
from libc.stdint cimport uint32_t

from glengine._ext.core.memory cimport Scratch


@cython.final
cdef class GlyphStyle:
    # How the glyphs of a run are drawn.
    cdef readonly object face
    cdef uint32_t serial  # the face's
    cdef double scale     # times the size of its paragraph
    cdef double unit      # the length of one of the face's units, in the paragraph's ems
    cdef bint is_bitmap   # its glyphs lie only on whole pixels
    cdef bint has_color   # or else it takes the paragraph's
    cdef uint32_t color


cdef struct PlacedGlyph:
    double x  # from the left of its line
    float y   # down from the baseline
    uint32_t glyph, line
    uint32_t cluster  # the first character that it stands for
    PyObject* style   # a GlyphStyle, which the paragraph holds


cdef struct Line:
    double width, top, baseline, bottom
    uint32_t start, end  # its characters, without the line feed
    bint right_to_left


cdef struct Extent:
    # Where a character begins and ends along its line, in the order of reading.
    double leading, trailing


@cython.final
cdef class Paragraph:
    # Text that has been laid out, in ems.
    cdef Scratch glyph_memory, line_memory, extent_memory
    cdef PlacedGlyph* glyphs
    cdef Line* lines
    cdef Extent* extents  # for each character, or NULL
    cdef Py_ssize_t count, length, first  # glyphs, characters, and the open line's first glyph
    cdef list styles
    cdef readonly Py_ssize_t line_count
    cdef readonly double width, height
    cdef readonly double pen  # how far the open line reaches
    cdef public object ornaments

    # Room for that many more glyphs. It returns the first of them.
    cdef PlacedGlyph* reserve(self, Py_ssize_t more) except NULL
    cpdef add_run(
        self, GlyphStyle style, tuple shaped, Py_ssize_t start, Py_ssize_t end, bint right_to_left
    )
    cpdef end_line(
        self, Py_ssize_t start, Py_ssize_t end, double ascent, double descent, bint right_to_left
    )
    cdef int spread(self, Py_ssize_t start, Py_ssize_t end, double a, double b) except -1


cdef inline double indent_of(Paragraph text, const Line* line, double align) noexcept:
    # How far in from the left a line lies. A negative `align` is the side that it starts from.
    return (text.width - line.width) * (line.right_to_left if align < 0 else align)
