"""Shows an app's scenes. It opens nothing until the first frame."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from glengine._core.side_effects import Gate
from glengine._lazy import np
from glengine.app import frame
from glengine.app.stack import SceneStack
from glengine.app.transition import Transition

if TYPE_CHECKING:
    from collections.abc import Callable

    from numpy.typing import NDArray

    from glengine.app.platform.display import Display, Paint
    from glengine.app.platform.window import Window
    from glengine.app.scene_runner import SceneRunner
    from glengine.graphics.compositor import Target
    from glengine.graphics.renderer import Renderer

    Overlay = Callable[[Paint, Renderer, Target], None]  # paints the scenes, and more over them


class Screen:
    """`size` is in the game's own pixels. A headless app has no `window`."""

    def __init__(
        self, stack: SceneStack, gate: Gate, size: tuple[int, int], *, pixel_art: bool
    ) -> None:
        self.size, self.resolution = size, 1.0
        self.window: Window | None = None
        self.display: Display | None = None
        self._stack, self._gate, self._pixel_art = stack, gate, pixel_art
        self._transition: Transition | None = None

    def open_display(self) -> Display:
        if self.display is None:
            from glengine.app.platform.display import Display

            self.display = Display(self.window, pixel_art=self._pixel_art)
        return self.display

    def show(self, lag: float, overlay: Overlay | None = None) -> None:
        """Draw the scenes as they were `lag` of a tick ago."""
        scenes = partial(self.paint, lag)
        display = self.display or self.open_display()
        display.show(self.size, scenes if overlay is None else partial(overlay, scenes))

    def screenshot(self, lag: float = 0) -> NDArray[np.uint8]:
        return self.open_display().capture(self.size, partial(self.paint, lag))

    def picture_of(self, runner: SceneRunner, pixels: tuple[int, int]) -> NDArray[np.uint8]:
        """One scene by itself, at any size."""
        was_in_scene = self._gate.in_scene
        self._gate.set_in_scene(False)
        self._stack.busy += 1
        try:
            paint = partial(frame.paint, runners=[runner], transition=None, lag=0.0)
            return self.open_display().capture(self.size, paint, pixels)
        finally:
            self._stack.busy -= 1
            self._gate.set_in_scene(was_in_scene)

    def paint(self, lag: float, renderer: Renderer, target: Target) -> None:
        renderer.resolution = self.resolution
        self._gate.set_in_scene(self._gate.in_scene)  # a frame is no part of a recording
        self._stack.busy += 1  # so that scene changes wait
        try:
            frame.paint(renderer, target, self._stack.visible(), self._transition, lag)
        finally:
            self._stack.busy -= 1
        if self._stack.may_be_unsettled:
            self._stack.settle()

    def begin_transition(self, transition: Transition) -> None:
        if self.display is not None:
            self._gate.set_in_scene(False)
            try:
                transition.before = self.display.keep(self.size, partial(self.paint, 0.0))
            finally:
                self._gate.set_in_scene(True)
        self._transition = transition

    def tick(self) -> None:
        if self._transition is not None and not self._transition.advance():
            self._transition = None

    def close(self) -> None:
        if self.window is not None:
            self.window.close()
        elif self.display is not None:
            self.display.context.close()
