"""Reads a Tiled map, from XML or JSON."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from glengine._ext.vec2 import Vec2
from glengine.assets.color import Color
from glengine.maps.image_layer import ImageLayer
from glengine.maps.layer_data import check_count, decode_cells
from glengine.maps.layers import Layer, add_uniquely, place_in_map
from glengine.maps.level import Level
from glengine.maps.objects import ObjectLayer
from glengine.maps.orientation import ORIENTATIONS, RENDER_ORDERS, GridLayout
from glengine.maps.properties import read_color, read_properties
from glengine.maps.sources import MAX_SIDE, MissingFile, Sources
from glengine.maps.terrain_set import read_terrain_sets
from glengine.maps.tile_data import ID_BITS
from glengine.maps.tile_layer import TileLayer, data_of
from glengine.maps.tile_table import MAX_TILE_ID, TileTable
from glengine.maps.tiled_objects import ObjectReader
from glengine.maps.tileset import tileset_from
from glengine.maps.tsx import TiledTileset, TilesetList, read_picture, read_tile_size
from glengine.maps.xml_tree import Element

NOT_LAYERS = ("properties", "tileset", "editorsettings")
LAYERS = ("layer", "objectgroup", "imagelayer")
CHUNK = 16  # cells, to which Tiled rounds an infinite map's edges
MAX_COORDINATE = 1 << 24  # cells from the origin
WHITE = Color(255, 255, 255)

Block = tuple[int, int, NDArray[np.uint32]]  # the first cell's x and y, and the cells


@dataclass(frozen=True)
class Inherited:
    """What a layer takes from the groups around it, combined with its own."""

    position: Vec2
    parallax: Vec2
    opacity: float = 1.0
    visible: bool = True
    tint: Color = WHITE

    def under(self, element: Element) -> "Inherited":
        is_tinted = element.text("tintcolor", "").startswith("#")  # Tiled ignores any other
        tint = (is_tinted and read_color(element, "tintcolor")) or WHITE
        return Inherited(
            self.position + Vec2(element.number("offsetx", 0), element.number("offsety", 0)),
            Vec2(
                self.parallax.x * element.number("parallaxx", 1),
                self.parallax.y * element.number("parallaxy", 1),
            ),
            self.opacity * element.number("opacity", 1),
            self.visible and element.number("visible", 1) != 0,
            Color(*(round(a * b / 255) for a, b in zip(self.tint, tint, strict=True))),
        )


class TmxReader:
    """A map of a world has its `place` there, and a `prefix` for its names."""

    def __init__(self, root: Element, sources: Sources, place: Vec2, prefix: str = "") -> None:
        self._root, self._sources, self._place, self._prefix = root, sources, place, prefix
        self._is_infinite = bool(root.number("infinite", 0))
        least = 0 if self._is_infinite else 1
        self._size = root.whole("width", least, MAX_SIDE), root.whole("height", least, MAX_SIDE)
        self._layout = self._read_layout()
        tilesets: dict[int, TiledTileset] = {}
        self._tileset_list = TilesetList(root, sources, tilesets)
        self._objects = ObjectReader(self._layout, self._tileset_list, sources, tilesets, prefix)
        self._join_tilesets()
        self._found: list[tuple[Element, Inherited]] = []
        self._blocks: dict[Element, list[Block]] = {}

    def read(self) -> Level:
        root, layers = self._root, dict[str, Layer]()
        self._find_layers(root, Inherited(Vec2(), Vec2(1, 1)))
        area = self._area()
        parallax_origin = Vec2(root.number("parallaxoriginx", 0), root.number("parallaxoriginy", 0))
        for element, inherited in self._found:
            try:
                layer = self._read_layer(element, inherited, area)
            except ValueError as error:
                raise element.error(f'layer "{element.text("name", "")}": {error}') from None
            place_in_map(layer, parallax_origin + self._place, inherited.position)
            add_uniquely(layers, layer)
        return Level(
            bounds=self._layout.bounds(*area).move(self._place),
            tile_size=self._layout.size,
            layers=layers,
            orientation=self._layout.orientation,
            origin=area[:2],
            background=read_color(root, "backgroundcolor"),
            properties=read_properties(root),
        )

    def _choice(self, name: str, options: tuple[str, ...]) -> str:
        if (value := self._root.text(name, options[0])) not in options:
            raise self._root.error(f"{name} must be one of {options}, not {value!r:.40}")
        return value

    def _read_layout(self) -> GridLayout:
        root, orientation = self._root, self._choice("orientation", ORIENTATIONS)
        layout = GridLayout(read_tile_size(root), orientation)
        if orientation == "isometric":
            return replace(layout, rows=self._size[1])
        if layout.is_staggered:
            along_x = self._choice("staggeraxis", ("y", "x")) == "x"
            side = root.whole("hexsidelength", 0, 4096, 0) if orientation == "hexagonal" else 0
            even = self._choice("staggerindex", ("odd", "even")) == "even"
            layout = replace(layout, side=side, staggers_x=along_x, staggers_even=even)
        else:
            x, y = (
                root.whole(f"skew{a}", -4096, 4096, 0) * (orientation == "oblique") for a in "xy"
            )
            layout = replace(layout, order=self._choice("renderorder", RENDER_ORDERS), skew=(x, y))
        if not layout.steps[1].cross(layout.steps[2]):
            raise root.error("its cells have no area")
        return layout

    def _join_tilesets(self) -> None:
        entries = self._tileset_list.entries
        ranges = [replace(tileset.tile_range, first_id=first) for first, tileset in entries]
        try:
            self._sources.count("tiles in tilesets", sum(tileset.span for _, tileset in entries))
        except ValueError as error:
            raise self._root.error(str(error)) from None
        info = {first + n: (first, each) for first, t in entries for n, each in t.info.items()}
        table = TileTable(self._layout.size, ranges)
        for first, tileset in entries:
            span = range(first, first + tileset.span)
            table.terrain_sets += read_terrain_sets(tileset.element, span, table.ids)
        self._tileset = tileset_from(table)
        self._solid, self._one_way = set[int](), set[int]()
        for tile, (first, each) in info.items():
            if tile not in table.ids:
                continue
            if each.shape:
                table.set_shape(tile, each.shape)
            table.properties[tile] = each.properties
            table.set_animation(
                tile, [(first + number, seconds) for number, seconds in each.frames]
            )
            if each.properties.get("solid", each.shape is not None) in (True, "true"):
                self._solid.add(tile)
            if each.properties.get("one_way") in (True, "true"):
                self._one_way.add(tile)

    def _find_layers(self, group: Element, inherited: Inherited) -> None:
        for element in group.children:
            if element.tag == "group":
                self._find_layers(element, inherited.under(element))
            elif element.tag in LAYERS:
                try:
                    self._sources.count("layers", 1)
                    if element.tag == "layer":
                        self._blocks[element] = self._read_blocks(element)
                except ValueError as error:
                    raise element.error(f'layer "{element.text("name", "")}": {error}') from None
                self._found.append((element, inherited.under(element)))
            elif element.tag not in NOT_LAYERS:
                raise element.error(f"<{element.tag}> is not a kind of layer that Tiled has")

    def _read_blocks(self, layer: Element) -> list[Block]:
        data = layer.first("data")
        if data is None:
            raise ValueError("it has no <data>")
        if not self._is_infinite:
            size = (
                layer.whole(n, 1, MAX_SIDE, usual)
                for n, usual in zip(("width", "height"), self._size, strict=True)
            )
            return [(0, 0, self._read_cells(data, data, *size))]
        blocks = []
        for chunk in data.all("chunk"):
            size = (chunk.whole(name, 1, MAX_SIDE) for name in ("width", "height"))
            cells = self._read_cells(data, chunk, *size)
            if cells.any():
                rows, columns = (np.flatnonzero(cells.any(axis=axis)) for axis in (1, 0))
                x, y = (
                    chunk.whole("x", -MAX_COORDINATE, MAX_COORDINATE) + columns[0],
                    chunk.whole("y", -MAX_COORDINATE, MAX_COORDINATE) + rows[0],
                )
                blocks.append(
                    (int(x), int(y), cells[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1])
                )
        return blocks

    def _read_cells(
        self, data: Element, part: Element, columns: int, rows: int
    ) -> NDArray[np.uint32]:
        self._sources.count_cells(columns, rows)
        if encoding := data.text("encoding", ""):
            cells = decode_cells(
                "".join(part.text_parts), encoding, data.text("compression", ""), columns * rows
            )
        else:
            ids = [tile.whole("gid", 0, 0xFFFFFFFF, 0) for tile in part.all("tile")]
            cells = check_count(np.array(ids, np.uint32), columns * rows)
        return cells.reshape(rows, columns)

    def _area(self) -> tuple[int, int, int, int]:
        """The first cell, and how many columns and rows there are."""
        blocks = [block for blocks in self._blocks.values() for block in blocks]
        if not self._is_infinite or not blocks:
            return (0, 0, 1, 1) if self._is_infinite else (0, 0, *self._size)
        left = min(x for x, _, _ in blocks) // CHUNK * CHUNK
        top = min(y for _, y, _ in blocks) // CHUNK * CHUNK
        right = -(-max(x + cells.shape[1] for x, _, cells in blocks) // CHUNK) * CHUNK
        bottom = -(-max(y + len(cells) for _, y, cells in blocks) // CHUNK) * CHUNK
        return left, top, right - left, bottom - top

    def _read_layer(
        self, element: Element, inherited: Inherited, area: tuple[int, int, int, int]
    ) -> Layer:
        name, properties = self._prefix + element.text("name", ""), read_properties(element)
        place = self._place + inherited.position
        options: dict[str, Any] = vars(inherited) | {
            "position": place,
            "blend": element.text("mode", "normal"),
            "properties": properties,
        }
        if element.tag == "objectgroup":
            objects = self._objects.read_layer(element, place)
            return ObjectLayer(name, objects, **options | {"position": Vec2()})
        if element.tag == "imagelayer":
            source = element.first("image")
            image = None
            if source is not None and (source.text("source", "") or source.children):
                try:
                    image = read_picture(source, f'layer "{name}"', self._sources)
                except MissingFile as error:
                    self._sources.add_warning(error, "The layer is left empty")
            if "offsetx" not in element.attributes:  # as Tiled before 0.15 placed it
                options["position"] += (element.number("x", 0), element.number("y", 0))
            repeat_x, repeat_y = (bool(element.number(f"repeat{axis}", 0)) for axis in "xy")
            return ImageLayer(name, image, repeat_x=repeat_x, repeat_y=repeat_y, **options)
        _, across, down, _ = self._layout.steps
        options["position"] += across * area[0] + down * area[1]
        solid, one_way = (properties.get(each) for each in ("solid", "one_way"))
        options["solid"] = self._solid if solid is None else solid in (True, "true")
        options["one_way"] = one_way in (True, "true") or self._one_way
        cells = self._assemble(element, *area)
        if any(tileset.has_gaps for _, tileset in self._tileset_list.entries):
            cells = self._without_gaps(element, cells)
        layer = TileLayer(name, self._tileset, cells, **options)
        data_of(layer).set_layout(self._layout)
        data_of(layer).from_file = True
        return layer

    def _without_gaps(self, layer: Element, cells: NDArray[np.uint32]) -> NDArray[np.uint32]:
        """Raises FileError if a cell's picture is missing."""
        ids = cells & np.uint32(ID_BITS)
        used = np.unique(ids[(ids > 0) & (ids <= MAX_TILE_ID)]).tolist()
        if not (cut_off := list(filter(self._tileset_list.is_cut_off, used))):
            return cells
        problem = layer.error(f"tile {cut_off[0]} is past the edge of its picture")
        self._sources.add_warning(problem, "Such cells are left empty")
        return np.where(np.isin(ids, cut_off), np.uint32(0), cells)

    def _assemble(
        self, layer: Element, left: int, top: int, columns: int, rows: int
    ) -> NDArray[np.uint32]:
        blocks = self._blocks.pop(layer)
        if not self._is_infinite:
            return blocks[0][2]
        self._sources.count_cells(columns, rows)
        whole = np.zeros((rows, columns), np.uint32)
        for x, y, cells in blocks:
            whole[y - top :, x - left :][: len(cells), : cells.shape[1]] = cells
        return whole
