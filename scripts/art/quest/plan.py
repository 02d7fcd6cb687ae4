"""A map in the making, which writes itself as a Tiled file."""

import base64
import zlib
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from random import Random
from xml.etree.ElementTree import Element

import numpy as np

from scripts.art.quest.tileset import VARIANTS, Tiles, add, save

Cell = tuple[int, int]
TALL = ("Tall", "Tall 2", "Tall 3")
LAYERS = ("Ground", "Roads", "Water", "Litter", *TALL, "Blocked")
SOLID = {"Chest", "Pot", "Bush", "Sign", "Brazier", "Gate"}  # the game opens the cells again
TYPES = {bool: "bool", int: "int", str: "string"}


def area(left: int, top: int, right: int, bottom: int) -> set[Cell]:
    return {(x, y) for x in range(left, right + 1) for y in range(top, bottom + 1)}


class Plan:
    def __init__(self, name: str, size: Cell, tiles: Tiles, **properties: bool | str) -> None:
        self.name, self.size, self.tiles, self.properties = name, size, tiles, properties
        self.cells, self.chance = area(0, 0, size[0] - 1, size[1] - 1), Random(name)
        self.layers: dict[str, dict[Cell, int]] = defaultdict(dict)
        self.objects: list[tuple[str, Cell, str, dict[str, int | str]]] = []

    def fill(self, layer: str, cells: Iterable[Cell], *names: str) -> None:
        for cell in sorted(self.cells.intersection(cells)):
            self.layers[layer][cell] = self.tiles[self.chance.choice(names)]

    def terrain(self, layer: str, name: str, points: set[Cell]) -> set[Cell]:
        """`points` are corners of cells. Returns the cells that have two or more of them."""
        covered = set()
        for x, y in sorted(self.cells):
            corners = sum(((x + bit % 2, y + bit // 2) in points) << bit for bit in range(4))
            if corners:
                count = VARIANTS if corners == 15 and name != "Water" else 1
                self.fill(layer, [(x, y)], *(f"{name} {corners} {n}" for n in range(count)))
            if corners.bit_count() > 1:
                covered.add((x, y))
        return covered

    def stamp(self, name: str, x: int, y: int, layer: str | None = None) -> bool:
        """With the middle of its bottom row at (x, y), over what is there. False if it cannot."""
        rows = self.tiles.ids[name]
        ids = {
            (x - (len(row) - 1) // 2 + across, y - len(rows) + 1 + down): tile
            for down, row in enumerate(rows)
            for across, tile in enumerate(row)
        }
        used = [n for n, each in enumerate(TALL) if ids.keys() & self.layers[each].keys()]
        if layer is None and (level := max(used, default=-1) + 1) < len(TALL):
            layer = TALL[level]
        if layer is not None:
            self.layers[layer] |= {cell: tile for cell, tile in ids.items() if cell in self.cells}
        return layer is not None

    def build(self, name: str, x: int, y: int, depth: int = 1, block: str = "low") -> None:
        """A stamp whose lowest `depth` rows are in the way."""
        self.stamp(name, x, y)
        width = len(self.tiles.ids[name][0])
        self.fill("Blocked", area(x - (width - 1) // 2, y - depth + 1, x + width // 2, y), block)

    def place(self, kind: str, *cells: Cell, name: str = "", **properties: int | str) -> None:
        self.objects += [(kind, cell, name, properties) for cell in cells]
        if kind in SOLID:
            self.fill("Blocked", cells, "low")

    def door(self, cell: Cell, to: str, step: int) -> None:
        """Whoever comes from the map `to` arrives `step` cells below it."""
        self.layers["Blocked"].pop(cell, None)
        self.place("Door", cell, to=to)
        self.place("Spot", (cell[0], cell[1] + step), name=to)

    def write(self, folder: Path) -> None:
        (width, height), names = self.size, [name for name in LAYERS if self.layers[name]]
        root = add(
            Element(""),
            "map",
            version="1.8",
            orientation="orthogonal",
            renderorder="right-down",
            width=width,
            height=height,
            tilewidth=16,
            tileheight=16,
            backgroundcolor="#14121f",
            nextlayerid=len(names) + 2,
            nextobjectid=len(self.objects) + 1,
        )
        _describe(root, dict(self.properties))
        add(root, "tileset", firstgid=1, source="tiles.tsx")
        for number, name in enumerate(names, 1):
            layer = add(root, "layer", id=number, name=name, width=width, height=height)
            if name == "Blocked":
                layer.set("visible", "0")
                _describe(layer, {"solid": True})
            ids = np.zeros((height, width), "<u4")
            for (x, y), tile in self.layers[name].items():
                ids[y, x] = tile
            data = add(layer, "data", encoding="base64", compression="zlib")
            data.text = base64.b64encode(zlib.compress(ids.tobytes(), 9)).decode()
        group = add(root, "objectgroup", id=len(names) + 1, name="Things")
        for number, (kind, (x, y), name, properties) in enumerate(self.objects, 1):
            named = {"name": name} if name else {}
            point = add(group, "object", id=number, **named, type=kind, x=16 * x + 8, y=16 * y + 8)
            _describe(point, properties)
            add(point, "point")
        save(root, folder / f"{self.name}.tmx")


def _describe(parent: Element, properties: dict[str, int | str]) -> None:
    listed = add(parent, "properties") if properties else parent
    for name, value in properties.items():
        add(listed, "property", name=name, type=TYPES[type(value)], value=str(value).lower())
