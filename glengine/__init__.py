"""glengine: a 2D game engine for Python. Importing it opens no window and loads no OpenGL."""

from typing import TYPE_CHECKING

from glengine._core import moved
from glengine._lazy import import_quickly

if TYPE_CHECKING:
    from glengine import ai, audio, events, net, physics, scripts, ui
    from glengine import gym as gym  # an extra, so `import *` leaves it out
    from glengine._ext.geometry.bearings import angles_of, directions_of
    from glengine.app import App, Assets, Input, Loading, Scene, TouchButton, TouchStick, run
    from glengine.app.online.match import Match
    from glengine.app.painter import Painter
    from glengine.app.platform.monitor import Monitor
    from glengine.assets.animation import Animation
    from glengine.assets.color import Color
    from glengine.assets.font import Font
    from glengine.assets.image import Image
    from glengine.assets.render_target import RenderTarget
    from glengine.assets.rich_text import RichText
    from glengine.assets.shader import Shader
    from glengine.errors import (
        DesyncError,
        DeviceError,
        Error,
        FileError,
        NetError,
        SnapshotError,
        StaleEntityError,
    )
    from glengine.events import Event, on
    from glengine.events.event_types import Command
    from glengine.geometry import (
        Box,
        Capsule,
        Circle,
        Compound,
        Polygon,
        Random,
        Rect,
        Segment,
        Shape,
        Vec2,
        ease,
        trace_shape,
    )
    from glengine.graphics import Camera, Canvas, FogLayer, Gradient, LightLayer, ParticleLayer
    from glengine.graphics.sheet import SpriteSheet
    from glengine.maps import ImageLayer, Layer, Map, MapObject, ObjectLayer, TileLayer, Tileset
    from glengine.saves.game_file import SavedGame
    from glengine.saves.migration import Migration
    from glengine.saves.slots import Saves
    from glengine.text.measure import measure_text
    from glengine.text.translation import Translations
    from glengine.world import (
        Character,
        Collisions,
        Contact,
        Entity,
        Group,
        Hit,
        Hits,
        Light,
        Tile,
        Timer,
        Wall,
        World,
        on_collision,
        on_separation,
    )
    from glengine.world.copies import Copies
    from glengine.world.map_objects import Prop
    from glengine.world.subsystems.tweens import Tween

__all__ = [
    "Animation", "App", "Assets", "Box", "Camera", "Canvas", "Capsule", "Character", "Circle",
    "Collisions", "Color", "Command", "Compound", "Contact", "Copies", "DesyncError", "DeviceError",
    "Entity", "Error", "Event", "FileError", "FogLayer", "Font", "Gradient", "Group", "Hit", "Hits",
    "Image", "ImageLayer", "Input", "Layer", "Light", "LightLayer", "Loading", "Map", "MapObject",
    "Match", "Migration", "Monitor", "NetError", "ObjectLayer", "Painter", "ParticleLayer",
    "Polygon", "Prop", "Random", "Rect", "RenderTarget", "RichText", "SavedGame", "Saves", "Scene",
    "Segment", "Shader", "Shape", "SnapshotError", "SpriteSheet", "StaleEntityError", "Tile",
    "TileLayer", "Tileset", "Timer", "TouchButton", "TouchStick", "Translations", "Tween", "Vec2",
    "Wall", "World", "ai", "angles_of", "audio", "directions_of", "ease", "events", "measure_text",
    "net", "on", "on_collision", "on_separation", "physics", "run", "scripts", "trace_shape", "ui",
]  # fmt: skip

# Each subsystem loads when one of its names is first used.
_HOMES = {
    "ai": (),
    "assets.animation": ("Animation",),
    "app": ("App", "Assets", "Input", "Loading", "Scene", "TouchButton", "TouchStick", "run"),
    "app.online.match": ("Match",),
    "app.painter": ("Painter",),
    "app.platform.monitor": ("Monitor",),
    "audio": (),
    "assets.color": ("Color",),
    "errors": (
        "DesyncError", "DeviceError", "Error", "FileError", "NetError", "SnapshotError",
        "StaleEntityError",
    ),
    "events": ("Event", "on"),
    "events.event_types": ("Command",),
    "geometry": (
        "Box", "Capsule", "Circle", "Compound", "Polygon", "Random", "Rect", "Segment", "Shape",
        "Vec2", "ease", "trace_shape",
    ),
    "graphics": ("Camera", "Canvas", "FogLayer", "Gradient", "LightLayer", "ParticleLayer"),
    "graphics.sheet": ("SpriteSheet",),
    "gym": (),
    "text.measure": ("measure_text",),
    "assets.font": ("Font",),
    "assets.rich_text": ("RichText",),
    "assets.image": ("Image",),
    "maps": ("ImageLayer", "Layer", "Map", "MapObject", "ObjectLayer", "TileLayer", "Tileset"),
    "net": (),
    "physics": (),
    "assets.render_target": ("RenderTarget",),
    "saves": ("Saves",),
    "saves.game_file": ("SavedGame",),
    "saves.migration": ("Migration",),
    "scripts": (),
    "assets.shader": ("Shader",),
    "text.translation": ("Translations",),
    "ui": (),
    "world": (
        "Character", "Collisions", "Contact", "Entity", "Group", "Hit", "Hits", "Light", "Tile",
        "Timer", "Wall", "World", "on_collision", "on_separation",
    ),
    "world.copies": ("Copies",),
    "_ext.geometry.bearings": ("angles_of", "directions_of"),
    "world.map_objects": ("Prop",),
    "world.subsystems.tweens": ("Tween",),
}  # fmt: skip

moved.install()

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name in _HOMES or f"glengine.{name}" in moved.MODULES:
            return import_quickly(f"glengine.{name}")
        for home, names in _HOMES.items():
            if name in names:
                globals()[name] = getattr(import_quickly(f"glengine.{home}"), name)
                return globals()[name]
        raise AttributeError(f"module 'glengine' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return list(__all__)
