"""A map, whatever file it came from."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from glengine.color import Color
from glengine.files import PathLike, calling_folder, locate
from glengine.maps.layers import TileLayer


@dataclass(frozen=True)
class Map:
    """Tile layers by name, lowest first. `size` is in pixels.

    `skipped` describes the layers in the file that are of a kind the engine does not read.
    """

    size: tuple[int, int]
    tile_size: tuple[int, int]
    layers: Mapping[str, TileLayer]
    background: Color | None = None
    skipped: tuple[str, ...] = ()

    @staticmethod
    def load(path: PathLike) -> "Map":
        """Read an orthogonal Tiled map (TMX). Raises FileError, with the file and the line.

        A relative path is looked for beside the calling file, then in the working directory.
        """
        from glengine.maps.tmx import read_tmx

        return read_tmx(locate(path, calling_folder(), Path.cwd()))
