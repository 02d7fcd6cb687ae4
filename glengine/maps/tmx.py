"""Reads orthogonal Tiled maps in the TMX format."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from glengine._ext.vec2 import Vec2
from glengine.maps.layer_data import check_count, decode_cells
from glengine.maps.layers import MAX_CELLS, TileLayer
from glengine.maps.map import Map
from glengine.maps.tileset import Tileset
from glengine.maps.tsx import TilesetReader, read_color, read_flag, read_tile_size
from glengine.maps.xml_tree import Element, read_xml

MAX_SIDE = 1 << 16
MAX_LAYERS = 1024
MAX_MAP_CELLS = 2 * MAX_CELLS  # in all layers together

RENDER_ORDERS = ("right-down", "right-up", "left-down", "left-up")
NOT_LAYERS = ("properties", "tileset", "editorsettings")
SKIPPED = {"objectgroup": "object layer", "imagelayer": "image layer"}


@dataclass(frozen=True)
class Inherited:
    """What a layer takes from the groups around it, combined with its own."""

    position: Vec2
    parallax: Vec2
    opacity: float = 1.0
    visible: bool = True

    def under(self, element: Element) -> "Inherited":
        return Inherited(
            self.position + Vec2(element.number("offsetx", 0), element.number("offsety", 0)),
            Vec2(
                self.parallax.x * element.number("parallaxx", 1),
                self.parallax.y * element.number("parallaxy", 1),
            ),
            self.opacity * element.number("opacity", 1),
            self.visible and element.number("visible", 1) != 0,
        )


def read_tmx(path: Path) -> Map:
    return TmxReader(read_xml(path, "map")).read()


class TmxReader:
    def __init__(self, root: Element) -> None:
        orientation = root.text("orientation", "orthogonal")
        if orientation != "orthogonal":
            raise root.error(f"the map is {orientation}, and only orthogonal maps are read so far")
        if root.number("infinite", 0):
            raise root.error('infinite maps are not read yet: untick "Infinite" in Tiled')
        self.root = root
        self.columns = root.whole("width", 1, MAX_SIDE)
        self.rows = root.whole("height", 1, MAX_SIDE)
        self.order = root.text("renderorder", RENDER_ORDERS[0])
        if self.order not in RENDER_ORDERS:
            raise root.error(f"renderorder must be one of {RENDER_ORDERS}, not {self.order!r}")
        tilesets = TilesetReader()
        for element in root.all("tileset"):
            tilesets.read(element)
        self.tileset = Tileset._from_runs(read_tile_size(root), tilesets.runs, tilesets.shapes)
        self.solid = tilesets.solid & self.tileset._ids
        self.one_way = tilesets.one_way & self.tileset._ids
        self.layers: dict[str, TileLayer] = {}
        self.skipped: list[str] = []
        self.cell_count = 0

    def read(self) -> Map:
        self.read_group(self.root, Inherited(Vec2(), Vec2(1, 1)))
        width, height = self.tileset.tile_size
        return Map(
            size=(self.columns * width, self.rows * height),
            tile_size=(width, height),
            layers=self.layers,
            background=read_color(self.root, "backgroundcolor"),
            skipped=tuple(self.skipped),
        )

    def read_group(self, group: Element, inherited: Inherited) -> None:
        for element in group.children:
            if element.tag == "group":
                self.read_group(element, inherited.under(element))
            elif element.tag == "layer":
                self.read_layer(element, inherited.under(element))
            elif element.tag in SKIPPED:
                self.skipped.append(f'{SKIPPED[element.tag]} "{element.text("name", "")}"')
            elif element.tag not in NOT_LAYERS:
                raise element.error(f"<{element.tag}> is not a kind of layer that Tiled has")

    def read_layer(self, element: Element, inherited: Inherited) -> None:
        name = written = element.text("name", "")
        copies = 1
        while name in self.layers:  # Tiled lets layers share a name
            copies += 1
            name = f"{written} {copies}"
        columns = element.whole("width", 1, MAX_SIDE, self.columns)
        rows = element.whole("height", 1, MAX_SIDE, self.rows)
        self.cell_count += columns * rows
        if columns * rows > MAX_CELLS or self.cell_count > MAX_MAP_CELLS:
            raise element.error(
                f'layer "{written}" is {columns:,} by {rows:,} cells, past the limit of '
                f"{MAX_CELLS:,} in a layer and {MAX_MAP_CELLS:,} in a map"
            )
        if len(self.layers) == MAX_LAYERS:
            raise element.error(f"the map has more than the limit of {MAX_LAYERS:,} layers")
        try:
            layer = TileLayer(
                name,
                self.tileset,
                read_cells(element, columns * rows).reshape(rows, columns),
                solid=read_flag(element, "solid")
                or (read_flag(element, "solid", True) and self.solid),
                one_way=read_flag(element, "one_way") or self.one_way,
                **vars(inherited),
            )
        except ValueError as error:
            raise element.error(f'layer "{written}": {error}') from None
        layer._leftward, layer._upward = "left" in self.order, "up" in self.order
        layer._from_file = True
        self.layers[name] = layer


def read_cells(layer: Element, count: int) -> NDArray[np.uint32]:
    data = layer.first("data")
    if data is None:
        raise ValueError("it has no <data>")
    if encoding := data.text("encoding", ""):
        return decode_cells("".join(data.pieces), encoding, data.text("compression", ""), count)
    ids = [tile.whole("gid", 0, 0xFFFFFFFF, 0) for tile in data.all("tile")]
    return check_count(np.array(ids, np.uint32), count)
