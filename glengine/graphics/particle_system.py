"""The state behind a ParticleLayer: its particles, its emitters and its clock."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from glengine._ext.ecs.store import came_from
from glengine._ext.render.particles import ParticleRing
from glengine._ext.vec2 import Vec2
from glengine._lazy import np
from glengine.assets.image import Image
from glengine.ecs.entity import Entity

if TYPE_CHECKING:
    from numpy.typing import NDArray


@dataclass
class Emitter:
    rate: float
    direction: float
    radius: float
    offset: Vec2
    remainder: float = 0.0  # the fraction of a particle that is left from the last tick


class ParticleStyle(NamedTuple):
    """What shaders/particle.vert needs, the same for all the particles of a layer."""

    image: Image | None
    colors: NDArray[np.float32]
    sizes: NDArray[np.float32]
    stop_counts: tuple[int, int]  # how many of the colours and of the sizes are used
    forces: tuple[float, ...]  # gravity's x and y, and drag


class ParticleSystem:
    def __init__(self, ring: ParticleRing, style: ParticleStyle) -> None:
        self.ring, self.style = ring, style
        self.now = self.dt = 0.0
        self._emitters: dict[Entity | Vec2, Emitter] = {}

    def set_emitter(self, source: Entity | Vec2, emitter: Emitter) -> None:
        """It replaces any at the same source. One with a rate of 0 only removes that."""
        if (earlier := self._emitters.pop(source, None)) is not None:
            emitter.remainder = earlier.remainder
        if emitter.rate:
            self._emitters[source] = emitter

    def clear(self) -> None:
        self.ring.expire(np.inf)
        self._emitters.clear()

    def advance(self, dt: float) -> None:
        since, self.now, self.dt = self.now, self.now + dt, dt
        self.ring.expire(since)
        for source, emitter in list(self._emitters.items()):
            if not isinstance(source, Entity):
                last, place, angle = source, source, 0.0
            elif source.alive:
                last, place, angle = came_from(source), source.position, source.angle
            else:
                del self._emitters[source]
                continue
            count, emitter.remainder = divmod(emitter.remainder + emitter.rate * dt, 1)
            offset, aim = emitter.offset.rotate(angle), (emitter.direction + angle, emitter.radius)
            path = last + offset, place + offset
            self.ring.add(int(count), *path, since, self.now, *aim, Vec2())
