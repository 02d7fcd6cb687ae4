"""The half of an app that draws. It opens nothing until the first frame."""

from functools import partial
from typing import TYPE_CHECKING, cast

import numpy as np
from numpy.typing import NDArray

from glengine._core.side_effects import Outside
from glengine._core.validation import check_range
from glengine.app.frame import paint
from glengine.app.stack import SceneStack
from glengine.app.transition import Transition

if TYPE_CHECKING:
    from glengine.app.app import App
    from glengine.app.platform.display import Display
    from glengine.app.platform.window import Window
    from glengine.app.tools import Tools
    from glengine.graphics.compositor import Target
    from glengine.graphics.renderer import Renderer


class Showing:
    _size: tuple[int, int]
    _pixel_art: bool
    _resolution: float
    _stack: SceneStack
    _outside: Outside
    _window: "Window | None"
    _display: "Display | None" = None
    _transition: Transition | None = None
    _tools: "Tools | None" = None

    @property
    def resolution(self) -> float:
        """The part of the window's pixels a side that a frame is drawn with. It can be assigned."""
        return self._resolution

    @resolution.setter
    def resolution(self, part: float) -> None:
        self._resolution = check_range(part, "resolution", 0.1, 1)

    def screenshot(self) -> NDArray[np.uint8]:
        """Draw the newest tick, and return it as a (height, width, 4) array of `size`."""
        self._check_usable()
        return self._open_display().capture(self._size, partial(self._paint, 0.0))

    def _check_usable(self) -> None:
        raise NotImplementedError

    def _get_tools(self) -> "Tools":
        if self._tools is None:
            from glengine.app.tools import Tools

            self._tools = Tools(cast("App", self))
        return self._tools

    def _open_display(self) -> "Display":
        if self._display is None:
            from glengine.app.platform.display import Display

            self._display = Display(self._window, pixel_art=self._pixel_art)
        return self._display

    def _show(self, lag: float) -> None:
        scenes, tools = partial(self._paint, lag), self._tools
        self._open_display().show(self._size, partial(tools.paint, scenes) if tools else scenes)
        if tools is not None:
            tools.end_frame()

    def _paint(self, lag: float, renderer: "Renderer", target: "Target") -> None:
        listening, renderer.resolution = self._outside.listening, self._resolution
        with self._stack:
            self._outside.listen(listening)  # a frame is no part of a recording
            paint(renderer, target, self._stack.visible(), self._transition, lag)
        self._stack.settle()

    def _begin_transition(self, transition: Transition) -> None:
        if self._display is not None:
            self._outside.listen(False)
            try:
                transition.before = self._display.keep(self._size, partial(self._paint, 0.0))
            finally:
                self._outside.listen(True)
        self._transition = transition
