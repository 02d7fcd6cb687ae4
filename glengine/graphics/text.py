"""Simple text: glyphs from Pillow, laid out left to right."""

import io
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import PIL.Image
from PIL import ImageDraw, ImageFont

from glengine.errors import FileError
from glengine.files import read_file
from glengine.image import Image

LINE_HEIGHT = 1.25
BASELINE = 0.98  # from the top of a line, which centres capitals in it


class Glyph(NamedTuple):
    image: Image | None
    left: int
    top: int  # from the baseline
    advance: float


class Block(NamedTuple):
    """Laid-out text, in pixels from its top left."""

    glyphs: tuple[tuple[Image, float, float], ...]  # each by its centre
    width: int
    height: int


@lru_cache(maxsize=64)
def _font(path: Path | None, pixels: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    if path is None:
        return ImageFont.load_default(pixels)
    try:
        return ImageFont.truetype(io.BytesIO(read_file(path)), pixels)
    except OSError as error:
        raise FileError(f"{path} is not a TTF or OTF font ({error})") from None


@lru_cache(maxsize=4096)
def _glyph(path: Path | None, pixels: int, character: str) -> Glyph:
    font = _font(path, pixels)
    left, top, right, bottom = map(int, font.getbbox(character, anchor="ls"))
    image = None
    if right > left and bottom > top:
        left, top = left - 1, top - 1  # a clear border, for a soft edge when it is stretched
        mask = PIL.Image.new("L", (right - left + 1, bottom - top + 1))
        ImageDraw.Draw(mask).text((-left, -top), character, 255, font, anchor="ls")
        rgba = np.full((mask.height, mask.width, 4), 255, np.uint8)
        rgba[..., 3] = np.asarray(mask)
        image = Image(rgba)
    return Glyph(image, left, top, font.getlength(character))


@lru_cache(maxsize=512)
def lay_out(text: str, path: Path | None, pixels: int, align: float) -> Block:
    """`align` places shorter lines: 0 at the left, 0.5 in the middle and 1 at the right."""
    lines = [[_glyph(path, pixels, c) for c in line] for line in text.expandtabs(4).splitlines()]
    widths = [sum(glyph.advance for glyph in line) for line in lines]
    widest = max(widths, default=0)
    placed = []
    for row, (line, width) in enumerate(zip(lines, widths, strict=True)):
        pen, baseline = (widest - width) * align, round((row * LINE_HEIGHT + BASELINE) * pixels)
        for image, left, top, advance in line:
            if image is not None:
                across, down = image.size
                placed.append((image, round(pen) + left + across / 2, baseline + top + down / 2))
            pen += advance
    return Block(tuple(placed), round(widest), round(len(lines) * LINE_HEIGHT * pixels))
