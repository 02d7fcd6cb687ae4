"""TrueType and OpenType fonts. HarfBuzz shapes them, and FreeType draws their outlines."""

import ctypes
import io
import math
import threading
from functools import cached_property

import freetype
import numpy as np
import uharfbuzz

from glengine.errors import FileError
from glengine.text.face import MAX_GLYPH_SIDE, Face, GlyphImage, Shaped, outlined

CONTEXT = 5  # characters on each side of a run that HarfBuzz looks at
# What is left of these cannot reach past a neighbour in ASCII text, so pairs are asked about them.
PAIRWISE = dict.fromkeys(("kern", "ccmp", "mark", "mkmk"), False)
# For a font that has no bold or italic of its own: ems added to a stem, and the tangent of a lean.
EMBOLDENING, SLANT = 0.045, 0.2

_library = threading.RLock()  # FreeType's, which apps on several threads share


class FontFile:
    """One font in a file, before a weight and a slant are chosen."""

    def __init__(self, blob: "uharfbuzz.Blob", name: str, index: int = 0) -> None:
        self.name, self.blob, self.index = name, blob, index
        self.face = face = uharfbuzz.Face(blob, index)
        self.axes = {axis.tag: axis for axis in face.axis_infos}
        self.family: str = face.get_name(16) or face.get_name(1) or name
        style, tags = uharfbuzz.Font(face).get_style_value, uharfbuzz.StyleTag
        self.weight: float = style(tags.WEIGHT)
        self.is_italic = bool(style(tags.ITALIC) or style(tags.SLANT_ANGLE))

    @cached_property
    def data(self) -> bytes:
        return bytes(self.blob.data)

    def nearest_weight(self, wanted: float) -> float:
        axis = self.axes.get("wght")
        return self.weight if axis is None else min(max(wanted, axis.min_value), axis.max_value)

    def italic_axes(self) -> dict[str, float]:
        if "ital" in self.axes:
            return {"ital": self.axes["ital"].max_value}
        return {"slnt": max(self.axes["slnt"].min_value, -12)} if "slnt" in self.axes else {}

    def mismatch(self, weight: float, italic: bool) -> tuple[bool, float]:
        """How ill it suits, among the files of its family."""
        leans = self.is_italic or (italic and bool(self.italic_axes()))
        return leans != italic, abs(self.nearest_weight(weight) - weight)


class OutlineFace(Face):
    """With no `weight`, it has its file's own. It raises FileError unless it can be drawn."""

    def __init__(self, file: FontFile, weight: float | None = None, italic: bool = False) -> None:
        super().__init__()
        self._file, self.name, face = file, file.name, file.face
        self._shaper, self.units_per_em = uharfbuzz.Font(face), face.upem
        self.has_color = face.has_color_png or face.has_color_paint or face.has_color_layers
        self._axes = file.italic_axes() if italic and not file.is_italic else {}
        self._slant = SLANT * (italic and not (file.is_italic or self._axes))
        self._emboldening = 0.0
        if weight is not None:
            if "wght" in file.axes:
                self._axes["wght"] = file.nearest_weight(weight)
            if weight >= 600 > file.nearest_weight(weight) and not self.has_color:
                self._emboldening = EMBOLDENING
                self._shaper.synthetic_bold = EMBOLDENING
        if self._axes:
            self._shaper.set_variations(self._axes)
        if not (self.has_color or (self._outlines.is_scalable and face.glyph_count)):
            raise FileError(f"{self.name} is not a TTF or OTF font with outlines")

    def has(self, character: str) -> bool:
        return bool(self._shaper.get_nominal_glyph(ord(character)))

    def shape(
        self, text: str, start: int, end: int, script: str | None, right_to_left: bool
    ) -> Shaped:
        first = start - CONTEXT if start > CONTEXT else 0
        buffer = uharfbuzz.Buffer()
        buffer.add_str(text[first : end + CONTEXT], start - first, end - start)
        buffer.script, buffer.direction = script or "Latn", "rtl" if right_to_left else "ltr"
        uharfbuzz.shape(self._shaper, buffer)
        return buffer.glyph_infos, buffer.glyph_positions or (), first

    def lone_glyph(self, character: str) -> tuple[int, float]:
        # HarfBuzz flags a glyph that starts a ligature or a rule about context.
        buffer = uharfbuzz.Buffer()
        buffer.add_str(character)
        buffer.script, buffer.direction = "Latn", "ltr"
        buffer.flags = uharfbuzz.BufferFlags.PRODUCE_UNSAFE_TO_CONCAT
        uharfbuzz.shape(self._shaper, buffer, PAIRWISE)
        infos, places, _ = self.shape(character, 0, 1, None, False)
        if len(infos) != 1 or any(each.flags for each in buffer.glyph_infos):
            return 0, -1
        is_plain = self.has(character) and not (places[0].x_offset or places[0].y_offset)
        return infos[0].codepoint, places[0].x_advance if is_plain and not self.has_color else -1

    def kerning(self, first: str, second: str) -> float:
        infos, places, _ = self.shape(first + second, 0, 2, None, False)
        glyphs, advances = zip(self.lone_glyph(first), self.lone_glyph(second), strict=True)
        if tuple(each.codepoint for each in infos) != glyphs or places[0].x_offset:
            return math.inf
        before, after = places
        if before.y_offset or after.y_offset or after.x_offset + advances[1] != after.x_advance:
            return math.inf
        return float(before.x_advance + after.x_offset - advances[0])

    def draw(
        self, glyph: int, pixels: float, shift: float, outline: float, hinted: bool
    ) -> GlyphImage | None:
        if self.has_color:
            from glengine.text.color_glyphs import draw_colored

            if image := draw_colored(self._shaper, glyph, pixels, self.name):
                return outlined(image, outline) if outline else image
            if not self._outlines.is_scalable:
                return None
        try:
            with _library:
                images = self._rasterise(glyph, pixels, shift, outline, hinted)
        except freetype.FT_Exception as error:
            raise FileError(f"{self.name}: its glyph {glyph} is broken: {_cause(error)}") from None
        *inner, whole = images
        for fill, x, y, _ in inner:  # a stroke is hollow
            part = whole.pixels[max(y - whole.top, 0) :, max(x - whole.left, 0) :]
            part = part[: fill.shape[0], : fill.shape[1]]
            np.maximum(part, fill[: part.shape[0], : part.shape[1]], out=part)
        return whole if whole.pixels.size else None

    @cached_property
    def _outlines(self) -> "freetype.Face":
        file = self._file
        try:
            with _library:
                face = freetype.Face(io.BytesIO(file.data), file.index)
                if self._axes:
                    axes = file.axes.items()
                    face.set_var_design_coords(
                        [self._axes.get(t, a.default_value) for t, a in axes]
                    )
        except freetype.FT_Exception as error:
            raise FileError(
                f"{self.name} is not a TTF, OTF or BMFont font: {_cause(error)}"
            ) from None
        return face

    def _rasterise(
        self, glyph: int, pixels: float, shift: float, outline: float, hinted: bool
    ) -> list[GlyphImage]:
        """The fill, and then the stroke if there is an outline."""
        face, lean = self._outlines, freetype.Matrix(1 << 16, int(self._slant * 65536), 0, 1 << 16)
        hinting = freetype.FT_LOAD_TARGET_LIGHT if hinted else freetype.FT_LOAD_NO_HINTING
        face.set_char_size(round(pixels * 64))
        face.set_transform(lean, freetype.Vector(round(shift * 64), 0))
        face.load_glyph(glyph, hinting | freetype.FT_LOAD_NO_BITMAP)
        if self._emboldening:
            drawn = ctypes.byref(face.glyph._FT_GlyphSlot.contents.outline)
            strength = freetype.FT_Pos(round(self._emboldening * pixels * 64))
            freetype.FT_Outline_EmboldenXY(drawn, strength, freetype.FT_Pos(0))
        box = face.glyph.outline.get_cbox()
        if max(box.xMax - box.xMin, box.yMax - box.yMin) / 64 + 2 * outline > MAX_GLYPH_SIDE:
            raise FileError(f"{self.name}: its glyph {glyph} is over {MAX_GLYPH_SIDE} px across")
        shapes = [face.glyph.get_glyph() for _ in range(1 + (outline > 0))]
        if outline > 0:
            pen = freetype.Stroker()
            rounded = freetype.FT_STROKER_LINECAP_ROUND, freetype.FT_STROKER_LINEJOIN_ROUND
            pen.set(round(outline * 64), *rounded, 0)
            shapes[1].stroke(pen, True)
        return [_render(shape) for shape in shapes]


def _render(shape: "freetype.Glyph") -> GlyphImage:
    drawn = shape.to_bitmap(freetype.FT_RENDER_MODE_NORMAL, freetype.Vector(0, 0), True)
    bitmap = drawn.bitmap
    if not (bitmap.rows and bitmap.width):
        return GlyphImage(np.zeros((0, 0), np.uint8), 0, 0)
    # The binding's own `buffer` makes a list, a byte at a time.
    data = ctypes.string_at(bitmap._FT_Bitmap.buffer, bitmap.rows * bitmap.pitch)
    rows = np.frombuffer(data, np.uint8).reshape(bitmap.rows, bitmap.pitch)
    return GlyphImage(rows[:, : bitmap.width].copy(), drawn.left, -drawn.top)


def _cause(error: Exception) -> str:
    return str(error).rpartition("(")[2].rstrip(")")
