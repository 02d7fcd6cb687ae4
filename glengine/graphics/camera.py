"""Which part of the world is on screen."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from glengine._core.validation import Checked
from glengine._ext.rect import Rect, as_rect
from glengine._ext.render.camera import FULL_VIEWPORT, position_of, view_of
from glengine._ext.vec2 import (
    Vec2,
    finite_number,
    finite_vector,
    non_negative_number,
    positive_number,
)
from glengine.ecs.entity import Entity
from glengine.geometry.types import RectLike, VecLike


class Pose(NamedTuple):
    """Only for cameras that older versions pickled, whose `_last` is one of these."""

    position: Vec2
    zoom: float
    angle: float
    viewport: Rect


def _zoom(value: float, name: str) -> float:
    if not 1e-4 <= finite_number(value, name) <= 1e4:
        raise ValueError(f"{name} must be from 0.0001 to 10,000, not {value!r}")
    return float(value)


def _limits(value: RectLike | None, name: str) -> Rect | None:
    return None if value is None else as_rect(value, name)


def _viewport(value: RectLike, name: str) -> Rect:
    area = as_rect(value, name)
    is_inside = min(area.x, area.y) >= 0 and max(area.right, area.bottom) <= 1 + 1e-9
    if not is_inside or min(area.width, area.height) < 1e-3:
        raise ValueError(f"{name} must be a part of (0, 0, 1, 1), the whole screen, not {value!r}")
    return FULL_VIEWPORT if area == FULL_VIEWPORT else area


class Camera:
    """A scene's view of its world. A `zoom` of 2 shows things twice as large.

    `angle` turns the camera clockwise, and so the picture the other way. It never shows what is
    outside `limits`, unless they are too small to fill it. `viewport` is its part of the screen, in
    fractions. Until it is moved, it keeps the world's origin at its top left. A `local` camera is
    left where it is by a restore or a rollback, so that each player can scroll their own.
    """

    zoom: Checked[float, float] = Checked(_zoom)
    angle: Checked[float, float] = Checked(finite_number)
    limits: Checked[RectLike | None, Rect | None] = Checked(_limits)
    viewport: Checked[RectLike, Rect] = Checked(_viewport)
    local: bool = False
    _pixel_shift: Vec2 | None = None  # during a frame of pixel art

    def __init__(self, size: tuple[int, int]) -> None:
        self._screen = Vec2(*size)
        self._position: Vec2 | None = None
        self._last: tuple[Vec2, float, float] | None = None  # its position, zoom and angle
        self._target: Entity | None = None
        self._half_dead_zone, self._follow_offset, self._smoothing = Vec2(), Vec2(), 0.0
        self._shake = (0.0, 1.0, 0.0)  # its strength, its length and the time that is left of it
        self._dt = 0.0
        self.zoom, self.angle, self.limits, self.viewport = 1.0, 0.0, None, FULL_VIEWPORT

    @property
    def position(self) -> Vec2:
        """The point of the world that is in the middle of the viewport."""
        return position_of(self)

    @position.setter
    def position(self, value: VecLike) -> None:
        self._position = finite_vector(value, "the camera's position")

    @property
    def view(self) -> Rect:
        """The part of the world that it shows or, if it is turned, the box around that."""
        return view_of(self)

    def teleport(self, position: VecLike) -> None:
        """Jump to a position, without panning there in the frames between ticks."""
        self.position = position
        self._last = None

    def follow(
        self,
        target: Entity | None,
        *,
        dead_zone: VecLike = (0, 0),
        offset: VecLike = (0, 0),
        smoothing: float = 0,
    ) -> None:
        """Jump to an entity, and then follow it after each tick. None stops following.

        It can move within a box of size `dead_zone` before the camera does. With `smoothing`, the
        camera trails by that many seconds.
        """
        zone, offset, smoothing = _check_following(target, dead_zone, offset, smoothing)
        if target is not None and target is not self._target:
            self.teleport(target.position + offset)
        self._target, self._half_dead_zone, self._follow_offset, self._smoothing = (
            target,
            zone / 2,
            offset,
            smoothing,
        )

    def shake(self, strength: float, seconds: float = 0.4) -> None:
        """Shake the screen by up to `strength` pixels, fading out. `position` does not change."""
        strength, seconds = (
            non_negative_number(strength, "strength"),
            positive_number(seconds, "seconds"),
        )
        now, length, left = self._shake
        if strength >= now * (left / length) ** 2:  # a small one does not cut a large one short
            self._shake = strength, seconds, seconds

    def to_world(self, point: VecLike) -> Vec2:
        """The point of the world under a point of the screen."""
        way = (finite_vector(point, "point") - self._middle) / self.zoom
        return self.position + way.rotate(self.angle)

    def to_screen(self, point: VecLike) -> Vec2:
        """Where a point of the world is on the screen."""
        way = (finite_vector(point, "point") - self.position) * self.zoom
        return self._middle + way.rotate(-self.angle)

    def __setstate__(self, state: dict[str, Any]) -> None:
        """For a pickle from an earlier release."""
        names = {"_jolt": "_shake", "_slack": "_half_dead_zone", "_lead": "_follow_offset"}
        vars(self).update({names.get(name, name): value for name, value in state.items()})

    @property
    def _middle(self) -> Vec2:
        (width, height), part = self._screen, self.viewport
        half = Vec2(width * part.width, height * part.height) / 2
        return half + Vec2(width * part.x, height * part.y)


def resize_screen(cameras: Iterable[Camera], size: tuple[int, int]) -> None:
    for camera in cameras:
        camera._screen, camera._last = Vec2(*size), None


def clone_camera(camera: Camera, twin_of: Callable[[Entity], Entity]) -> Camera:
    """For a fork."""
    twin, target = object.__new__(type(camera)), camera._target
    vars(twin).update(vars(camera))
    twin._target = twin_of(target) if target is not None and target.alive else None
    return twin


def viewport_size(camera: Camera) -> tuple[float, float]:
    """In the game's own pixels."""
    return camera._screen.x * camera.viewport.width, camera._screen.y * camera.viewport.height


def set_pixel_shift(camera: Camera, shift: Vec2 | None) -> None:
    if shift is None:
        vars(camera).pop("_pixel_shift", None)
    else:
        camera._pixel_shift = shift


def following_of(camera: Camera) -> tuple[Any, Vec2, bool, Vec2]:
    """Its target, its offset, whether it keeps exactly to those, and its step in the last tick."""
    is_rigid, last = not (camera._smoothing or camera._half_dead_zone), camera._last
    step = Vec2() if last is None else camera.position - last[0]
    return camera._target, camera._follow_offset, is_rigid, step


def save_camera(camera: Camera) -> tuple[Any, ...]:
    following = camera._target, camera._half_dead_zone, camera._follow_offset, camera._smoothing
    return camera._position, camera.zoom, camera.angle, camera.limits, camera.viewport, *following


def restore_camera(camera: Camera, state: tuple[Any, ...]) -> None:
    """Checks the state too, since it may be from a file."""
    place, camera.zoom, camera.angle, camera.limits, camera.viewport, target, *following = state
    half_zone, offset, lag = following
    camera._half_dead_zone, camera._follow_offset, camera._smoothing = _check_following(
        target, half_zone, offset, lag
    )
    camera._position = None if place is None else finite_vector(place, "the camera's position")
    camera._target, camera._last = target, None


@contextmanager
def holding_still(cameras: Iterable[Camera]) -> Iterator[None]:
    """Undoes whatever is done to them meanwhile."""
    before = [(camera, dict(vars(camera))) for camera in cameras]
    try:
        yield
    finally:
        for camera, attributes in before:
            vars(camera).update(attributes)


def _check_following(
    target: object, dead_zone: VecLike, offset: VecLike, smoothing: float
) -> tuple[Vec2, Vec2, float]:
    if target is not None and not isinstance(target, Entity):
        raise TypeError(f"a camera follows an entity or None, not {target!r}")
    zone, offset = finite_vector(dead_zone, "dead_zone"), finite_vector(offset, "offset")
    return zone, offset, non_negative_number(smoothing, "smoothing")
