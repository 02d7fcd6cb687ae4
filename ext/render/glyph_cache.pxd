cimport cython
from libc.stdint cimport int16_t, int64_t, uint32_t, uint64_t

from glengine._ext.core.memory cimport Block
from glengine._ext.render.batch cimport Area
from glengine._ext.text.paragraph cimport GlyphStyle

cdef enum:
    SLOT_BITS = 16


cdef struct Strike:
    # How the glyphs of one style are rasterised.
    int size       # in half pixels to the em
    int outline    # in quarter pixels
    int phases     # how many places between two pixels each is rasterised for
    double texel   # the size of one of their texels, in what is drawn
    bint is_exact  # or else they are scaled from a size nearby


cdef struct CachedGlyph:
    uint64_t key  # 0 in an empty slot
    Area area
    int16_t page       # 0 if it is blank
    int16_t left, top  # from the pen
    int16_t is_colored


cdef struct SizeUse:
    # The frames in which one size on the screen was first and last drawn, without a break.
    int64_t since, last


@cython.final
cdef class GlyphCache:
    # Where each rasterised glyph is in the atlas, and which sizes are worth rasterising.
    cdef Block slot_memory, size_memory
    cdef CachedGlyph* slots
    cdef SizeUse* sizes
    cdef readonly Py_ssize_t count
    cdef int64_t last_new, new_before  # the latest two frames that had a new size
    cdef object rasterise
    cdef list owners

    # Notes that text of that many pixels is drawn in a frame, and says if the size is at rest.
    cdef bint is_steady(self, double pixels, int64_t frame) noexcept
    cdef CachedGlyph* add(
        self, uint64_t key, GlyphStyle style, uint32_t glyph, const Strike* strike, int phase
    ) except NULL


cdef Strike strike_for(
    double size, double outline, double pixel, bint is_bitmap, bint is_exact
) noexcept


cdef inline CachedGlyph* slot_for(GlyphCache cache, uint64_t key) noexcept:
    # The one that has the key, or else the empty one where it belongs.
    cdef uint32_t i = key * 0x9E3779B97F4A7C15ULL >> 64 - SLOT_BITS
    while cache.slots[i].key != key and cache.slots[i].key:
        i = (i + 1) % (1 << SLOT_BITS)
    return cache.slots + i


cdef inline CachedGlyph* find_glyph(
    GlyphCache cache, GlyphStyle style, uint32_t glyph, const Strike* strike, int phase
) except NULL:
    # It is rasterised if need be. The pointer holds until the next call.
    cdef uint64_t key = (
        <uint64_t>style.serial << 38 | <uint64_t>(glyph & 0x3FFFF) << 20
        | strike.size << 10 | strike.outline << 2 | phase
    )
    cdef CachedGlyph* slot = slot_for(cache, key)
    return slot if slot.key else cache.add(key, style, glyph, strike, phase)
