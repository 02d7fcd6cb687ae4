"""A colour that changes across a shape."""

from dataclasses import KW_ONLY, dataclass

from glengine._ext.vec2 import finite_number
from glengine.assets.color import ColorLike, as_color


@dataclass(frozen=True)
class Gradient:
    """A `color` for the canvas's shapes that runs from `start` to `end`, across the whole shape.

    `angle` is its direction: 0 is to the right, and 90 is down. A `radial` one runs from the
    shape's middle to its sides.
    """

    start: ColorLike
    end: ColorLike
    _: KW_ONLY
    angle: float = 90
    radial: bool = False

    def __post_init__(self) -> None:
        object.__setattr__(self, "start", as_color(self.start, "start"))
        object.__setattr__(self, "end", as_color(self.end, "end"))
        object.__setattr__(self, "angle", finite_number(self.angle, "angle"))
