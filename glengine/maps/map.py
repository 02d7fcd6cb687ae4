"""A map, whatever file it came from."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from glengine._core.file_tracking import traced
from glengine._core.files import PathLike, find_file
from glengine._ext.rect import Rect
from glengine.assets.color import Color
from glengine.maps.layers import Layer, Origin, add_uniquely, set_origin
from glengine.maps.level import Level, NamedLevels
from glengine.maps.objects import MapObject, ObjectLayer
from glengine.maps.tile_layer import TileLayer
from glengine.maps.tileset import set_source


@dataclass(frozen=True)
class Map:
    """A tile map: its `layers` by name, lowest first, and the `bounds` of its grid in the world.

    In an infinite map, `origin` is the editor's coordinates for the cell that is (0, 0) here. If
    the file has several levels, `levels` gives the rectangle of each.
    """

    bounds: Rect
    tile_size: tuple[int, int]
    layers: Mapping[str, Layer]
    orientation: str = "orthogonal"
    origin: tuple[int, int] = (0, 0)
    background: Color | None = None
    properties: Mapping[str, Any] = field(default_factory=dict)
    levels: Mapping[str, Rect] = field(default_factory=dict)
    _source: tuple[Path | None, str | None] = field(default=(None, None), repr=False, compare=False)

    @staticmethod
    def load(path: PathLike, level: str | None = None) -> "Map":
        """Read a Tiled map or world, or an LDtk project. A FileError says where the fault is.

        A world or a project gives all its levels side by side, or the one that `level` names, at
        the origin. A relative path is looked for beside the calling file, then in the
        working directory.
        """
        return read_map(find_file(path), level)

    @property
    def size(self) -> tuple[int, int]:
        """The size of its bounds, in whole pixels."""
        return round(self.bounds.width), round(self.bounds.height)

    @property
    def objects(self) -> list[MapObject]:
        """The objects of all its layers."""
        layers = (each for each in self.layers.values() if isinstance(each, ObjectLayer))
        return [each for layer in layers for each in layer.objects]


@traced
def read_map(path: Path, level: str | None = None) -> Map:
    from glengine.maps.formats import read_levels
    from glengine.maps.sources import Sources

    sources = Sources()
    found = read_levels(path, level, sources)
    sources.warn()
    tile_map = Map(**vars(found)) if isinstance(found, Level) else _join(found)
    for name, layer in tile_map.layers.items():
        blocking = (layer.solid, layer.one_way) if isinstance(layer, TileLayer) else None
        set_origin(layer, origin := Origin(path, level, name, dict(vars(layer)), blocking))
        if isinstance(layer, TileLayer):
            set_source(layer.tileset, origin._replace(attributes={}))
    return replace(tile_map, _source=(path, level))


def file_and_level(tile_map: Map) -> tuple[Path | None, str | None]:
    return tile_map._source


def _join(levels: NamedLevels) -> Map:
    layers: dict[str, Layer] = {}
    for _, level in levels:
        for layer in level.layers.values():
            add_uniquely(layers, layer)
    areas = [level.bounds for _, level in levels]
    left, top = min(area.x for area in areas), min(area.y for area in areas)
    right, bottom = max(area.right for area in areas), max(area.bottom for area in areas)
    return replace(
        Map(**vars(levels[0][1])),
        bounds=Rect(left, top, right - left, bottom - top),
        layers=layers,
        properties=levels[0][1].properties if len(levels) == 1 else {},
        levels={name: level.bounds for name, level in levels},
    )
