"""The simulation, as a game sees it. Its state is in `subsystems/`, and its tick in ext/world/."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any, NoReturn, TypeVar

from glengine._core.validation import whole_number
from glengine._ext.core.rng import Random
from glengine._ext.ecs import field
from glengine._ext.ecs.store import MAX_ENTITIES
from glengine._ext.rect import Rect
from glengine._ext.vec2 import Vec2
from glengine._ext.world.native_world import NativeWorld
from glengine._ext.world.step import Stepper
from glengine.ecs.array_values import to_cells
from glengine.ecs.entity import Entity, check_entity_class, schema_of
from glengine.ecs.group import Group, Spawned
from glengine.errors import Error
from glengine.events.bus import Bus, dispatcher_of
from glengine.geometry.types import RectLike, VecLike
from glengine.maps.layers import is_local
from glengine.maps.tile_layer import TileLayer
from glengine.world.collisions import Collisions, Tile, Wall, check_pair
from glengine.world.scheduling import Scheduling
from glengine.world.simulation import Simulation
from glengine.world.subsystems.contacts import Contacts
from glengine.world.subsystems.layers import Layers, reading
from glengine.world.subsystems.physics import Physics
from glengine.world.subsystems.settings import Settings, check_substeps
from glengine.world.subsystems.tables import Tables

if TYPE_CHECKING:
    from glengine.ai.paths import FlowField, Path
    from glengine.physics import Joint
    from glengine.world.copies import Copies

E = TypeVar("E", bound=Entity)
T = TypeVar("T")
Other = TypeVar("Other", bound=Entity | Wall | Tile)


class World(Scheduling, NativeWorld):
    """Entities, and the fixed tick that moves them. It needs no window.

    The same seed and the same calls give the same bits. `gravity` is in px/s² and pulls dynamic
    bodies. `bounds`, (x, y, width, height), are walls for solid bodies. While one thread
    steps or draws a world, using it from another raises Error.
    """

    def __init__(
        self,
        *,
        gravity: VecLike = (0, 0),
        bounds: RectLike | None = None,
        seed: int = 0,
        tick_rate: float = 60,
        sleep: bool = True,
    ) -> None:
        self._simulation = simulation = Simulation(self, seed, tick_rate)
        self._store = store = simulation.store
        self._settings, self._tables = simulation.get(Settings), simulation.get(Tables)
        self._stepper = Stepper(
            simulation,
            self._settings,
            self._tables,
            simulation.get(Contacts),
            simulation.get(Physics),
        )
        NativeWorld.__init__(
            self,
            store,
            simulation.environment,
            simulation.spatial_index,
            self._tables,
            self._stepper,
        )
        self._groups: dict[type[Entity], Group[Any]] = {}
        dispatcher_of(simulation.events).top_world = self
        self.sleep = sleep
        self.gravity = gravity
        self.bounds = bounds

    @property
    def gravity(self) -> Vec2:
        """The acceleration of dynamic bodies, in px/s². It can be assigned."""
        return self._settings.gravity

    @gravity.setter
    def gravity(self, value: VecLike) -> None:
        self._store.check_thread()
        self._settings.set_gravity(value)

    @property
    def bounds(self) -> Rect | None:
        """The walls around the world, or None. It can be assigned."""
        return self._settings.bounds

    @bounds.setter
    def bounds(self, value: RectLike | None) -> None:
        self._store.check_thread()
        self._settings.set_bounds(value)

    @property
    def sleep(self) -> bool:
        """Whether bodies at rest fall asleep, and then cost nearly nothing. It can be assigned."""
        return self._settings.sleep

    @sleep.setter
    def sleep(self, value: bool) -> None:
        self._store.check_thread()
        self._settings.sleep = value

    @property
    def substeps(self) -> int:
        """The parts that the solver splits a tick into. More make stacks and joints stiffer."""
        return self._simulation.clock.substeps

    @substeps.setter
    def substeps(self, value: int) -> None:
        self._store.check_thread()
        self._simulation.clock.substeps = check_substeps(value)

    @property
    def exact_joints(self) -> bool:
        """Whether joints that come apart are solved all at once, which is stiffer and slower."""
        return self._settings.exact_joints

    @exact_joints.setter
    def exact_joints(self, value: bool) -> None:
        self._store.check_thread()
        self._settings.set_exact_joints(value)

    @property
    def joints(self) -> "list[Joint]":
        """The joints that are alive, oldest first."""
        solver = self._simulation.get(Physics).solver
        return [] if solver is None else solver.joints.living()

    @property
    def random(self) -> Random:
        """The world's generator. A game that gets all its random numbers here can be repeated."""
        return self._simulation.random

    @property
    def events(self) -> Bus:
        """Its event bus. The worlds of an app share one."""
        return self._simulation.events

    def spawn_many(self, cls: type[E], count: int, /, **values: Any) -> Sequence[E]:
        """Make `count` entities. Each field takes one value for all, or an array or list of them.

        An attribute that is not a field gets the same value on all. A bad value adds nothing.
        """
        table, schema = self._tables.table_for(cls), schema_of(cls)
        count = whole_number(count, "count", 0, MAX_ENTITIES)
        ordinary, fields = schema.split(values), schema.fields
        cells = {
            name: to_cells(fields[name], self._store, value, count)
            for name, value in values.items()
        }
        if count:
            field.spawn_many(self._store, table, count, cells)
            if cls not in self._tables.by_class:
                self._tables.adopt(cls)
        spawned: Spawned[E] = Spawned(self._store, cls, self._store.ids(table, count))
        if ordinary:
            for entity in spawned:
                vars(entity).update(ordinary)
        if cls.on_spawn is not Entity.on_spawn:
            for entity in spawned:
                entity.on_spawn()
        return spawned

    def all(self, cls: type[E]) -> Group[E]:
        """The live group of a class and its subclasses. `all(Entity)` is everything."""
        try:
            return self._groups[cls]
        except (KeyError, TypeError):
            pass
        check_entity_class(cls)
        return self._groups.setdefault(cls, Group(self._store, cls))

    def collisions(self, first: type[E], second: type[Other]) -> Collisions[E, Other]:
        """The pairs that touch now. `second` may also be Wall or Tile.

        Two entities are one pair, even if both are of both classes. Raises Error past
        16,777,216 pairs.
        """
        check_pair(first, second)
        with reading(self._simulation) as layers:
            found = self._simulation.get(Contacts).find_pairs(first, second)
            return Collisions(self._store, found.take(), second, layers)

    def listen(self, handlers: object) -> None:
        """Call a function marked `@on_collision` or `@on_separation` from now on.

        Given an object, it takes its marked methods. A scene does this for its own.
        """
        self._store.check_thread()
        if not self._simulation.get(Contacts).add_handlers(handlers):
            raise ValueError(f"{handlers!r} has nothing marked with @ge.on_collision")

    def add_tiles(self, layer: TileLayer) -> None:
        """Collide with a layer's solid tiles. A scene does this for its own layers."""
        if not isinstance(layer, TileLayer):
            raise TypeError(f"expected a ge.TileLayer, not {layer!r}")
        if is_local(layer):
            raise ValueError(f"{layer!r} is local, so the world cannot collide with it")
        self._store.check_thread()
        layers = self._simulation.get(Layers)
        if layer not in layers.colliding:
            layers.set_colliding((*layers.colliding, layer))

    def remove_tiles(self, layer: TileLayer) -> None:
        """Undo `add_tiles`."""
        self._store.check_thread()
        layers = self._simulation.get(Layers)
        layers.set_colliding(tuple(other for other in layers.colliding if other is not layer))

    def steer(
        self,
        who: Entity | type[Entity] | Iterable[Entity],
        *,
        speed: float,
        acceleration: float | None = None,
        seek: Entity | VecLike | None = None,
        arrive: Entity | VecLike | None = None,
        flee: Entity | VecLike | None = None,
        flee_within: float | None = None,
        follow: "Path | FlowField | None" = None,
        separation: float = 0,
        avoid: bool | float = False,
    ) -> None:
        """Set the velocity of an entity, a class, a group or a list, in every tick from now on.

        The wishes add up: `seek` heads for a point or an entity, `arrive` also stops there,
        `flee` runs from one while it is `flee_within`, `follow` takes a path or a flow field,
        and `separation` keeps that far from others that have one. With `avoid`, which is True or
        a radius, it goes round others that avoid too, and makes way for them. `speed` is the top
        speed, and `acceleration` how fast velocity may change. It replaces the last order to
        `who`, and an entity's own order outranks its class's. `ge.events.Arrived` is sent for
        each one that gets to the end of `arrive` or `follow`.
        """
        from glengine.world.subsystems.steering import Orders

        self._store.check_thread()
        if (separation or avoid) and getattr(self._simulation.subsystems.get("copies"), "state", 0):
            raise ValueError("`separation` and `avoid` would let the copies of a game meet")
        wishes = (seek, arrive, flee), flee_within, follow, separation, avoid
        self._simulation.get(Orders).add(who, speed, acceleration, *wishes)

    def stop_steering(self, who: Entity | type[Entity] | Iterable[Entity]) -> None:
        """Withdraw the order that `steer` gave to `who`. The velocity stays as it is."""
        self._store.check_thread()
        if (orders := self._simulation.subsystems.get("steering")) is not None:
            orders.cancel(who)

    def replicate(
        self,
        count: int,
        *,
        shared: type[Entity] | Iterable[type[Entity]] = (),
        spawns: type[Entity] | Iterable[type[Entity]] = (),
        seed: int | Sequence[int] = 0,
    ) -> "Copies":
        """Replace its entities and joints with `count` independent copies of them all.

        Entities of the `shared` classes stay as they are, and every copy meets them. `spawns` are
        the other classes that `Copies.spawn` will make. Copy i gets `seed + i`, or `seed[i]`.
        """
        from glengine.world.replication import replicate

        self._store.check_thread()
        return replicate(self._simulation, count, shared, spawns, seed)

    def fork(self, *, reuse: "World | None" = None) -> "World":
        """An independent world with the same state and the same future, for looking ahead.

        It has its own tiles and collision handlers. Those of a scene act on a stand-in for it,
        whose app does nothing. Made inside a tick, it leaves out the rest of that tick.
        `reuse` is an earlier fork that you have finished with. Overwriting that is faster.
        """
        forking, own = _forking(), self._simulation
        if reuse is not None:
            if not isinstance(reuse, World) or reuse is self or reuse._simulation.twin_of is None:
                raise ValueError(f"reuse must be another world that is a fork, not {reuse!r:.60}")
            reuse._store.check_thread()
            if reuse._simulation.clock.is_stepping:
                raise Error("a fork cannot be reused from inside its own tick")
        if reuse is None or not forking.can_reuse(own, reuse._simulation):
            World.__init__(reuse := World.__new__(type(self)))
        reuse._simulation.twin_of = forking.fork(own, reuse._simulation).of
        return reuse

    def twin(self, original: T) -> T:
        """In a fork: what stands for its original's entity, group, joint, layer, scene or object.

        Raises ValueError for one that the original did not have when it was forked.
        """
        if (twin_of := self._simulation.twin_of) is None:
            raise ValueError("this world is no fork: call twin on what world.fork() returned")
        self._store.check_thread()
        twin: T = twin_of(original)
        return twin

    def snapshot(self) -> bytes:
        """All that decides the future, as bytes that any process on any CPU can restore.

        docs/snapshots.md says what that is. Taken inside a tick, it leaves out the rest of it.
        """
        from glengine.world.snapshots.snapshot import take

        return take(self._simulation)

    def restore(self, data: bytes, *, trusted: bool | None = None) -> None:
        """Go back, or forward, to a snapshot. Inside a tick, that waits for the tick to finish.

        Handles to what is in the snapshot work again, and all others are as if destroyed. No
        `on_spawn` or `on_destroy` is called. Raises SnapshotError, and changes nothing, if the
        data is broken or does not fit this game.

        Unless it is `trusted`, it can call only what the game itself passes to the engine. By
        default it is trusted if it has not come through `ge.net`.
        """
        from glengine.world.snapshots.snapshot import restore

        restore(self._simulation, data, trusted)

    def checksum(self) -> int:
        """A 64-bit digest of what a snapshot holds, apart from the view."""
        from glengine.world.snapshots.checksum import checksum

        return checksum(self._simulation)

    def __reduce__(self) -> NoReturn:
        """For `copy` and `pickle`, which would give two worlds one set of entities."""
        raise TypeError(
            "a world cannot be copied or pickled: call world.fork(), or make another and call "
            "other.restore(world.snapshot())"
        )


@cache
def _forking() -> Any:
    from glengine.world.forks import fork

    return fork


def simulation_of(world: World) -> Simulation:
    return world._simulation


def run_tick(world: World, update: Callable[[float], object]) -> None:
    """One tick that begins with a scene's `update`."""
    world._stepper.run(1, update)
