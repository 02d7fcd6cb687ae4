"""A layer that darkens what is beneath it, apart from where lights shine."""

from collections.abc import Iterable
from typing import Any

from glengine._core.validation import Checked
from glengine.assets.color import Color, ColorLike, as_color
from glengine.ecs.entity import Entity, EntityType
from glengine.maps.layers import Layer, arguments_of
from glengine.world.collisions import Tile

Casters = tuple[type[Entity | Tile], ...]


def _casters(value: Iterable[type[Entity | Tile]] | None, name: str) -> Casters | None:
    if value is None:
        return None
    listed: tuple[Any, ...] = (value,) if isinstance(value, type) else tuple(value)
    for each in listed:
        if not (each is Tile or isinstance(each, EntityType)):
            raise TypeError(f"{name} must be entity classes or ge.Tile, not {each!r}")
    return listed


class LightLayer(Layer):
    """Multiplies what is beneath by `ambient`, plus the light of the `ge.Light` entities on it.

    Shadows fall from solid tiles and solid bodies, or else from the shapes of the classes in
    `casters`, among which ge.Tile can be. Other keywords are those of Layer.
    """

    ambient: Checked[ColorLike, Color] = Checked(as_color)
    casters: Checked[Iterable[type[Entity | Tile]] | None, Casters | None] = Checked(_casters)

    def __init__(
        self,
        name: str = "lights",
        *,
        ambient: ColorLike = (40, 44, 64),
        casters: Iterable[type[Entity | Tile]] | None = None,
        **options: Any,
    ) -> None:
        super().__init__(name, **options)
        self.ambient, self.casters = ambient, casters


@arguments_of.register
def _arguments(layer: LightLayer) -> dict[str, Any]:
    return {"casters": layer.casters}
