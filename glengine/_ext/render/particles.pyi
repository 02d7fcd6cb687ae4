from typing import Any, final

from glengine._ext.vec2 import Vec2

@final
class ParticleRing:
    def __init__(
        self,
        capacity: int,
        seed: int,
        lifetime: tuple[float, float],
        speed: tuple[float, float],
        spin: tuple[float, float],
        spread: float,
    ) -> None: ...
    @property
    def capacity(self) -> int: ...
    @property
    def memory(self) -> Any: ...
    @property
    def count(self) -> int: ...
    @property
    def total(self) -> int: ...
    def add(
        self,
        count: int,
        start: Vec2,
        end: Vec2,
        since: float,
        until: float,
        direction: float,
        radius: float,
        velocity: Vec2,
    ) -> None: ...
    def expire(self, now: float) -> None: ...
    def count_alive(self, now: float) -> int: ...
    def newest(self, most: int) -> list[tuple[int, int]]: ...
