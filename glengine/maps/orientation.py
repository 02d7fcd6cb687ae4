"""Where a map's cells are, in each of Tiled's orientations."""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import product

from glengine._ext.rect import Rect
from glengine._ext.vec2 import Vec2

ORIENTATIONS = ("orthogonal", "isometric", "staggered", "hexagonal", "oblique")
RENDER_ORDERS = ("right-down", "right-up", "left-down", "left-up")


@dataclass(frozen=True)
class GridLayout:
    """The cell (x, y) is `first + x * across + y * down`, and `shift` more if it is staggered."""

    size: tuple[int, int]  # of a cell's box
    orientation: str = "orthogonal"
    order: str = "right-down"
    rows: int = 0  # of an isometric map, whose left corner is at x = 0
    skew: tuple[int, int] = (0, 0)
    side: int = 0  # of a hexagon
    staggers_x: bool = False
    staggers_even: bool = False

    @property
    def is_staggered(self) -> bool:
        return self.orientation in ("staggered", "hexagonal")

    @cached_property
    def steps(self) -> tuple[Vec2, Vec2, Vec2, Vec2]:
        """`first`, `across`, `down` and `shift`, for the middles of cells."""
        width, height = self.size
        if self.orientation == "isometric":
            across, down = Vec2(width, height) / 2, Vec2(-width, height) / 2
            return Vec2(self.rows * width // 2, height / 2), across, down, Vec2()
        if not self.is_staggered:
            across, down = Vec2(width, self.skew[1]), Vec2(self.skew[0], height)
            return (across + down) / 2, across, down, Vec2()
        width, height = width & ~1, height & ~1
        middle = Vec2(width, height) / 2
        if self.staggers_x:
            return (
                middle,
                Vec2((width - self.side) // 2 + self.side, 0),
                Vec2(0, height),
                Vec2(0, middle.y),
            )
        return (
            middle,
            Vec2(width, 0),
            Vec2(0, (height - self.side) // 2 + self.side),
            Vec2(middle.x, 0),
        )

    @cached_property
    def to_bottom_left(self) -> Vec2:
        """From a cell's middle to where the bottom left corner of its tile goes."""
        first, across, down, _ = self.steps
        if self.orientation == "isometric":
            return Vec2(-(self.size[0] // 2), first.y)
        return Vec2(-first.x, first.y) if self.is_staggered else (down - across) / 2

    @property
    def corners(self) -> list[Vec2]:
        """Of a cell, about its middle. Cells of that shape meet with no gap."""
        half, across, down, _ = self.steps
        if not self.is_staggered:
            return [(across * x + down * y) / 2 for x, y in ((-1, -1), (1, -1), (1, 1), (-1, 1))]
        step, flank = (across.x, half.y) if self.staggers_x else (down.y, half.x)
        side = min(self.side, step) / 2
        points = [(step - side, 0), (side, flank), (-side, flank)]
        points += [(-x, -y) for x, y in points]
        return [Vec2(x, y) if self.staggers_x else Vec2(y, x) for x, y in dict.fromkeys(points)]

    def center_of(self, x: int, y: int) -> Vec2:
        first, across, down, shift = self.steps
        is_shifted = (x if self.staggers_x else y) % 2 != self.staggers_even
        return first + across * x + down * y + shift * is_shifted

    def cell_at(self, point: Vec2) -> tuple[int, int]:
        first, across, down, shift = self.steps
        way, area = point - first - shift / 2, across.cross(down)
        x, y = math.floor(way.cross(down) / area + 0.5), math.floor(across.cross(way) / area + 0.5)
        if not self.is_staggered:
            return x, y
        near = product(range(x - 1, x + 2), range(y - 1, y + 2))
        return min(near, key=lambda cell: self._cell_distance(point - self.center_of(*cell)))

    def bounds(self, x: int, y: int, columns: int, rows: int) -> Rect:
        """Around a block of cells, as Tiled frames it."""
        _, across, down, shift = self.steps
        if self.is_staggered:
            half = self.steps[0]
            is_alone = (columns if self.staggers_x else rows) == 1
            size = across * (columns - 1) + down * (rows - 1) + half * 2 + shift * (not is_alone)
            return Rect(*(across * x + down * y), *size)
        corner = self.center_of(x, y) - (across + down) / 2
        corners = [corner + across * i + down * j for i in (0, columns) for j in (0, rows)]
        xs, ys = zip(*corners, strict=True)
        return Rect(min(xs), min(ys), max(xs) - min(xs), max(ys) - min(ys))

    def project(self, point: Vec2) -> Vec2:
        """Where an object's coordinates are in the world. They run along the map's own axes."""
        first, across, down, _ = self.steps
        if self.orientation not in ("isometric", "oblique"):
            return point
        width = self.size[self.orientation == "isometric"]
        return first + across * (point.x / width - 0.5) + down * (point.y / self.size[1] - 0.5)

    def _cell_distance(self, way: Vec2) -> float:
        """1 on the outline of a hexagon or a diamond about the origin, and less inside it."""
        half = self.steps[0]
        along, aside = (abs(way.x), abs(way.y)) if self.staggers_x else (abs(way.y), abs(way.x))
        tip, flank = (half.x, half.y) if self.staggers_x else (half.y, half.x)
        return max(aside / flank, (along + aside / flank * (tip - self.side / 2)) / tip)
