"""Particles, such as sparks, smoke and rain. They are only visual."""

from __future__ import annotations

import zlib
from collections.abc import Callable, Sequence
from numbers import Real
from typing import TYPE_CHECKING, Any

from glengine._core import side_effects
from glengine._core.files import PathLike
from glengine._core.validation import whole_number
from glengine._ext.render.particles import ParticleRing
from glengine._ext.vec2 import Vec2, finite_number, finite_vector, non_negative_number
from glengine._lazy import np
from glengine.assets.color import ColorLike, as_color
from glengine.assets.image import Image, as_image, check_drawable
from glengine.ecs.entity import Entity
from glengine.geometry.points import finite_points
from glengine.geometry.types import VecLike
from glengine.graphics.particle_system import Emitter, ParticleStyle, ParticleSystem
from glengine.maps.layers import Layer, arguments_of, clone_layer

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

MAX_PARTICLES = 4_000_000
MAX_STOPS = 16  # as in shaders/particle.vert
Span = float | tuple[float, float]


class ParticleLayer(Layer):
    """A layer with one kind of particle: circles, or an `image`. They are only visual.

    `lifetime`, `speed` and `spin` are each a number, or a (min, max) range to pick from at random.
    Particles leave in a cone of `spread` degrees. With `drag`, they travel at most `speed / drag`.
    Each fades evenly through `colors` and `sizes` over its lifetime. Beyond `capacity`, the oldest
    are removed. Other keywords are those of Layer.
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
        image = None if image is None else check_drawable(as_image(image))
        if (life := _span(lifetime, "lifetime"))[0] < 1e-3:
            raise ValueError(f"lifetime must be at least 0.001 seconds, not {lifetime!r}")
        style = ParticleStyle(
            image,
            _stops(colors, "colors", as_color) / np.float32(255),
            _stops(sizes, "sizes", non_negative_number),
            (len(colors), len(sizes)),
            (*finite_vector(gravity, "gravity"), non_negative_number(drag, "drag")),
        )
        ring = ParticleRing(
            whole_number(capacity, "capacity", 1, MAX_PARTICLES),
            zlib.crc32(name.encode(errors="replace")),
            life,
            _span(speed, "speed"),
            _span(spin, "spin"),
            non_negative_number(spread, "spread"),
        )
        self._system = ParticleSystem(ring, style)
        self._arguments = {
            "image": image, "lifetime": lifetime, "speed": speed, "spread": spread, "spin": spin,
            "gravity": gravity, "drag": drag, "colors": tuple(colors), "sizes": tuple(sizes),
            "capacity": capacity,
        }  # fmt: skip

    @property
    def count(self) -> int:
        """How many particles are alive."""
        return self._system.ring.count_alive(self._system.now)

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
        drift, ring, now = finite_vector(velocity, "velocity"), self._system.ring, self._system.now

        def make() -> None:
            for x, y in places[-(ring.capacity // max(count, 1) + 1) :].tolist():
                ring.add(count, place := Vec2(x, y), place, now, now, *aim, drift)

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
        self._system.set_emitter(key, Emitter(float(rate), *aim, finite_vector(offset, "offset")))

    def clear(self) -> None:
        """Remove every particle, and stop every emitter."""
        self._system.clear()


def system_of(layer: ParticleLayer) -> ParticleSystem:
    return layer._system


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


@arguments_of.register
def _arguments(layer: ParticleLayer) -> dict[str, Any]:
    return layer._arguments


@clone_layer.register
def _clone(layer: ParticleLayer) -> ParticleLayer:
    """It starts empty, and has room for one particle, since they are only for show."""
    twin: ParticleLayer = clone_layer.dispatch(Layer)(layer)
    ring = ParticleRing(1, 0, (1.0, 1.0), (0.0, 0.0), (0.0, 0.0), 0.0)
    twin._system = ParticleSystem(ring, layer._system.style)
    return twin
