"""A map, whatever file it came from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from glengine._core.files import PathLike, find_file
from glengine._ext.rect import Rect
from glengine.assets.color import Color
from glengine.maps.layers import Layer
from glengine.maps.objects import MapObject, ObjectLayer


@dataclass(frozen=True)
class Map:
    """Layers by name, lowest first, and the part of the world that their grid covers.

    In an infinite map, `origin` is the editor's name for the cell that is (0, 0) here. `levels` are
    where each is, if the file has several.
    """

    bounds: Rect
    tile_size: tuple[int, int]
    layers: Mapping[str, Layer]
    orientation: str = "orthogonal"
    origin: tuple[int, int] = (0, 0)
    background: Color | None = None
    properties: Mapping[str, Any] = field(default_factory=dict)
    levels: Mapping[str, Rect] = field(default_factory=dict)

    @staticmethod
    def load(path: PathLike, level: str | None = None) -> "Map":
        """Read a Tiled map or world, or an LDtk project. Raises FileError, with file and place.

        Of a world or a project it gives all the levels side by side, or else one `level` by its
        name, at the origin. A relative path is looked for beside the calling file, then in the
        working directory.
        """
        from glengine.maps.formats import read_map

        return read_map(find_file(path), level)

    @property
    def size(self) -> tuple[int, int]:
        """Of its bounds, in whole pixels."""
        return round(self.bounds.width), round(self.bounds.height)

    @property
    def objects(self) -> list[MapObject]:
        """Those of all its layers."""
        layers = (each for each in self.layers.values() if isinstance(each, ObjectLayer))
        return [each for layer in layers for each in layer.objects]


def add_uniquely(layers: dict[str, Layer], layer: Layer) -> None:
    """Editors let layers share a name."""
    written, copies = layer.name, 1
    while layer.name in layers:
        copies += 1
        layer._name = f"{written} {copies}"
    layers[layer.name] = layer


def joined(levels: Sequence[tuple[str, Map]]) -> Map:
    """Levels that are in their places already."""
    layers: dict[str, Layer] = {}
    for _, level in levels:
        for layer in level.layers.values():
            add_uniquely(layers, layer)
    areas = [level.bounds for _, level in levels]
    left, top = min(area.x for area in areas), min(area.y for area in areas)
    right, bottom = max(area.right for area in areas), max(area.bottom for area in areas)
    return replace(
        levels[0][1],
        bounds=Rect(left, top, right - left, bottom - top),
        layers=layers,
        properties=levels[0][1].properties if len(levels) == 1 else {},
        levels={name: level.bounds for name, level in levels},
    )
