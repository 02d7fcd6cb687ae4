"""Reads a tileset of an LDtk project."""

from itertools import chain, product
from pathlib import Path
from typing import Any

import numpy as np

from glengine._core.validation import whole_number
from glengine.assets.image import MAX_DRAWN_SIDE, Image, has_crop, name_of, named_image
from glengine.errors import FileError
from glengine.maps.sources import UNUSED, Sources
from glengine.maps.tile_table import MAX_TILE_ID, TileRange, TileSheet, TileTable
from glengine.maps.tileset import tileset_from


class LdtkTileset:
    """LDtk also has the tiles that the picture's edge cuts through.

    Their ids come after those of the whole tiles, which games and snapshots rely on.
    """

    def __init__(self, given: dict[str, Any], grid: int, project: Path, sources: Sources) -> None:
        side = whole_number(given["tileGridSize"], "a tile's size", 1, MAX_DRAWN_SIDE)
        margin, spacing = (
            whole_number(given[n], n, 0, MAX_DRAWN_SIDE) for n in ("padding", "spacing")
        )
        self._margin, self._stride, self._problem = margin, side + spacing, ""
        try:
            image = sources.image(given["relPath"], project.parent)
        except FileError as error:
            self._problem = f"needs {given['relPath']}, but {error}"
            sources.add_warning(f"{project} {self._problem}", UNUSED)
            self.tileset = tileset_from(TileTable((grid, grid), []))
            return
        sheet = TileSheet(image, (side, side), margin, spacing)
        self._whole = columns, rows = sheet.fit(0), sheet.fit(1)
        counted = [-((2 * margin - length) // self._stride) for length in image.size]
        across, down = map(max, counted, self._whole)
        sources.count("tiles in tilesets", whole_number(across * down, "its tiles", 1, MAX_TILE_ID))
        partial = chain(
            product(range(rows), range(columns, across)), product(range(rows, down), range(across))
        )
        self._partial = {place: tile for tile, place in enumerate(partial, len(sheet) + 1)}
        stride = self._stride
        parts = {
            number: cut(sources, image, margin + x * stride, margin + y * stride, side, side)
            for number, (y, x) in enumerate(self._partial)
        }
        offset = (0, side - grid)  # LDtk hangs a tile from its top left
        ranges = [
            TileRange(1, sheet, offset=offset),
            TileRange(len(sheet) + 1, None, parts, offset),
        ]
        table = TileTable((grid, grid), ranges)
        self.tileset = tileset_from(table)
        for entry in given.get("customData") or ():
            place = divmod(entry["tileId"], given.get("__cWid") or max(counted[0], 1))
            if tile := self._id_of(*place):
                table.properties[tile] = {"data": entry["data"]}

    def id_at(self, x: int, y: int) -> int:
        """Of the tile with that corner in the picture, or 0. Raises ValueError with no picture."""
        if self._problem:
            raise ValueError(f"it {self._problem}")
        return self._id_of((y - self._margin) // self._stride, (x - self._margin) // self._stride)

    def _id_of(self, row: int, column: int) -> int:
        columns, rows = self._whole
        if 0 <= column < columns and 0 <= row < rows:
            return 1 + row * columns + column
        return self._partial.get((row, column), 0)


def cut(sources: Sources, image: Image, x: int, y: int, width: int, height: int) -> Image:
    """A part of a picture, which is clear where it reaches past the right or the bottom."""
    if not has_crop(image, (x, y, width, height)):
        sources.count("pixels of images", max(width * height, 0))
    if x + width <= image.size[0] and y + height <= image.size[1]:
        return image.crop(x, y, width, height)
    inside = image.pixels[whole_number(y, "y") :, whole_number(x, "x") :][:height, :width]
    shape = (whole_number(n, "a tile's size", 1, MAX_DRAWN_SIDE) for n in (height, width))
    pixels = np.zeros((*shape, 4), np.uint8)
    pixels[: inside.shape[0], : inside.shape[1]] = inside
    return named_image(pixels, f"a part of {name_of(image)}")
