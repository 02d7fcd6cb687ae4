"""Lays text out in ems: kerning and line breaks. It is the same at any size, and needs no GL."""

cimport cython
from libc.math cimport NAN, floor
from libc.stdint cimport uint32_t

from glengine._ext.core.memory cimport Block, Scratch

cdef enum:
    ASCII = 128
    MAX_KERNING_PAIRS = 1 << 16
    WIDE = 0x2E80  # from here on are the scripts of East Asia, which have no spaces or kerning

MAX_CHARACTERS = 1 << 20


@cython.final
cdef class Paragraph:
    """`width` is that of its longest line."""


cdef inline bint is_wide(Py_UCS4 c) noexcept nogil:
    cdef uint32_t n = c
    return WIDE <= n < 0xA000 or 0xF900 <= n < 0xFB00 or 0xFE30 <= n < 0xFF61 or n >= 0x1F000


cdef inline bint is_space(Py_UCS4 c) noexcept nogil:
    return c in " \t\u3000\u200b"


cdef inline bint may_break(Py_UCS4 before, Py_UCS4 c) noexcept:
    # A small part of Unicode's line breaking rules.
    if is_space(before):
        return True
    if c in ".,;:!?%)]}\u2019\u201d\u2026\u3001\u3002\u3005\u3009\u300b\u300d\u300f\u3011\u3015":
        return False
    if c in "\u30fb\u30fc\uff01\uff05\uff09\uff0c\uff0e\uff1a\uff1b\uff1f\uff3d\uff5d\uff5e":
        return False
    if before in "([{\u2018\u201c\u3008\u300a\u300c\u300e\u3010\u3014\uff08\uff3b\uff5b":
        return False
    return is_wide(before) or is_wide(c) or (before in "-\u2013\u2014" and c.isalpha())


@cython.final
cdef class Typesetter:
    """Asks `advance(character)` and `kerning(first, second)` once each, for ems.

    A glyph's number is its place in `characters`.
    """

    cdef object advance, kerning
    cdef readonly list characters
    cdef dict numbers, pairs
    cdef Scratch memory
    cdef double* advances
    cdef uint32_t[128] ascii_numbers  # counted from 1
    cdef float[128][128] ascii_pairs

    def __cinit__(self, advance, kerning):
        cdef int i
        self.advance, self.kerning = advance, kerning
        self.characters, self.numbers, self.pairs, self.memory = [], {}, {}, Scratch()
        for i in range(ASCII * ASCII):
            self.ascii_pairs[i // ASCII][i % ASCII] = NAN

    cdef Py_ssize_t number_of(self, Py_UCS4 c) except -1:
        if c < ASCII and self.ascii_numbers[<int>c]:
            return self.ascii_numbers[<int>c] - 1
        known = self.numbers.get(<uint32_t>c)
        if known is not None:
            return known
        cdef double advance = self.advance(c)
        cdef Py_ssize_t number = len(self.characters)
        self.advances = <double*>self.memory.reserve(8 * (number + 1))
        self.advances[number] = advance
        self.characters.append(c)
        self.numbers[<uint32_t>c] = number
        if c < ASCII:
            self.ascii_numbers[<int>c] = number + 1
        return number

    cdef float between(self, Py_UCS4 first, Py_UCS4 second) except? -1e9:
        cdef float* known
        if first < ASCII and second < ASCII:
            known = &self.ascii_pairs[<int>first][<int>second]
            if known[0] != known[0]:
                known[0] = self.kerning(first, second)
            return known[0]
        if first >= WIDE or second >= WIDE:
            return 0
        key = <uint32_t>first << 16 | <uint32_t>second
        gap = self.pairs.get(key)
        if gap is None:
            if len(self.pairs) == MAX_KERNING_PAIRS:
                self.pairs.clear()
            gap = self.pairs[key] = self.kerning(first, second)
        return gap

    def lay_out(self, str text not None, double width):
        """Lines end at a line feed, and are wrapped to `width`, which can be infinite."""
        if len(text) > MAX_CHARACTERS:
            raise ValueError(f"text can have {MAX_CHARACTERS:,} characters, not {len(text):,}")
        cdef Paragraph out = Paragraph.__new__(Paragraph)
        out.memory = Block((len(text) + 1) * (sizeof(PlacedGlyph) + 8))
        out.glyphs = <PlacedGlyph*>out.memory.data
        out.widths = <double*>(out.glyphs + len(text) + 1)
        cdef Py_ssize_t i, number, first = 0, cut = 0  # the line's first glyph, and its last break
        cdef double pen = 0, inked = 0, inked_at_cut = 0, advance, shift
        cdef Py_UCS4 c, before = 0
        width += 1e-9
        for c in text:
            if c == "\n" and before == "\r":
                before = 0
                continue
            if c in "\n\r\u2028\u2029":
                end_line(out, pen if pen <= width else inked)
                first, pen, inked, before = out.count, 0, 0, c if c == "\r" else 0
                continue
            if c != "\t" and (c < 32 or 127 <= c < 160 or c in "\xad\u200c\u200d\ufe0f\ufeff"):
                continue
            before = 0 if before == "\r" else before
            number = self.number_of(" " if c in "\t\u200b" else c)
            advance = 0 if c == "\u200b" else self.advances[number]
            if c == "\t" and advance > 0:
                advance = (floor(pen / (4 * advance) + 1e-9) + 1) * 4 * advance - pen
            elif before > 31:
                pen += self.between(before, c)
            if not is_space(c):
                if advance > 0 and may_break(before, c):
                    cut, inked_at_cut = out.count, inked
                while advance > 0 and pen + advance > width and out.count > first:
                    if cut <= first:  # a word that is too long
                        cut, inked_at_cut = out.count, inked
                    end_line(out, inked_at_cut)
                    shift = out.glyphs[cut].x if cut < out.count else pen
                    for i in range(cut, out.count):
                        out.glyphs[i].x -= shift
                        out.glyphs[i].line = out.lines
                    first, pen, inked = cut, pen - shift, inked - shift
                if pen + advance > width and out.count == first:  # too far indented
                    pen = 0
                out.glyphs[out.count] = PlacedGlyph(pen, number, out.lines)
                out.count += 1
                inked = pen + advance if advance > 0 else inked
            pen, before = pen + advance, c
        end_line(out, pen if pen <= width else inked)
        return out


cdef inline void end_line(Paragraph out, double width) noexcept:
    out.widths[out.lines] = width
    out.lines += 1
    out.width = max(out.width, width)
