"""glengine: a 2D game engine for Python. Importing it opens no window and loads no OpenGL."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from glengine import ai
    from glengine.app import App, Input, Scene, run
    from glengine.color import Color
    from glengine.errors import DeviceError, Error, FileError, StaleEntityError
    from glengine.geometry import Box, Circle, Random, Rect, Vec2
    from glengine.graphics import Camera, Canvas
    from glengine.image import Image
    from glengine.maps import Layer, Map, TileLayer, Tileset
    from glengine.world import Collisions, Contact, Entity, Group, Tile, Wall, World, on_collision

__all__ = [
    "App", "Box", "Camera", "Canvas", "Circle", "Collisions", "Color", "Contact", "DeviceError",
    "Entity", "Error", "FileError", "Group", "Image", "Input", "Layer", "Map", "Random", "Rect",
    "Scene", "StaleEntityError", "Tile", "TileLayer", "Tileset", "Vec2", "Wall", "World",
    "ai", "on_collision", "run",
]  # fmt: skip

# Each subsystem loads when one of its names is first used.
_HOMES = {
    "ai": (),
    "app": ("App", "Input", "Scene", "run"),
    "color": ("Color",),
    "errors": ("DeviceError", "Error", "FileError", "StaleEntityError"),
    "geometry": ("Box", "Circle", "Random", "Rect", "Vec2"),
    "graphics": ("Camera", "Canvas"),
    "image": ("Image",),
    "maps": ("Layer", "Map", "TileLayer", "Tileset"),
    "world": ("Collisions", "Contact", "Entity", "Group", "Tile", "Wall", "World", "on_collision"),
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name in _HOMES:
            return import_module(f"glengine.{name}")
        for home, names in _HOMES.items():
            if name in names:
                globals()[name] = getattr(import_module(f"glengine.{home}"), name)
                return globals()[name]
        raise AttributeError(f"module 'glengine' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return list(__all__)
