"""The things that are placed freely on a map."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from glengine._ext.vec2 import Vec2
from glengine.assets.animation import Animation
from glengine.assets.color import Color
from glengine.assets.image import Image
from glengine.geometry.shapes import Shape
from glengine.maps.layers import Layer


class Reference(str):
    """The id of another object, as a property's value."""

    __slots__ = ()


class TextStyle(NamedTuple):
    """How a text object is drawn. `align` is its place in its box, from (0, 0) to (1, 1)."""

    size: float
    color: Color
    wraps: bool
    align: tuple[float, float]


@dataclass(frozen=True, eq=False)
class MapObject:
    """An object of Tiled's or an entity of LDtk's, placed as an entity would be.

    `kind` is its class, and `position` its centre in the world. `shape` is relative to that, before
    rotation by `angle`; a point has none. `image` is stretched to `size`, and an animated tile
    also has an `animation`. `points` are those of a polygon or a line, in the world. `pivot` is
    LDtk's, in parts of `size` from the top left.
    """

    id: str
    name: str
    kind: str
    position: Vec2
    size: Vec2
    angle: float = 0.0
    shape: Shape | None = None
    image: Image | None = None
    animation: Animation | None = None
    flip_x: bool = False
    flip_y: bool = False
    visible: bool = True
    opacity: float = 1.0
    points: tuple[Vec2, ...] = ()
    text: str | None = None
    properties: Mapping[str, Any] = field(default_factory=dict)
    source: str = field(default="", repr=False)  # its file and its place there
    _text_style: TextStyle | None = field(default=None, repr=False)
    pivot: Vec2 | None = field(default=None, kw_only=True)


class ObjectLayer(Layer):
    """A layer with a map's `objects`, lowest first. Their entities are drawn on it."""

    def __init__(self, name: str, objects: Iterable[MapObject] = (), **options: Any) -> None:
        super().__init__(name, **options)
        self.objects = tuple(objects)
        self._texts = [
            (each, each._text_style) for each in self.objects if each._text_style and each.visible
        ]


def texts_of(layer: ObjectLayer) -> list[tuple[MapObject, TextStyle]]:
    """Its visible text objects."""
    return layer._texts
