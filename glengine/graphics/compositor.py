"""Render targets, the view, and compositing."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

import moderngl

from glengine._core.profiling import phase
from glengine._ext.rect import Rect
from glengine._ext.render.batch import Batch
from glengine._ext.vec2 import Vec2
from glengine.assets.color import ColorLike, pack_color
from glengine.assets.render_target import RenderTarget
from glengine.assets.shader import Shader
from glengine.errors import Error
from glengine.graphics.atlas import Atlas
from glengine.graphics.camera import FULL_VIEWPORT, Pose, rotated_half_size
from glengine.graphics.offscreen_targets import Surface, SurfacePool
from glengine.graphics.quads import NO_TINT, OVER, QuadDrawer
from glengine.maps.layers import BLENDS

if TYPE_CHECKING:
    from glengine.graphics.passes import Passes

Area = tuple[int, int, int, int]  # x, y, width, height in a framebuffer, with y up

# The blends that the GPU does by itself. Any other has to read what is beneath from a texture.
GPU_BLENDS: dict[str, Any] = {
    "normal": OVER,
    "add": (moderngl.ONE, moderngl.ONE),
    "screen": (moderngl.ONE, moderngl.ONE_MINUS_SRC_COLOR),
    "light": (moderngl.DST_COLOR, moderngl.ONE_MINUS_SRC_ALPHA),
}
REPLACE = moderngl.ONE, moderngl.ZERO

# An image of odd size has its texels' edges on the centres of screen pixels, where rounding
# picks either texel. A shift too small to see settles it.
PIXEL_ART_NUDGE = 1 / 64


class Target(NamedTuple):
    """Where a frame goes: `size` units of the game fill `area` of the framebuffer."""

    framebuffer: moderngl.Framebuffer
    whole: tuple[int, int]  # the framebuffer's size, which moderngl does not track for a window
    area: Area
    size: tuple[float, float]
    surface: Surface | None = None

    @classmethod
    def on(cls, surface: Surface, size: tuple[float, float]) -> "Target":
        pixels = surface.size
        return cls(surface.framebuffer, pixels, (0, 0, *pixels), size, surface)

    def part(self, viewport: Rect) -> "Target":
        """Neighbouring parts share their edges."""
        if viewport is FULL_VIEWPORT:
            return self
        x, y, width, height = self.area
        left, right = round(viewport.x * width), round(viewport.right * width)
        top, bottom = round(viewport.y * height), round(viewport.bottom * height)
        area = x + left, y + height - bottom, right - left, bottom - top
        size = max(area[2], 1) * self.size[0] / width, max(area[3], 1) * self.size[1] / height
        return self._replace(area=area, size=size)


class Compositor:
    """A stack of targets: the screen, then offscreen ones that are composited onto it later."""

    def __init__(self, gl: moderngl.Context, *, pixel_art: bool) -> None:
        self._gl, self._pixel_art = gl, pixel_art
        self.atlas = Atlas(gl, smooth=not pixel_art)
        self.drawer = QuadDrawer(gl, self.atlas)
        self.batch = Batch(self.drawer.draw)
        self._pool = SurfacePool(gl)
        self._targets: list[Target] = []  # the last is drawn on
        self._timers: list[moderngl.Query] = []
        self._origin = (0, 0)
        self._view: Pose | None = None
        self._viewport = FULL_VIEWPORT
        self.half_view = Vec2()  # from the middle of the view to its sides
        self.grid = (0.0, 0.0)  # a corner of a screen pixel, in what is drawn
        self._bound: Target | None = None  # what GL is set up for
        gl.enable_only(moderngl.BLEND)
        gl.blend_func = OVER

    def start(self, screen: Target) -> None:
        """Begin a frame. Whatever lies outside the screen's area is black."""
        self.batch.discard()  # a frame that raised may have left some
        self._pool.release_unused()
        if "_passes" in vars(self):
            self._passes.release_unused()
        self._targets, self._viewport, self.drawer.tint = [screen], FULL_VIEWPORT, NO_TINT
        self._enter(screen)
        if screen.area[2:] != screen.whole:
            screen.framebuffer.clear(0, 0, 0, 1, viewport=(0, 0, *screen.whole))

    def clear(self, color: ColorLike) -> None:
        self.batch.flush()
        shade = _premultiplied(pack_color(color, "background"))
        self.target.framebuffer.clear(color=shade, viewport=self._clip)

    def set_viewport(self, viewport: Rect = FULL_VIEWPORT) -> None:
        """Draw in that part of the screen from now on."""
        if viewport is not self._viewport:
            self._viewport = viewport
            self._resume()

    def clip(self, area: Area) -> None:
        self.batch.flush()
        self.target.framebuffer.scissor = self._clip = area
        self._bound = None

    def set_view(self, pose: Pose) -> None:
        """Put a point of what is drawn next in the middle of the target."""
        if self._view == pose:
            return
        self.batch.flush()
        self._view, ((x, y), zoom, angle, _) = pose, pose
        pixels, (width, height) = max(self.target.area[2], 1), self.target.size
        self.drawer.pixel = pixel = width / (pixels * zoom)
        origin_x, origin_y = self._origin = math.floor(x), math.floor(y)
        nudge = self._pixel_art * PIXEL_ART_NUDGE * pixel
        x, y = x - origin_x + nudge, y - origin_y + nudge
        half = Vec2(width / (2 * zoom), height / (2 * zoom))
        self.grid = pose.position.x - half.x, pose.position.y - half.y
        (cosine, sine), middle = Vec2.from_angle(-angle), Vec2(x, y).rotate(-angle)
        self.drawer.view = (
            *(cosine / half.x, -sine / half.y, -sine / half.x, -cosine / half.y),
            *(-middle.x / half.x, middle.y / half.y),
        )
        self.half_view = across, down = rotated_half_size(half, angle) + Vec2(pixel, pixel)
        self.batch.set_view(origin_x, origin_y, x - across, y - down, x + across, y + down)

    def set_logical_size(self, size: Vec2) -> None:
        """Take the screen to be of that size from now on."""
        self._targets[-1] = self._targets[-1]._replace(size=(size.x, size.y))
        self._resume()

    def timers(self, count: int) -> list[moderngl.Query]:
        """For the GPU's time. There are none where the driver has none."""
        if not self._timers and (
            self._gl.version_code >= 330 or "GL_ARB_timer_query" in self._gl.extensions
        ):
            self._timers = [self._gl.query(time=True) for _ in range(count)]
        return self._timers

    def check_shader(self, shader: Shader) -> None:
        """Raises FileError unless it compiles."""
        self._passes.check(shader)

    def push_offscreen(self, resolution: float = 1) -> None:
        """Draw on a transparent offscreen target until `pop_offscreen`. `resolution` scales it."""
        self._targets.append(self._new_offscreen(self._targets[-1], resolution))
        self._resume()
        assert self.target.surface is not None
        self.target.surface.clear()

    def pop_offscreen(
        self, shader: Shader | None = None, blend: str = "normal", **uniforms: Any
    ) -> None:
        """Composite the top target onto the one beneath, through a shader with more `uniforms`."""
        from glengine.graphics.passes import built_in

        self.batch.flush()
        source, below = self._targets.pop(), self._targets[-1]
        if blend in GPU_BLENDS:
            self._pass(source, below, shader or built_in("copy.frag"), GPU_BLENDS[blend], uniforms)
        else:
            if shader is not None:
                source = self._pass(source, self._new_offscreen(source), shader, REPLACE, uniforms)
            assert below.surface is not None
            uniforms = {"before": below.surface.texture, "mode": BLENDS.index(blend)}
            mixed = Target.on(
                self._pool.acquire(below.surface.size, smooth=below.surface.smooth), below.size
            )
            self._targets[-1] = self._pass(source, mixed, built_in("blend.frag"), REPLACE, uniforms)
            self._pool.recycle(below.surface)
        self._resume()

    @contextmanager
    def onto(self, picture: RenderTarget) -> Iterator[None]:
        surface = self.atlas.surface_of(picture)
        if any(each.surface is surface for each in self._targets):
            raise Error(f"{picture!r} is being drawn on already")
        viewport, self._viewport, depth = self._viewport, FULL_VIEWPORT, len(self._targets)
        self._targets.append(Target.on(surface, picture.size))
        self._resume()
        try:
            yield
        finally:
            self._targets, self._viewport = self._targets[:depth], viewport
            self._resume()

    @cached_property
    def _passes(self) -> "Passes":
        from glengine.graphics.passes import Passes

        return Passes(self._gl, self.atlas, not self._pixel_art)

    def _new_offscreen(self, like: Target, resolution: float = 1) -> Target:
        width, height = (max(round(side * resolution), 1) for side in like.area[2:])
        smooth = resolution == 1 or not self._pixel_art
        return Target.on(self._pool.acquire((width, height), smooth=smooth), like.size)

    @phase("upload")
    def _pass(
        self, source: Target, onto: Target, shader: Shader, blend: Any, uniforms: dict[str, Any]
    ) -> Target:
        """Recycles the source, and returns what it was drawn on."""
        assert source.surface is not None
        self._bound = None
        self._enter(onto)
        if blend is not REPLACE:
            self.clip(onto.part(self._viewport).area)
        self._gl.blend_func = blend
        try:
            self._passes.run(
                shader, {"source": source.surface.texture, "size": onto.size, **uniforms}
            )
        finally:
            self._gl.blend_func = OVER
        self._pool.recycle(source.surface)
        self.drawer.calls += 1
        return onto

    def _resume(self) -> None:
        self.batch.flush()
        self._bound = None
        self._enter(self._targets[-1].part(self._viewport))

    def _enter(self, target: Target) -> None:
        self.target, framebuffer = target, target.framebuffer
        if self._bound is not target:
            self._view, self.drawer.surface = None, target.surface
            framebuffer.viewport = framebuffer.scissor = self._clip = target.area
            framebuffer.use()
            self._bound = target


@lru_cache(maxsize=8)
def _premultiplied(color: int) -> tuple[float, float, float, float]:
    red, green, blue, alpha = (part / 255 for part in color.to_bytes(4, "little"))
    return red * alpha, green * alpha, blue * alpha, alpha
