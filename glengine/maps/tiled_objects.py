"""Reads Tiled's objects, and the templates that they are made from."""

from dataclasses import replace
from typing import Any

from glengine._ext.text.paragraph import MAX_CHARACTERS
from glengine._ext.vec2 import Vec2, finite_vector
from glengine.assets.animation import Animation
from glengine.assets.color import Color
from glengine.geometry.shapes import MAX_POINTS, Box, Polygon, Shape, convex_parts
from glengine.maps.objects import MapObject, Reference, TextStyle
from glengine.maps.orientation import GridLayout
from glengine.maps.properties import read_class, read_color, read_properties
from glengine.maps.sources import Sources
from glengine.maps.tile_data import ID_BITS
from glengine.maps.tile_layer import TileLayer
from glengine.maps.tile_shapes import chain, read_outline, read_points, size_of, transformed
from glengine.maps.tsx import TiledTileset, TileInfo, TilesetList
from glengine.maps.xml_tree import Element

SHAPE_TAGS = ("ellipse", "capsule", "point", "polygon", "polyline", "text")
ALIGNS = {"center": 0.5, "right": 1.0, "bottom": 1.0}
MAX_TEMPLATES = 16  # that are made from each other


class ObjectReader:
    """`prefix` keeps the ids of one map of a world apart from those of the next."""

    def __init__(
        self,
        layout: GridLayout,
        tileset_list: TilesetList,
        sources: Sources,
        tilesets: dict[int, TiledTileset],
        prefix: str,
    ) -> None:
        self._layout, self._tileset_list, self._sources = layout, tileset_list, sources
        self._tilesets, self._prefix = tilesets, prefix
        self._templates: dict[int, tuple[Element, TilesetList, dict[str, Any]]] = {}
        self._animations: dict[tuple[int, int], Animation | None] = {}

    def read_layer(self, layer: Element, offset: Vec2) -> list[MapObject]:
        placed = []
        for item in layer.all("object"):
            try:
                self._sources.count("objects", 1)
                placed.append(self._read(item, offset))
            except ValueError as error:
                raise item.error(f"object {item.text('id', '')}: {error}") from None
        if layer.text("draworder", "topdown") == "topdown":
            placed.sort(key=lambda entry: entry[0])
        return [each for _, each in placed]

    def _merge(
        self, item: Element, tileset_list: TilesetList, within: tuple[Element, ...] = ()
    ) -> tuple[Element, TilesetList, dict[str, Any]]:
        """With what its template gives it, and the tilesets that its tile is among."""
        if "template" not in item.attributes:
            return item, tileset_list, read_properties(item)
        root = self._sources.tree(item, "template", "template")
        if root in within or len(within) == MAX_TEMPLATES:
            names = " > ".join(each.path.name for each in (*within, root))
            raise item.error(f"templates form a cycle, or are over {MAX_TEMPLATES} deep: {names}")
        if id(root) not in self._templates:
            if (model := root.first("object")) is None:
                raise root.error("a template needs an <object>")
            its_own = TilesetList(root, self._sources, self._tilesets)
            self._templates[id(root)] = self._merge(model, its_own, (*within, root))
        model, inherited, properties = self._templates[id(root)]
        merged = Element("object", model.attributes | item.attributes, item.path, item.place)
        merged.children = [
            each for source in (item, model) for each in source.children if each.tag in SHAPE_TAGS
        ][:1]
        return (
            merged,
            tileset_list if "gid" in item.attributes else inherited,
            properties | read_properties(item),
        )

    def _read(self, given: Element, offset: Vec2) -> tuple[float, MapObject]:
        """With the `y` that it is sorted by, which is along the map's own axis."""
        item, tileset_list, properties = self._merge(given, self._tileset_list)
        origin = offset + self._layout.project(Vec2(item.number("x", 0), item.number("y", 0)))
        text, angle = item.first("text"), item.number("rotation", 0)
        made = MapObject(
            id=self._prefix + item.text("id", "0"),
            name=item.text("name", ""),
            kind=read_class(item),
            position=Vec2(),
            size=size_of(item),
            angle=angle,
            visible=item.number("visible", 1) != 0,
            opacity=item.number("opacity", 1),
            text=None if text is None else "".join(text.text_parts),
            properties=properties,
            source=given.source,
            _text_style=None if text is None else _read_text_style(text),
        )
        tile = item.whole("gid", 0, 0xFFFFFFFF, 0)
        if tile & ID_BITS and tileset_list.is_cut_off(tile & ID_BITS):
            problem = given.error(f"tile {tile & ID_BITS} is past the edge of its picture")
            self._sources.add_warning(problem, "The object has no image")
            made = self._as_shape(made, item)
            made = replace(made, position=made.position - Vec2(0, made.size.y))
        else:
            made = (
                self._as_tile(made, tile, tileset_list)
                if tile & ID_BITS
                else self._as_shape(made, item)
            )
        self._sources.count("properties", len(made.properties))
        return item.number("y", 0), replace(
            made,
            position=finite_vector(origin + made.position.rotate(angle), "its position"),
            points=tuple(origin + point.rotate(angle) for point in made.points),
            properties=self._prefixed(made.properties) if self._prefix else made.properties,
        )

    def _as_tile(self, made: MapObject, tile: int, tileset_list: TilesetList) -> MapObject:
        tileset, number = tileset_list.find(tile & ID_BITS)
        info = tileset.info.get(number) or TileInfo()
        image = tileset.image(info.frames[0][0] if info.frames else number)
        natural = Vec2(*image.size)
        box = made.size if min(made.size) >= 1e-3 else natural
        size = Vec2(*tileset.tile_range.fit(image.size, box))
        usual = (0.5 if self._layout.orientation == "isometric" else 0, 1)
        (across, down), (x, y) = tileset.alignment or usual, tileset.tile_range.offset
        scale_x, scale_y = size.x / natural.x, size.y / natural.y
        flip_x, flip_y = bool(tile & TileLayer.FLIP_X), bool(tile & TileLayer.FLIP_Y)
        shape: Shape = Box(*size)
        if info.shape is not None:
            self._sources.count("points of shapes", len(convex_parts(info.shape)))
            factors = scale_x * (1 - 2 * flip_x), scale_y * (1 - 2 * flip_y)
            shape = transformed(info.shape, lambda at: Vec2(at.x * factors[0], at.y * factors[1]))
        return replace(
            made,
            kind=made.kind or info.kind,
            position=Vec2((0.5 - across) * box.x + x * scale_x, (0.5 - down) * box.y + y * scale_y),
            size=size,
            shape=shape,
            image=image,
            animation=self._animation_of(tileset, number, info),
            flip_x=flip_x,
            flip_y=flip_y,
            properties={**info.properties, **made.properties},
        )

    def _animation_of(self, tileset: TiledTileset, number: int, info: TileInfo) -> Animation | None:
        if (key := (id(tileset), number)) not in self._animations:
            shown = [(tileset.image(tile), seconds) for tile, seconds in info.frames if seconds]
            images, times = zip(*shown, strict=True) if shown else ((), ())
            self._animations[key] = Animation(images, seconds=times) if shown else None
        return self._animations[key]

    def _as_shape(self, made: MapObject, item: Element) -> MapObject:
        def project(way: Vec2) -> Vec2:
            return self._layout.project(way) - self._layout.project(Vec2())

        points = [project(point) for point in read_points(item, MAX_POINTS, self._sources)]
        if not points:
            outline = read_outline(item, self._sources)
            middle = made.size / 2 if made.text is not None else project(made.size / 2)
            return replace(made, position=middle, shape=outline and transformed(outline, project))
        xs, ys = zip(*points, strict=True)
        size = Vec2(max(xs) - min(xs), max(ys) - min(ys))
        middle = Vec2(min(xs), min(ys)) + size / 2
        about = [point - middle for point in points]
        try:
            shape = Polygon(about) if item.first("polygon") else chain(about)
        except ValueError:  # it crosses itself, so it has no inside
            shape = chain([*about, about[0]])
        return replace(made, position=middle, size=size, shape=shape, points=tuple(points))

    def _prefixed(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {name: self._prefixed(each) for name, each in value.items()}
        if isinstance(value, list):
            return [self._prefixed(each) for each in value]
        return Reference(self._prefix + value) if isinstance(value, Reference) else value


def _read_text_style(text: Element) -> TextStyle:
    if sum(map(len, text.text_parts)) > MAX_CHARACTERS:
        raise ValueError(f"its text has over {MAX_CHARACTERS:,} characters")
    return TextStyle(
        min(max(text.number("pixelsize", 16), 1), 4096),
        read_color(text, "color") or Color(0, 0, 0),
        text.number("wrap", 0) != 0,
        (ALIGNS.get(text.text("halign", ""), 0.0), ALIGNS.get(text.text("valign", ""), 0.0)),
    )
