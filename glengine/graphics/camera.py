"""Which part of the world is on screen."""

from glengine._ext.rect import Rect
from glengine._ext.vec2 import Vec2, finite_number, finite_vector
from glengine.checked import Checked
from glengine.geometry.types import VecLike


def _zoom(value: float, name: str) -> float:
    if not 1e-4 <= finite_number(value, name) <= 1e4:
        raise ValueError(f"{name} must be from 0.0001 to 10,000, not {value!r}")
    return float(value)


class Camera:
    """A scene's view of its world. A `zoom` of 2 shows things twice as large.

    Until it is moved, it keeps the world's origin at the screen's top left.
    """

    zoom: Checked[float, float] = Checked(_zoom)

    def __init__(self, size: tuple[int, int]) -> None:
        self._middle = Vec2(*size) / 2
        self._position: Vec2 | None = None
        self._last: tuple[Vec2, float] | None = None
        self.zoom = 1.0

    @property
    def position(self) -> Vec2:
        """The point of the world that is in the middle of the screen."""
        return self._middle if self._position is None else self._position

    @position.setter
    def position(self, value: VecLike) -> None:
        self._position = finite_vector(value, "the camera's position")

    @property
    def view(self) -> Rect:
        """The part of the world that is on screen."""
        return Rect.from_center(self.position, self._middle * (2 / self.zoom))

    def teleport(self, position: VecLike) -> None:
        """Cut to a position, without panning there in the frames between ticks."""
        self.position = position
        self._last = None

    def to_world(self, point: VecLike) -> Vec2:
        """The point of the world under a point of the screen."""
        return self.position + (finite_vector(point, "point") - self._middle) / self.zoom

    def to_screen(self, point: VecLike) -> Vec2:
        """Where a point of the world is on the screen."""
        return self._middle + (finite_vector(point, "point") - self.position) * self.zoom

    def _remember(self) -> None:
        self._last = (self.position, self.zoom)

    def _blend(self, lag: float) -> tuple[Vec2, float]:
        """The position and zoom `lag` of a tick ago."""
        now = (self.position, self.zoom)
        if self._last is None or self._last == now or not lag:
            return now
        position, zoom = self._last
        return self.position + (position - self.position) * lag, self.zoom + (
            zoom - self.zoom
        ) * lag
