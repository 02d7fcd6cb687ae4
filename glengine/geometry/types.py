"""What the engine accepts in place of its own geometry types."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from glengine._ext.rect import Rect
from glengine._ext.vec2 import Vec2

if TYPE_CHECKING:
    from numpy.typing import NDArray
else:  # a stand-in, which does not load numpy
    from collections.abc import Sequence as NDArray

VecLike = Vec2 | Sequence[float] | NDArray[Any]
RectLike = Rect | Sequence[float] | NDArray[Any]
