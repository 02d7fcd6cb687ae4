"""Measuring text outside a scene."""

from functools import lru_cache

from glengine._core.files import PathLike, find_file
from glengine._ext.vec2 import Vec2, positive_number
from glengine.assets.font import Font
from glengine.assets.image import Image, read_image
from glengine.text.typesetter import typesetter_of


def measure_text(
    text: object,
    *,
    size: float = 20,
    font: PathLike | Font | None = None,
    width: float | None = None,
) -> Vec2:
    """The size of the box that `canvas.text` would fill. Files are relative to the calling file."""
    typesetter, size = typesetter_of(font, find_file, _load_image), positive_number(size, "size")
    paragraph = typesetter.lay_out(text, size, width, _load_image)
    return Vec2(paragraph.width * size, paragraph.height * size)


def _load_image(name: str) -> Image:
    return _read_image(find_file(name))


_read_image = lru_cache(maxsize=32)(read_image)
