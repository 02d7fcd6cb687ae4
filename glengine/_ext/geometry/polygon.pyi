from collections.abc import Iterable

from glengine._ext.vec2 import Vec2
from glengine.geometry.shapes import Convex
from glengine.geometry.types import VecLike

def read_outline(
    points: Iterable[VecLike], most: int
) -> tuple[tuple[Vec2, ...], tuple[Convex, ...]]: ...
