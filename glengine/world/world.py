"""The simulation."""

import math
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

from glengine._core.validation import whole_number
from glengine._ext.collision.overlaps import Overlaps
from glengine._ext.collision.pairs import PairList
from glengine._ext.core.profiler import enter
from glengine._ext.core.rng import Random
from glengine._ext.ecs import animator, field, hierarchy, motion
from glengine._ext.ecs.environment import Environment
from glengine._ext.ecs.store import MAX_ENTITIES, Store, update_all
from glengine._ext.ecs.table import Table
from glengine._ext.rect import Rect, as_rect
from glengine._ext.vec2 import Vec2, finite_vector
from glengine.errors import Error
from glengine.events.bus import Bus
from glengine.geometry.types import RectLike, VecLike
from glengine.maps.tile_layer import TileLayer
from glengine.world.array_values import to_cells
from glengine.world.character import Character
from glengine.world.clock import Clock
from glengine.world.collision_handlers import Listener, call_listeners, find_listeners
from glengine.world.collisions import Collisions, Tile, Wall, check_pair
from glengine.world.entity import Entity, check_entity_class
from glengine.world.group import Group, Spawned
from glengine.world.queries import Queries

if TYPE_CHECKING:
    from glengine._ext.physics.characters import Characters
    from glengine._ext.physics.solver import Solver
    from glengine.ai.paths import FlowField, Path
    from glengine.physics import Joint
    from glengine.world.snapshots.state import Stage
    from glengine.world.steering import Orders

E = TypeVar("E", bound=Entity)
Other = TypeVar("Other", bound=Entity | Wall | Tile)

SUBSTEP_RATE = 240  # a second, at least, by default


class World(Clock, Queries):
    """Entities, and the fixed tick that moves them. It needs no window.

    The same seed and the same calls give the same bits. `gravity` is in px/s² and pulls dynamic
    bodies. `bounds`, (x, y, width, height), are walls for solid bodies. With `sleep`, which
    can be assigned, bodies at rest cost nearly nothing. While one thread steps or draws a world,
    using it from another raises Error.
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
        super().__init__(tick_rate)
        self._events = Bus()
        self._events._top = self
        self._random = Random(seed)
        self._store = Store(self)
        self._environment = Environment(1 / self._tick_rate)
        self._overlaps = Overlaps(self._store, self._environment)
        self._struck = PairList()
        self._solver: Solver | None = None
        self._characters: Characters | None = None
        self._tables: dict[type[Entity], Table] = {}
        self._groups: dict[type[Entity], Group[Any]] = {}
        self._updated: tuple[Table, ...] = ()
        self._listeners: tuple[Listener, ...] = ()
        self._tile_layers: tuple[TileLayer, ...] = ()
        self._orders: Orders | None = None
        self._stage: Stage | None = None  # its scene
        self._latest: bytes | None = None  # snapshot, which keeps what it refers to alive
        self._restoring: bytes | None = None
        self._stepping = False
        self._substeps = math.ceil(SUBSTEP_RATE / self._tick_rate)
        self.sleep = sleep
        self.gravity = gravity
        self.bounds = bounds

    @property
    def gravity(self) -> Vec2:
        return self._gravity

    @gravity.setter
    def gravity(self, value: VecLike) -> None:
        self._gravity = finite_vector(value, "gravity")
        self._environment.set_gravity(*self._gravity)

    @property
    def bounds(self) -> Rect | None:
        return self._bounds

    @bounds.setter
    def bounds(self, value: RectLike | None) -> None:
        bounds = None if value is None else as_rect(value, "bounds")
        if bounds is not None and min(bounds.size) < 1e-6:
            raise ValueError(f"bounds must have a width and a height, not be {value!r}")
        self._bounds = bounds
        self._environment.set_bounds(bounds)

    @property
    def substeps(self) -> int:
        """The parts that the solver splits a tick into. More make stacks and joints stiffer."""
        return self._substeps

    @substeps.setter
    def substeps(self, value: int) -> None:
        self._substeps = whole_number(value, "substeps", 1, 1000)

    @property
    def joints(self) -> "list[Joint]":
        """The joints that are alive, oldest first."""
        return [] if self._solver is None else self._solver.joints.living()

    @property
    def random(self) -> Random:
        """The world's generator. A game that takes all its chance from here can be repeated."""
        return self._random

    @property
    def events(self) -> Bus:
        """Its event bus. The worlds of an app share one."""
        return self._events

    def spawn(self, cls: type[E], /, **values: Any) -> E:
        """Make an entity. Keywords override the class's attributes; a bad one adds nothing."""
        table = self._table_for(cls)
        schema = cls._schema
        ordinary = None if values.keys() <= schema.fields.keys() else schema.split(values)
        entity: E = field.spawn(self._store, table, schema.fields, values)
        if cls not in self._tables:
            self._adopt(table)
        if ordinary:
            vars(entity).update(ordinary)
        entity.on_spawn()
        return entity

    def spawn_many(self, cls: type[E], count: int, /, **values: Any) -> Sequence[E]:
        """Make `count` entities. Each field takes one value for all, or an array or list of them.

        An attribute that is not a field gets the same value on all. A bad value adds nothing.
        """
        table = self._table_for(cls)
        count = whole_number(count, "count", 0, MAX_ENTITIES)
        ordinary = cls._schema.split(values)
        fields = cls._schema.fields
        cells = {
            name: to_cells(fields[name], self._store, value, count)
            for name, value in values.items()
        }
        if count:
            field.spawn_many(self._store, table, count, cells)
            if cls not in self._tables:
                self._adopt(table)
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
        check_entity_class(cls)
        if cls not in self._groups:
            self._groups[cls] = Group(self._store, cls)
        return self._groups[cls]

    def collisions(self, first: type[E], second: type[Other]) -> Collisions[E, Other]:
        """The pairs that touch now. `second` may also be Wall or Tile.

        Two entities are one pair, even if both are of both classes. Raises Error past
        16,777,216 pairs.
        """
        check_pair(first, second)
        with self._looking() as layers:
            self._search(first, second, sweep=False)
            return Collisions(self._store, self._overlaps.found.take(), second, layers)

    def listen(self, handlers: object) -> None:
        """Call a function marked `@on_collision` or `@on_separation` from now on.

        Given an object, it takes its marked methods. A scene does this for its own.
        """
        listeners = find_listeners(handlers)
        if not listeners:
            raise ValueError(f"{handlers!r} has nothing marked with @ge.on_collision")
        self._listeners += listeners

    def add_tiles(self, layer: TileLayer) -> None:
        """Collide with a layer's solid tiles. A scene does this for its own layers."""
        if not isinstance(layer, TileLayer):
            raise TypeError(f"expected a ge.TileLayer, not {layer!r}")
        if layer not in self._tile_layers:
            self._tile_layers += (layer,)

    def remove_tiles(self, layer: TileLayer) -> None:
        """Undo `add_tiles`."""
        self._tile_layers = tuple(other for other in self._tile_layers if other is not layer)
        self._environment.grids = ()

    def steer(
        self,
        who: Entity | type[Entity],
        *,
        speed: float,
        acceleration: float | None = None,
        seek: Entity | VecLike | None = None,
        arrive: Entity | VecLike | None = None,
        flee: Entity | VecLike | None = None,
        flee_within: float | None = None,
        follow: "Path | FlowField | None" = None,
        separation: float = 0,
    ) -> None:
        """Set the velocity of an entity, or of all of a class, in every tick from now on.

        The wishes add up: `seek` heads for a point or an entity, `arrive` also stops there,
        `flee` runs from one while it is `flee_within`, `follow` takes a path or a flow field,
        and `separation` keeps that far from others that have one. `speed` is the top speed, and
        `acceleration` how fast velocity may change. It replaces the last order to `who`, and an
        entity's own order outranks its class's.
        """
        targets = (seek, arrive, flee)
        self._get_orders().give(who, speed, acceleration, targets, flee_within, follow, separation)

    def stop_steering(self, who: Entity | type[Entity]) -> None:
        """Withdraw the order that `steer` gave to `who`. The velocity stays as it is."""
        if self._orders is not None:
            self._orders.cancel(who)

    def step(self, ticks: int = 1) -> None:
        """Run that many ticks.

        docs/entities.md gives the order within one. If numpy wrote a NaN or another value out of
        range into a column, it raises ValueError before anything moves.
        """
        self._run(whole_number(ticks, "ticks"), None)

    def snapshot(self) -> bytes:
        """All that decides the future, as bytes that any process on any CPU can restore.

        docs/snapshots.md says what that is. Taken inside a tick, it leaves out the rest of it.
        """
        from glengine.world import snapshots

        return snapshots.take(self)

    def restore(self, data: bytes) -> None:
        """Go back, or forward, to a snapshot. Inside a tick, that waits for the tick to finish.

        Handles to what is in the snapshot work again, and all others are as if destroyed. No
        `on_spawn` or `on_destroy` is called. Raises SnapshotError, and changes nothing, if the
        data is broken or does not fit this game.
        """
        from glengine.world import snapshots

        snapshots.restore(self, data)

    def checksum(self) -> int:
        """A 64-bit digest of what a snapshot holds, apart from the view."""
        from glengine.world import snapshots

        return snapshots.checksum(self)

    def _table_for(self, cls: type[Entity]) -> Table:
        check_entity_class(cls)
        table = self._tables.get(cls)
        return self._new_table(cls) if table is None else table

    def _new_table(self, cls: type[Entity]) -> Table:
        on_destroy = None if cls.on_destroy is Entity.on_destroy else cls.on_destroy
        return field.new_table(self._store, cls, cls._schema.columns, on_destroy)

    def _adopt(self, table: Table) -> None:
        # Only after a spawn has worked, so that a refused one leaves no trace.
        self._events._add_marked(table.entity_class, self, shared=True)
        self._index_tables()

    def _index_tables(self) -> None:
        self._tables = tables = {table.entity_class: table for table in self._store.tables}
        self._updated = tuple(tables[cls] for cls in tables if cls.update is not Entity.update)
        if self._characters is None and any(issubclass(cls, Character) for cls in tables):
            from glengine._ext.physics import characters

            self._characters = characters.Characters(self._store, self._environment)

    def _members(self, cls: type[Entity]) -> list[Entity]:
        """Without its subclasses'."""
        return self._store.members(self._tables[cls])

    def _place_tiles(self) -> tuple[TileLayer, ...]:
        if not self._tile_layers:
            return ()
        layers = tuple(layer for layer in self._tile_layers if layer.solid or layer.one_way)
        for layer in layers:
            layer._grid.move_to(*layer.position)
        self._environment.grids = tuple(layer._grid for layer in layers)
        return layers

    def _search(self, first: type[Entity], second: type[Any], *, sweep: bool) -> None:
        if second is Wall or second is Tile:
            self._overlaps.scenery(self.all(first)._tables, second is Tile, sweep)
        else:
            self._overlaps.entities(self.all(first)._tables, self.all(second)._tables, sweep)

    def _get_solver(self) -> "Solver":
        # Made on first use, so that a game with no bodies does not even load it.
        if self._solver is None:
            from glengine._ext.physics import solver

            self._solver = solver.Solver(self._store, self._environment)
        return self._solver

    def _get_orders(self) -> "Orders":
        if self._orders is None:
            from glengine.world import steering

            self._orders = steering.Orders(self)
        return self._orders

    def _run(self, ticks: int, first: Callable[[float], object] | None) -> None:
        held = self._store.hold()
        if self._stepping:
            raise Error("a world cannot be stepped from inside its own tick")
        try:
            for _ in range(ticks):
                self._stepping = True
                self._run_tick(first)
                self._stepping = False
                if self._restoring is not None:
                    self.restore(self._restoring)
        finally:
            self._stepping, self._restoring = False, None
            self._store.release(held)

    def _run_tick(self, first: Callable[[float], object] | None) -> None:
        end, scale = self._end_of_tick(), self._time_scale
        store, dt = self._store, scale / self._tick_rate
        if first is not None:
            enter("update", type(self._stage))
            first(dt)
        enter("motion")
        field.check_columns(store)
        if self._updated:
            for cls, members in [(t.entity_class, store.members(t)) for t in self._updated]:
                enter("update", cls)
                update_all(members, cls.update, dt)
            enter("motion")
            field.check_columns(store)
        self._timers.tweened = end
        if self._tweens is not None:
            enter("timers and tweens")
            self._tweens.run(end)
        if dt:
            self._move(dt, math.ceil(self._substeps * scale))
        self._tick, self._timers.now = self._tick + 1, end
        if self._timers.heap:
            enter("timers and tweens")
            self._timers.run()
        enter("motion")
        self._follow_parents()

    def _follow_parents(self) -> None:
        for identity in hierarchy.follow(self._store):
            self._store.destroy(identity)

    def _move(self, dt: float, substeps: int) -> None:
        store, layers = self._store, self._place_tiles()
        self._environment.set_dt(dt, 1 / (self._tick_rate * self._substeps))
        if self._orders is not None:
            enter("AI")
            self._orders.apply(dt)
        enter("motion")
        store.forget_figures()
        self._struck.clear()
        struck = self._struck if self._listeners else None
        if self._solver is not None or store.may_have_bodies():
            self._get_solver().solve(substeps, self.sleep, struck)
        motion.move(store, self._environment)
        if self._characters is not None:
            self._characters.move(self.all(Character)._tables, struck)
        self._follow_parents()
        for identity in animator.animate(store, dt):
            if (entity := store.entity(identity)) is not None:
                entity.on_animation_end()
        if self._listeners:
            enter("collision handlers")
            call_listeners(self, layers)
            enter("motion")
        for identity in motion.age(store, self._environment):
            store.destroy(identity)
