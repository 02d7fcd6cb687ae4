"""Fonts whose glyphs are images: BMFont files, and grids."""

import unicodedata
from typing import NamedTuple

import numpy as np
import PIL.Image

from glengine.assets.image import Image, name_of
from glengine.errors import FileError
from glengine.text import segmentation
from glengine.text.bmfont import BitmapFont, BitmapGlyph
from glengine.text.face import MAX_GLYPH_SIDE, Face, GlyphImage, Shaped, outlined

MISSING = -1  # the code of the glyph for a character that the font lacks


class Placed(NamedTuple):
    """Both an info and a position, by HarfBuzz's names."""

    codepoint: int
    cluster: int
    x_advance: int
    x_offset: int = 0
    y_offset: int = 0


class BitmapFace(Face):
    """It has one glyph for each character, and one weight and slant."""

    is_bitmap = True

    def __init__(self, font: BitmapFont, name: str) -> None:
        super().__init__()
        self._font, self.name, self.units_per_em = font, name, font.size
        self.ascent, self.descent = (
            font.base / font.size,
            (font.line_height - font.base) / font.size,
        )
        blank = BitmapGlyph(np.zeros((0, 0, 4), np.uint8), 0, 0, (font.size + 1) // 2)
        glyphs = {MISSING: blank, ord(" "): blank} | font.glyphs
        self._numbers = {code: number for number, code in enumerate(glyphs)}
        self._glyphs = list(glyphs.values())

    def has(self, character: str) -> bool:
        return ord(character) in self._numbers

    def shape(
        self, text: str, start: int, end: int, script: str | None, right_to_left: bool
    ) -> Shaped:
        clusters, at = [], start
        for cluster in segmentation.graphemes(text[start:end]):
            shown = (c for c in cluster if self.has(c) or not segmentation.is_invisible(c))
            letters = "".join(shown)
            if not all(map(self.has, letters)):
                letters = unicodedata.normalize("NFC", letters)
            clusters.append([(ord(letter), at) for letter in letters])
            at += len(cluster)
        codes = [each for cluster in clusters[:: -1 if right_to_left else 1] for each in cluster]
        placed = []
        for (code, at), (after, _) in zip(codes, [*codes[1:], (0, 0)], strict=False):
            number = self._numbers.get(code, 0)
            kerning = self._font.kerning.get((code, after), 0)
            placed.append(Placed(number, at, self._glyphs[number].advance + kerning))
        return placed, placed, 0

    def lone_glyph(self, character: str) -> tuple[int, float]:
        number = self._numbers.get(ord(character))
        return (0, -1) if number is None else (number, self._glyphs[number].advance)

    def kerning(self, first: str, second: str) -> float:
        return self._font.kerning.get((ord(first), ord(second)), 0)

    def draw(
        self, glyph: int, pixels: float, shift: float, outline: float, hinted: bool
    ) -> GlyphImage | None:
        source, scale = self._glyphs[glyph], pixels / self.units_per_em
        if not source.pixels.size:
            return None
        (rows, columns), top = source.pixels.shape[:2], source.top - self._font.base
        size = max(round(columns * scale), 1), max(round(rows * scale), 1)
        left, top = round(source.left * scale), round(top * scale)
        if max(*size, abs(left), abs(top)) + 2 * outline > MAX_GLYPH_SIDE:
            raise FileError(f"{self.name}: a glyph would be over {MAX_GLYPH_SIDE} px across")
        picture, filters = PIL.Image.fromarray(source.pixels), PIL.Image.Resampling
        is_smooth = self._font.smooth and (hinted or scale < 1)  # pixel art is not hinted
        if not is_smooth:  # square texels, with soft edges only where they split a pixel
            times = int(np.ceil(scale))
            picture = picture.resize((columns * times, rows * times), filters.NEAREST)
        sized = picture.resize(size, filters.BILINEAR if hinted or is_smooth else filters.NEAREST)
        image = GlyphImage(np.asarray(sized), left, top)
        return outlined(image, outline) if outline else image


def grid_face(image: Image, characters: str, cell: tuple[int, int]) -> BitmapFace:
    (width, height), name = cell, name_of(image)
    columns, rows = image.size[0] // width, image.size[1] // height
    if len(characters) > columns * rows:
        raise FileError(
            f"{name} has {columns * rows} cells of {width}x{height}, too few for "
            f"{len(characters)} characters"
        )
    glyphs: dict[int, BitmapGlyph] = {}
    for number, character in enumerate(characters):
        x, y = number % columns * width, number // columns * height
        pixels = image.pixels[y : y + height, x : x + width]
        glyphs.setdefault(ord(character), BitmapGlyph(pixels, 0, 0, width))
    glyphs.setdefault(ord(" "), BitmapGlyph(image.pixels[:0, :0], 0, 0, width))
    font = BitmapFont(height, height, round(0.8 * height), glyphs, {}, smooth=False)
    return BitmapFace(font, name)
