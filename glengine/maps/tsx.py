"""Reads Tiled's tilesets, inside a map or in files of their own."""

import base64
from bisect import bisect_right
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from glengine.assets.image import MAX_DRAWN_SIDE, Image, check_drawable, decode_image
from glengine.errors import FileError
from glengine.geometry.shapes import Shape
from glengine.maps.properties import read_class, read_color, read_properties
from glengine.maps.sources import UNUSED, MissingFile, Sources
from glengine.maps.tile_shapes import read_isometric_grid, read_tile_shape
from glengine.maps.tile_table import MAX_TILE_ID, TileRange, TileSheet
from glengine.maps.xml_tree import Element

# Where on its picture a tile object's coordinates are.
ALIGNMENTS = {
    f"{row}{column}" or "center": (x, y)
    for row, y in (("top", 0), ("", 0.5), ("bottom", 1))
    for column, x in (("left", 0), ("", 0.5), ("right", 1))
}


@dataclass
class TileInfo:
    """What a tileset says of one of its tiles."""

    kind: str = ""
    properties: Mapping[str, Any] = field(default_factory=dict)
    shape: Shape | None = None
    frames: list[tuple[int, float]] = field(default_factory=list)  # numbers and seconds


class TiledTileset:
    """Its tiles by their own numbers, which a map or a template then offsets.

    `cut_off` are those that the file counts, but that its picture has no whole room for.
    """

    def __init__(self, element: Element, sources: Sources, lost: FileError | None = None) -> None:
        self._sources, self._owner = sources, f'tileset "{element.text("name", "")}"'
        self.element = element
        self.alignment = ALIGNMENTS.get(element.text("objectalignment", ""))
        self.info: dict[int, TileInfo] = {}
        self.cut_off = range(0)
        self._cut: dict[int, Image] = {}
        self._lost = lost  # why it has no tiles at all
        self._missing: dict[int, FileError] = {}
        self._grid = read_isometric_grid(element)
        try:
            self.tile_range = self._read_range(element)
            sources.count("tiles in tilesets", max(self.span, len(element.children)))
        except ValueError as error:
            raise element.error(f"{self._owner}: {error}") from None
        for problem in filter(None, (self._lost, *self._missing.values())):
            sources.add_warning(problem, UNUSED)
        for tile in element.all("tile"):
            if (number := tile.whole("id", 0, MAX_TILE_ID)) in self:
                self.info[number] = self._read_info(tile, number)

    def check(self, number: int) -> None:
        """Raises FileError if that tile's picture is missing."""
        if error := self._lost or self._missing.get(number):
            raise FileError(str(error))

    @property
    def has_gaps(self) -> bool:
        return bool(self._lost or self._missing or self.cut_off)

    @property
    def span(self) -> int:
        tile_range = self.tile_range
        return (
            len(tile_range.sheet)
            if tile_range.sheet is not None
            else max(tile_range.images, default=-1) + 1
        )

    def __contains__(self, number: int) -> bool:
        return (
            0 <= number < self.span
            if self.tile_range.sheet is not None
            else number in self.tile_range.images
        )

    def image(self, number: int) -> Image:
        if self.tile_range.sheet is not None and number not in self._cut:
            self._cut[number] = self.tile_range.sheet.cut(number)
        return self._cut.get(number) or self.tile_range.images[number]

    def _read_info(self, tile: Element, number: int) -> TileInfo:
        frames = [
            (frame.whole("tileid", 0, MAX_TILE_ID), frame.whole("duration", 0, 10**9) / 1000)
            for animation in tile.all("animation")
            for frame in animation.all("frame")
        ]
        frames = [(shown, seconds) for shown, seconds in frames if shown not in self.cut_off]
        for shown, _ in frames:
            if shown in self._missing:
                self._missing[number], frames = self._missing[shown], []
            elif shown not in self:
                raise tile.error(f"tile {number} is animated with tile {shown}, which there is not")
        shape = read_tile_shape(tile, self.tile_range.size_of(number), self._grid, self._sources)
        return TileInfo(read_class(tile), read_properties(tile), shape, frames)

    def _read_range(self, element: Element) -> TileRange:
        offset = (0, 0)
        if shift := element.first("tileoffset"):
            x, y = (shift.whole(axis, -MAX_DRAWN_SIDE, MAX_DRAWN_SIDE, 0) for axis in "xy")
            offset = (x, y)
        fills, keeps = (
            element.text("tilerendersize", "") == "grid",
            element.text("fillmode", "") == "preserve-aspect-fit",
        )
        if source := element.first("image"):
            try:
                picture = read_picture(source, self._owner, self._sources)
            except MissingFile as error:
                self._lost = error
                return TileRange(0)
            sheet = TileSheet(
                picture,
                read_tile_size(element),
                element.whole("margin", 0, MAX_DRAWN_SIDE, 0),
                element.whole("spacing", 0, MAX_DRAWN_SIDE, 0),
            )
            if (count := element.text("tilecount", "")[:9]).isdecimal():
                self.cut_off = range(len(sheet), int(count))
            return TileRange(0, sheet, {}, offset, fills, keeps)
        images = {}
        for tile in element.all("tile"):
            if source := tile.first("image"):
                number = tile.whole("id", 0, MAX_TILE_ID)
                try:
                    images[number] = self._read_tile(tile, source)
                except MissingFile as error:
                    self._missing[number] = error
        return TileRange(0, None, images, offset, fills, keeps)

    def _read_tile(self, tile: Element, source: Element) -> Image:
        image = read_picture(source, self._owner, self._sources)
        x, y = (
            tile.whole(axis, 0, side - 1, 0) for axis, side in zip("xy", image.size, strict=True)
        )
        room = image.size[0] - x, image.size[1] - y
        size = tile.whole("width", 1, room[0], room[0]), tile.whole("height", 1, room[1], room[1])
        if size != image.size:
            self._sources.count("pixels of images", size[0] * size[1])
            image = image.crop(x, y, *size)
        return check_drawable(image)


def read_picture(element: Element, owner: str, sources: Sources) -> Image:
    key, data = read_color(element, "trans"), element.first("data")
    source = "the image inside it" if data else element.text("source")
    try:
        if data is None:
            return sources.image(source, element.path.parent, key)
        embedded = base64.b64decode("".join(data.text_parts))
        return sources.keyed(decode_image(embedded, "that", upright=False), key)
    except (FileError, ValueError) as error:
        located = element.error(f"{owner} needs {source}, but {error}")
        raise MissingFile(str(located)) if isinstance(error, FileError) else located from None


def read_tile_size(element: Element) -> tuple[int, int]:
    return (
        element.whole("tilewidth", 1, MAX_DRAWN_SIDE),
        element.whole("tileheight", 1, MAX_DRAWN_SIDE),
    )


class TilesetList:
    """The tilesets that a map or a template lists, under its own ids."""

    def __init__(self, holder: Element, sources: Sources, known: dict[int, TiledTileset]) -> None:
        self.entries: list[tuple[int, TiledTileset]] = []
        for reference in holder.all("tileset"):
            first_id = reference.whole("firstgid", 1, MAX_TILE_ID)
            element, lost = reference, None
            if "source" in reference.attributes:
                try:
                    element = sources.tree(reference, "source", "tileset")
                except MissingFile as error:
                    lost = error
            if id(element) not in known:
                known[id(element)] = TiledTileset(element, sources, lost)
            tileset = known[id(element)]
            if first_id + tileset.span - 1 > MAX_TILE_ID or len(self.entries) == 1024:
                raise reference.error(
                    f"tile ids go past the limit of {MAX_TILE_ID:,}, or tilesets past 1,024"
                )
            self.entries.append((first_id, tileset))
        self.entries.sort(key=lambda entry: entry[0])

    def find(self, tile: int) -> tuple[TiledTileset, int]:
        tileset, number = self._owner(tile)
        if tileset is None or number not in tileset:
            raise ValueError(f"there is no tile {tile}")
        return tileset, number

    def is_cut_off(self, tile: int) -> bool:
        tileset, number = self._owner(tile)
        return tileset is not None and number in tileset.cut_off

    def _owner(self, tile: int) -> tuple[TiledTileset | None, int]:
        """Raises FileError if the tile's picture is missing."""
        at = bisect_right(self.entries, tile, key=lambda entry: entry[0])
        if not at:
            return None, 0
        first_id, tileset = self.entries[at - 1]
        tileset.check(tile - first_id)
        return tileset, tile - first_id
