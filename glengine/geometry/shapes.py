"""The shapes that entities collide with. Each is centred on the entity, and turns with it."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any

from glengine._core.kinds import (
    Kind,
    Source,
    flat,
    kind_for,
    pairs,
)
from glengine._ext.geometry.compound import CompoundShape
from glengine._ext.geometry.polygon import points_of, read_outline
from glengine._ext.vec2 import Vec2, finite_number, finite_vector, positive_number
from glengine.geometry.types import VecLike

MIN_SIZE = 1e-6
MAX_POINTS = 4096  # of one polygon
MAX_CONVEX_PARTS = 16_384  # in one shape

Point = tuple[float, float]
Convex = tuple[tuple[Point, ...], float, int]  # corners, radius and seams, as in convex.pxd
Sizes = tuple[float, float, float, "Shape | None"]  # as in an OUTLINE column of ext/ecs/table.pxd


class Shape:
    """The base class of Circle, Box, Capsule, Segment, Polygon and Compound. All are immutable."""

    # By hand, since making six dataclasses would add a tenth to the time that importing takes.
    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"a {type(self).__name__} never changes: make another")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Shape) and type(other) is type(self) and self._key == other._key

    def __hash__(self) -> int:
        known = vars(self)
        if "_hash" not in known:
            known["_hash"] = hash(self._key)
        return known["_hash"]  # type: ignore[no-any-return]

    def __repr__(self) -> str:
        shown = (f"{name}={value!r}" for name, value in self._arguments.items())
        return f"{type(self).__name__}({', '.join(shown)})"

    def at(self, offset: VecLike, *, angle: float = 0) -> "Compound":
        """A copy that is rotated by `angle`, then moved to `offset` from the entity's position."""
        return Compound(self, offset=offset, angle=angle)

    @property
    def _convex_parts(self) -> tuple[Convex, ...]:
        raise TypeError("ge.Shape is only what shapes have in common: use one such as ge.Box")

    @property
    def _arguments(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name[0] != "_"}

    @property
    def _key(self) -> object:
        return tuple(self._arguments.values())

    @cached_property
    def _compound(self) -> CompoundShape:
        return CompoundShape(self._convex_parts)

    @property
    def _sizes(self) -> Sizes:
        return *self._compound.half_size, 0, self

    def __getstate__(self) -> dict[str, object]:
        return {
            name: value for name, value in vars(self).items() if name not in ("_compound", "_hash")
        }


def check_shape(value: object, label: str) -> Shape:
    if not isinstance(value, Shape):
        raise TypeError(
            f"{label} must be a shape such as ge.Circle(r) or ge.Box(w, h), not {value!r}"
        )
    return value


def convex_parts(shape: Shape) -> tuple[Convex, ...]:
    return shape._convex_parts


def sizes_of(value: object, label: str) -> Sizes:
    """A shape as a column holds it. Raises TypeError if it is no shape."""
    return check_shape(value, label)._sizes


def native_shape(shape: Shape) -> CompoundShape:
    return shape._compound


def _set(shape: Shape, **values: object) -> None:
    vars(shape).update(values)


def _set_sizes(shape: Shape, **sizes: float) -> None:
    for name, given in sizes.items():
        label = f"a {type(shape).__name__}'s {name}"
        size = positive_number(given, label)
        if size < MIN_SIZE:
            raise ValueError(f"{label} must be at least {MIN_SIZE}, not {size}")
        _set(shape, **{name: size})


class Circle(Shape):
    """A circle with that radius, in pixels."""

    radius: float

    def __init__(self, radius: float) -> None:
        _set_sizes(self, radius=radius)

    @property
    def _convex_parts(self) -> tuple[Convex, ...]:
        return ((((0.0, 0.0),), self.radius, 0),)

    @property
    def _sizes(self) -> Sizes:
        return 0, 0, self.radius, None


class Box(Shape):
    """A rectangle with that full width and height, in pixels."""

    width: float
    height: float

    def __init__(self, width: float, height: float) -> None:
        _set_sizes(self, width=width, height=height)

    @property
    def _convex_parts(self) -> tuple[Convex, ...]:
        x, y = self.width / 2, self.height / 2
        return ((((-x, -y), (x, -y), (x, y), (-x, y)), 0.0, 0),)

    @property
    def _sizes(self) -> Sizes:
        return self.width / 2, self.height / 2, 0, None


class Capsule(Shape):
    """A bar of that full width and height, with half circles for its shorter sides."""

    width: float
    height: float

    def __init__(self, width: float, height: float) -> None:
        _set_sizes(self, width=width, height=height)

    @property
    def _convex_parts(self) -> tuple[Convex, ...]:
        radius = min(self.width, self.height) / 2
        x, y = self.width / 2 - radius, self.height / 2 - radius
        return ((((-x, -y), (x, y)) if x + y > MIN_SIZE else ((0.0, 0.0),), radius, 0),)


class Segment(Shape):
    """A line with no thickness, solid on both sides. For its mass it counts as 1 px thick."""

    start: Vec2
    end: Vec2

    def __init__(self, start: VecLike, end: VecLike) -> None:
        start, end = (
            finite_vector(start, "a Segment's start"),
            finite_vector(end, "a Segment's end"),
        )
        if (end - start).length < MIN_SIZE:
            raise ValueError(f"a Segment needs two different points, not {start} twice")
        _set(self, start=start, end=end)

    @property
    def _convex_parts(self) -> tuple[Convex, ...]:
        return ((((self.start.x, self.start.y), (self.end.x, self.end.y)), 0.0, 0),)


class Polygon(Shape):
    """An outline through up to 4,096 points, in either direction. It may be concave.

    Raises ValueError if it has no area, or crosses or touches itself.
    """

    _outline: bytes  # and no Vec2 until one is asked for, since a game may make many polygons

    def __init__(self, points: Iterable[VecLike]) -> None:
        known = vars(self)
        known["_outline"], known["_compound"] = read_outline(points, MAX_POINTS)

    @cached_property
    def points(self) -> tuple[Vec2, ...]:
        """As they were given."""
        return points_of(self._outline)

    @property
    def _arguments(self) -> dict[str, object]:
        return {"points": self.points} | super()._arguments

    @property
    def _key(self) -> object:
        return self._outline

    def __hash__(self) -> int:
        return hash(self._outline)

    @cached_property
    def _convex_parts(self) -> tuple[Convex, ...]:
        return self._compound.parts

    def __getstate__(self) -> dict[str, object]:
        return self._arguments

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        Polygon.__init__(self, state["points"])


class Compound(Shape):
    """Several shapes as one. Place each with `at`. Where they overlap, their masses add up.

    The whole is rotated by `angle`, then moved by `offset`.
    """

    parts: tuple[Shape, ...]
    offset: Vec2
    angle: float

    def __init__(self, *parts: Shape, offset: VecLike = (0, 0), angle: float = 0) -> None:
        offset, angle = finite_vector(offset, "offset"), finite_number(angle, "angle")
        count = sum(len(check_shape(part, "a Compound's part")._convex_parts) for part in parts)
        if not 0 < count <= MAX_CONVEX_PARTS:
            raise ValueError(
                f"a Compound needs 1 to {MAX_CONVEX_PARTS:,} convex pieces, not {count:,}"
            )
        placed = tuple(
            (
                tuple(tuple(Vec2(*corner).rotate(angle) + offset) for corner in corners),
                radius,
                seams,
            )
            for part in parts
            for corners, radius, seams in part._convex_parts
        )
        _set(self, parts=parts, offset=offset, angle=angle, _placed=placed)

    @property
    def _key(self) -> object:
        return self._convex_parts

    @property
    def _convex_parts(self) -> tuple[Convex, ...]:
        parts: tuple[Convex, ...] = vars(self)["_placed"]
        return parts


SHAPES = {cls.__name__: cls for cls in (Box, Capsule, Circle, Compound, Polygon, Segment)}


@kind_for(*SHAPES.values())
class ShapeKind(Kind):
    name, fixed = "shape", True

    def label(self, thing: Shape) -> object:
        return repr(thing)

    def plain(self, state: Shape) -> tuple[Any, ...]:
        return type(state).__name__, *flat(state._arguments)

    def build(self, values: list[Any], source: Source) -> Any:
        name, *given = map(source.value, values)
        arguments = pairs(given)
        return SHAPES[name](*arguments.pop("parts", ()), **arguments)
