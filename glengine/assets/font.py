"""A choice of fonts. It is only data: files are read when text is first measured or drawn."""

import os
from typing import Any, NamedTuple

from glengine._core.files import PathLike
from glengine._core.kinds import Kind, Source, kind_for
from glengine._core.validation import check_range, whole_size
from glengine.assets.image import Image

MAX_FILES = 64
MAX_CELL = 512  # pixels along a side


class Grid(NamedTuple):
    """A bitmap font whose glyphs are the cells of one image."""

    image: str | Image
    characters: str
    cell: tuple[int, int]


FontSource = str | Grid | None  # None is the default font


class Choice(NamedTuple):
    sources: tuple[FontSource, ...]
    weight: float | None
    italic: bool


class Font:
    """Font files in order of preference, at a `weight` from 1 to 1000, upright or `italic`.

    Each character comes from the first file that has it, and then from the system's fonts. A file
    can be TTF, OTF or BMFont. None stands for the default font, and a Font for its own files.
    Among the files of one family, the nearest in weight and slant comes first. Names are found as
    a plain `font` name is.
    """

    def __init__(
        self, *files: "PathLike | Font | None", weight: float | None = None, italic: bool = False
    ) -> None:
        sources = tuple(source for file in files for source in choice_of(file).sources)
        if len(sources) > MAX_FILES:
            raise ValueError(f"a font can have {MAX_FILES} files, not {len(sources)}")
        weight = None if weight is None else check_range(weight, "weight", 1, 1000)
        self._choice = Choice(sources or (None,), weight, bool(italic))

    @staticmethod
    def grid(image: PathLike | Image, characters: str, cell: tuple[int, int]) -> "Font":
        """A bitmap font of equal cells, which hold `characters` row by row.

        `cell` is their (width, height). Its natural `size` is that height.
        """
        if not (isinstance(characters, str) and characters):
            raise TypeError(f"characters must be a string of them, not {characters!r}")
        picture = image if isinstance(image, Image) else os.fspath(image)
        font = Font()
        grid = Grid(picture, characters, whole_size(cell, "cell", MAX_CELL))
        font._choice = font._choice._replace(sources=(grid,))
        return font

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Font) and self._choice == other._choice

    def __hash__(self) -> int:
        return hash(self._choice)

    def __repr__(self) -> str:
        sources, weight, italic = self._choice
        names = ", ".join(repr(each.image if isinstance(each, Grid) else each) for each in sources)
        return f"Font({names}{f', weight={weight:g}' if weight else ''}{', italic=True' * italic})"


def choice_of(font: PathLike | Font | None) -> Choice:
    if isinstance(font, Font):
        return font._choice
    if not (font is None or isinstance(font, str | os.PathLike)):
        raise TypeError(f"a font is a file name or a ge.Font, not {font!r}")
    return Choice((None if font is None else os.fspath(font),), None, False)


@kind_for(Font)
class FontKind(Kind):
    name, fixed = "font", True

    def plain(self, state: Font) -> tuple[Any, ...]:
        sources, weight, italic = choice_of(state)
        return weight, italic, *(tuple(s) if isinstance(s, Grid) else s for s in sources)

    def build(self, values: list[Any], source: Source) -> Font:
        weight, italic, *stored = map(source.value, values)
        here = source.allowed.file
        files = [
            Font.grid(here(each[0]), *each[1:]) if isinstance(each, tuple) else here(each)
            for each in stored
        ]
        return Font(*files, weight=weight, italic=italic)
