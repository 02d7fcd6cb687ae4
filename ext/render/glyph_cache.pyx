"""Glyphs that have been rasterised, of all faces and sizes, in one hash table.

Text at rest is rasterised at its size on the screen. While its size keeps changing, it is scaled
down from the next of a few fixed sizes, since each new size costs milliseconds.
"""

cimport cython
from libc.math cimport ceil, exp2, floor, log2
from libc.stdint cimport int64_t, uint32_t, uint64_t
from libc.string cimport memset

from glengine._ext.core.memory cimport Block, clamp_floor
from glengine._ext.text.paragraph cimport GlyphStyle

cdef enum:
    MAX_GLYPHS = 3 << SLOT_BITS - 2
    MIN_PIXELS = 4      # screen pixels to the em; other text is stretched
    MAX_PIXELS = 256
    SUBPIXEL_LIMIT = 32  # under this, sizes go by half pixels and places by quarters
    MAX_OUTLINE = 32
    FIXED_PER_OCTAVE = 2
    # A size is at rest if it has moved by at most one step a frame, for SETTLING frames.
    STEPS_PER_OCTAVE = 2048
    STEPS = 12 * STEPS_PER_OCTAVE
    SETTLING = 6


cdef Strike strike_for(
    double size, double outline, double pixel, bint is_bitmap, bint is_exact
) noexcept:
    cdef Strike strike
    cdef double wanted = size / pixel
    cdef double pixels = min(wanted, MAX_PIXELS) if wanted > MIN_PIXELS else MIN_PIXELS
    if is_exact:
        strike.texel = pixel if pixels == wanted else size / pixels
        pixels = floor(2 * pixels + 0.5) / 2 if pixels < SUBPIXEL_LIMIT else floor(pixels + 0.5)
    else:
        pixels = floor(exp2(ceil(FIXED_PER_OCTAVE * log2(pixels)) / FIXED_PER_OCTAVE) + 0.5)
        strike.texel = size / pixels
    strike.size, strike.is_exact = <int>(2 * pixels), is_exact
    strike.outline = clamp_floor(ceil(4 * outline / strike.texel - 1e-6), 0, 4 * MAX_OUTLINE)
    strike.phases = 4 if is_exact and pixels < SUBPIXEL_LIMIT and not is_bitmap else 1
    return strike


@cython.final
cdef class GlyphCache:
    """`rasterise(face, glyph, pixels, shift, outline)` gives None for a blank glyph, or else what
    keeps it in the atlas, its region, its left and top, and whether it has its own colours."""

    def __cinit__(self, rasterise):
        self.rasterise, self.owners = rasterise, []
        self.slot_memory = Block(sizeof(CachedGlyph) << SLOT_BITS)
        self.size_memory = Block(sizeof(SizeUse) * (STEPS + 2))
        self.slots = <CachedGlyph*>self.slot_memory.data
        self.sizes = <SizeUse*>self.size_memory.data

    def clear(self):
        memset(self.slots, 0, self.slot_memory.size)
        self.count, self.owners = 0, []

    cdef bint is_steady(self, double pixels, int64_t frame) noexcept:
        cdef SizeUse* use = self.sizes + clamp_floor(STEPS_PER_OCTAVE * log2(pixels), 1, STEPS)
        cdef int64_t since
        cdef int i
        frame += 2 * SETTLING  # so that 0 is long ago
        if use.last != frame and use.last - use.since < SETTLING:
            since = frame + 1
            for i in range(-1, 2):
                if use[i].last >= frame - 1:
                    since = min(since, use[i].since)
            if since > frame:  # a new size, which is taken on trust unless others came just before
                if self.last_new != frame:
                    self.last_new, self.new_before = frame, self.last_new
                since = frame - SETTLING * (frame - self.new_before > SETTLING)
            use.since = since
        use.last = frame
        return frame - use.since >= SETTLING

    cdef CachedGlyph* add(
        self, uint64_t key, GlyphStyle style, uint32_t glyph, const Strike* strike, int phase
    ) except NULL:
        cdef CachedGlyph new
        memset(&new, 0, sizeof(new))
        found = self.rasterise(
            style.face, glyph, strike.size / 2.0, <double>phase / strike.phases,
            strike.outline / 4.0,
        )
        if self.count >= MAX_GLYPHS:
            self.clear()
        if found is not None:
            owner, region, new.left, new.top, new.is_colored = found
            new.page, new.area.x, new.area.y, new.area.width, new.area.height = region
            self.owners.append(owner)
        cdef CachedGlyph* slot = slot_for(self, key)
        new.key = key
        slot[0] = new
        self.count += 1
        return slot
