# cython: nonecheck=True
"""Fills the batch with the glyphs of a paragraph."""

from cpython.ref cimport PyObject
from libc.math cimport M_PI, cos, fabs, floor, sin
from libc.stdint cimport uint32_t

from glengine._ext.render.batch cimport Batch, Quad, View, fade, has_room, to_turn
from glengine._ext.render.compositor cimport NativeCompositor
from glengine._ext.render.glyph_cache cimport (
    CachedGlyph,
    GlyphCache,
    Strike,
    find_glyph,
    strike_for,
)
from glengine._ext.text.paragraph cimport GlyphStyle, Line, Paragraph, PlacedGlyph, indent_of


cdef struct Frame:
    # Where a paragraph lies: its top left corner, measured from the view's origin, and its turn.
    double x, y, sine, cosine
    bint is_exact


def draw_text(NativeCompositor compositor not None, Paragraph text not None, Lettering how):
    """`how` is a dict of the fields of a Lettering."""
    draw_paragraph(compositor, text, how)


cdef int draw_paragraph(NativeCompositor compositor, Paragraph text, Lettering how) except -1:
    drawer = compositor.text_drawer
    if compositor.sharpens_for_text:
        compositor.sharpen()
    cdef GlyphCache cache = <GlyphCache?>drawer.glyphs
    cdef double pixel = compositor.drawer.pixel
    cdef double left = -how.across * text.width * how.size, top = -how.down * text.height * how.size
    cdef Frame frame = Frame(0, 0, 0, 1, True)
    if not compositor.is_lasting:
        frame.is_exact = cache.is_steady(how.size / pixel, compositor.frame)
    if how.angle:
        frame.sine, frame.cosine = sin(how.angle * M_PI / 180), cos(how.angle * M_PI / 180)
    cdef double x = how.x + left * frame.cosine - top * frame.sine
    cdef double y = how.y + left * frame.sine + top * frame.cosine
    if frame.is_exact and not how.angle:  # on whole pixels, where it is sharp
        x = compositor.grid.x + pixel * floor((x - compositor.grid.x) / pixel + 0.5)
        y = compositor.grid.y + pixel * floor((y - compositor.grid.y) / pixel + 0.5)
    frame.x, frame.y = x - compositor.batch.view.x, y - compositor.batch.view.y
    if how.outline > 1e-6 * pixel:
        pack(compositor.batch, cache, text, &how, &frame, pixel, True)
    pack(compositor.batch, cache, text, &how, &frame, pixel, False)
    if text.ornaments is not None:
        drawer.draw_ornaments(text, x, y, how)
    return 0


cdef int pack(
    Batch batch, GlyphCache cache, Paragraph text, const Lettering* how, const Frame* frame,
    double pixel, bint is_outline,
) except -1:
    cdef View view = batch.view
    cdef double u, v, whole, reach = 0, indent = 0, per_texel = 0
    cdef GlyphStyle style = None
    cdef const Line* line = NULL
    cdef CachedGlyph found
    cdef PlacedGlyph glyph
    cdef Strike strike
    cdef uint32_t color = 0
    cdef int phase
    cdef Py_ssize_t i
    cdef Quad quad
    quad.turn = to_turn(how.angle)
    for i in range(text.count):
        glyph = text.glyphs[i]
        if glyph.cluster + 1 > how.reveal or glyph.line >= text.line_count:
            continue
        if glyph.style != <PyObject*>style:
            style = <GlyphStyle>glyph.style
            strike = strike_for(
                how.size * style.scale, how.outline * is_outline, pixel, style.is_bitmap,
                frame.is_exact,
            )
            reach, per_texel = 4 * how.size * style.scale + 64 * strike.texel, 1 / strike.texel
            color = how.outline_color if is_outline else how.color
            if style.has_color and not is_outline:
                color = fade(style.color, (color >> 24) / 255.0)
        if line != text.lines + glyph.line:
            line = text.lines + glyph.line
            indent = indent_of(text, line, how.align)
        u, v, phase = (glyph.x + indent) * how.size, (line.baseline + glyph.y) * how.size, 0
        if not (
            view.left - reach < frame.x + u * frame.cosine - v * frame.sine < view.right + reach
            and view.top - reach < frame.y + u * frame.sine + v * frame.cosine < view.bottom + reach
            and fabs(u * per_texel) < 1e9
        ):
            continue
        if strike.is_exact:
            u = u * per_texel + 0.5 / strike.phases
            whole = floor(u)
            phase = min(<int>((u - whole) * strike.phases), strike.phases - 1)
            u, v = whole * strike.texel, floor(v * per_texel + 0.5) * strike.texel
        found = find_glyph(cache, style, glyph.glyph, &strike, phase)[0]
        if not found.page:
            continue
        if not has_room(batch, found.page):
            batch.make_room(found.page)
        quad.area, quad.color = found.area, color | 0xFFFFFFU * found.is_colored
        quad.width, quad.height = found.area.width * strike.texel, found.area.height * strike.texel
        u += found.left * strike.texel + quad.width / 2
        v += found.top * strike.texel + quad.height / 2
        quad.x = frame.x + u * frame.cosine - v * frame.sine
        quad.y = frame.y + u * frame.sine + v * frame.cosine
        batch.quads[batch.count] = quad
        batch.count += 1
    return 0
