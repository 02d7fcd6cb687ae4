"""The images that a tile layer's ids stand for."""

from collections.abc import Mapping
from typing import Any

from glengine._core.files import PathLike
from glengine._core.validation import whole_number, whole_size
from glengine.assets.image import MAX_DRAWN_SIDE, Image, as_image
from glengine.geometry.shapes import Shape
from glengine.maps.layers import Origin
from glengine.maps.tile_table import MAX_TILE_ID, TileRange, TileSheet, TileTable


class Tileset:
    """An image cut into tiles of `tile_size`, numbered from 1, row by row. Id 0 is no tile.

    `margin` is the border around the image and `spacing` the gap between tiles, in pixels. A
    relative file name is looked for beside the calling file, then in the working directory.
    `shapes` maps ids to collision shapes, centred on the tile, that replace its square.
    """

    def __init__(
        self,
        image: PathLike | Image,
        tile_size: tuple[int, int],
        *,
        margin: int = 0,
        spacing: int = 0,
        shapes: Mapping[int, Shape] | None = None,
    ) -> None:
        image = as_image(image)
        size = whole_size(tile_size, "tile_size", MAX_DRAWN_SIDE)
        sheet = TileSheet(
            image, size, whole_number(margin, "margin"), whole_number(spacing, "spacing")
        )
        if not 0 < len(sheet) <= MAX_TILE_ID:
            raise ValueError(
                f"{image!r} holds {len(sheet):,} tiles of {size[0]} by {size[1]} px, "
                f"and a tileset needs from 1 to {MAX_TILE_ID:,}"
            )
        self._table = table = TileTable(size, [TileRange(1, sheet)])
        for tile, shape in (shapes or {}).items():
            if tile not in table.ids:
                raise ValueError(f"shapes: {table.no_such_tile(tile)}")
            table.set_shape(tile, shape)
        self._source: dict[str, Any] | Origin = {
            "image": image, "tile_size": size, "margin": int(margin), "spacing": int(spacing),
            "shapes": dict(shapes or {}),
        }  # fmt: skip

    @property
    def tile_size(self) -> tuple[int, int]:
        """The (width, height) of a cell."""
        return self._table.tile_size

    def __len__(self) -> int:
        return len(self._table.ids)

    def __contains__(self, tile: object) -> bool:
        return tile in self._table.ids

    def image(self, tile: int) -> Image:
        """The image of a tile. You can use it as an entity's `image` too."""
        if tile not in self._table.ids:
            raise ValueError(self._table.no_such_tile(tile))
        return self._table.image(tile)

    def properties(self, tile: int) -> Mapping[str, Any]:
        """The custom properties that a tile was given in the map editor."""
        if tile not in self._table.ids:
            raise ValueError(self._table.no_such_tile(tile))
        return self._table.properties.get(tile, {})


def tileset_from(table: TileTable) -> Tileset:
    tileset = Tileset.__new__(Tileset)
    tileset._table = table
    return tileset


def source_of(tileset: Tileset) -> dict[str, Any] | Origin:
    """Its arguments, or a layer of the map that it came with."""
    return tileset._source


def set_source(tileset: Tileset, origin: Origin) -> None:
    tileset._source = origin


def table_of(tileset: Tileset) -> TileTable:
    return tileset._table
