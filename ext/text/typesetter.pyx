# cython: nonecheck=True
"""Chooses the quickest way to lay a text out, and keeps the latest results."""

from cpython.ref cimport PyObject
from libc.math cimport INFINITY, NAN, isnan

from glengine._ext.text.paragraph cimport GlyphStyle, Paragraph, PlacedGlyph

from glengine._ext.vec2 import positive_number

cdef enum:
    ASCII = 128
    LONGEST_LABEL = 256     # characters
    MAX_LETTERS = 1 << 14
    # Each half of the cache holds this many characters, and a paragraph counts as 16 more.
    CACHE_HALF = 1 << 17
    OVERHEAD = 16

cdef dict newer = {}, older = {}
cdef Py_ssize_t newer_size = 0


def cached(key, Py_ssize_t length, make):
    """The paragraph of `length` characters that is kept under a key, or else `make()`."""
    return recall(key, length) or keep(key, length, make())


def forget_paragraphs():
    global newer, older, newer_size
    newer, older, newer_size = {}, {}, 0


cdef object recall(key, Py_ssize_t length):
    found = newer.get(key)
    if found is None:
        found = older.pop(key, None)
        if found is not None:
            keep(key, length, found)
    return found


cdef object keep(key, Py_ssize_t length, paragraph):
    global newer, older, newer_size
    if newer_size > CACHE_HALF:
        newer, older, newer_size = {}, newer, 0
    newer[key] = paragraph
    newer_size += length + OVERHEAD
    return paragraph


cdef class NativeTypesetter:
    """Its subclass has `rich_class`, `letter`, `lay_out_plain` and `lay_out_rich`."""

    def __init__(self, GlyphStyle style not None, double ascent, double descent):
        cdef int i
        self.style, self.ascent, self.descent, self.letters = style, ascent, descent, {}
        for i in range(ASCII * ASCII):
            self.advances[i % ASCII] = self.kerning[i // ASCII][i % ASCII] = NAN

    cpdef Paragraph lay_out(self, text, double size, width, load_image):
        cdef double room = INFINITY if width is None else positive_number(width, "width") / size
        room += 1e-9
        if type(text) is not str and isinstance(text, self.rich_class):
            return self.lay_out_rich(text, size, room, load_image)
        cdef str words = text if type(text) is str else str.__str__(str(text))
        cdef bint is_short = len(words) <= LONGEST_LABEL
        cdef Paragraph out = self.from_pairs(words) if is_short else None
        if out is not None and out.width <= room:
            return out
        key = self, words, room
        found = recall(key, len(words))
        if found is not None:
            return found
        if out is None and is_short:
            out = self.from_runs(words)
        if out is None or out.width > room:
            out = self.lay_out_plain(words, room)
        return keep(key, len(words), out)

    cdef Paragraph from_pairs(self, str text):
        # ASCII whose shaping is only kerning, with no call of HarfBuzz. Other text gives None.
        cdef Py_ssize_t i, length = len(text)
        cdef unsigned int c, before = 0
        for i in range(length):
            c = <Py_UCS4>text[i]
            if not 32 <= c < 127:
                return None
            if isnan(self.advances[c]):
                self.glyphs[c], self.advances[c] = self.style.face.lone_glyph(text[i])
            if self.advances[c] < 0:
                return None
            if before and isnan(self.kerning[before][c]):
                self.kerning[before][c] = self.style.face.kerning(text[i - 1], text[i])
            if before and self.kerning[before][c] == INFINITY:
                return None
            before = c
        cdef Paragraph out = Paragraph.__new__(Paragraph)
        cdef PlacedGlyph* glyphs = out.reserve(length)
        cdef double pen = 0, unit = self.style.unit
        out.styles.append(self.style)
        for i in range(length):
            c = <Py_UCS4>text[i]
            if i:
                pen += self.kerning[before][c]
            glyphs[i] = PlacedGlyph(pen * unit, 0, self.glyphs[c], 0, i, <PyObject*>self.style)
            pen, before = pen + self.advances[c], c
        out.count, out.pen = length, pen * unit
        out.end_line(0, length, self.ascent, self.descent, False)
        return out

    cdef Paragraph from_runs(self, str text):
        # Letters that each stand alone and run left to right. Other text gives None.
        cdef list runs = []
        cdef Py_ssize_t i, start = 0
        style = script = None
        for i in range(len(text)):
            character = text[i:i + 1]
            letter = self.letters.get(character)
            if letter is None:
                if len(self.letters) >= MAX_LETTERS:
                    self.letters.clear()
                letter = self.letters[character] = self.letter(character)
            own_style, own_script = letter
            if own_style is None:
                return None
            if i and (own_style is not style or (script and own_script and script != own_script)):
                runs.append((start, i, style, script))
                start, script = i, None
            style, script = own_style, script or own_script
        runs.append((start, len(text), style, script))
        cdef Paragraph out = Paragraph.__new__(Paragraph)
        for first, end, style, script in runs:
            out.add_run(style, style.face.shape(text, first, end, script, False), first, end, False)
        out.end_line(0, len(text), self.ascent, self.descent, False)
        return out
