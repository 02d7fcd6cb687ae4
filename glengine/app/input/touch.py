"""A stick and buttons on the screen, which feed actions."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from glengine._core.validation import Checked
from glengine._ext.vec2 import Vec2, finite_vector, positive_number
from glengine.app.input.bindings import WAYS
from glengine.geometry.types import VecLike

if TYPE_CHECKING:
    from glengine.graphics.canvas import Canvas

FORGIVING = 1.25  # times its radius, within which a touch still takes a control
RESTING = 0.15  # of a stick's radius, within which it is at rest
SHADE, RIM, KNOB, LIT = "#00000048", "#ffffff90", "#ffffff70", "#ffffffc8"


class TouchControl:
    position: Checked[VecLike, Vec2] = Checked(finite_vector)
    radius: Checked[float, float] = Checked(positive_number)

    def __init__(self, position: VecLike, radius: float) -> None:
        self.position, self.radius = position, radius
        self._touch: Vec2 | None = None

    def _values(self) -> dict[str, float]:
        """Of its actions."""
        raise NotImplementedError

    def _draw(self, canvas: "Canvas") -> None:
        canvas.circle(self.position, self.radius, color=SHADE)
        canvas.circle(self.position, self.radius, color=RIM, outline=2)


class TouchButton(TouchControl):
    """Holds an action down while it is touched. Add it to a scene's `touch_controls`."""

    def __init__(
        self, action: str, position: VecLike, *, radius: float = 40, label: str | None = None
    ) -> None:
        super().__init__(position, radius)
        self._action = action
        self.label = action if label is None else label

    def _values(self) -> dict[str, float]:
        return {self._action: float(self._touch is not None)}

    def _draw(self, canvas: "Canvas") -> None:
        super()._draw(canvas)
        if self._touch is not None:
            canvas.circle(self.position, self.radius, color=KNOB)
        size = min(self.radius * 0.8, self.radius * 2.8 / max(len(self.label), 1))
        canvas.text(self.label, self.position, size=size, anchor="center")


class TouchStick(TouchControl):
    """Feeds the four actions that `input.direction(prefix)` reads."""

    def __init__(self, position: VecLike, *, radius: float = 64, prefix: str = "move") -> None:
        super().__init__(position, radius)
        self._prefix = prefix

    def _tilt(self) -> Vec2:
        tilt = Vec2() if self._touch is None else (self._touch - self.position) / self.radius
        return tilt.normalize() if tilt.length > 1 else tilt

    def _values(self) -> dict[str, float]:
        tilt = self._tilt()
        tilt = tilt.normalize() * max((tilt.length - RESTING) / (1 - RESTING), 0)
        return {f"{self._prefix}_{way}": max(tilt.dot(unit), 0) for way, unit in WAYS.items()}

    def _draw(self, canvas: "Canvas") -> None:
        super()._draw(canvas)
        knob = self.position + self._tilt() * (self.radius * 0.6)
        canvas.circle(knob, self.radius * 0.4, color=KNOB if self._touch is None else LIT)


def draw_controls(controls: Iterable[TouchControl], canvas: "Canvas") -> None:
    for control in controls:
        control._draw(canvas)


class TouchRouter:
    """Gives the pointer to the control that it went down on, until it comes up."""

    def __init__(self, set_action: Callable[[str, float], None]) -> None:
        self._set = set_action
        self._controls: tuple[TouchControl, ...] = ()
        self._held: TouchControl | None = None
        self.is_active = False  # it has controls, and so may hold one

    def offer(self, controls: Iterable[TouchControl]) -> None:
        self._controls = tuple(controls)
        self.is_active = bool(self._controls)
        if self._held not in self._controls:
            self.takes(False, Vec2())

    def takes(self, down: bool, pointer: Vec2) -> bool:
        """Whether a press or release was for a control."""
        if down and self._held is None:
            near = [
                c for c in self._controls if (pointer - c.position).length <= c.radius * FORGIVING
            ]
            self._held = min(near, key=lambda c: (pointer - c.position).length, default=None)
        taken = self._held is not None
        self.follow(pointer if down else None)
        self._held = self._held if down else None
        return taken

    def follow(self, pointer: Vec2 | None) -> None:
        if self._held is not None:
            self._held._touch = pointer
            for action, value in self._held._values().items():
                self._set(action, value)
