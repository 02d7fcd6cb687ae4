"""Loads the faces that a choice of fonts stands for, and the system's for what they lack."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, lru_cache, partial
from pathlib import Path

import uharfbuzz

from glengine._core.file_tracking import gathering
from glengine._core.files import read_file
from glengine.assets.font import FontSource, Grid
from glengine.assets.image import Image
from glengine.errors import FileError
from glengine.text import system_fonts
from glengine.text.face import Face
from glengine.text.outline_face import FontFile, OutlineFace

Found = Path | Grid | None  # a source whose files have been found
KEPT = 128  # files, and as many faces
SFNT = (b"\0\1\0\0", b"OTTO", b"true", b"ttcf")  # how TrueType and OpenType files start


def find_source(
    source: FontSource, find_file: Callable[[str], Path], load_image: Callable[[str], Image]
) -> Found:
    if isinstance(source, Grid):
        image = source.image
        return source if isinstance(image, Image) else source._replace(image=load_image(image))
    return None if source is None else find_file(source)


def faces_of(sources: tuple[Found, ...], weight: float | None, italic: bool) -> list[Face]:
    """In order of preference: by family as they were given, and then by how well each suits."""
    loaded = [_load(source) for source in sources]
    families = [each.family if isinstance(each, FontFile) else each for each in loaded]

    def rank(number: int) -> tuple[int, tuple[bool, float]]:
        file, first = loaded[number], families.index(families[number])
        if not isinstance(file, FontFile):
            return first, (False, 0)
        return first, file.mismatch(weight or 400, italic)

    ranked = (loaded[number] for number in sorted(range(len(loaded)), key=rank))
    return [_face(each, weight, italic) if isinstance(each, FontFile) else each for each in ranked]


def system_faces(
    character: str, weight: float | None, italic: bool, *, colored: bool
) -> Iterator[Face]:
    """Those that have a character, best first."""
    for path, index in system_fonts.having(character, colored=colored):
        with suppress(FileError):
            yield _face(_system_file(path, index), weight, italic)


def forget_files() -> None:
    _load.cache_clear()


_face = lru_cache(maxsize=KEPT)(OutlineFace)


@lru_cache(maxsize=KEPT)
def _load(source: Found) -> FontFile | Face:
    if source is None:
        from PIL import ImageFont

        data = ImageFont.load_default(10).font_bytes  # type: ignore[union-attr]
        return FontFile(uharfbuzz.Blob(data), "the default font")
    if isinstance(source, Path) and (data := read_file(source)).startswith(SFNT):
        return FontFile(uharfbuzz.Blob(data), str(source))
    from glengine.text.bitmap_face import BitmapFace, grid_face
    from glengine.text.bmfont import is_bmfont, read_bmfont

    if isinstance(source, Grid):
        assert isinstance(source.image, Image)
        return grid_face(source.image, source.characters, source.cell)
    if is_bmfont(data):  # a reload must not take its pages for images of their own
        return BitmapFace(gathering(set(), partial(read_bmfont, source, data)), str(source))
    return FontFile(uharfbuzz.Blob(data), str(source))  # whose face will say what is wrong


@cache
def _system_file(path: Path, index: int) -> FontFile:
    return FontFile(system_fonts.mapped(path), str(path), index)
