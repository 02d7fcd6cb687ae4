"""Reads a bitmap font in AngelCode's BMFont format into glyphs and metrics."""

from __future__ import annotations

import math
import sys
from collections import defaultdict
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from glengine._core.files import locate
from glengine._lazy import np
from glengine.assets.image import read_image
from glengine.errors import FileError
from glengine.maps.xml_tree import Element
from glengine.text.bmfont_records import has_records, read_records

if TYPE_CHECKING:
    from numpy.typing import NDArray

MAX_GLYPHS = 65_536
MAX_PAGES = 256
MAX_PAGE_PIXELS = 1 << 27  # of all pages together
MAX_GLYPH_PIXELS = 1 << 26  # of all glyphs together, which may overlap on a page
MAX_SIDE = 2040
MAX_METRIC = 4096  # a size, an advance, an offset or a kerning amount

MISSING = -1  # the id of the glyph for a missing character
CHANNELS = {4: 0, 2: 1, 1: 2, 8: 3}  # from a `chnl` to its place in RGBA
GLYPH_AND_OUTLINE, ZERO = 2, 3  # what `alphaChnl` and its like say that a channel holds
# What the ids of a font that is not Unicode mean, by its charset's name or number on Windows.
CODE_PAGES = {
    "ANSI": "cp1252", "0": "cp1252", "GREEK": "cp1253", "161": "cp1253",
    "TURKISH": "cp1254", "162": "cp1254", "VIETNAMESE": "cp1258", "163": "cp1258",
    "HEBREW": "cp1255", "177": "cp1255", "ARABIC": "cp1256", "178": "cp1256",
    "BALTIC": "cp1257", "186": "cp1257", "RUSSIAN": "cp1251", "204": "cp1251",
    "THAI": "cp874", "222": "cp874", "EASTEUROPE": "cp1250", "238": "cp1250",
}  # fmt: skip


class BitmapGlyph(NamedTuple):
    pixels: NDArray[np.uint8]  # (height, width, 4), straight alpha, to be tinted. It may be empty.
    left: int
    top: int  # from the top of the line
    advance: int


class BitmapFont(NamedTuple):
    size: int
    line_height: int
    base: int
    glyphs: dict[int, BitmapGlyph]  # by code point, or MISSING
    kerning: dict[tuple[int, int], int]
    smooth: bool


def is_bmfont(data: bytes) -> bool:
    """Whether a file starts as a BMFont does, in any of the three forms."""
    return has_records(data)


def read_bmfont(path: Path, data: bytes) -> BitmapFont:
    """The font that `data` describes, with its pages from beside `path`. Raises FileError."""
    records: defaultdict[str, list[Element]] = defaultdict(list)
    for record in read_records(path, data):
        records[record.tag].append(record)
    for tag in ("common", "char"):
        if not records[tag]:
            raise FileError(f"{path} has no <{tag}>: it may be cut short")
    for tag, most in (("char", MAX_GLYPHS), ("page", MAX_PAGES)):
        if len(records[tag]) > most:
            raise records[tag][most].error(f"more than the limit of {most:,} {tag}s")
    info, common = (records["info"] or [Element("info", {}, path, 1)])[0], records["common"][0]
    for field in records["distanceField"]:
        raise field.error("distance fields are not supported: export a plain bitmap font")
    if common.number("xFpBits", 0):
        raise common.error("fixed-point metrics are not supported: export whole pixels")

    line_height = _metric(common, "lineHeight", low=1)
    size = abs(_metric(info, "size", 0)) or line_height
    base = _metric(common, "base", line_height)
    code_page = None if info.number("unicode", 1) else CODE_PAGES.get(info.text("charset", ""))
    chars = {_code_point(char, "id", code_page): char for char in records["char"]}
    kerning = {}
    for pair in records["kerning"]:
        first, second = (_code_point(pair, name, code_page) for name in ("first", "second"))
        if (amount := _metric(pair, "amount")) and first in chars and second in chars:
            kerning[first, second] = amount
    glyphs = _cut_glyphs(chars, records["page"], info, common)
    return BitmapFont(size, line_height, base, glyphs, kerning, bool(info.number("smooth", 1)))


def _metric(record: Element, name: str, default: int | None = None, low: int = -MAX_METRIC) -> int:
    """A length in pixels. Some tools write fractions, which are rounded."""
    value = record.number(name, default)
    if not low <= value <= MAX_METRIC:
        raise record.error(
            f"<{record.tag}> {name} must be from {low:,} to {MAX_METRIC:,}, not {value:g}"
        )
    return math.floor(value + 0.5)


def _code_point(record: Element, name: str, code_page: str | None) -> int:
    if record.number(name) == 0xFFFFFFFF:
        return MISSING
    code = record.whole(name, MISSING, sys.maxunicode)
    if code_page and 128 <= code < 256:
        return ord(bytes([code]).decode(code_page, "ignore") or chr(code))
    return code


def _cut_glyphs(
    chars: dict[int, Element], pages: list[Element], info: Element, common: Element
) -> dict[int, BitmapGlyph]:
    files = {page.whole("id", 0, MAX_PAGES): page for page in pages}
    glyphs, empty, area = {}, np.zeros((0, 0, 4), np.uint8), 0
    on_page: defaultdict[Element, list[tuple[int, int, int]]] = defaultdict(list)
    for code, char in chars.items():
        left, top = _metric(char, "xoffset", 0), _metric(char, "yoffset", 0)
        glyphs[code] = BitmapGlyph(empty, left, top, _metric(char, "xadvance"))
        width, height = char.whole("width", 0, MAX_SIDE), char.whole("height", 0, MAX_SIDE)
        if (area := area + width * height) > MAX_GLYPH_PIXELS:
            raise char.error(f"the glyphs have more than the limit of {MAX_GLYPH_PIXELS:,} pixels")
        if width and height:
            if (number := char.whole("page", 0, MAX_PAGES, 0)) not in files:
                raise char.error(f"<char> is on page {number}, but no <page> has that id")
            on_page[files[number]].append((code, width, height))

    area = 0
    for record, sizes in on_page.items():  # one page at a time is in memory
        page = _Page(record, info, common)
        if (area := area + page.pixels.size // 4) > MAX_PAGE_PIXELS:
            raise record.error(f"the pages have more than the limit of {MAX_PAGE_PIXELS:,} pixels")
        for code, width, height in sizes:
            glyphs[code] = glyphs[code]._replace(pixels=page.cut(chars[code], width, height))
    return glyphs


class _Page:
    """A picture of glyphs.

    Tools other than AngelCode's declare the same channels whatever they draw, so a declaration
    counts only where the pixels agree with it.
    """

    def __init__(self, record: Element, info: Element, common: Element) -> None:
        self.name = record.text("file")
        if not 0 < len(self.name) <= 1024:
            raise record.error(f"<page> file must be the name of an image, not {self.name[:40]!r}")
        try:
            self.pixels = read_image(locate(self.name, record.path.parent), upright=False).pixels
        except FileError as error:
            raise record.error(f"its page {error}") from None
        self.is_packed = bool(common.number("packed", 0))
        self.is_encoded = (
            common.number("alphaChnl", 0) == GLYPH_AND_OUTLINE and info.number("outline", 0) > 0
        )
        self.is_black = common.number("redChnl", 0) == ZERO
        alpha = self.pixels[..., 3]
        self.is_on_black = not alpha.any() or (
            alpha.min() == 255 and not _brightness(self.pixels).all()
        )

    def cut(self, char: Element, width: int, height: int) -> NDArray[np.uint8]:
        x, y = char.whole("x", 0, 65_535), char.whole("y", 0, 65_535)
        part = self.pixels[y : y + height, x : x + width]
        if part.shape[:2] != (height, width):
            raise char.error(
                f"<char> reaches to ({x + width}, {y + height}), but {self.name} is only "
                f"{self.pixels.shape[1]} by {self.pixels.shape[0]} px"
            )
        colour, alpha = part[..., :3], part[..., 3]
        if self.is_packed and (channel := char.whole("chnl", 0, 15, 15)) in CHANNELS:
            return self._from_channel(part[..., CHANNELS[channel]])
        if self.is_on_black:
            level = _brightness(part)
            if (colour == level[..., None]).all():
                return self._from_channel(level)
            straight = colour.astype(np.uint16) * 255 // np.maximum(level, 1)[..., None]
            return np.dstack([straight.astype(np.uint8), level])
        # No tint would show on black, and colour that repeats the alpha would darken the edges.
        is_blank = (self.is_black and not colour.any()) or (self.is_encoded and colour.min() == 255)
        if is_blank or (colour == alpha[..., None]).all():
            return self._from_channel(alpha)
        return part.copy()

    def _from_channel(self, level: NDArray[np.uint8]) -> NDArray[np.uint8]:
        """A white glyph. If it is encoded, the lower half of the levels is a black outline."""
        pixels = np.full((*level.shape, 4), 255, np.uint8)
        if self.is_encoded:
            doubled = level.astype(np.int16) * 2
            pixels[..., :3] = np.maximum(doubled - 255, 0)[..., None]
            pixels[..., 3] = np.where(level >= 127, 255, doubled)
        else:
            pixels[..., 3] = level
        return pixels


def _brightness(pixels: NDArray[np.uint8]) -> NDArray[np.uint8]:
    brightest: NDArray[np.uint8] = np.maximum(pixels[..., 0], pixels[..., 1])
    return np.maximum(brightest, pixels[..., 2], out=brightest)
