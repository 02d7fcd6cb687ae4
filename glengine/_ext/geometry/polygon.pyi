from collections.abc import Iterable

from glengine._ext.geometry.compound import CompoundShape
from glengine._ext.vec2 import Vec2
from glengine.geometry.types import VecLike

def read_outline(points: Iterable[VecLike], most: int) -> tuple[bytes, CompoundShape]: ...
def points_of(outline: bytes) -> tuple[Vec2, ...]: ...
