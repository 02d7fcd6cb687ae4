"""Where an app's frames go: a window, or a framebuffer that nobody sees."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from glengine._ext.core.profiler import enter
from glengine._lazy import np
from glengine.app.platform.letterbox import letterbox
from glengine.assets.image import MAX_DRAWN_SIDE
from glengine.assets.render_target import RenderTarget
from glengine.graphics.compositor import Target
from glengine.graphics.context import Context
from glengine.graphics.offscreen import offscreen_target, read_pixels, release_target
from glengine.graphics.renderer import Renderer

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from glengine.app.platform.window import Window

Paint = Callable[[Renderer, Target], None]


class Display:
    def __init__(self, window: Window | None, *, pixel_art: bool) -> None:
        self._window = window
        self.context = window.context if window else Context.headless()
        self.renderer = Renderer(self.context.gl, pixel_art=pixel_art)
        self._offscreen: Target | None = None
        self._screen: Target | None = None

    def show(self, size: tuple[int, int], paint: Paint) -> None:
        enter("packing")
        self.context.activate()
        if self._window is None:
            paint(self.renderer, self._offscreen_of(size))
            enter("present")
            self.context.gl.finish()  # with no swap to wait on, frames would queue without end
            return
        pixels, screen = self._window.pixels, self._screen
        if screen is None or screen.whole != pixels or screen.size != size:
            area = letterbox(size, pixels, self._window.whole)
            screen = Target(self.context.gl.screen, pixels, area, size)
            self._screen = screen
        paint(self.renderer, screen)
        enter("present")
        self._window.present()

    def capture(
        self, size: tuple[int, int], paint: Paint, pixels: tuple[int, int] | None = None
    ) -> NDArray[np.uint8]:
        self.context.activate()
        target = self._offscreen_of(pixels or size)._replace(size=size)
        self.renderer.is_lasting = True
        try:
            paint(self.renderer, target)
        finally:
            self.renderer.is_lasting = False
        return read_pixels(target)

    def keep(self, size: tuple[int, int], paint: Paint) -> RenderTarget:
        """A frame that stays on the GPU, as sharp as the window's."""
        self.context.activate()
        window, largest = self._window, (MAX_DRAWN_SIDE, MAX_DRAWN_SIDE)
        pixels = size if window is None else letterbox(size, window.pixels, window.whole)[2:]
        picture = RenderTarget(
            pixels if max(pixels) <= MAX_DRAWN_SIDE else letterbox(size, largest)[2:]
        )
        paint(self.renderer, Target.on(self.renderer.atlas.surface_of(picture), size))
        return picture

    def _offscreen_of(self, size: tuple[int, int]) -> Target:
        if self._offscreen is None or self._offscreen.size != size:
            if self._offscreen is not None:
                release_target(self._offscreen)
            self._offscreen = offscreen_target(self.context.gl, size)
        return self._offscreen
