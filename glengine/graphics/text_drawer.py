"""Draws text. Glyphs are made at the size that they have on the screen, and kept in the atlas."""

import math
from collections.abc import Callable
from functools import lru_cache, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from glengine._ext.render.glyph_packer import Strike
from glengine._ext.vec2 import Vec2, non_negative_number, positive_number
from glengine.assets.color import pack_color
from glengine.assets.image import Image
from glengine.graphics.atlas import Atlas
from glengine.graphics.compositor import Easel
from glengine.graphics.fonts import Font, font_at
from glengine.graphics.text import lay_out
from glengine.maps.objects import MapObject

SMALLEST, LARGEST = 4, 256  # screen pixels to the em; other text is stretched
FINE = 32  # under this, sizes go by half pixels and places by quarters
WIDEST_OUTLINE = 32
BLANK = (-1, *(0,) * 8)


class Style(NamedTuple):
    font: Font
    size: float
    texel: float
    letters: Strike
    outline: Strike | None


class Writer:
    """It is valid until the atlas is next cleared."""

    def __init__(self, easel: Easel, *, pixel_art: bool) -> None:
        self._easel = easel
        strikes = lru_cache(maxsize=128)(partial(_new_strike, easel.atlas, not pixel_art))
        self.style = lru_cache(maxsize=128)(partial(_new_style, strikes))

    def write(
        self,
        text: object,
        style: Style,
        position: Vec2,
        anchor: tuple[float, float],
        align: float,
        width: float | None,
        angle: float,
        color: int,
        outline_color: int,
    ) -> None:
        font, size, texel, letters, outline = style
        batch, grid = self._easel.batch, self._easel.grid
        paragraph, (x, y), (across, down) = lay_out(text, font, size, width), position, anchor
        if outline is not None:
            outline.pack(
                batch, paragraph, x, y, across, down, align, size, texel, angle, grid, outline_color
            )
        letters.pack(batch, paragraph, x, y, across, down, align, size, texel, angle, grid, color)

    def write_object(self, item: MapObject, opacity: float) -> None:
        assert item._lettering is not None
        size, color, wraps, (across, down) = item._lettering
        way = Vec2((across - 0.5) * item.size.x, (down - 0.5) * item.size.y).rotate(item.angle)
        tint = pack_color((*color[:3], color.a * min(max(opacity * item.opacity, 0), 1)))
        style = self.style(None, size, 0, self._easel.drawer.pixel)
        width = item.size.x if wraps and item.size.x > 0 else None
        place = item.position + way
        self.write(item.text, style, place, (across, down), across, width, item.angle, tint, 0)


def _new_style(
    strikes: Callable[[Font, float, float], Strike],
    path: Path | None,
    size: float,
    outline: float,
    pixel: float,
) -> Style:
    font, size = font_at(path), positive_number(size, "size")
    pixels = min(max(size / pixel, SMALLEST), LARGEST)
    texel = pixel if pixels == size / pixel else size / pixels
    pixels = round(2 * pixels) / 2 if pixels < FINE else round(pixels)
    stroke = min(non_negative_number(outline, "outline") / texel, WIDEST_OUTLINE)
    behind = strikes(font, pixels, math.ceil(4 * stroke - 1e-6) / 4) if stroke > 1e-6 else None
    return Style(font, size, texel, strikes(font, pixels, 0), behind)


def _new_strike(atlas: Atlas, hinted: bool, font: Font, pixels: float, outline: float) -> Strike:
    phases = 4 if pixels < FINE else 1
    images: list[Image] = []  # the atlas takes one that has gone to be unused

    def find_glyph(number: int) -> tuple[float, ...]:
        character = font.typesetter.characters[number // phases]
        cover, left, top = font.face_for(character).draw(
            character, pixels, number % phases / phases, outline, hinted
        )
        if not cover.size:
            return BLANK
        # A clear border, for a soft edge when it is stretched or turned.
        rgba = np.full((cover.shape[0] + 2, cover.shape[1] + 2, 4), (255, 255, 255, 0), "B")
        rgba[1:-1, 1:-1, 3] = cover
        images.append(Image(rgba))
        return *atlas.locate(images[-1]), left - 1, top - 1, 0, 0

    return Strike(find_glyph, phases)
