"""From the last picture of one scene to the next scene. It is only seen, and never holds a tick."""

from typing import TYPE_CHECKING

from glengine._ext.vec2 import positive_number
from glengine.assets.render_target import RenderTarget
from glengine.assets.shader import Shader
from glengine.errors import suggestion

if TYPE_CHECKING:
    from glengine.graphics.compositor import Compositor

KINDS = ("fade", "crossfade", "iris", "slide_left", "slide_right", "slide_up", "slide_down")


class Transition:
    def __init__(self, kind: str | Shader, seconds: float, tick_rate: float) -> None:
        if not isinstance(kind, Shader) and kind not in KINDS:
            hint = suggestion(kind, KINDS) or f": use a ge.Shader, or one of {', '.join(KINDS)}"
            raise ValueError(f"there is no transition {kind!r}{hint}")
        self._kind, self._ticks = kind, positive_number(seconds, "seconds") * tick_rate
        self._passed = 0
        self.before: RenderTarget | None = None

    def advance(self) -> bool:
        """Returns whether it goes on."""
        self._passed += 1
        return self._passed < self._ticks

    def lay_over(self, compositor: "Compositor", time: float, lag: float) -> None:
        """In place of `pop_offscreen`, for a target with the new scene."""
        from glengine.graphics.passes import built_in

        if self.before is None:  # a headless app that had never drawn
            self.before = RenderTarget((1, 1))
        kind, progress = self._kind, max(self._passed - lag, 0) / self._ticks
        shader = kind if isinstance(kind, Shader) else built_in("transition.frag")
        number = {} if isinstance(kind, Shader) else {"kind": KINDS.index(kind)}
        compositor.pop_offscreen(
            shader, "normal", before=self.before, progress=progress, time=time, **number
        )
