"""The quad batch: everything on screen goes through it."""

cimport cython
from libc.stdint cimport uint32_t
from libc.string cimport memset

from glengine._ext.core.memory cimport Block, Borrowed, Scratch

cdef enum:
    SIZE_STEP = 2048  # quads. Buffers double in size up to this, and then grow by it.


@cython.final
cdef class Regions:
    def __cinit__(self):
        self.memory = Scratch()

    cdef int look_up(self, uint32_t number, object locate) except -1:
        cdef Region region
        (
            region.page, region.area.x, region.area.y, region.area.width, region.area.height,
            region.offset_x, region.offset_y, region.width, region.height,
        ) = locate(number)
        if region.page == 0:
            raise ValueError("atlas pages are counted from 1")
        if number >= self.count:
            self.items = <Region*>self.memory.reserve((<size_t>number + 1) * sizeof(Region))
            memset(self.items + self.count, 0, (number + 1 - self.count) * sizeof(Region))
            self.count = number + 1
        self.items[number] = region
        self.has_offsets |= region.offset_x != 0 or region.offset_y != 0
        return 0


@cython.final
cdef class Batch:
    """Calls `draw(quads, count, page, has_shapes, has_effects, shared_quad, shading)` to flush.

    `count` is even, and the bytes in `quads` are padded to one of a few sizes. If there is a
    `shared_quad`, each quad is only its centre, and those bytes are the rest of all of them.
    """

    def __cinit__(self, draw):
        self.draw = draw
        self.memory = Block(CAPACITY * sizeof(Quad))
        self.quads = <Quad*>self.memory.data

    def set_view(self, double x, double y, double left, double top, double right, double bottom):
        """Set the origin and, measured from it, what can be seen. Flush first."""
        self.view = View(x, y, left, top, right, bottom)

    def defer(self, draw):
        """Have `draw()` come next, at a flush. Returns False if it is the last in line already."""
        if self.count == 0 and self.deferred == draw:
            return False
        self.flush()
        self.deferred = draw
        return True

    def discard(self):
        self.count = self.page = self.has_shapes = self.has_effects = self.centres_only = 0
        self.shading = self.deferred = None

    cpdef flush(self):
        if self.deferred is not None:
            deferred, self.deferred = self.deferred, None
            deferred()
        cdef int count = self.count, page = self.page
        cdef int size = 8 if self.centres_only else sizeof(Quad)
        cdef bint has_shapes = self.has_shapes, has_effects = self.has_effects
        shared_quad = (<char*>&self.shared_quad)[8:sizeof(Quad)] if self.centres_only else None
        self.count = self.page = self.has_shapes = self.has_effects = self.centres_only = 0
        shading, self.shading = self.shading, None
        self.flushes += 1
        if count & 1:  # one more, far out of view
            memset(self.memory.data + count * size, 0, size)
            (<float*>(self.memory.data + count * size))[0] = 1e20
            count += 1
        cdef int room = 16
        while room < count:
            room += min(room, SIZE_STEP)
        if count:
            quads = memoryview(self.memory)[:room * size]
            self.draw(quads, count, page, has_shapes, has_effects, shared_quad, shading)

    cdef int make_room(self, int page) except -1:
        while self.count == CAPACITY or (page and self.page and page != self.page):
            self.flush()
        if page:
            self.page = page
        else:
            self.has_shapes = True
        return 0

    def image(
        self, tuple region not None, double x, double y, double width, double height,
        double angle, uint32_t color,
    ):
        """Add an image by its centre. `region` is (page, x, y, width, height)."""
        cdef Quad quad
        cdef int page
        page, quad.area.x, quad.area.y, quad.area.width, quad.area.height = region
        quad.turn, quad.color = to_turn(angle), color
        add_quad(self, page, quad, x, y, width, height)

    def nine_slice(
        self, tuple region not None, double x, double y, double width, double height,
        tuple border not None, double scale, uint32_t color,
    ):
        """Stretch an image over a rectangle, but for a (left, top, right, bottom) of texels."""
        cdef int page, i, j
        cdef int[4] us, vs
        cdef int left, top, right, bottom, wide, high
        page, us[0], vs[0], wide, high = region
        left, top, right, bottom = border
        us[1], us[2], us[3] = us[0] + left, us[0] + wide - right, us[0] + wide
        vs[1], vs[2], vs[3] = vs[0] + top, vs[0] + high - bottom, vs[0] + high
        scale = min(scale, width / max(left + right, 1e-9), height / max(top + bottom, 1e-9))
        cdef double[4] xs = [x, x + left * scale, x + width - right * scale, x + width]
        cdef double[4] ys = [y, y + top * scale, y + height - bottom * scale, y + height]
        cdef Quad quad
        quad.turn, quad.color = 0, color
        for j in range(3):
            for i in range(3):
                quad.area = Area(us[i], vs[j], us[i + 1] - us[i], vs[j + 1] - vs[j])
                add_quad(
                    self, page, quad, (xs[i] + xs[i + 1]) / 2, (ys[j] + ys[j + 1]) / 2,
                    xs[i + 1] - xs[i], ys[j + 1] - ys[j],
                )

    def shapes(
        self, centres, double width, double height, double angle, double radius, double outline,
        uint32_t color,
    ):
        """Add a rounded box at each of `centres`, float64 pairs. An outline of 0 fills it."""
        cdef Borrowed pinned = Borrowed(centres, 16)
        cdef const double* xy = <const double*>pinned.data
        cdef Quad quad = shape_quad(width, height, angle, radius, outline, color)
        cdef Py_ssize_t i
        for i in range(pinned.count):
            add_quad(self, 0, quad, xy[2 * i], xy[2 * i + 1], width, height)

    def lines(self, starts, ends, double width, uint32_t color):
        """Add a line with round ends from each of `starts` to each of `ends`, float64 pairs."""
        cdef Borrowed first = Borrowed(starts, 16), last = Borrowed(ends, 16)
        cdef const double* a
        cdef const double* b
        cdef Py_ssize_t i
        for i in range(min(first.count, last.count)):
            a, b = <const double*>first.data + 2 * i, <const double*>last.data + 2 * i
            add_line(self, a[0], a[1], b[0], b[1], width, color)
