# cython: nonecheck=True
"""Chooses the quickest way to lay a text out, and keeps the latest results."""

cimport cython
from cpython.ref cimport PyObject
from libc.math cimport INFINITY, NAN, isnan

from glengine._ext.text.paragraph cimport GlyphStyle, Paragraph, PlacedGlyph

from unicodedata import is_normalized

from glengine._ext.vec2 import positive_number

cdef enum:
    ASCII = 128
    LONGEST_LABEL = 1024    # characters
    MAX_MARKS = 8           # on a letter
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
    """Its subclass has `rich_class`, `bidi_levels`, `letter` and the `lay_out_` methods."""

    def __init__(self, GlyphStyle style not None, double ascent, double descent):
        cdef int i
        self.style, self.ascent, self.descent, self.letters = style, ascent, descent, {}
        for i in range(ASCII * ASCII):
            self.advances[i % ASCII] = self.kerning[i // ASCII][i % ASCII] = NAN

    cpdef Paragraph lay_out(self, text, double size, width, load_image):
        cdef double room = INFINITY if width is None else positive_number(width, "width") / size
        room += 1e-9
        if type(text) is Paragraph:
            return text
        if type(text) is not str and isinstance(text, self.rich_class):
            return self.lay_out_rich(text, size, room, load_image)
        cdef str words = text if type(text) is str else str.__str__(str(text))
        cdef bint is_short = len(words) <= LONGEST_LABEL
        cdef Paragraph out = self.unwrapped(words, True) if is_short else None
        if out is not None and out.width <= room:
            return out
        key = self, words, room
        found = recall(key, len(words))
        if found is not None:
            return found
        if out is None and is_short:
            out = self.unwrapped(words, False)
        if out is None or out.width > room:
            out = self.lay_out_plain(words, room)
        return keep(key, len(words), out)

    cdef Paragraph unwrapped(self, str text, bint by_pairs):
        # None if some line is not fit for that way.
        cdef Paragraph out = Paragraph.__new__(Paragraph)
        cdef Py_ssize_t end, start = 0, length = len(text)
        for end in range(length + 1):
            if end == length or text[end] == "\n":
                if by_pairs and not self.add_pairs(out, text, start, end):
                    return None
                if not by_pairs and not self.add_runs(out, text, start, end):
                    return None
                start = end + 1
        return out

    cdef bint add_pairs(self, Paragraph out, str text, Py_ssize_t start, Py_ssize_t end) except -1:
        # A line of ASCII whose shaping is only kerning, with no call of HarfBuzz.
        cdef PlacedGlyph* glyphs = out.reserve(end - start)
        cdef double pen = 0, unit = self.style.unit
        cdef unsigned int c, before = 0
        cdef Py_ssize_t i
        for i in range(start, end):
            c = <Py_UCS4>text[i]
            if not 32 <= c < 127:
                return False
            if isnan(self.advances[c]):
                self.glyphs[c], self.advances[c] = self.style.face.lone_glyph(text[i])
            if self.advances[c] < 0:
                return False
            if before:
                if isnan(self.kerning[before][c]):
                    self.kerning[before][c] = self.style.face.kerning(text[i - 1], text[i])
                pen += self.kerning[before][c]
                if pen == INFINITY:
                    return False
            glyphs[i - start] = PlacedGlyph(
                pen * unit, 0, self.glyphs[c], out.line_count, i, <PyObject*>self.style
            )
            pen, before = pen + self.advances[c], c
        out.styles.append(self.style)
        out.count, out.pen = out.count + end - start, pen * unit
        out.end_line(start, end, self.ascent, self.descent, False)
        return True

    cdef bint add_runs(self, Paragraph out, str text, Py_ssize_t start, Py_ssize_t end) except -1:
        # A line of letters, and of marks that have their letters' faces and scripts.
        cdef list letters = [self.describe(character) for character in text[start:end]], runs = []
        # A font may have a letter only in its composed form.
        if None in letters or not is_normalized("NFC", text[start:end]):
            return False
        base, levels = self.bidi_levels(text[start:end])
        cdef Py_ssize_t i, first = start, marks = 0
        style = script = level = None
        for i in range(end - start):
            own_style, own_script, is_mark = letters[i]
            marks = marks + 1 if is_mark else 0
            if marks and (
                marks > MAX_MARKS or own_style is not style or own_script not in (None, script)
            ):
                return False
            is_same = own_style is style and levels[i] == level
            if i and not (is_same and (not script or not own_script or script == own_script)):
                runs.append((level, first, start + i, style, script))
                first, script = start + i, None
            style, script, level = own_style, script or own_script, levels[i]
        if letters:
            runs.append((level, first, end, style, script))
        for level, first, last, style, script in visual_order(runs, [run[0] for run in runs]):
            shaped = style.face.shape(text, first, last, script, level & 1)
            out.add_run(style, shaped, first, last, level & 1)
        out.end_line(start, end, self.ascent, self.descent, base & 1)
        return True

    cdef object describe(self, str character):
        letter = self.letters.get(character, self)
        if letter is self:
            if len(self.letters) >= MAX_LETTERS:
                self.letters.clear()
            letter = self.letters[character] = self.letter(character)
        return letter


@cython.boundscheck(True)
def visual_order(list runs not None, list levels not None):
    """Runs from left to right, by rule L2 of the Unicode bidi algorithm. It reorders both lists."""
    cdef Py_ssize_t number, start, level, count = len(runs)
    for level in range(max(levels) if levels else 0, 0, -1):
        start = 0
        for number in range(count + 1):
            if number == count or levels[number] < level:
                runs[start:number], levels[start:number] = (
                    runs[start:number][::-1], levels[start:number][::-1]
                )
                start = number + 1
    return runs
