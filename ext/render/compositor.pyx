# cython: nonecheck=True
"""Binds targets and sets the view, skipping whatever is already so."""

from cpython.long cimport PyLong_AsLongAndOverflow
from libc.math cimport floor
from libc.stdint cimport uint32_t

from glengine._ext.core.trig cimport sincos_degrees
from glengine._ext.rect cimport Rect
from glengine._ext.render.batch cimport Batch, View
from glengine._ext.render.camera cimport Pose, new_pose, upright_half
from glengine._ext.render.quad_drawer cimport NativeDrawer
from glengine._ext.vec2 cimport Pair, new_vec2

from glengine._ext.render.camera import FULL_VIEWPORT

cdef enum:
    MAX_NAMED_COLORS = 1024

# An image of odd size has its texels' edges on the centres of screen pixels, where rounding
# picks either texel. A shift too small to see settles it.
cdef double PIXEL_ART_NUDGE = 1 / 64.0


cdef class NativeCompositor:
    def __init__(self, NativeDrawer drawer not None, pack_color, bint pixel_art):
        self.drawer, self.batch = drawer, Batch(drawer.draw)
        self.targets, self.viewport, self.caches = [], FULL_VIEWPORT, []
        self.pack_color, self.named_colors = pack_color, {}
        self.nudge = pixel_art * PIXEL_ART_NUDGE

    @property
    def origin(self):
        """The whole pixel near the camera that quads are measured from."""
        return int(self.batch.view.x), int(self.batch.view.y)

    @property
    def half_view(self):
        """From the middle of the view to its sides."""
        return new_vec2(self.half.x, self.half.y)

    @property
    def is_pixel_art(self):
        return self.nudge != 0

    def start(self, screen):
        """Begin a frame. Whatever lies outside the screen's area is black."""
        self.batch.discard()  # a frame that raised may have left some
        self.frame += 1
        for cache in self.caches:
            cache.release_unused()
        self.targets, self.viewport = [screen], FULL_VIEWPORT
        self.drawer.set_tint(None)
        self.bind(screen)
        if screen.area[2:] != screen.whole:
            screen.framebuffer.clear(0, 0, 0, 1, viewport=(0, 0, *screen.whole))

    def bind(self, target):
        """Set GL up for a target, unless it is."""
        self.target = target
        if self.bound is not target:
            framebuffer, area = target.framebuffer, target.area
            self.view, self.drawer.surface = None, target.surface
            self.size.x, self.size.y = target.size
            self.pixels, self.pixel_rows = max(area[2], 1), max(area[3], 1)
            framebuffer.viewport = area
            framebuffer.scissor = self.scissor = target.clipped(area)
            framebuffer.use()
            self.bound = target

    def rebind(self, target=None):
        """Flush, and set GL up afresh for a target, or else for the viewport of the top one."""
        self.batch.flush()
        self.bound = None
        if target is None:
            *_, top = self.targets
            target = top.part(self.viewport)
        self.bind(target)

    def clear(self, color):
        self.batch.flush()
        cdef uint32_t bits = self.read_color(color, "background")
        cdef double alpha = (bits >> 24) / 255.0
        self.target.framebuffer.clear(
            (bits & 255) / 255.0 * alpha, (bits >> 8 & 255) / 255.0 * alpha,
            (bits >> 16 & 255) / 255.0 * alpha, alpha, 1.0, self.scissor,
        )

    def clip(self, area):
        self.batch.flush()
        self.target.framebuffer.scissor = self.scissor = self.target.clipped(area)
        self.bound = None

    def set_viewport(self, Rect viewport not None):
        """Draw in that part of the screen from now on."""
        self.use_viewport(viewport)

    def set_view(self, Pose pose not None):
        """Put a point of what is drawn next in the middle of the target."""
        self.use_view(pose)

    cdef int use_viewport(self, Rect viewport) except -1:
        if viewport is not self.viewport:
            self.viewport = viewport
            self.rebind()
        return 0

    cdef Pose snapped(self, Pose pose):
        # What is at rest then falls on the pixels in the same way wherever the camera is.
        if not self.nudge:
            return pose
        cdef double across = self.pixels * pose.zoom / self.size.x, sine, cosine
        cdef double down = self.pixel_rows * pose.zoom / self.size.y
        sincos_degrees(pose.angle, &sine, &cosine)
        cdef double x = (pose.x * cosine + pose.y * sine) * across - self.pixels / 2
        cdef double y = (pose.y * cosine - pose.x * sine) * down - self.pixel_rows / 2
        x = (floor(x + 0.5 + self.nudge) + self.pixels / 2) / across
        y = (floor(y + 0.5 + self.nudge) + self.pixel_rows / 2) / down
        return new_pose(x * cosine - y * sine, x * sine + y * cosine, pose.zoom, pose.angle)

    cdef int use_view(self, Pose pose) except -1:
        cdef Pose old = self.view
        pose = self.snapped(pose)
        if old is not None and (
            old.x == pose.x and old.y == pose.y
            and old.zoom == pose.zoom and old.angle == pose.angle
        ):
            return 0
        self.batch.flush()
        self.view = pose
        cdef double pixel = self.size.x / (self.pixels * pose.zoom), sine, cosine
        cdef Pair origin = Pair(floor(pose.x), floor(pose.y))
        cdef double x = pose.x - origin.x + self.nudge * pixel
        cdef double y = pose.y - origin.y + self.nudge * pixel
        cdef Pair half = Pair(self.size.x / (2 * pose.zoom), self.size.y / (2 * pose.zoom))
        self.grid = Pair(pose.x - half.x, pose.y - half.y)
        sincos_degrees(-pose.angle, &sine, &cosine)
        self.drawer.pixel = pixel
        self.drawer.uniforms.view[:] = [
            cosine / half.x, -sine / half.y, -sine / half.x, -cosine / half.y,
            -(x * cosine - y * sine) / half.x, (x * sine + y * cosine) / half.y,
        ]
        half = upright_half(half, pose.angle)
        half = self.half = Pair(half.x + pixel, half.y + pixel)
        self.batch.view = View(origin.x, origin.y, x - half.x, y - half.y, x + half.x, y + half.y)
        return 0

    cdef uint32_t read_color(self, object color, str name) except? 0x01020304:
        cdef uint32_t bits = 0xFF000000U
        cdef Py_ssize_t i
        cdef long byte
        if type(color) is str:
            known = self.named_colors.get(color)
            if known is None:
                if len(self.named_colors) >= MAX_NAMED_COLORS:
                    self.named_colors.clear()
                known = self.named_colors[color] = self.pack_color(color, name)
            return known
        if isinstance(color, tuple) and 3 <= len(<tuple>color) <= 4:
            for i in range(len(<tuple>color)):
                byte = as_byte((<tuple>color)[i])
                if byte < 0:
                    break
                bits = bits & ~(255U << 8 * i) | <uint32_t>byte << 8 * i
            else:
                return bits
        return self.pack_color(color, name)


cdef inline long as_byte(value) noexcept:
    # An int from 0 to 255, or else -1.
    cdef int overflow = 0
    cdef long number = PyLong_AsLongAndOverflow(value, &overflow) if type(value) is int else -1
    return number if 0 <= number <= 255 else -1
