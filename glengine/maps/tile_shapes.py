"""Reads the collision shapes that Tiled lets a map's author draw on a tile."""

from itertools import pairwise

from glengine._ext.vec2 import Vec2
from glengine.geometry.shapes import Box, Capsule, Circle, Compound, Polygon, Segment, Shape
from glengine.maps.xml_tree import Element

MAX_TILE_POINTS = 256  # of one polygon or line
MAX_MAP_POINTS = 200_000  # in all the tile shapes of one map
ELLIPSE_POINTS = 16


class ShapeReader:
    def __init__(self) -> None:
        self._points = 0

    def read(self, tile: Element, size: tuple[int, int]) -> Shape | None:
        """About the centre of the tile's picture, which is of `size`. None if it has no shapes."""
        parts = []
        try:
            for group in tile.all("objectgroup"):
                for item in group.all("object"):
                    corner = Vec2(item.number("x", 0), item.number("y", 0)) - Vec2(*size) / 2
                    shapes = self._read_object(item)
                    if shapes:
                        parts.append(
                            Compound(*shapes, offset=corner, angle=item.number("rotation", 0))
                        )
            return Compound(*parts) if parts else None
        except ValueError as error:
            raise item.error(f"a collision shape of tile {tile.text('id')}: {error}") from None

    def _read_object(self, item: Element) -> list[Shape]:
        """Its shapes, about its own origin. A point, or anything else with no size, has none."""
        if outline := item.first("polygon"):
            return [Polygon(self._read_points(outline))]
        if line := item.first("polyline"):
            return [Segment(a, b) for a, b in pairwise(self._read_points(line)) if a != b]
        width, height = item.number("width", 0), item.number("height", 0)
        if width <= 0 or height <= 0 or item.first("text"):
            return []
        shape: Shape = (Capsule if item.first("capsule") else Box)(width, height)
        if item.first("ellipse"):
            spokes = (Vec2.from_angle(360 * i / ELLIPSE_POINTS) for i in range(ELLIPSE_POINTS))
            points = ((x * width / 2, y * height / 2) for x, y in spokes)
            shape = Circle(width / 2) if width == height else Polygon(points)
        self._count(ELLIPSE_POINTS if isinstance(shape, Polygon) else 4)
        return [shape.at((width / 2, height / 2))]

    def _read_points(self, element: Element) -> list[Vec2]:
        words = element.text("points", "").split(maxsplit=MAX_TILE_POINTS)
        if len(words) > MAX_TILE_POINTS:
            raise ValueError(f"it has more than the limit of {MAX_TILE_POINTS} points")
        self._count(len(words))
        try:
            return [Vec2(float(x), float(y)) for x, y in (word.split(",") for word in words)]
        except ValueError:
            raise ValueError(
                f"its points must be like '0,0 16,8', not {' '.join(words)[:40]!r}"
            ) from None

    def _count(self, points: int) -> None:
        self._points += points
        if self._points > MAX_MAP_POINTS:
            raise ValueError(f"the map's tile shapes pass the limit of {MAX_MAP_POINTS:,} points")
