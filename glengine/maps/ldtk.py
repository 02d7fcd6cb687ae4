"""Reads an LDtk project."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from glengine._core.files import locate, read_file
from glengine._core.validation import whole_number
from glengine._ext.rect import Rect
from glengine._ext.vec2 import Vec2, finite_vector
from glengine.assets.color import as_color
from glengine.assets.image import MAX_DRAWN_SIDE, Image, check_drawable
from glengine.errors import FileError
from glengine.geometry.shapes import Box
from glengine.maps.image_layer import ImageLayer
from glengine.maps.json_tree import parse_json
from glengine.maps.layers import Layer, add_uniquely, place_in_map, rename
from glengine.maps.ldtk_tileset import LdtkTileset, cut
from glengine.maps.level import Level, NamedLevels, no_level
from glengine.maps.objects import MapObject, ObjectLayer, Reference
from glengine.maps.sources import MAX_SIDE, Sources
from glengine.maps.tile_layer import TileLayer, data_of
from glengine.maps.tile_table import TileRange, TileTable
from glengine.maps.tileset import Tileset, tileset_from

Json = dict[str, Any]
FLIPS = np.array([0, TileLayer.FLIP_X, TileLayer.FLIP_Y, TileLayer.FLIP_X | TileLayer.FLIP_Y])
LINEAR = {"LinearHorizontal": (1, 0), "LinearVertical": (0, 1)}


def read_project(path: Path, tree: Json, level: str | None, sources: Sources) -> NamedLevels:
    reader = Project(path, sources)
    try:
        return reader.read(tree, level)
    except KeyError as error:
        raise FileError(f"{reader.place}: {error} is missing or unknown") from None
    except (
        TypeError,
        ValueError,
        AttributeError,
        IndexError,
        ArithmeticError,
        RecursionError,
    ) as error:
        raise FileError(f"{reader.place}: {error}") from None


class Project:
    """`place` is what it is reading, for a message."""

    def __init__(self, path: Path, sources: Sources) -> None:
        self.place, self._path, self._sources = str(path), path, sources
        self._defs: dict[str, dict[int, Json]] = {}
        self._tilesets: dict[tuple[int, int], LdtkTileset] = {}
        self._unnamed = ""  # how the id of an entity that has none starts

    def read(self, tree: Json, wanted: str | None) -> NamedLevels:
        for part in ("layers", "entities", "tilesets"):
            self._defs[part] = {each["uid"]: each for each in tree["defs"][part]}
        placed = list(_lay_out(tree))
        chosen = [each for each in placed if wanted in (None, each[0]["identifier"])]
        if not chosen:
            raise no_level(self._path, wanted, [level["identifier"] for level, _ in placed])
        grid = whole_number(tree.get("defaultGridSize", 16), "defaultGridSize", 1, MAX_DRAWN_SIDE)
        is_alone, levels = len(chosen) == 1, []
        for level, corner in chosen:
            name = str(level["identifier"])
            where = (Vec2(), "") if is_alone else (corner, f"{name}/")
            levels.append((name, self._read_level(level, grid, *where)))
        return levels

    def _read_level(self, level: Json, grid: int, corner: Vec2, prefix: str) -> Level:
        path = self._path
        self.place = f'{path}, level "{level["identifier"]}"'
        if level.get("layerInstances") is None:
            try:
                path = locate(level["externalRelPath"], self._path.parent)
                level = parse_json(path, read_file(path))
            except FileError as error:
                raise ValueError(error) from None
        self.place = place = f'{path}, level "{level["identifier"]}"'
        size = Vec2(*(whole_number(level[side], side, 1, 1 << 24) for side in ("pxWid", "pxHei")))
        color, layers = as_color(level["__bgColor"], "its colour"), dict[str, Layer]()
        ground = Image(np.array([[color]], np.uint8))
        found: list[Layer] = [ImageLayer("ground", ground, scale=size, position=corner)]
        found += self._read_backdrop(level, corner, size)
        for instance in reversed(level["layerInstances"]):
            self.place = f'{place}, layer "{instance["__identifier"]}"'
            self._unnamed = f"{level['identifier']}/{instance['__identifier']}"
            self._sources.count("layers", 1)
            found += self._read_layer(instance, corner)
        for layer in found:
            rename(layer, prefix + layer.name)
            place_in_map(layer, corner + size / 2, Vec2())
            if prefix:  # or a far level's background would slide over the near one
                layer.parallax = 1
            add_uniquely(layers, layer)
        self.place = place
        fields = self._read_fields(level, corner, grid)
        return Level(
            Rect(*corner, *size), (grid, grid), layers, background=color, properties=fields
        )

    def _image(self, name: str, outcome: str) -> Image | None:
        """None if it is missing, with a warning that tells the `outcome`."""
        try:
            return self._sources.image(name, self._path.parent)
        except FileError as error:
            self._sources.add_warning(f"{self._path} needs {name}, but {error}", outcome)
            return None

    def _read_backdrop(self, level: Json, corner: Vec2, size: Vec2) -> Iterator[Layer]:
        if not (level.get("bgRelPath") and level.get("__bgPos")):
            return
        image, placing = self._image(level["bgRelPath"], "It is left out"), level["__bgPos"]
        if image is None:
            return
        if level.get("bgPos") == "Repeat":
            yield ImageLayer(
                "backdrop", image, position=corner, size=size, repeat_x=True, repeat_y=True
            )
            return
        x, y, width, height = placing["cropRect"]
        left, top = int(x), int(y)
        across = max(min(round(width), image.size[0] - left), 1)
        down = max(min(round(height), image.size[1] - top), 1)
        scale = (placing["scale"][0] * width / across, placing["scale"][1] * height / down)
        position = corner + finite_vector(placing["topLeftPx"], "the backdrop's corner")
        yield ImageLayer(
            "backdrop",
            cut(self._sources, image, left, top, across, down),
            position=position,
            scale=scale,
        )

    def _read_layer(self, instance: Json, corner: Vec2) -> Iterator[Layer]:
        name, kind = str(instance["__identifier"]), instance["__type"]
        definition = self._defs["layers"][instance["layerDefUid"]]
        grid = whole_number(instance["__gridSize"], "its grid", 1, MAX_DRAWN_SIDE)
        place = corner + Vec2(instance["__pxTotalOffsetX"], instance["__pxTotalOffsetY"])
        parallax = [1 - definition.get(f"parallaxFactor{axis}", 0) for axis in "XY"]
        options = {
            "opacity": instance["__opacity"],
            "visible": instance["visible"],
            "parallax": parallax,
        }
        if kind == "Entities":
            entities = enumerate(instance["entityInstances"])
            objects = [self._read_entity(each, number, place, grid) for number, each in entities]
            yield ObjectLayer(name, objects, **options)
            return
        if kind not in ("IntGrid", "Tiles", "AutoLayer"):
            raise ValueError(f"{kind!r:.40} is not a kind of layer that LDtk has")
        columns, rows = (whole_number(instance[n], n, 1, MAX_SIDE) for n in ("__cWid", "__cHei"))
        self._sources.count_cells(columns, rows)
        options["position"] = place
        tileset = self._tileset(instance.get("__tilesetDefUid"), grid)
        if kind == "IntGrid":
            values = _int_grid(instance, columns * rows)
            if values.shape != (columns * rows,):
                raise ValueError(
                    f"it has {values.size:,} values, but its size needs {columns * rows:,}"
                )
            shown = options | {"visible": instance["visible"] and tileset is None}
            colors = self._color_tileset(definition["intGridValues"], grid)
            yield _from_file(TileLayer(name, colors, values.reshape(rows, columns), **shown))
            name += " tiles"
        if tileset is not None:
            tiles = instance["gridTiles"] or instance["autoLayerTiles"]
            empty = np.zeros((rows, columns), np.uint32)
            yield _stacked(TileLayer(name, tileset.tileset, empty, **options), tileset, tiles)

    def _tileset(self, uid: int | None, grid: int) -> LdtkTileset | None:
        """None also for the editor's own icons, which are no part of a project."""
        if uid is None or not (given := self._defs["tilesets"][uid]).get("relPath"):
            return None
        if (uid, grid) not in self._tilesets:
            self._tilesets[uid, grid] = LdtkTileset(given, grid, self._path, self._sources)
        return self._tilesets[uid, grid]

    def _color_tileset(self, values: list[Json], grid: int) -> Tileset:
        numbers = [
            whole_number(each.get("value", place), "a value", 1, 4096)
            for place, each in enumerate(values, 1)
        ]
        pixels = (
            np.array([[as_color(each["color"], "a value's colour")]], np.uint8) for each in values
        )
        images = dict(zip(numbers, map(Image, pixels), strict=True))
        table = TileTable((grid, grid), [TileRange(0, None, images, fills_cell=True)])
        for number, each in zip(numbers, values, strict=True):
            table.properties[number] = {"name": each.get("identifier")}
        return tileset_from(table)

    def _read_entity(self, entity: Json, number: int, corner: Vec2, grid: int) -> MapObject:
        self._sources.count("objects", 1)
        box = finite_vector((entity["width"], entity["height"]), "an entity's size")
        pivot_x, pivot_y = entity["__pivot"]
        at = corner + finite_vector(entity["px"], "an entity's place")
        image, size = self._picture(entity.get("__tile")), box
        if image is not None:
            mode = self._defs["entities"][entity["defUid"]].get("tileRenderMode", "Stretch")
            if mode.startswith("FullSize"):
                size = Vec2(*image.size)
            elif mode == "FitInside":
                size = Vec2(*TileRange(0, keeps_aspect=True).fit(image.size, box))
        middle = at + Vec2((0.5 - pivot_x) * size.x, (0.5 - pivot_y) * size.y)
        shift = at + Vec2((0.5 - pivot_x) * box.x, (0.5 - pivot_y) * box.y) - middle
        kind = str(entity["__identifier"])
        return MapObject(
            id=str(entity.get("iid") or f"{self._unnamed}/{number}"),
            name=kind,
            kind=kind,
            position=finite_vector(middle, "an entity's place"),
            size=size,
            shape=Box(*box).at(shift) if shift else Box(*box),
            image=image,
            properties=self._read_fields(entity, corner, grid),
            source=self.place,
            pivot=Vec2(pivot_x, pivot_y),
        )

    def _picture(self, area: Json | None) -> Image | None:
        name = area and self._defs["tilesets"][area["tilesetUid"]].get("relPath")
        if not (area and name and (image := self._image(name, "Its tiles are left out"))):
            return None
        rectangle = area.get("srcRect") or [area[part] for part in "xywh"]  # before and since 1.0
        return check_drawable(cut(self._sources, image, *rectangle))

    def _read_fields(self, owner: Json, corner: Vec2, grid: int) -> dict[str, Any]:
        def convert(kind: str, value: Any) -> Any:
            if value is None:
                return None
            if kind.startswith("Array<"):
                return [convert(kind[6:-1], each) for each in value]
            if kind == "Point":
                return corner + Vec2(value["cx"] + 0.5, value["cy"] + 0.5) * grid
            if kind == "EntityRef":
                return Reference(value["entityIid"])
            if kind == "FilePath":
                return self._path.parent / value.replace("\\", "/")
            if kind == "Tile":
                return self._picture(value)
            if kind == "Color":
                return as_color(value, "a field")
            return float(value) if kind == "Float" else value

        fields = owner.get("fieldInstances", ())
        return {
            str(each["__identifier"]): convert(each["__type"], each["__value"]) for each in fields
        }


def _lay_out(tree: Json) -> Iterator[tuple[Json, Vec2]]:
    """Each level with its corner, deepest first. A linear layout stores no corners."""
    for world in tree.get("worlds") or [tree]:
        way, corner = LINEAR.get(world.get("worldLayout")), Vec2()
        for level in sorted(world["levels"], key=lambda level: level.get("worldDepth", 0)):
            if way is None:
                yield level, finite_vector((level["worldX"], level["worldY"]), "a level's place")
            else:
                yield level, corner
                corner += (way[0] * level["pxWid"], way[1] * level["pxHei"])


def _int_grid(instance: Json, count: int) -> NDArray[np.int64]:
    """Before 1.0 a layer may also, or only, list its cells, with values that count from 0."""
    if instance.get("intGridCsv") or "intGrid" not in instance:
        return np.array(instance["intGridCsv"], np.int64)
    values = np.zeros(count, np.int64)
    for cell in instance["intGrid"]:
        values[whole_number(cell["coordId"], "a cell's number", 0, count - 1)] = cell["v"] + 1
    return values


def _from_file(layer: TileLayer) -> TileLayer:
    data_of(layer).from_file = True
    return layer


def _stacked(layer: TileLayer, tileset: LdtkTileset, tiles: list[Json]) -> TileLayer:
    """A cell takes the lowest of its tiles. LDtk can pile more on, and shift and fade them."""
    grid = layer.tile_size[0]
    cells, extras, covered = data_of(layer).cells, [], set[tuple[int, int]]()
    for tile in tiles:
        (x, y), alpha = map(int, tile["px"]), float(tile.get("a", 1))
        if not (shown := tileset.id_at(*tile["src"])):
            raise ValueError(f"its tile at {tile['px']} is from {tile['src']}, outside its tileset")
        cell, place = shown | int(FLIPS[tile["f"] & 3]), (x // grid, y // grid)
        is_inside = 0 <= place[0] < cells.shape[1] and 0 <= place[1] < len(cells)
        if is_inside and alpha == 1 and not (x % grid or y % grid or place in covered):
            cells[place[1], place[0]] = cell
        else:
            extras.append((x, y + grid, cell, alpha))
        covered.update((i, j) for i in (place[0], -(-x // grid)) for j in (place[1], -(-y // grid)))
    data_of(layer).extras = np.array(extras, np.float64).reshape(-1, 4)
    return _from_file(layer)
