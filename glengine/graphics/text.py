"""Measuring text. Nothing here needs OpenGL."""

from glengine._core.files import PathLike, find_file
from glengine._ext.render.glyph_packer import LINE_HEIGHT, lay_out
from glengine._ext.vec2 import Vec2, positive_number
from glengine.graphics.fonts import Font, font_at


def measure_text(
    text: object, *, size: float = 20, font: PathLike | None = None, width: float | None = None
) -> Vec2:
    """The size of the box that `canvas.text` would fill. `font` is relative to the calling file."""
    path = None if font is None else find_file(font)
    return measure(text, font_at(path), positive_number(size, "size"), width)


def measure(text: object, font: Font, size: float, width: float | None = None) -> Vec2:
    paragraph = lay_out(text, font, size, width)
    return Vec2(paragraph.width * size, paragraph.lines * LINE_HEIGHT * size)
