"""Which attributes, settings and layers belong to a world's state."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from glengine._ext.rect import Rect
from glengine._ext.vec2 import Vec2
from glengine.ai.pilot import Pilot
from glengine.ai.states import StateMachine
from glengine.maps.layers import Layer
from glengine.maps.tile_layer import TileLayer
from glengine.world.entity import Entity

if TYPE_CHECKING:
    from glengine.world.world import World

MINDS = (StateMachine, Pilot)  # these count even in an attribute that is not declared


class Stage(Protocol):
    """What a world needs of its scene."""

    _declared_fields: ClassVar[frozenset[str]]  # the names that its class declares
    _layers: dict[str, Layer]

    def _surroundings(self) -> dict[str, Any]:
        """The engine's objects around it, by names that mean the same in any process."""

    def _own_attributes(self) -> dict[str, Any]:
        """Those that the game has set."""

    def _view_state(self) -> tuple[Any, ...]:
        """What is restored but no part of a checksum, since each player may have their own."""

    def _check_view(self, view: Any) -> tuple[Any, ...]: ...

    def _set_view(self, view: tuple[Any, ...]) -> None: ...


def is_covered(owner: Any, name: str, value: object) -> bool:
    declared = (
        type(owner)._schema.attributes if isinstance(owner, Entity) else owner._declared_fields
    )
    return name in declared or type(value) in MINDS


def covered(owner: Any) -> dict[str, Any]:
    """The attributes of an entity or a scene that a snapshot covers, sorted by name."""
    values = vars(owner)
    if not isinstance(owner, Entity):  # a default, such as a list, may be changed in place
        values = {
            name: getattr(owner, name) for name in owner._declared_fields if hasattr(owner, name)
        }
        values = vars(owner) | values
    return {name: values[name] for name in sorted(values) if is_covered(owner, name, values[name])}


def set_covered(owner: Any, values: Mapping[str, Any], former: Mapping[str, Any]) -> None:
    """`former` is what the others were, for one that has come to hold a mind since."""
    attributes = vars(owner)
    for name, value in list(attributes.items()):
        if name not in values and is_covered(owner, name, value):
            if name in former:
                attributes[name] = former[name]
            else:
                del attributes[name]
    attributes.update(values)


class Settings(NamedTuple):
    tick_rate: float
    tick: int
    now: float
    tweened: float
    time_scale: float
    pace: tuple[int, float, float]
    substeps: int
    sleep: bool
    gravity: Vec2
    bounds: Rect | None

    @classmethod
    def of(cls, w: "World") -> "Settings":
        times = w._tick_rate, w._tick, w.time, w._timers.tweened, w._time_scale, w._pace
        return cls(*times, w._substeps, bool(w.sleep), w._gravity, w._bounds)

    def apply(self, w: "World") -> None:
        w._tick_rate, w._tick, w._timers.now, w._timers.tweened, w._time_scale, w._pace = self[:6]
        w._substeps, w.sleep, w.gravity, w.bounds = self[6:]


def layers_of(world: "World") -> dict[str, Layer]:
    """Its scene's and its own, by name. A name that is taken gets a mark."""
    found = dict(world._stage._layers) if world._stage is not None else {}
    for layer in world._tile_layers:
        name = layer.name
        while found.setdefault(name, layer) is not layer:
            name += "+"
    return found


def anchors_of(world: "World", layers: Mapping[str, Layer]) -> dict[str, Any]:
    anchors = {"world": world, "generator": world._random, "events": world._events}
    around = world._stage._surroundings() if world._stage is not None else {}
    return anchors | around | {f"layer {name}": layer for name, layer in layers.items()}


class LayerState(NamedTuple):
    looks: dict[str, Any]
    stops: tuple[frozenset[int], frozenset[int]] | None = None
    changes: NDArray[np.uint32] | None = None

    @classmethod
    def of(cls, layer: Layer) -> "LayerState":
        looks = {name: getattr(layer, name) for name in LOOKS}
        if not isinstance(layer, TileLayer):
            return cls(looks)
        return cls(looks, (layer._solid, layer._one_way), layer._changes())

    def apply(self, layer: Layer) -> None:
        vars(layer).update(self.looks)
        if isinstance(layer, TileLayer) and self.stops and self.changes is not None:
            layer._set_changes(self.changes)
            if self.stops[0] is not layer._solid or self.stops[1] is not layer._one_way:
                layer._solid, layer._one_way = self.stops
                layer._mark()


LOOKS = ("position", "size", "visible", "opacity", "parallax", "tint", "blend", "y_sort")
