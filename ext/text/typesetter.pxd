from libc.stdint cimport uint32_t

from glengine._ext.text.paragraph cimport GlyphStyle, Paragraph


cdef class NativeTypesetter:
    # Lays out single lines that run left to right. Its Python subclass does all other text.
    cdef readonly double ascent, descent  # of a line, in ems
    cdef GlyphStyle style                 # of its first face
    cdef dict letters
    cdef float[128] advances              # in that face's units. NaN until it is asked
    cdef uint32_t[128] glyphs
    cdef float[128][128] kerning

    # `str(text)`, or rich text, at a size, and wrapped to a width unless that is None.
    cpdef Paragraph lay_out(self, text, double size, width, load_image)
    cdef Paragraph from_pairs(self, str text)
    cdef Paragraph from_runs(self, str text)
