"""What one load of a map has read, so that nothing is read twice and the limits hold for all."""

import warnings
from pathlib import Path

from glengine._core.files import locate
from glengine.assets.color import Color
from glengine.assets.image import Image, TooLarge, read_image
from glengine.errors import FileError
from glengine.maps.json_tree import read_tree
from glengine.maps.tile_data import MAX_CELLS
from glengine.maps.xml_tree import Element

MAX_SIDE = 1 << 16
MAX_WARNINGS = 20
UNUSED = "No cell shows it, so the map opens without it"
LIMITS = {
    "pixels of images": 1 << 28,
    "cells": 2 * MAX_CELLS,
    "layers": 4096,
    "objects": 200_000,
    "points of shapes": 200_000,
    "tiles in tilesets": 1 << 21,
    "properties": 2_000_000,
}


class MissingFile(FileError):
    """A picture or a tileset cannot be had, which matters only where the map shows it."""


class Sources:
    def __init__(self) -> None:
        self._images: dict[tuple[Path, Color | None], Image] = {}
        self._trees: dict[tuple[Path, str], Element] = {}
        self._counts = dict.fromkeys(LIMITS, 0)
        self._warnings: dict[str, None] = {}

    def add_warning(self, problem: object, outcome: str) -> None:
        """For something that is missing, but that the map opens without."""
        self._warnings[f"{problem}. {outcome}"] = None

    def warn(self) -> None:
        """Once the map has opened."""
        messages = list(self._warnings)
        if len(messages) > MAX_WARNINGS:
            messages[MAX_WARNINGS:] = [
                f"and {len(messages) - MAX_WARNINGS:,} more things are missing"
            ]
        for message in messages:
            warnings.warn(message, RuntimeWarning, stacklevel=1)

    def count(self, what: str, more: int) -> None:
        """Raises ValueError past the limit."""
        self._counts[what] += more
        if self._counts[what] > LIMITS[what]:
            raise ValueError(f"the map is past the limit of {LIMITS[what]:,} {what}")

    def count_cells(self, columns: int, rows: int) -> None:
        if columns * rows > MAX_CELLS or max(columns, rows) > MAX_SIDE:
            raise ValueError(
                f"it is {columns:,} by {rows:,} cells, past the limit of {MAX_SIDE:,} a side and "
                f"{MAX_CELLS:,} in a layer"
            )
        self.count("cells", columns * rows)

    def tree(self, reference: Element, attribute: str, root_tag: str) -> Element:
        """The file that an attribute names."""
        try:
            path = locate(reference.text(attribute), reference.path.parent).resolve()
        except (FileError, ValueError, OSError) as error:
            raise MissingFile(str(reference.error(f"a {root_tag} is missing: {error}"))) from None
        if (path, root_tag) not in self._trees:
            self._trees[path, root_tag] = read_tree(path, root_tag)
        return self._trees[path, root_tag]

    def image(self, name: str, folder: Path, key: Color | None = None) -> Image:
        """With the colour `key` made transparent. Raises FileError, or ValueError past a limit.

        Tiled and LDtk ignore an EXIF orientation, so their coordinates are of the stored pixels.
        """
        path = locate(name, folder)
        if (path, key) not in self._images:
            try:
                self._images[path, key] = self.keyed(read_image(path, upright=False), key)
            except TooLarge as error:
                raise ValueError(error) from None
        return self._images[path, key]

    def keyed(self, image: Image, key: Color | None) -> Image:
        self.count("pixels of images", image.size[0] * image.size[1])
        if key is None:
            return image
        pixels = image.pixels.copy()
        pixels[(pixels[..., :3] == key[:3]).all(axis=2)] = 0
        return Image(pixels)
