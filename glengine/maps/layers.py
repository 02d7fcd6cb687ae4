"""Layers: what is drawn over what."""

from collections.abc import Mapping
from functools import singledispatch
from pathlib import Path
from typing import Any, NamedTuple

from glengine._core.validation import Checked
from glengine._ext.vec2 import Vec2, finite_factors, finite_vector
from glengine.assets.color import Color, ColorLike, as_color, as_opacity
from glengine.assets.shader import Shader, check_shader
from glengine.errors import suggestion
from glengine.geometry.types import VecLike

BLENDS = (
    "normal", "add", "multiply", "screen", "overlay", "darken", "lighten", "color-dodge",
    "color-burn", "hard-light", "soft-light", "difference", "exclusion",
)  # fmt: skip


def _blend(value: str, name: str) -> str:
    if value not in BLENDS:
        hint = suggestion(value, BLENDS) or f": use one of {', '.join(BLENDS)}"
        raise ValueError(f"{name} cannot be {value!r:.40}{hint}")
    return value


def _size(value: VecLike | None, name: str) -> Vec2 | None:
    size = None if value is None else finite_vector(value, name)
    if size is not None and min(size) < 0:
        raise ValueError(f"{name} must not be negative, not {value!r}")
    return size


class Origin(NamedTuple):
    """A layer of a map's file, as that has it."""

    file: Path
    level: str | None
    name: str
    attributes: dict[str, Any]
    blocking: tuple[frozenset[int], frozenset[int]] | None


class Layer:
    """A drawing layer of a scene. It shows the entities whose `layer` is its name.

    `position` shifts what is drawn on it, and `size` clips that to a rectangle from there.
    `parallax` is how much it follows the camera: 1 is the world, 0.5 a far background, and 0 is
    fixed to the screen, without zoom. `tint` multiplies its colours, and `blend` says how it is
    mixed with what is beneath. With `y_sort`, its entities are drawn in the order of their bottom
    edges. A `shader` post-processes the layer. All but the name can be changed at any time.

    A `local` layer is this machine's own. Snapshots, rollbacks and checksums leave it alone, and
    its tiles never collide.
    """

    position: Checked[VecLike, Vec2] = Checked(finite_vector)
    size: Checked[VecLike | None, Vec2 | None] = Checked(_size)
    opacity: Checked[float, float] = Checked(as_opacity)
    parallax: Checked[VecLike | float, Vec2] = Checked(finite_factors)
    tint: Checked[ColorLike, Color] = Checked(as_color)
    blend: Checked[str, str] = Checked(_blend)
    shader: "Checked[Shader | None, Shader | None]" = Checked(check_shader)
    y_sort: Checked[bool, bool] = Checked(lambda value, _: bool(value))
    _origin: Origin | None = None
    _is_local = False

    def __init__(
        self,
        name: str,
        *,
        position: VecLike = (0, 0),
        size: VecLike | None = None,
        visible: bool = True,
        opacity: float = 1.0,
        parallax: VecLike | float = 1.0,
        tint: ColorLike = (255, 255, 255),
        blend: str = "normal",
        y_sort: bool = False,
        shader: Shader | None = None,
        properties: Mapping[str, Any] | None = None,
        local: bool = False,
    ) -> None:
        if not isinstance(name, str):
            raise TypeError(f"a layer's name must be a string, not {name!r}")
        self._name, self._is_local = name, bool(local)
        self.position = position
        self.size = size
        self.visible = visible
        self.opacity = opacity
        self.parallax = parallax
        self.tint, self.blend, self.properties = tint, blend, dict(properties or {})
        self.y_sort, self.shader = y_sort, shader
        self._parallax_origin: Vec2 | None = None  # where the camera sees no parallax shift
        self._file_offset = Vec2()  # as a map's file gave it

    @property
    def name(self) -> str:
        return self._name

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self._name!r}>"


@singledispatch
def arguments_of(layer: Layer) -> dict[str, Any]:
    """What its class needs to make it again, apart from its name, its settings and its cells."""
    return {}


@singledispatch
def clone_layer(layer: Layer) -> Any:
    """One for a fork, which can be changed while the original stays as it is."""
    twin = object.__new__(type(layer))
    vars(twin).update(vars(layer), properties=dict(layer.properties))
    return twin


def is_local(layer: Layer) -> bool:
    return layer._is_local


def origin_of(layer: Layer) -> Origin | None:
    return layer._origin


def set_origin(layer: Layer, origin: Origin) -> None:
    layer._origin = origin


def rename(layer: Layer, name: str) -> None:
    """Only for a layer that is not yet in a scene or a map, since those list it by name."""
    layer._name = name


def add_uniquely(layers: dict[str, Layer], layer: Layer) -> None:
    """Number it if its name is taken, since editors let layers share a name."""
    written, copies = layer.name, 1
    while layer.name in layers:
        copies += 1
        rename(layer, f"{written} {copies}")
    layers[layer.name] = layer


def place_in_map(layer: Layer, parallax_origin: Vec2, file_offset: Vec2) -> None:
    layer._parallax_origin, layer._file_offset = parallax_origin, file_offset


def file_offset_of(layer: Layer) -> Vec2:
    return layer._file_offset


def view_center(layer: Layer, camera: Vec2, screen: tuple[float, float]) -> tuple[Vec2, bool]:
    """The point of a layer in the middle of the view, and whether it is fixed to the screen."""
    origin = Vec2(*screen) / 2 if layer._parallax_origin is None else layer._parallax_origin
    (x, y), parallax = camera - origin, layer.parallax
    center = origin + Vec2(x * parallax.x, y * parallax.y) - layer.position
    return center, not parallax and layer._parallax_origin is None
