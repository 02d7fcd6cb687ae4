"""Fills the batch with the glyphs of a paragraph."""

cimport cython
from libc.math cimport INFINITY, M_PI, cos, fabs, floor, sin
from libc.stdint cimport uint32_t

from glengine._ext.render.batch cimport Batch, Quad, Region, Regions, View, has_room, to_turn
from glengine._ext.render.compositor cimport NativeCompositor
from glengine._ext.render.text_layout cimport Paragraph, PlacedGlyph
from glengine._ext.vec2 cimport Pair

from unicodedata import normalize

from glengine._ext.vec2 import positive_number

cdef double LINE = 1.25      # ems from one line to the next
cdef double BASELINE = 0.98  # from the top of a line, which centres capitals in it
LINE_HEIGHT = LINE


@cython.final
cdef class Strike:
    """A font's glyphs at one size, each drawn at a few `phases` between two pixels.

    `locate(glyph * phases + phase)` gives a region, with a page of -1 if it is blank, and then the
    offset from the pen to its top left corner.
    """

    cdef Regions regions
    cdef object locate
    cdef int phases

    def __cinit__(self, locate, int phases):
        self.regions, self.locate, self.phases = Regions(), locate, min(max(phases, 1), 16)

    cdef int pack(
        self, Batch batch, Paragraph text, double x, double y, double across, double down,
        double align, double size, double texel, double angle, Pair grid, uint32_t color,
    ) except -1:
        # An em is `size` long, and a texel `texel`. `grid` is any corner of a screen pixel.
        cdef View view = batch.view
        cdef double sine = 0, cosine = 1
        cdef double left = -across * text.width * size, top = -down * text.lines * LINE * size
        if angle:
            sine, cosine = sin(angle * M_PI / 180), cos(angle * M_PI / 180)
        else:  # on whole pixels, where it is sharp
            x = grid.x + texel * floor((x + left - grid.x) / texel + 0.5)
            y = grid.y + texel * floor((y + top - grid.y) / texel + 0.5)
            left = top = 0
        x, y = x - view.x, y - view.y
        cdef double pen, whole, u, v, ems = size / texel, reach = 4 * size + 64 * texel
        cdef uint32_t number
        cdef const Region* region
        cdef PlacedGlyph glyph
        cdef Py_ssize_t i
        cdef Quad quad
        quad.turn, quad.color = to_turn(angle), color
        for i in range(text.count):
            glyph = text.glyphs[i]
            pen = (glyph.x + (text.width - text.widths[glyph.line]) * align) * ems
            pen += 0.5 / self.phases
            whole = floor(pen)
            u = left + whole * texel
            v = top + floor((glyph.line * LINE + BASELINE) * ems + 0.5) * texel
            if not (
                view.left - reach < x + u * cosine - v * sine < view.right + reach
                and view.top - reach < y + u * sine + v * cosine < view.bottom + reach
                and fabs(pen) < 1e9
            ):
                continue
            number = glyph.glyph * self.phases + <uint32_t>((pen - whole) * self.phases)
            if number >= self.regions.count or self.regions.items[number].page == 0:
                self.regions.look_up(number, self.locate)
            if self.regions.items[number].page < 0:
                continue
            if not has_room(batch, self.regions.items[number].page):
                batch.make_room(self.regions.items[number].page)
            region = &self.regions.items[number]
            quad.area = region.area
            quad.width, quad.height = region.area.width * texel, region.area.height * texel
            u += region.offset_x * texel + quad.width / 2
            v += region.offset_y * texel + quad.height / 2
            quad.x, quad.y = x + u * cosine - v * sine, y + u * sine + v * cosine
            batch.quads[batch.count] = quad
            batch.count += 1
        return 0


cpdef Paragraph lay_out(text, font, double size, width):
    """`str(text)` in a font of that size, wrapped to a width unless that is None."""
    cdef object words = str(text)
    return <Paragraph?>font.typesetter.lay_out(
        words if words.isascii() else normalize("NFC", words),
        INFINITY if width is None else positive_number(width, "width") / size,
    )


def draw_text(
    NativeCompositor compositor not None, text, scaled_font, double x, double y, double across,
    double down, double align, width, double angle, uint32_t color, uint32_t outline_color,
):
    """The point `across` and `down` its box lies at (x, y), and it is turned about that."""
    cdef double size, texel
    font, size, texel, fill, outline = scaled_font
    cdef Paragraph paragraph = lay_out(text, font, size, width)
    cdef Batch batch = <Batch?>compositor.batch
    cdef Pair grid = compositor.grid
    if outline is not None:
        (<Strike?>outline).pack(
            batch, paragraph, x, y, across, down, align, size, texel, angle, grid, outline_color
        )
    (<Strike?>fill).pack(
        batch, paragraph, x, y, across, down, align, size, texel, angle, grid, color
    )
