"""The simulation."""

import zlib
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar, cast

import numpy as np

from glengine._ext import checksum, field, motion
from glengine._ext.arena import Arena
from glengine._ext.overlaps import Overlaps, Watch
from glengine._ext.rect import Rect, as_rect
from glengine._ext.rng import Random
from glengine._ext.solver import Solver
from glengine._ext.store import MAX_ENTITIES, Store, update_all
from glengine._ext.table import Table
from glengine._ext.vec2 import Vec2, finite_number, finite_vector
from glengine.checked import whole_number
from glengine.errors import Error
from glengine.geometry.types import RectLike, VecLike
from glengine.maps.layers import TileLayer
from glengine.world.cells import to_cells
from glengine.world.codecs import digest_name
from glengine.world.collisions import Collisions, Tile, Wall, check_pair
from glengine.world.entity import Entity, check_entity_class
from glengine.world.group import Group, Spawned

if TYPE_CHECKING:
    from glengine.ai.paths import FlowField, Path
    from glengine.world.steering import Orders

E = TypeVar("E", bound=Entity)
Other = TypeVar("Other", bound=Entity | Wall | Tile)


class Listener(NamedTuple):
    first: type[Entity]
    second: type[Any]
    handler: Callable[..., object]
    watch: Watch


def check_tick_rate(tick_rate: float) -> float:
    if not 1 <= finite_number(tick_rate, "tick_rate") <= 10_000:
        raise ValueError(f"tick_rate must be from 1 to 10,000 a second, not {tick_rate!r}")
    return float(tick_rate)


class World:
    """Entities, and the fixed tick that moves them. It needs no window.

    The same seed and the same calls give the same bits. `gravity` is in px/s² and pulls dynamic
    bodies. `bounds`, (x, y, width, height), are walls for solid bodies. While one thread steps
    or draws a world, using it from another raises Error.
    """

    def __init__(
        self,
        *,
        gravity: VecLike = (0, 0),
        bounds: RectLike | None = None,
        seed: int = 0,
        tick_rate: float = 60,
    ) -> None:
        self._tick_rate = check_tick_rate(tick_rate)
        self._dt = 1 / self._tick_rate
        self._tick = 0
        self._random = Random(seed)
        self._store = Store(self)
        self._arena = Arena(self._dt)
        self._overlaps = Overlaps(self._store, self._arena)
        self._solver = Solver(self._store, self._arena)
        self._tables: dict[type[Entity], Table] = {}
        self._groups: dict[type[Entity], Group[Any]] = {}
        self._updated: tuple[Table, ...] = ()
        self._listeners: tuple[Listener, ...] = ()
        self._tile_layers: tuple[TileLayer, ...] = ()
        self._orders: Orders | None = None
        self._stepping = False
        self.gravity = gravity
        self.bounds = bounds

    @property
    def gravity(self) -> Vec2:
        return self._gravity

    @gravity.setter
    def gravity(self, value: VecLike) -> None:
        self._gravity = finite_vector(value, "gravity")
        self._arena.set_gravity(*self._gravity)

    @property
    def bounds(self) -> Rect | None:
        return self._bounds

    @bounds.setter
    def bounds(self, value: RectLike | None) -> None:
        bounds = None if value is None else as_rect(value, "bounds")
        if bounds is not None and min(bounds.size) < 1e-6:
            raise ValueError(f"bounds must have a width and a height, not be {value!r}")
        self._bounds = bounds
        self._arena.set_bounds(bounds)

    @property
    def random(self) -> Random:
        """The world's generator. A game that takes all its chance from here can be repeated."""
        return self._random

    @property
    def tick(self) -> int:
        """How many ticks have finished."""
        return self._tick

    @property
    def time(self) -> float:
        """The same in seconds."""
        return self._tick / self._tick_rate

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
        spawned: Spawned[E] = Spawned(self._store, self._store.ids(table, count))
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
        held = self._store.hold()
        try:
            field.check_columns(self._store)
            layers = self._place_tiles()
            self._search(first, second)
            return Collisions(self._store, self._overlaps.take(), second, layers)
        finally:
            self._store.release(held)

    def listen(self, handlers: object) -> None:
        """Call a function marked `@on_collision`, or an object's marked methods, from now on.

        A scene does this for its own methods.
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
        self._arena.grids = ()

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
        if self._orders is None:
            from glengine.world import steering

            self._orders = steering.Orders(self)
        self._orders.give(
            who,
            speed=speed,
            acceleration=acceleration,
            targets={"seek": seek, "arrive": arrive, "flee": flee},
            flee_within=flee_within,
            follow=follow,
            separation=separation,
        )

    def stop_steering(self, who: Entity | type[Entity]) -> None:
        """Withdraw the order that `steer` gave to `who`. The velocity stays as it is."""
        if self._orders is not None:
            self._orders.cancel(who)

    def step(self, ticks: int = 1) -> None:
        """Run that many ticks.

        Each calls the entities' `update`, steers, moves everything, bounces solid bodies, calls
        the collision handlers and ends lifetimes, in that order. If numpy wrote a NaN or another
        value out of range into a column, it raises ValueError before anything moves.
        """
        self._run(whole_number(ticks, "ticks"), None)

    def checksum(self) -> int:
        """A 64-bit digest of the entities' fields, the tiles, the generator and the settings."""
        names = np.array([digest_name(name) for name in self._store.names], np.uint64)
        numbers = [self._dt, *self._gravity, *(self._bounds or ())]
        words = [self._tick, *self._random._state, checksum.digest_free_ids(self._store)]
        for table in self._store.tables:
            words.append(digest_name(table.entity_class.__name__))
            words.append(checksum.digest_table(self._store, table, names))
        for layer in self._tile_layers:
            numbers += [*layer.position, *layer.tile_size, *sorted(layer.solid)]
            words += [zlib.crc32(layer.cells.data), *layer.cells.shape]
        words += [listener.watch.checksum for listener in self._listeners]
        words += (np.array(numbers) + 0.0).view(np.uint64).tolist()
        return checksum.combine(words)

    def _table_for(self, cls: type[Entity]) -> Table:
        check_entity_class(cls)
        table = self._tables.get(cls)
        if table is None:
            on_destroy = None if cls.on_destroy is Entity.on_destroy else cls.on_destroy
            table = field.new_table(self._store, cls, cls._schema.columns, on_destroy)
        return table

    def _adopt(self, table: Table) -> None:
        # Only after a spawn has worked, so that a refused one leaves no trace.
        self._tables[table.entity_class] = table
        if table.entity_class.update is not Entity.update:
            self._updated += (table,)
        for group in list(self._groups.values()):
            group._find_tables()

    def _place_tiles(self) -> tuple[TileLayer, ...]:
        if not self._tile_layers:
            return ()
        layers = tuple(layer for layer in self._tile_layers if layer.solid)
        for layer in layers:
            layer._grid.move_to(*layer.position)
        self._arena.grids = tuple(layer._grid for layer in layers)
        return layers

    def _search(self, first: type[Entity], second: type[Any]) -> None:
        if second is Wall or second is Tile:
            self._overlaps.scenery(self.all(first)._tables, second is Tile)
        else:
            self._overlaps.entities(self.all(first)._tables, self.all(second)._tables)

    def _run(self, ticks: int, first: Callable[[float], object] | None) -> None:
        held = self._store.hold()
        if self._stepping:
            raise Error("a world cannot be stepped from inside its own tick")
        try:
            self._stepping = True
            for _ in range(ticks):
                self._run_tick(first)
        finally:
            self._stepping = False
            self._store.release(held)

    def _run_tick(self, first: Callable[[float], object] | None) -> None:
        store, dt = self._store, self._dt
        if first is not None:
            first(dt)
        field.check_columns(store)
        if self._updated:
            for cls, members in [(t.entity_class, store.members(t)) for t in self._updated]:
                update_all(members, cls.update, dt)
            field.check_columns(store)
        layers = self._place_tiles()
        if self._orders is not None:
            self._orders.apply()
        motion.move(store, self._arena)
        # Pairs are found before the solver parts them, and handled after.
        met = []
        for listener in self._listeners:
            self._search(listener.first, listener.second)
            if listener.watch.keep_new(self._overlaps):
                hits = self._overlaps.take()
                met.append((listener, Collisions[Any, Any](store, hits, listener.second, layers)))
        self._solver.solve(self._tick)
        for listener, collisions in met:
            collisions._call(listener.handler)
        for identity in motion.age(store, self._arena):
            store.destroy(identity)
        self._tick += 1


def find_listeners(source: object) -> tuple[Listener, ...]:
    """A listener for each mark on `source`, or on its methods in the order of their definition."""
    if hasattr(source, "_collides"):
        handlers = [cast(Any, source)]
    else:
        members: dict[str, object] = {}
        for cls in reversed(type(source).__mro__):
            members.update(vars(cls))
        handlers = [
            getattr(source, name) for name in members if hasattr(members[name], "_collides")
        ]
    return tuple(
        Listener(first, second, handler, Watch())
        for handler in handlers
        for first, second in handler._collides
    )
