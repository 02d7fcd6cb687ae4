"""What is behind a World: the parts that all its subsystems share, and the subsystems."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from glengine._ext.collision.spatial_index import SpatialIndex
from glengine._ext.core.rng import Random
from glengine._ext.ecs.environment import Environment
from glengine._ext.ecs.store import Store
from glengine._ext.events.timers import TimerQueue
from glengine._ext.world.clock import Clock
from glengine.events.bus import Bus
from glengine.maps.layers import Layer
from glengine.world.clock import check_tick_rate

if TYPE_CHECKING:
    from glengine.world.place import Place

S = TypeVar("S")


class SceneLink(Protocol):
    """What a world needs of the scene that it is in."""

    @property
    def scene(self) -> Any: ...

    @property
    def declared(self) -> frozenset[str]:
        """The names that the scene's class annotates."""

    @property
    def layers(self) -> dict[str, Layer]: ...

    @property
    def folders(self) -> tuple[Path, ...]:
        """Where the scene's files are."""

    @property
    def first_layer_names(self) -> tuple[str, ...]:
        """Of those that `start` added, apart from its map's."""

    def is_first_layer(self, layer: Layer) -> bool:
        """Whether `start` added it."""

    def layer_class(self, name: str) -> type[Layer]:
        """One of the engine's."""

    def anchors(self) -> dict[str, Any]:
        """The engine's objects around the world, by names that mean the same in any process."""

    def own_attributes(self) -> dict[str, Any]:
        """Those that the game has set on the scene."""

    @property
    def copy_defaults(self) -> Callable[[], None]:
        """Gives the scene its own copy of each mutable default that it has no value for."""

    @property
    def stand_in(self) -> Callable[[Any, Callable[[Layer], Layer], Callable[[Any], Any]], Any]:
        """Makes a scene for a fork, given that and the ways to a layer's and an entity's twin."""

    def save_view(self) -> tuple[Any, ...]:
        """Cameras and the like. Only its first two items go into a snapshot's bytes."""

    def validate_view(self, stored: Any) -> tuple[Any, ...]:
        """A whole view, from those two."""

    def restore_view(self, view: tuple[Any, ...]) -> None: ...


class Simulation:
    def __init__(self, world: Any, seed: int, tick_rate: float) -> None:
        self.clock = Clock(check_tick_rate(tick_rate))
        self.store = Store(world)
        self.environment = Environment(1 / self.clock.tick_rate)
        self.spatial_index = SpatialIndex(self.store)
        self.timers = TimerQueue(self.store)
        self.random = Random(seed)
        self.store.guard(self.random)
        self.events = Bus()
        self.link: SceneLink | None = None
        self.place: Place | None = None  # the map that its scene is on
        self.subsystems: dict[str, Any] = {}  # by name
        self.after_tick: Callable[[], object] | None = None  # a restore that has to wait
        self.twin_of: Callable[[Any], Any] | None = None  # in a fork
        self.latest_snapshot: bytes | None = None  # keeps what it refers to alive

    def get(self, cls: type[S]) -> S:
        """Its subsystem of that class, which is made on first use."""
        name = cls.name  # type: ignore[attr-defined]
        subsystem: S | None = self.subsystems.get(name)
        if subsystem is None:
            subsystem = self.subsystems[name] = cls(self)  # type: ignore[call-arg]
        return subsystem
