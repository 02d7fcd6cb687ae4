cimport cython
from libc.math cimport atan2, fabs, hypot
from libc.stdint cimport int64_t, uint16_t, uint32_t

from glengine._ext.core.memory cimport Block, Scratch

cdef enum:
    CAPACITY = 8192  # quads in a draw call: 256 kB, which stays in the CPU's cache
    TURN = 1 << 24   # a quad's angle counts in this many parts of a circle
    # Flags above the angle. shaders/quad.vert reads them.
    TRANSPOSED = 1 << 24
    IS_SHAPE = 1 << 25
    # In these two the centre is a corner, and the size is the offset to the next.
    IS_TRIANGLE = 1 << 26  # the area is the offset to the third, as two int32 of 1/64 px
    IS_FRINGE = 1 << 27    # the soft edge outside that side
    # The top four bits are an image's effect. From 1 to 7, it is an outline of that many texels.
    EFFECT_SHIFT = 28
    FLASH_EFFECT = 9    # it adds its colour, in the image's silhouette
    SHADED_EFFECT = 10  # the batch's shader draws it. This can go with FLASH_EFFECT


cdef struct Area:
    # A rectangle of texels.
    uint16_t x, y, width, height


cdef struct Quad:
    # What the GPU gets for a sprite, a tile, a glyph or a shape: 32 bytes.
    float x, y           # the centre, measured from the view's origin
    float width, height  # negative to flip
    uint32_t turn
    uint32_t color       # RGBA bytes, not premultiplied
    Area area            # an image's place in its page; a shape's corner radius and outline


cdef struct Region:
    # Where an image is in the atlas.
    Area area
    int page                # counted from 1; 0 until it is looked up
    float offset_x, offset_y, width, height  # how a tile is drawn; see also `pivot_shift`


cdef struct View:
    # What the camera sees.
    double x, y  # the origin. Quads near it keep their precision as floats.
    double left, top, right, bottom  # what can be seen, measured from the origin


@cython.final
cdef class Regions:
    # The regions of a world's images or a tileset's tiles, by number.
    cdef Scratch memory
    cdef Region* items
    cdef uint32_t count
    cdef bint has_offsets

    # Fills in an item with `locate(number)`, which gives those in that order, page first.
    cdef int look_up(self, uint32_t number, object locate) except -1


@cython.final
cdef class Batch:
    # Collects quads that use one atlas page, and hands them over to be drawn in one call.
    cdef Block memory
    cdef Quad* quads
    cdef int count
    cdef Py_ssize_t flushes  # so far. Each may have run Python
    cdef int page  # 0 while no quad needs one
    cdef bint has_shapes, has_effects
    cdef tuple shading  # a class's shader and the time, once a quad needs them
    # `quads` holds only centres, and `shared_quad` the rest. Flush before adding more.
    cdef bint centres_only
    cdef Quad shared_quad
    cdef View view
    cdef object draw
    cdef object deferred  # draws what comes before the quads, or is None

    # Draws the quads, and empties the batch.
    cpdef flush(self)
    # Makes room for a quad on that page (0: a shape), flushing if it has to.
    cdef int make_room(self, int page) except -1


cdef inline bint has_room(Batch batch, int page) noexcept nogil:
    # Whether a quad on that page can be added with no flush.
    return batch.count < CAPACITY and (page == batch.page if page else batch.has_shapes)


cdef inline uint32_t to_turn(double degrees) noexcept nogil:
    # An angle as the low bits of a quad's `turn`.
    degrees = degrees if fabs(degrees) < 1e13 else 0
    return <uint32_t><int64_t>(degrees * (TURN / 360.0) + (0.5 if degrees > 0 else -0.5)) % TURN


cdef inline uint32_t fade(uint32_t color, double alpha) noexcept nogil:
    # A colour with its alpha multiplied.
    alpha = min(alpha, 1) if alpha > 0 else 0
    return color & 0xFFFFFF | <uint32_t>((color >> 24) * alpha + 0.5) << 24


cdef inline uint32_t multiply(uint32_t color, uint32_t other) noexcept nogil:
    # The product of two colours.
    cdef uint32_t product = 0
    cdef int shift
    if other == 0xFFFFFFFFU:
        return color
    for shift in range(0, 32, 8):
        product |= ((color >> shift & 255) * (other >> shift & 255) + 127) // 255 << shift
    return product


cdef inline uint16_t fraction(double part, double whole) noexcept nogil:
    # A part of a whole in 16 bits, of which 0 is only for none.
    return <uint16_t>(65534 * min(part / whole, 1) + 1) if part > 0 and whole > 0 else 0


cdef inline Quad shape_quad(
    double width, double height, double angle, double radius, double outline, uint32_t color
) noexcept nogil:
    # A rounded box, without its place and size. An outline of 0 fills it.
    cdef Quad quad
    cdef double half = min(width, height) / 2
    quad.turn, quad.color = to_turn(angle) | IS_SHAPE, color
    quad.area = Area(fraction(radius, half), fraction(outline, half), 0, 0)
    return quad


cdef inline int add_quad(
    Batch batch, int page, Quad quad, double x, double y, double width, double height
) except -1:
    # Adds a quad by its centre, if it is in view.
    cdef double reach = (fabs(width) + fabs(height)) / 2
    x, y = x - batch.view.x, y - batch.view.y
    if (
        batch.view.left - reach < x < batch.view.right + reach
        and batch.view.top - reach < y < batch.view.bottom + reach
    ):
        batch.make_room(page)
        quad.x, quad.y, quad.width, quad.height = x, y, width, height
        batch.quads[batch.count] = quad
        batch.count += 1
    return 0


cdef inline int add_line(
    Batch batch, double x0, double y0, double x1, double y1, double width, uint32_t color
) except -1:
    # Adds a line with round ends.
    cdef double length = hypot(x1 - x0, y1 - y0) + width
    cdef double angle = atan2(y1 - y0, x1 - x0) * 57.29577951308232
    return add_quad(
        batch, 0, shape_quad(length, width, angle, width / 2, 0, color), (x0 + x1) / 2,
        (y0 + y1) / 2, length, width,
    )
