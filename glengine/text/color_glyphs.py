"""Draws colour emoji: PNG images (CBDT and sbix), and layered outlines (COLR)."""

import math

import numpy as np
import PIL.Image
import uharfbuzz

from glengine.assets.image import decode_image
from glengine.errors import FileError
from glengine.text.face import MAX_GLYPH_SIDE, GlyphImage


def draw_colored(font: "uharfbuzz.Font", glyph: int, pixels: float, name: str) -> GlyphImage | None:
    """None if that glyph has no colours."""
    face, box = font.face, font.get_glyph_extents(glyph)
    is_layered = face.glyph_has_color_paint(glyph) or face.get_glyph_color_layers(glyph)
    png = b"" if is_layered else font.get_glyph_color_png(glyph).data
    if not ((png or is_layered) and box and box.width and box.height):
        return None
    scale = pixels / face.upem
    width, height = (math.ceil(abs(side) * scale) for side in (box.width, box.height))
    if max(width, height) > MAX_GLYPH_SIDE - 80:  # with room for an outline
        raise FileError(f"{name}: its glyph {glyph} is over {MAX_GLYPH_SIDE - 80} px across")
    if png:
        image = decode_image(png, f"{name}: its glyph {glyph}")
        sized = PIL.Image.fromarray(image.pixels).resize(
            (width, height), PIL.Image.Resampling.BICUBIC
        )
        left, top = round(box.x_bearing * scale), round(-box.y_bearing * scale)
        return GlyphImage(np.asarray(sized), left, top, is_colored=True)
    painter = uharfbuzz.RasterPaint()
    painter.transform, painter.foreground = (scale, 0, 0, scale, 0, 0), uharfbuzz.Color(*[255] * 4)
    painter.set_glyph_extents(box)
    painter.paint_glyph(font, glyph)
    if (painted := painter.render()) is None:
        return None
    left, bottom, width, height, stride = painted.extents
    # Its rows run upward, and its colours are premultiplied.
    picture = PIL.Image.frombytes(
        "RGBA", (width, height), painted.buffer, "raw", "BGRa", stride, -1
    )
    return GlyphImage(np.asarray(picture), left, -bottom - height, is_colored=True)
