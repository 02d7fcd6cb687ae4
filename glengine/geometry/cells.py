"""Between the cells of a path grid and the world."""

from glengine._ext.vec2 import Vec2, finite_vector
from glengine.geometry.types import VecLike

Cell = tuple[int, int]


def cell_at(point: VecLike, corner: Vec2, cell_size: VecLike, size: tuple[int, int]) -> Cell | None:
    """The cell at a point, or None outside a grid of `size` cells."""
    offset = finite_vector(point, "point") - corner
    x, y = int(offset.x // cell_size[0]), int(offset.y // cell_size[1])
    return (x, y) if 0 <= x < size[0] and 0 <= y < size[1] else None


def center_of(cell: Cell, corner: Vec2, cell_size: VecLike) -> Vec2:
    x, y = finite_vector(cell, "cell")
    return corner + Vec2((x + 0.5) * cell_size[0], (y + 0.5) * cell_size[1])
