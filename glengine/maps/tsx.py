"""Reads Tiled's tilesets, inside a map or in TSX files."""

from pathlib import Path

from glengine.color import Color, as_color
from glengine.errors import FileError
from glengine.files import locate
from glengine.geometry.shapes import Shape
from glengine.image import MAX_DRAWN_SIDE, Image, check_drawable, read_image
from glengine.maps.tile_shapes import ShapeReader
from glengine.maps.tileset import MAX_TILE_ID, Run, Sheet
from glengine.maps.xml_tree import Element, read_xml

MAX_MAP_PIXELS = 1 << 28  # in all the images of one map


def read_flag(element: Element, name: str, default: bool = False) -> bool:
    """A custom property of a tile or layer that is true or false."""
    for properties in element.all("properties"):
        for item in properties.all("property"):
            if item.text("name", "") == name:
                return item.text("value", "") == "true"
    return default


def read_color(element: Element, name: str) -> Color | None:
    """Tiled writes RRGGBB or AARRGGBB, with or without a #."""
    digits = element.text(name, "").removeprefix("#")
    if not digits:
        return None
    try:
        return as_color(f"#{digits[2:]}{digits[:2]}" if len(digits) == 8 else f"#{digits}", name)
    except ValueError:
        raise element.error(f"{name} must be a colour, not {digits[:40]!r}") from None


class TilesetReader:
    """Collects the tilesets of one map."""

    def __init__(self) -> None:
        self.runs: list[Run] = []
        self.solid: set[int] = set()
        self.one_way: set[int] = set()
        self.shapes: dict[int, Shape] = {}
        self._shape_reader = ShapeReader()
        self._images: dict[tuple[Path, Color | None], Image] = {}
        self._files: dict[Path, Element] = {}
        self._pixels = 0
        self._tiles = 0

    def read(self, reference: Element) -> None:
        first_id = reference.whole("firstgid", 1, MAX_TILE_ID)
        element = reference
        if "source" in reference.attributes:
            try:
                path = locate(reference.text("source"), reference.path.parent)
            except FileError as error:
                raise reference.error(f"a tileset is missing: {error}") from None
            if path not in self._files:
                self._files[path] = read_xml(path, "tileset")
            element = self._files[path]
        run = self._read_run(element, first_id)
        count = len(run.sheet) if run.sheet is not None else max(run.images, default=-1) + 1
        self._tiles += max(count, len(element.children))
        if max(first_id + count - 1, self._tiles) > MAX_TILE_ID:
            raise reference.error(f"tile ids go past the limit of {MAX_TILE_ID:,}")
        self.runs.append(run)
        for tile in element.all("tile"):
            self._read_physics(tile, run)

    def _read_physics(self, tile: Element, run: Run) -> None:
        number = tile.whole("id", 0, MAX_TILE_ID)
        if not (number < len(run.sheet) if run.sheet else number in run.images):
            return
        shape = self._shape_reader.read(tile, run.size_of(number))
        if shape is not None:
            self.shapes[run.first_id + number] = shape
        if read_flag(tile, "solid", shape is not None):
            self.solid.add(run.first_id + number)
        if read_flag(tile, "one_way"):
            self.one_way.add(run.first_id + number)

    def _read_run(self, element: Element, first_id: int) -> Run:
        name = element.text("name", "")
        offset = (0, 0)
        if shift := element.first("tileoffset"):
            x, y = (shift.whole(axis, -MAX_DRAWN_SIDE, MAX_DRAWN_SIDE, 0) for axis in "xy")
            offset = (x, y)
        if source := element.first("image"):
            sheet = Sheet(
                self._read_image(source, name),
                read_tile_size(element),
                element.whole("margin", 0, MAX_DRAWN_SIDE, 0),
                element.whole("spacing", 0, MAX_DRAWN_SIDE, 0),
            )
            return Run(first_id, sheet, offset=offset)
        images = {
            tile.whole("id", 0, MAX_TILE_ID): self._read_tile(tile, source, name)
            for tile in element.all("tile")
            if (source := tile.first("image"))
        }
        return Run(first_id, images=images, offset=offset)

    def _read_tile(self, tile: Element, source: Element, tileset: str) -> Image:
        image = self._read_image(source, tileset)
        if "width" in tile.attributes:
            x, y = (
                tile.whole("x", 0, image.size[0] - 1, 0),
                tile.whole("y", 0, image.size[1] - 1, 0),
            )
            width = tile.whole("width", 1, image.size[0] - x)
            image = self._count(
                image.crop(x, y, width, tile.whole("height", 1, image.size[1] - y)), tile
            )
        return check_drawable(image)

    def _read_image(self, element: Element, tileset: str) -> Image:
        key, source = read_color(element, "trans"), element.text("source")
        try:
            path = locate(source, element.path.parent)
            if (path, key) in self._images:
                return self._images[path, key]
            image = read_image(path)
        except FileError as error:
            raise element.error(f'tileset "{tileset}" needs {source}, but {error}') from None
        if key is not None:
            pixels = image.pixels.copy()
            pixels[(pixels[..., :3] == key[:3]).all(axis=2)] = 0
            image = Image(pixels)
        self._images[path, key] = self._count(image, element)
        return image

    def _count(self, image: Image, element: Element) -> Image:
        self._pixels += image.size[0] * image.size[1]
        if self._pixels > MAX_MAP_PIXELS:
            raise element.error(f"the map's images pass the limit of {MAX_MAP_PIXELS:,} pixels")
        return image


def read_tile_size(element: Element) -> tuple[int, int]:
    return (
        element.whole("tilewidth", 1, MAX_DRAWN_SIDE),
        element.whole("tileheight", 1, MAX_DRAWN_SIDE),
    )
