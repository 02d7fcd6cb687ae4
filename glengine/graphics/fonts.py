"""Fonts. HarfBuzz measures them, in ems, and FreeType draws them."""

import ctypes
import io
import threading
import warnings
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path

import freetype
import numpy as np
import uharfbuzz
from numpy.typing import NDArray

from glengine._core.files import read_file
from glengine._ext.render.text_layout import Typesetter
from glengine.errors import FileError
from glengine.graphics import system_fonts

NO_LIGATURES = dict.fromkeys(("liga", "clig", "calt", "rlig", "ccmp"), False)
MAX_GLYPH_SIDE = 2040  # texels along a glyph's side

_library = threading.RLock()  # FreeType's, which apps on several threads share


class Face:
    def __init__(self, data: bytes, name: str, index: int = 0) -> None:
        self._name = name
        face = uharfbuzz.Face(data, index)
        self._shaper, self._em = uharfbuzz.Font(face), face.upem
        try:
            with _library:
                self._outlines = freetype.Face(io.BytesIO(data), index)
        except freetype.FT_Exception as error:
            raise FileError(f"{name} is not a TTF or OTF font: {_cause(error)}") from None
        if not (face.glyph_count and self._outlines.is_scalable):
            raise FileError(f"{name} is not a TTF or OTF font with outlines")

    def glyph_of(self, character: str) -> int:
        return self._shaper.get_nominal_glyph(ord(character)) or 0

    def advance(self, character: str) -> float:
        return float(max(self._shaper.get_glyph_h_advance(self.glyph_of(character)), 0) / self._em)

    def kerning(self, first: str, second: str) -> float:
        buffer = uharfbuzz.Buffer()
        buffer.add_codepoints([ord(first), ord(second)])
        buffer.guess_segment_properties()
        uharfbuzz.shape(self._shaper, buffer, NO_LIGATURES)
        shaped = [each.codepoint for each in buffer.glyph_infos]
        if shaped != [self.glyph_of(first), self.glyph_of(second)] or not self.advance(second):
            return 0.0
        places = buffer.glyph_positions
        return float((places[0].x_advance + places[1].x_offset) / self._em - self.advance(first))

    def draw(
        self, character: str, pixels: float, shift: float, outline: float, hinted: bool
    ) -> tuple[NDArray[np.uint8], int, int]:
        """Its coverage, and the way from the pen to the top left of that."""
        face, unit = self._outlines, freetype.Matrix(1 << 16, 0, 0, 1 << 16)
        hinting = freetype.FT_LOAD_TARGET_LIGHT if hinted else freetype.FT_LOAD_NO_HINTING
        _library.acquire()
        try:
            face.set_char_size(round(pixels * 64))
            face.set_transform(unit, freetype.Vector(round(shift * 64), 0))
            face.load_glyph(self.glyph_of(character), hinting | freetype.FT_LOAD_NO_BITMAP)
            box = face.glyph.outline.get_cbox()
            if max(box.xMax - box.xMin, box.yMax - box.yMin) / 64 + 2 * outline > MAX_GLYPH_SIDE:
                raise FileError(
                    f"{self._name}: its {character!r} is over {MAX_GLYPH_SIDE} px across"
                )
            shapes = [face.glyph.get_glyph() for _ in range(1 + (outline > 0))]
            if outline > 0:
                pen = freetype.Stroker()
                rounded = freetype.FT_STROKER_LINECAP_ROUND, freetype.FT_STROKER_LINEJOIN_ROUND
                pen.set(round(outline * 64), *rounded, 0)
                shapes[1].stroke(pen, True)
            *inner, (coverage, left, top) = [_render(shape) for shape in shapes]
        except freetype.FT_Exception as error:
            raise FileError(f"{self._name}: its {character!r} is broken: {_cause(error)}") from None
        finally:
            _library.release()
        for fill, x, y in inner:  # a stroke is hollow
            part = coverage[max(y - top, 0) :, max(x - left, 0) :][: fill.shape[0], : fill.shape[1]]
            np.maximum(part, fill[: part.shape[0], : part.shape[1]], out=part)
        return coverage, left, top


class Font:
    """One face, with the system's for what it lacks."""

    def __init__(self, face: Face) -> None:
        self._own = face
        self.typesetter = Typesetter(self._advance, self._kerning)

    def face_for(self, character: str) -> Face:
        return self._own if self._own.glyph_of(character) else _fallback(character) or self._own

    def _advance(self, character: str) -> float:
        return self.face_for(character).advance(character)

    def _kerning(self, first: str, second: str) -> float:
        face = self.face_for(first)
        return face.kerning(first, second) if face is self.face_for(second) else 0.0


@lru_cache(maxsize=32)
def font_at(path: Path | None) -> Font:
    if path is not None:
        return Font(Face(read_file(path), str(path)))
    from PIL import ImageFont

    return Font(Face(ImageFont.load_default(10).font_bytes, "the default font"))  # type: ignore[union-attr]


@cache
def _system_face(path: Path, index: int) -> Face:
    return Face(read_file(path), str(path), index)


@lru_cache(maxsize=1 << 16)
def _fallback(character: str) -> Face | None:
    for path, index in system_fonts.having(character):
        with suppress(FileError):
            return _system_face(path, index)
    if "\u2e80" <= character <= "\ud7a3":
        warnings.warn(
            "no font here has some Chinese, Japanese or Korean text: give the game one, or run "
            "`glengine doctor` for how to install one",
            stacklevel=1,
        )
    return None


def _render(shape: "freetype.Glyph") -> tuple[NDArray[np.uint8], int, int]:
    drawn = shape.to_bitmap(freetype.FT_RENDER_MODE_NORMAL, freetype.Vector(0, 0), True)
    bitmap = drawn.bitmap
    if not (bitmap.rows and bitmap.width):
        return np.zeros((0, 0), np.uint8), 0, 0
    # The binding's own `buffer` makes a list, a byte at a time.
    data = ctypes.string_at(bitmap._FT_Bitmap.buffer, bitmap.rows * bitmap.pitch)
    rows = np.frombuffer(data, np.uint8).reshape(bitmap.rows, bitmap.pitch)
    return rows[:, : bitmap.width].copy(), drawn.left, -drawn.top


def _cause(error: Exception) -> str:
    return str(error).rpartition("(")[2].rstrip(")")
