"""Which part of the world is on screen."""

import math
from collections.abc import Iterable
from typing import Any, NamedTuple

from glengine._core.validation import Checked
from glengine._ext.rect import Rect, as_rect
from glengine._ext.vec2 import (
    Vec2,
    finite_number,
    finite_vector,
    non_negative_number,
    positive_number,
)
from glengine.ecs.entity import Entity
from glengine.geometry.types import RectLike, VecLike

WHOLE = Rect(0, 0, 1, 1)


class Pose(NamedTuple):
    """A camera in one frame."""

    position: Vec2
    zoom: float = 1.0
    angle: float = 0.0
    viewport: Rect = WHOLE


def reach_of(half: Vec2, angle: float) -> Vec2:
    """Half the size of the upright box around a turned one."""
    if not angle:
        return half
    cosine, sine = map(abs, Vec2.from_angle(angle))
    return Vec2(half.x * cosine + half.y * sine, half.x * sine + half.y * cosine)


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
    return WHOLE if area == WHOLE else area


class Camera:
    """A scene's view of its world. A `zoom` of 2 shows things twice as large.

    `angle` turns the camera clockwise, and so the picture the other way. It never shows what is
    outside `limits`, unless they are too small to fill it. `viewport` is its part of the screen, in
    fractions. Until it is moved, it keeps the world's origin at its top left.
    """

    zoom: Checked[float, float] = Checked(_zoom)
    angle: Checked[float, float] = Checked(finite_number)
    limits: Checked[RectLike | None, Rect | None] = Checked(_limits)
    viewport: Checked[RectLike, Rect] = Checked(_viewport)

    def __init__(self, size: tuple[int, int]) -> None:
        self._screen = Vec2(*size)
        self._position: Vec2 | None = None
        self._last: Pose | None = None
        self._target: Entity | None = None
        self._slack, self._lead, self._smoothing = Vec2(), Vec2(), 0.0
        self._shake = (0.0, 1.0, 0.0)  # its strength, its length and the time that is left of it
        self._dt = 0.0
        self.zoom, self.angle, self.limits, self.viewport = 1.0, 0.0, None, WHOLE

    @property
    def position(self) -> Vec2:
        """The point of the world that is in the middle of the viewport."""
        place = self._half if self._position is None else self._position
        if (limits := self.limits) is None:
            return place
        room = Vec2(limits.width, limits.height) / 2 - self._reach
        return limits.center + _within(place - limits.center, room)

    @position.setter
    def position(self, value: VecLike) -> None:
        self._position = finite_vector(value, "the camera's position")

    @property
    def view(self) -> Rect:
        """The part of the world that it shows or, if it is turned, the box around that."""
        return Rect.from_center(self.position, self._reach * 2)

    def teleport(self, position: VecLike) -> None:
        """Cut to a position, without panning there in the frames between ticks."""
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
        """Cut to an entity, and then keep up with it after each tick. None stops that.

        It can roam a box of the size `dead_zone` before the camera moves. With `smoothing`, the
        camera trails by that many seconds.
        """
        zone, lead, smoothing = _check_following(target, dead_zone, offset, smoothing)
        if target is not None and target is not self._target:
            self.teleport(target.position + lead)
        self._target, self._slack, self._lead, self._smoothing = target, zone / 2, lead, smoothing

    def shake(self, strength: float, seconds: float = 0.4) -> None:
        """Shake the picture by up to that many screen pixels, dying away. Only frames show it."""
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

    @property
    def _half(self) -> Vec2:
        return Vec2(self._screen.x * self.viewport.width, self._screen.y * self.viewport.height) / 2

    @property
    def _middle(self) -> Vec2:
        return self._half + Vec2(self._screen.x * self.viewport.x, self._screen.y * self.viewport.y)

    @property
    def _reach(self) -> Vec2:
        return reach_of(self._half / self.zoom, self.angle)


def pose_of(camera: Camera, lag: float) -> Pose:
    """As it was `lag` of a tick ago."""
    position, zoom, angle = camera.position, camera.zoom, camera.angle
    if (last := camera._last) is not None and lag:
        position += (last.position - position) * lag
        zoom += (last.zoom - zoom) * lag
        angle += ((last.angle - angle + 180) % 360 - 180) * lag
    strength, length, left = camera._shake
    if left:
        left = min(left + lag * camera._dt, length)
        way = Vec2(math.sin(left * 97), math.sin(left * 71 + 1))
        position += way * (strength * (left / length) ** 2 / zoom)
    return Pose(position, zoom, angle, camera.viewport)


def begin_tick(cameras: Iterable[Camera]) -> None:
    """Keep the poses that frames will blend from."""
    for camera in cameras:
        camera._last = Pose(camera.position, camera.zoom, camera.angle)


def follow_targets(cameras: Iterable[Camera], dt: float) -> None:
    for camera in cameras:
        if camera._target is not None and camera._target.alive:
            way = camera._target.position + camera._lead - camera.position
            part = dt / (dt + camera._smoothing) if camera._smoothing else 1
            camera._position = camera.position + (way - _within(way, camera._slack)) * part


def advance_shakes(cameras: Iterable[Camera], dt: float) -> None:
    for camera in cameras:
        strength, length, left = camera._shake
        camera._shake, camera._dt = (strength, length, max(left - dt, 0)), dt


def resize_screen(cameras: Iterable[Camera], size: tuple[int, int]) -> None:
    for camera in cameras:
        camera._screen, camera._last = Vec2(*size), None


def save_camera(camera: Camera) -> tuple[Any, ...]:
    following = camera._target, camera._slack, camera._lead, camera._smoothing
    return camera._position, camera.zoom, camera.angle, camera.limits, camera.viewport, *following


def restore_camera(camera: Camera, state: tuple[Any, ...]) -> None:
    """Checks the state too, since it may be from a file."""
    place, camera.zoom, camera.angle, camera.limits, camera.viewport, target, *following = state
    slack, lead, lag = following
    camera._slack, camera._lead, camera._smoothing = _check_following(target, slack, lead, lag)
    camera._position = None if place is None else finite_vector(place, "the camera's position")
    camera._target, camera._last = target, None


def _check_following(
    target: object, dead_zone: VecLike, offset: VecLike, smoothing: float
) -> tuple[Vec2, Vec2, float]:
    if target is not None and not isinstance(target, Entity):
        raise TypeError(f"a camera follows an entity or None, not {target!r}")
    zone, lead = finite_vector(dead_zone, "dead_zone"), finite_vector(offset, "offset")
    return zone, lead, non_negative_number(smoothing, "smoothing")


def _within(way: Vec2, room: Vec2) -> Vec2:
    x, y = max(room.x, 0), max(room.y, 0)
    return Vec2(min(max(way.x, -x), x), min(max(way.y, -y), y))
