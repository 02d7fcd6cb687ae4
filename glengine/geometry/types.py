"""What the engine accepts in place of its own geometry types."""

from collections.abc import Sequence
from typing import Any

from numpy.typing import NDArray

from glengine._ext.rect import Rect
from glengine._ext.vec2 import Vec2

VecLike = Vec2 | Sequence[float] | NDArray[Any]
RectLike = Rect | Sequence[float] | NDArray[Any]
