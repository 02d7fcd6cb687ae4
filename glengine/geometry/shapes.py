"""The shapes that entities collide with. Each is centred on the entity and turns with it."""

from dataclasses import dataclass

from glengine._ext.vec2 import positive_number

MIN_SIZE = 1e-6


def _check_size(shape: object, name: str) -> None:
    label = f"a {type(shape).__name__}'s {name}"
    size = positive_number(getattr(shape, name), label)
    if size < MIN_SIZE:
        raise ValueError(f"{label} must be at least {MIN_SIZE}, not {size}")
    object.__setattr__(shape, name, size)


@dataclass(frozen=True, slots=True)
class Circle:
    """A circle with that radius, in pixels."""

    radius: float

    def __post_init__(self) -> None:
        _check_size(self, "radius")


@dataclass(frozen=True, slots=True)
class Box:
    """A rectangle with that full width and height, in pixels."""

    width: float
    height: float

    def __post_init__(self) -> None:
        _check_size(self, "width")
        _check_size(self, "height")


Shape = Circle | Box
