"""How to make a layer again in another process, as plain values. Files are named, not copied."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from glengine._core.files import locate
from glengine._core.kinds import expect, flat, pairs
from glengine._core.slips import warn_once
from glengine.assets.image import Image, file_of, read_image
from glengine.maps.layers import Layer, arguments_of, origin_of, rename
from glengine.maps.map import Map, read_map
from glengine.maps.tile_layer import TileLayer, data_of
from glengine.maps.tileset import Tileset, source_of
from glengine.world.changes import Changes

CLASSES = ("Layer", "TileLayer", "ImageLayer", "LightLayer", "FogLayer", "ParticleLayer")

Values = tuple[Any, ...]
Folders = tuple[Path, ...]


def portable(path: Path, folders: Folders) -> str:
    """A file's name from the game's folder, so that the game can be moved."""
    try:
        return Path(os.path.relpath(path, folders[0])).as_posix()
    except (IndexError, ValueError):  # a world in no scene, or another drive
        return path.absolute().as_posix()


def recipe_of(layer: Layer, folders: Folders) -> Values | None:
    """Without its settings and cells. None, with a warning, if it cannot be made again."""
    if (origin := origin_of(layer)) is not None:
        return "map", portable(origin.file, folders), origin.level, origin.name
    cls = type(layer)
    if cls.__name__ not in CLASSES or not cls.__module__.startswith("glengine."):
        warn_once(
            ("layer", layer.name),
            f"a snapshot cannot make the layer {layer.name!r} again, since it is a {cls.__name__}: "
            "add it in `start`, or before you restore",
        )
        return None
    if layer.shader is not None:
        warn_once(
            ("layer", layer.name),
            f"a snapshot makes the layer {layer.name!r} again without its shader: add the layer in "
            "`start`, or set its shader after loading",
        )
    arguments = {name: _stored(each, folders) for name, each in arguments_of(layer).items()}
    return cls.__name__, flat(arguments), flat(layer.properties)


def _stored(value: object, folders: Folders) -> Values:
    if isinstance(value, Tileset):
        source = source_of(value)
        if isinstance(source, dict):
            return "tileset", *flat({name: _stored(each, folders) for name, each in source.items()})
        return "map's tileset", portable(source.file, folders), source.level, source.name
    if isinstance(value, Image) and (file := file_of(value)) is not None:
        return "image", portable(file, folders)
    return ("dict", *flat(value)) if isinstance(value, dict) else ("value", value)


class LayerMaker:
    """Reads each file once for a snapshot."""

    def __init__(
        self,
        folders: Folders,
        changes: Changes,
        classes: Callable[[str], type],
        file_here: Callable[[str], str],
    ) -> None:
        self._classes = classes
        self._folders, self._changes = (*folders, Path.cwd()), changes
        self._file_here = file_here
        self._maps: dict[Values, Map] = {}
        self._tilesets: dict[Values, Tileset] = {}

    def path(self, file: str) -> Path:
        return locate(self._changes.map_file(self._file_here(expect(str, file))), *self._folders)

    def make(self, name: str, recipe: Values, tiles: list[Any]) -> Layer:
        """`tiles` are as `layer_states.describe` gave them."""
        if recipe[0] == "map":
            layer = self._layer_of_map(*recipe[1:])
            rename(layer, name)
            return layer
        kind, stored, properties = recipe
        arguments = {key: self._value(each) for key, each in pairs(stored).items()}
        if tiles:  # they may hold ids that its constructor would refuse
            arguments["cells"] = np.zeros(
                np.frombuffer(tiles[3], "u4").reshape(tiles[1]).shape, int
            )
        cls = self._classes(kind)
        made: Layer = cls(name=name, properties=pairs(properties), **arguments)
        return made

    def _layer_of_map(self, file: str, level: str | None, name: str) -> Layer:
        if (file, level) not in self._maps:
            self._maps[file, level] = read_map(self.path(file), expect(str | None, level))
        layer = self._maps[file, level].layers.get(self._changes.layer(name) or name)
        if layer is None:
            raise ValueError(f"it needs the layer {name!r} of {file}")
        return layer

    def _value(self, stored: Values) -> Any:
        match stored:
            case ["tileset", *arguments]:
                if stored not in self._tilesets:
                    values = {name: self._value(each) for name, each in pairs(arguments).items()}
                    self._tilesets[stored] = Tileset(**values)
                return self._tilesets[stored]
            case ["map's tileset", file, level, name]:
                return data_of(expect(TileLayer, self._layer_of_map(file, level, name))).tileset
            case ["image", file]:
                return read_image(self.path(file))
            case ["dict", *items]:
                return pairs(items)
            case ["value", value]:
                return value
        raise ValueError("it has a malformed layer")
