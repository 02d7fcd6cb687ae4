"""A layer that is one picture."""

from functools import cached_property
from itertools import product
from typing import Any

from glengine._core.files import PathLike
from glengine._core.validation import Checked
from glengine._ext.vec2 import Vec2, finite_factors
from glengine.assets.image import MAX_DRAWN_SIDE, Image, as_image
from glengine.geometry.types import VecLike
from glengine.maps.layers import Layer, arguments_of


def _scale(value: VecLike | float, name: str) -> Vec2:
    if min(scale := finite_factors(value, name)) < 1e-3:
        raise ValueError(f"{name} must be at least 0.001, not {value!r}")
    return scale


class ImageLayer(Layer):
    """An image of any size, under the layer's entities, with its top left corner at `position`.

    It can be scaled, and repeated for ever along either axis. Other keywords are those of Layer.
    """

    scale: Checked[VecLike | float, Vec2] = Checked(_scale)

    def __init__(
        self,
        name: str,
        image: PathLike | Image | None,
        *,
        repeat_x: bool = False,
        repeat_y: bool = False,
        scale: VecLike | float = 1,
        **options: Any,
    ) -> None:
        super().__init__(name, **options)
        image = None if image is None else as_image(image)
        self._image = image
        self.repeat_x, self.repeat_y, self.scale = repeat_x, repeat_y, scale

    @property
    def image(self) -> Image | None:
        return self._image

    @cached_property
    def _chunks(self) -> list[tuple[int, int, Image]]:
        """The image in parts that each fit a texture, with their top left corners."""
        if (image := self._image) is None or max(image.size) <= MAX_DRAWN_SIDE:
            return [] if image is None else [(0, 0, image)]
        (width, height), side = image.size, MAX_DRAWN_SIDE
        corners = product(range(0, width, side), range(0, height, side))
        return [
            (x, y, image.crop(x, y, min(side, width - x), min(side, height - y)))
            for x, y in corners
        ]


def chunks_of(layer: ImageLayer) -> list[tuple[int, int, Image]]:
    return layer._chunks


@arguments_of.register
def _arguments(layer: ImageLayer) -> dict[str, Any]:
    return {"image": layer.image, "repeat_x": layer.repeat_x, "repeat_y": layer.repeat_y}
