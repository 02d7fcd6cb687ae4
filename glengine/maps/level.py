"""What the readers of map files return. A Map is made of one level, or of several."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from glengine._ext.rect import Rect
from glengine.assets.color import Color
from glengine.errors import FileError, suggestion
from glengine.maps.layers import Layer


@dataclass(frozen=True)
class Level:
    """A Tiled map or an LDtk level, in its place in the world. Its fields are those of a Map."""

    bounds: Rect
    tile_size: tuple[int, int]
    layers: dict[str, Layer]
    background: Color | None
    properties: dict[str, Any]
    orientation: str = "orthogonal"
    origin: tuple[int, int] = (0, 0)


NamedLevels = list[tuple[str, Level]]


def no_level(path: Path, level: str | None, names: list[str]) -> FileError:
    if level is None:
        return FileError(f"{path} has no levels")
    return FileError(f"{path} has no level {level!r}{suggestion(level, names)}")
