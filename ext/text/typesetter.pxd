from libc.stdint cimport uint32_t

from glengine._ext.text.paragraph cimport GlyphStyle, Paragraph


cdef class NativeTypesetter:
    # Lays out plain text that needs no wrapping. Its Python subclass does all other text.
    cdef readonly double ascent, descent  # of a line, in ems
    cdef GlyphStyle style                 # of its first face
    cdef dict letters
    cdef float[128] advances              # in that face's units. NaN until it is asked
    cdef uint32_t[128] glyphs
    cdef float[128][128] kerning

    # `str(text)`, or rich text, at a size, and wrapped to a width unless that is None. A
    # paragraph is left as it is.
    cpdef Paragraph lay_out(self, text, double size, width, load_image)
    cdef Paragraph unwrapped(self, str text, bint by_pairs)
    cdef bint add_pairs(self, Paragraph out, str text, Py_ssize_t start, Py_ssize_t end) except -1
    cdef bint add_runs(self, Paragraph out, str text, Py_ssize_t start, Py_ssize_t end) except -1
    cdef object describe(self, str character)
