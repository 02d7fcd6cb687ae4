# cython: nonecheck=True
"""Glyphs in lines, measured in ems. A paragraph is the same at any size, and needs no GL."""

cimport cython
from cpython.ref cimport PyObject
from libc.math cimport fabs
from libc.string cimport memset

from glengine._ext.core.memory cimport Scratch

MAX_CHARACTERS = 1 << 20


@cython.final
cdef class GlyphStyle:
    """A face, `scale` times as large as its paragraph, and a packed `color` or None."""

    def __cinit__(self, face, double scale=1, color=None):
        self.face, self.serial, self.is_bitmap = face, face.serial, face.is_bitmap
        self.scale, self.unit = scale, scale / face.units_per_em
        self.has_color, self.color = color is not None, color or 0


@cython.final
cdef class Paragraph:
    """It is built a line at a time, from left to right. `width` is that of its longest line.

    It keeps the extents of its first `length` characters, which wrapping and carets need.
    """

    def __cinit__(self, Py_ssize_t length=0):
        self.glyph_memory, self.line_memory, self.styles = Scratch(), Scratch(), []
        if length > 0:
            if length > MAX_CHARACTERS:
                raise ValueError(f"text can have {MAX_CHARACTERS:,} characters, not {length:,}")
            self.extent_memory = Scratch()
            self.extents = <Extent*>self.extent_memory.reserve(length * sizeof(Extent))
            memset(self.extents, 0, length * sizeof(Extent))
            self.length = length

    cdef PlacedGlyph* reserve(self, Py_ssize_t more) except NULL:
        self.glyphs = <PlacedGlyph*>self.glyph_memory.reserve(
            (self.count + more) * sizeof(PlacedGlyph)
        )
        return self.glyphs + self.count

    cpdef add_run(
        self, GlyphStyle style, tuple shaped, Py_ssize_t start, Py_ssize_t end, bint right_to_left
    ):
        """Add what a face's `shape` gave for those characters."""
        infos, positions, shift = shaped
        cdef PlacedGlyph glyph
        cdef Py_ssize_t offset = shift, cluster, last = -1, beyond = end
        cdef double edge = self.pen
        self.styles.append(style)
        self.spread(start, end, edge, edge)
        glyph.line, glyph.style = self.line_count, <PyObject*>style
        for info, position in zip(infos, positions):
            glyph.cluster = cluster = min(max(<Py_ssize_t>info.cluster + offset, start), end)
            if cluster != last:  # so the last one's characters are known
                if last >= 0 and right_to_left:
                    self.spread(last, beyond, self.pen, edge)
                    beyond = last
                elif last >= 0:
                    self.spread(last, cluster, edge, self.pen)
                last, edge = cluster, self.pen
            glyph.glyph = info.codepoint
            glyph.x = self.pen + <double>position.x_offset * style.unit
            glyph.y = -<double>position.y_offset * style.unit
            self.pen += <double>position.x_advance * style.unit
            self.reserve(1)[0] = glyph
            self.count += 1
        if last >= 0 and right_to_left:
            self.spread(last, beyond, self.pen, edge)
        elif last >= 0:
            self.spread(last, end, edge, self.pen)

    def add_gap(self, Py_ssize_t start, Py_ssize_t end, double width, bint right_to_left):
        """Add characters that have no glyphs."""
        cdef double edge = self.pen
        self.pen += width
        if right_to_left:
            self.spread(start, end, self.pen, edge)
        else:
            self.spread(start, end, edge, self.pen)

    cdef int spread(self, Py_ssize_t start, Py_ssize_t end, double a, double b) except -1:
        # The characters of a ligature share it evenly.
        cdef Py_ssize_t i
        cdef double step = (b - a) / max(end - start, 1)
        for i in range(max(start, 0), min(end, self.length)):
            self.extents[i] = Extent(a + step * (i - start), a + step * (i + 1 - start))
        return 0

    def cancel_line(self):
        """Forget the open line's glyphs. Their extents stay until they are added again."""
        self.count, self.pen = self.first, 0

    cpdef end_line(
        self, Py_ssize_t start, Py_ssize_t end, double ascent, double descent, bint right_to_left
    ):
        self.lines = <Line*>self.line_memory.reserve((self.line_count + 1) * sizeof(Line))
        cdef double top = self.height, width = max(self.pen, 0)
        self.width, self.height = max(self.width, width), top + (ascent + descent)
        self.lines[self.line_count] = Line(
            width, top, top + ascent, self.height, start, end, right_to_left
        )
        self.line_count += 1
        self.first, self.pen = self.count, 0

    def widen(self, double width):
        """Its lines are aligned within at least that width from now on."""
        self.width = max(self.width, width)

    def advances(self, Py_ssize_t start, Py_ssize_t end):
        """The width of each of those characters."""
        return [
            fabs(self.extents[i].trailing - self.extents[i].leading)
            for i in range(max(start, 0), min(end, self.length))
        ]

    def extent(self, Py_ssize_t index):
        """A character's leading and trailing edges, from the left of its line."""
        if not 0 <= index < self.length:
            raise IndexError(f"there is no character {index}")
        return self.extents[index].leading, self.extents[index].trailing

    def line(self, Py_ssize_t number, double align):
        """Its start, end, left, width, top, baseline and bottom, and whether it runs leftward."""
        if not 0 <= number < self.line_count:
            raise IndexError(f"there is no line {number}")
        cdef const Line* line = self.lines + number
        return (
            line.start, line.end, indent_of(self, line, align), line.width, line.top,
            line.baseline, line.bottom, line.right_to_left,
        )

    def placed(self):
        """Each glyph's number, cluster, line, x and y, from left to right along each line."""
        return [
            (each.glyph, each.cluster, each.line, each.x, each.y)
            for each in self.glyphs[:self.count]
        ]
