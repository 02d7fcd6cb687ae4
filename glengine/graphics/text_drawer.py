"""Draws text. Glyphs are made at the size that they have on the screen, and kept in the atlas."""

import math
from collections.abc import Callable
from functools import lru_cache, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from glengine._ext.render.glyph_packer import Strike, draw_text
from glengine._ext.vec2 import Vec2, non_negative_number, positive_number
from glengine.assets.color import pack_color
from glengine.assets.image import Image
from glengine.graphics.atlas import Atlas
from glengine.graphics.compositor import Compositor
from glengine.graphics.fonts import Font, font_at
from glengine.maps.objects import MapObject, TextStyle

MIN_PIXELS, MAX_PIXELS = 4, 256  # screen pixels to the em; other text is stretched
SUBPIXEL_LIMIT = 32  # under this, sizes go by half pixels and places by quarters
MAX_OUTLINE = 32
BLANK = (-1, *(0,) * 8)


class ScaledFont(NamedTuple):
    font: Font
    size: float
    texel: float
    fill: Strike
    outline: Strike | None


class TextDrawer:
    """It is valid until the atlas is next cleared."""

    draw = staticmethod(draw_text)

    def __init__(self, compositor: Compositor, *, pixel_art: bool) -> None:
        self._compositor = compositor
        strikes = lru_cache(maxsize=128)(partial(_new_strike, compositor.atlas, not pixel_art))
        self.scaled_font = lru_cache(maxsize=128)(partial(_scale_font, strikes))

    def draw_object(self, item: MapObject, text_style: TextStyle, opacity: float) -> None:
        size, color, wraps, (across, down) = text_style
        way = Vec2((across - 0.5) * item.size.x, (down - 0.5) * item.size.y).rotate(item.angle)
        tint = pack_color((*color[:3], color.a * min(max(opacity * item.opacity, 0), 1)))
        scaled_font = self.scaled_font(None, size, 0, self._compositor.drawer.pixel)
        width = item.size.x if wraps and item.size.x > 0 else None
        x, y = item.position + way
        draw_text(
            self._compositor,
            item.text,
            scaled_font,
            x,
            y,
            across,
            down,
            across,
            width,
            item.angle,
            tint,
            0,
        )


def _scale_font(
    strikes: Callable[[Font, float, float], Strike],
    path: Path | None,
    size: float,
    outline: float,
    pixel: float,
) -> ScaledFont:
    font, size = font_at(path), positive_number(size, "size")
    pixels = min(max(size / pixel, MIN_PIXELS), MAX_PIXELS)
    texel = pixel if pixels == size / pixel else size / pixels
    pixels = round(2 * pixels) / 2 if pixels < SUBPIXEL_LIMIT else round(pixels)
    stroke = min(non_negative_number(outline, "outline") / texel, MAX_OUTLINE)
    behind = strikes(font, pixels, math.ceil(4 * stroke - 1e-6) / 4) if stroke > 1e-6 else None
    return ScaledFont(font, size, texel, strikes(font, pixels, 0), behind)


def _new_strike(atlas: Atlas, hinted: bool, font: Font, pixels: float, outline: float) -> Strike:
    phases = 4 if pixels < SUBPIXEL_LIMIT else 1
    images: list[Image] = []  # the atlas takes one that has gone to be unused

    def find_glyph(number: int) -> tuple[float, ...]:
        character = font.typesetter.characters[number // phases]
        coverage, left, top = font.face_for(character).draw(
            character, pixels, number % phases / phases, outline, hinted
        )
        if not coverage.size:
            return BLANK
        # A clear border, for a soft edge when it is stretched or turned.
        rgba = np.full((coverage.shape[0] + 2, coverage.shape[1] + 2, 4), (255, 255, 255, 0), "B")
        rgba[1:-1, 1:-1, 3] = coverage
        images.append(Image(rgba))
        return *atlas.locate(images[-1]), left - 1, top - 1, 0, 0

    return Strike(find_glyph, phases)
