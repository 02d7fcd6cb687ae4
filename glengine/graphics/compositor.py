"""Render targets, the view, and compositing."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import moderngl

from glengine._core.profiling import phase
from glengine._ext.rect import Rect
from glengine._ext.render.camera import FULL_VIEWPORT
from glengine._ext.render.compositor import NativeCompositor
from glengine._ext.vec2 import Vec2
from glengine.assets.color import ColorLike, pack_color
from glengine.assets.image import MAX_DRAWN_SIDE
from glengine.assets.render_target import RenderTarget
from glengine.assets.shader import Shader, is_for_sprites, uniforms_of
from glengine.errors import Error
from glengine.graphics.atlas import Atlas
from glengine.graphics.offscreen_targets import Surface, SurfacePool
from glengine.graphics.quads import OVER, Pipeline, QuadDrawer
from glengine.maps.layers import BLENDS

if TYPE_CHECKING:
    from glengine.graphics.passes import Passes
    from glengine.graphics.sprite_shaders import SpriteShaders

Area = tuple[int, int, int, int]  # x, y, width, height in a framebuffer, with y up

# The blends that the GPU does by itself. Any other has to read what is beneath from a texture.
GPU_BLENDS: dict[str, Any] = {
    "normal": OVER,
    "add": (moderngl.ONE, moderngl.ONE),
    "screen": (moderngl.ONE, moderngl.ONE_MINUS_SRC_COLOR),
    "light": (moderngl.DST_COLOR, moderngl.ONE_MINUS_SRC_ALPHA),
}
REPLACE = moderngl.ONE, moderngl.ZERO


class Target(NamedTuple):
    """Where a frame goes: `size` units of the game fill `area` of the framebuffer."""

    framebuffer: moderngl.Framebuffer
    whole: tuple[int, int]  # the framebuffer's size, which moderngl does not track for a window
    area: Area
    size: tuple[float, float]
    surface: Surface | None = None
    scissor: Area | None = None  # outside which nothing is drawn

    @classmethod
    def on(cls, surface: Surface, size: tuple[float, float]) -> "Target":
        pixels = surface.texture.width, surface.texture.height
        return cls(surface.framebuffer, pixels, (0, 0, *pixels), size, surface)

    def clipped(self, area: Area) -> Area:
        """What the scissor leaves of an area."""
        if (scissor := self.scissor) is None:
            return area
        x, y = max(area[0], scissor[0]), max(area[1], scissor[1])
        right, top = (min(area[n] + area[n + 2], scissor[n] + scissor[n + 2]) for n in (0, 1))
        return x, y, max(right - x, 0), max(top - y, 0)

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


class Compositor(NativeCompositor):
    """A stack of targets: the screen, then offscreen ones that are composited onto it later."""

    drawer: QuadDrawer
    target: Target
    targets: list[Target]

    def __init__(self, gl: moderngl.Context, *, pixel_art: bool) -> None:
        self._gl, self._pixel_art = gl, pixel_art
        self.atlas = Atlas(gl, smooth=not pixel_art)
        super().__init__(QuadDrawer(gl, self.atlas, self._shaded), pack_color, pixel_art)
        self._picture: Surface | None = None  # of the render target that is being drawn on
        self._timers: list[moderngl.Query] = []
        gl.enable_only(moderngl.BLEND)
        gl.blend_func = OVER

    def set_logical_size(self, size: Vec2) -> None:
        """Take the screen to be of that size from now on."""
        self.targets[-1] = self.targets[-1]._replace(size=(size.x, size.y))
        self.rebind()

    def timers(self, count: int) -> list[moderngl.Query]:
        """For the GPU's time. There are none where the driver has none."""
        if not self._timers and (
            self._gl.version_code >= 330 or "GL_ARB_timer_query" in self._gl.extensions
        ):
            self._timers = [self._gl.query(time=True) for _ in range(count)]
        return self._timers

    def check_shader(self, shader: Shader) -> None:
        """Raises FileError unless it compiles."""
        (self._sprite_shaders if is_for_sprites(shader) else self._passes).check(shader)

    def push_offscreen(self, resolution: float = 1) -> None:
        """Draw on a transparent offscreen target until `pop_offscreen`. `resolution` scales it."""
        self.targets.append(self._new_offscreen(self.targets[-1], resolution))
        self.rebind()
        assert self.target.surface is not None
        self.target.surface.clear()

    def pop_offscreen(
        self, shader: Shader | None = None, blend: str = "normal", **uniforms: Any
    ) -> None:
        """Composite the top target onto the one beneath, through a shader with more `uniforms`."""
        from glengine.graphics.passes import built_in

        self.batch.flush()
        for value in () if shader is None else uniforms_of(shader).values():
            if isinstance(value, RenderTarget):
                (surface := self.atlas.surface_of(value)).is_sampled = True
                if all(each.surface is not surface for each in self.targets):
                    self._resample(surface, surface.size)
        source, below = self.targets.pop(), self.targets[-1]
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
            self.targets[-1] = self._pass(source, mixed, built_in("blend.frag"), REPLACE, uniforms)
            self._pool.recycle(below.surface)
        self.rebind()

    @contextmanager
    def onto(self, picture: RenderTarget, clear: ColorLike | None) -> Iterator[None]:
        surface = self.atlas.surface_of(picture)
        if any(each.surface is surface for each in self.targets):
            raise Error(f"{picture!r} is being drawn on already")
        before, depth = (self.viewport, self.is_lasting, self._picture), len(self.targets)
        self.viewport, self._picture = FULL_VIEWPORT, surface
        self.is_lasting |= clear is None or surface.cleared_in < self.frame - 1
        self.sharpens_for_text = True
        self.targets.append(Target.on(surface, picture.size))
        self.rebind()
        try:
            if clear is not None:
                self.clear(clear)
                surface.cleared_in = self.frame
            yield
        finally:
            self.batch.flush()
            self.viewport, self.is_lasting, self._picture = before
            self.targets, self.sharpens_for_text = self.targets[:depth], self._picture is not None
            self.rebind()

    def sharpen(self) -> None:
        """Give the render target that is being drawn on as many texels as the window would."""
        surface, screen, top, view = self._picture, self.targets[0], self.targets[-1], self.view
        if surface is None or top.surface is not surface or view is None:
            return
        self.sharpens_for_text = False
        density = min(screen.area[2] / screen.size[0], MAX_DRAWN_SIDE / max(surface.size))
        width, height = (round(side * density) for side in surface.size)
        if width > surface.texture.width and not (self._pixel_art or surface.is_sampled):
            growth = width / surface.texture.width
            self._resample(surface, (width, height))
            self.targets[-1] = Target.on(surface, top.size)._replace(
                scissor=_grown(top.scissor, growth)
            )
            self.rebind()
            self.set_view(view)

    @contextmanager
    def clipping(self, area: Area) -> Iterator[None]:
        """It unsets the view, at both ends."""
        before = self.targets[-1]
        self.targets[-1] = before._replace(scissor=before.clipped(area))
        self.rebind()
        try:
            yield
        finally:
            now = self.targets[-1]  # which text may have sharpened
            growth = now.whole[0] / before.whole[0]
            self.targets[-1] = now._replace(scissor=_grown(before.scissor, growth))
            self.rebind()

    def _resample(self, surface: Surface, texels: tuple[int, int]) -> None:
        """Stretch what it has over another number of texels."""
        from glengine.graphics.passes import built_in

        if texels != surface.texture.size:
            other = Surface(self._gl, texels, surface.smooth)
            self.rebind(Target.on(other, texels))
            other.clear()
            self._passes.run(built_in("copy.frag"), {"source": surface.texture, "size": texels})
            surface.take_over(other)

    @cached_property
    def _passes(self) -> "Passes":
        from glengine.graphics.passes import Passes

        self.caches.append(passes := Passes(self._gl, self.atlas, not self._pixel_art))
        return passes

    @cached_property
    def _sprite_shaders(self) -> "SpriteShaders":
        from glengine.graphics.sprite_shaders import SpriteShaders

        return SpriteShaders(self._gl, self.drawer, self._passes)

    def _shaded(self, size: int, shader: Shader, time: float) -> Pipeline:
        return self._sprite_shaders.pipeline(size, shader, time)

    @cached_property
    def _pool(self) -> SurfacePool:
        self.caches.append(pool := SurfacePool(self._gl))
        return pool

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
        self.rebind(onto)
        if blend is not REPLACE:
            self.clip(onto.part(self.viewport).area)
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


def _grown(area: Area | None, factor: float) -> Area | None:
    if area is None:
        return None
    x, y, width, height = (round(each * factor) for each in area)
    return x, y, width, height
