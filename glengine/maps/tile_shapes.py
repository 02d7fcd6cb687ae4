"""Reads the shapes that Tiled lets a map's author draw, on a tile or on the map."""

from collections.abc import Callable
from itertools import pairwise

from glengine._ext.vec2 import Vec2, finite_vector
from glengine.geometry.shapes import (
    Box,
    Capsule,
    Circle,
    Compound,
    Polygon,
    Segment,
    Shape,
    convex_parts,
)
from glengine.maps.sources import Sources
from glengine.maps.xml_tree import Element

MAX_TILE_POINTS = 256  # of one polygon or line
ELLIPSE_POINTS = 16


def read_isometric_grid(tileset: Element) -> Vec2 | None:
    """The size of the diamond along whose sides a tileset's shapes are drawn, if it has one."""
    grid = tileset.first("grid")
    if grid is None or grid.text("orientation", "") != "isometric":
        return None
    size = size_of(grid)
    return size if min(size) >= 1 else None


def read_tile_shape(
    tile: Element, size: tuple[int, int], grid: Vec2 | None, sources: Sources
) -> Shape | None:
    """About the centre of the tile's picture, which is of `size`. None if it has no shapes."""

    def project(way: Vec2) -> Vec2:
        if grid is None:
            return way
        return Vec2((way.x - way.y) * grid.x / grid.y, way.x + way.y) / 2

    # The picture stands on the bottom left corner of the diamond's box.
    origin = (Vec2() if grid is None else Vec2(grid.x / 2, size[1] - grid.y)) - Vec2(*size) / 2
    parts = []
    try:
        for group in tile.all("objectgroup"):
            for item in group.all("object"):
                corner = project(Vec2(item.number("x", 0), item.number("y", 0))) + origin
                points = [project(point) for point in read_points(item, MAX_TILE_POINTS, sources)]
                if points:
                    shape = Polygon(points) if item.first("polygon") else chain(points)
                elif shape := read_outline(item, sources):
                    shape = transformed(shape.at(size_of(item) / 2), project)
                if shape:
                    parts.append(shape.at(corner, angle=item.number("rotation", 0)))
        return Compound(*parts) if parts else None
    except ValueError as error:
        raise item.error(f"a collision shape of tile {tile.text('id')}: {error}") from None


def size_of(item: Element) -> Vec2:
    return Vec2(max(item.number("width", 0), 0), max(item.number("height", 0), 0))


def read_points(item: Element, most: int, sources: Sources) -> list[Vec2]:
    """Of a polygon or a line, about its origin. Raises ValueError."""
    element = item.first("polygon") or item.first("polyline")
    words = [] if element is None else element.text("points", "").split(maxsplit=most)
    if len(words) > most:
        raise ValueError(f"it has more than the limit of {most:,} points")
    sources.count("points of shapes", len(words))
    try:
        pairs = (word.split(",") for word in words)
        return [finite_vector((float(x), float(y)), "a point") for x, y in pairs]
    except ValueError:
        raise ValueError(
            f"its points must be like '0,0 16,8', not {' '.join(words)[:40]!r}"
        ) from None


def read_outline(item: Element, sources: Sources) -> Shape | None:
    """A box, an ellipse or a capsule, about its middle. What has no size has none."""
    width, height = size_of(item)
    if min(width, height) < 1e-3 or item.first("text"):
        return None
    if not item.first("ellipse"):
        return (Capsule if item.first("capsule") else Box)(width, height)
    sources.count("points of shapes", ELLIPSE_POINTS * (width != height))
    return transformed(Circle(width / 2), lambda point: Vec2(point.x, point.y * height / width))


def chain(points: list[Vec2]) -> Shape | None:
    segments = [Segment(a, b) for a, b in pairwise(points) if (a - b).length > 1e-3]
    return Compound(*segments) if segments else None


def transformed(shape: Shape, change: Callable[[Vec2], Vec2]) -> Shape:
    """Through a linear map. A curve that it would squash becomes a polygon."""
    x, y = change(Vec2(1, 0)), change(Vec2(0, 1))
    if (x, y) == (Vec2(1, 0), Vec2(0, 1)):
        return shape
    is_even = abs(x.length - y.length) + abs(x.dot(y)) < 1e-9
    parts: list[Shape] = []
    for corners, radius, _ in convex_parts(shape):
        start, end = Vec2(*corners[0]), Vec2(*corners[-1])
        if not radius:
            points = [change(Vec2(*corner)) for corner in corners]
            parts.append(Polygon(points) if len(points) > 2 else Segment(*points))
        elif is_even:
            way, thickness = change(end - start), 2 * radius * x.length
            parts.append(
                Capsule(way.length + thickness, thickness).at(
                    change(start) + way / 2, angle=way.angle
                )
            )
        else:
            turns = ((end - start).angle + 360 * i / ELLIPSE_POINTS for i in range(ELLIPSE_POINTS))
            spokes = [Vec2.from_angle(turn, radius) for turn in turns]
            parts.append(
                Polygon(change((end if s.dot(end - start) > 1e-9 else start) + s) for s in spokes)
            )
    return parts[0] if len(parts) == 1 else Compound(*parts)
