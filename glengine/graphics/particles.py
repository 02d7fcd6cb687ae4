"""Sparks, smoke and rain: things that are only seen."""

import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from glengine._core import side_effects
from glengine._core.files import PathLike
from glengine._core.validation import whole_number
from glengine._ext.render.particles import ParticleRing
from glengine._ext.vec2 import Vec2, finite_number, finite_vector, non_negative_number
from glengine.assets.color import ColorLike, as_color
from glengine.assets.image import Image, as_image, check_drawable
from glengine.ecs.entity import Entity
from glengine.geometry.points import finite_points
from glengine.geometry.types import VecLike
from glengine.maps.layers import Layer

MAX_PARTICLES = 4_000_000
MAX_STOPS = 16  # as in shaders/particle.vert
Span = float | tuple[float, float]


@dataclass
class Emitter:
    rate: float
    direction: float
    radius: float
    offset: Vec2
    owed: float = 0.0  # the part of a particle that is left from the last tick


class ParticleLayer(Layer):
    """A layer with one kind of particle: circles, or an `image`. They are no part of the world.

    `lifetime`, `speed` and `spin` are numbers, or (least, most) to choose between. Particles leave
    in a fan of `spread` degrees, and with `drag` they get no further than `speed / drag`. Each goes
    evenly through `colors` and `sizes` in its life. Past `capacity`, the oldest are dropped. Other
    keywords are those of Layer.
    """

    def __init__(
        self,
        name: str,
        image: PathLike | Image | None = None,
        *,
        lifetime: Span = 1.0,
        speed: Span = 100.0,
        spread: float = 360.0,
        spin: Span = 0.0,
        gravity: VecLike = (0, 0),
        drag: float = 0.0,
        colors: Sequence[ColorLike] = ("#ffffff", "#ffffff00"),
        sizes: Sequence[float] = (8.0,),
        capacity: int = 10_000,
        **options: Any,
    ) -> None:
        super().__init__(name, **options)
        image = None if image is None else as_image(image)
        self._image = None if image is None else check_drawable(image)
        if (life := _span(lifetime, "lifetime"))[0] < 1e-3:
            raise ValueError(f"lifetime must be at least 0.001 seconds, not {lifetime!r}")
        self._colors = _stops(colors, "colors", as_color) / np.float32(255)
        self._sizes = _stops(sizes, "sizes", non_negative_number)
        self._counts = len(colors), len(sizes)
        self._forces = *finite_vector(gravity, "gravity"), non_negative_number(drag, "drag")
        self._cloud = ParticleRing(
            whole_number(capacity, "capacity", 1, MAX_PARTICLES),
            zlib.crc32(name.encode(errors="replace")),
            life,
            _span(speed, "speed"),
            _span(spin, "spin"),
            non_negative_number(spread, "spread"),
        )
        self._emitters: dict[Entity | Vec2, Emitter] = {}
        self._now = self._dt = 0.0

    @property
    def count(self) -> int:
        """How many particles there are."""
        return self._cloud.count_alive(self._now)

    def burst(
        self,
        position: VecLike | ArrayLike,
        count: int,
        *,
        direction: float = 0,
        radius: float = 0,
        velocity: VecLike = (0, 0),
    ) -> None:
        """Make particles at once, within `radius` of a point or of each row of an (n, 2) array.

        `velocity` is added to their own.
        """
        places, count = finite_points(position, "position"), whole_number(count, "count", 0, 10**9)
        aim = finite_number(direction, "direction"), non_negative_number(radius, "radius")
        drift, now = finite_vector(velocity, "velocity"), self._now

        def make() -> None:
            for x, y in places[-(self._cloud.capacity // max(count, 1) + 1) :].tolist():
                self._cloud.add(count, place := Vec2(x, y), place, now, now, *aim, drift)

        side_effects.once(self, make)

    def emit(
        self,
        source: Entity | VecLike,
        rate: float,
        *,
        direction: float = 0,
        radius: float = 0,
        offset: VecLike = (0, 0),
    ) -> None:
        """Make `rate` particles a second at a point, or at an entity for as long as it lives.

        `direction` and `offset` turn with an entity. Another call for the same source replaces
        this one, and a rate of 0 stops it.
        """
        if non_negative_number(rate, "rate") > 1e9:
            raise ValueError(f"rate must be at most a billion a second, not {rate!r}")
        key = source if isinstance(source, Entity) else finite_vector(source, "source")
        aim = finite_number(direction, "direction"), non_negative_number(radius, "radius")
        emitter = Emitter(float(rate), *aim, finite_vector(offset, "offset"))
        if (earlier := self._emitters.pop(key, None)) is not None:
            emitter.owed = earlier.owed
        if rate:
            self._emitters[key] = emitter

    def clear(self) -> None:
        """Remove every particle, and stop every emitter."""
        self._cloud.expire(np.inf)
        self._emitters.clear()

    def _advance(self, dt: float) -> None:
        since, self._now, self._dt = self._now, self._now + dt, dt
        self._cloud.expire(since)
        for source, emitter in list(self._emitters.items()):
            if not isinstance(source, Entity):
                last, place, angle = source, source, 0.0
            elif source.alive:
                last, place, angle = source._came_from(), source.position, source.angle
            else:
                del self._emitters[source]
                continue
            count, emitter.owed = divmod(emitter.owed + emitter.rate * dt, 1)
            offset, aim = emitter.offset.rotate(angle), (emitter.direction + angle, emitter.radius)
            path = last + offset, place + offset
            self._cloud.add(int(count), *path, since, self._now, *aim, Vec2())


def _span(value: Any, name: str) -> tuple[float, float]:
    ends = (value, value) if isinstance(value, Real) else value
    if not isinstance(ends, tuple | list) or len(ends) != 2:
        raise TypeError(f"{name} must be a number or (least, most), not {value!r}")
    low, high = sorted(finite_number(end, name) for end in ends)
    return low, high


def _stops(stops: Any, name: str, check: Callable[[Any, str], Any]) -> NDArray[np.float32]:
    """As the shader takes them, with the last repeated to fill the room."""
    if not isinstance(stops, tuple | list) or not 0 < len(stops) <= MAX_STOPS:
        raise TypeError(f"{name} must be a list of 1 to {MAX_STOPS}, not {stops!r:.80}")
    checked = [check(stop, name) for stop in stops]
    return np.array(checked + checked[-1:] * (MAX_STOPS - len(stops)), np.float32)
