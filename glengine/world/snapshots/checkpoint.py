"""A world as it is now, held by reference so that the same world can come back to it."""

from typing import TYPE_CHECKING, Any

import numpy as np

from glengine._ext.core import rng
from glengine._ext.ecs import checksum as native
from glengine._ext.ecs.store_loader import StoreLoader, dump_store
from glengine._ext.ecs.tweens import Tracks
from glengine._ext.physics import solver_state
from glengine.world.codecs import digest_name
from glengine.world.entity import Entity
from glengine.world.snapshots.engine_kinds import plain_goal
from glengine.world.snapshots.envelope import Natives, Table
from glengine.world.snapshots.python_kinds import flat
from glengine.world.snapshots.state import (
    LayerState,
    Settings,
    anchors_of,
    covered,
    layers_of,
    set_covered,
)
from glengine.world.snapshots.writer import Digester, Writer

if TYPE_CHECKING:
    from glengine.world.tweens import Pending
    from glengine.world.world import World

IDLE_SOLVER = (b"", b"", b"", 0.0, 0, False)
NO_TWEENS: "Pending" = (0, [], [])


class Survey:
    """The part of a world's state that is Python objects."""

    def __init__(self, world: "World") -> None:
        self.world = world
        self.settings, self.generator = Settings.of(world), rng.get_state(world._random)
        self.timers = world._timers.waiting()
        self.tweens = NO_TWEENS if world._tweens is None else world._tweens.pending()
        self.orders = [] if world._orders is None else world._orders.standing()
        self.joints = [] if world._solver is None else world._solver.joints.listed()
        self.subscriptions = world._events._at_home(world)
        self.entities = [(entity, covered(entity)) for entity in world._store.attributed()]
        self.scene = {} if world._stage is None else covered(world._stage)
        self.layers = layers_of(world)
        self.anchors = anchors_of(world, self.layers)

    def parts(self) -> dict[str, Any]:
        """As values for a writer to track."""
        serial, waiting, going = self.tweens
        moving = tuple((step, plain_goal(goal), start) for step, goal, start in going)
        return {
            "settings": tuple(self.settings),
            "generator": self.generator,
            "timers": tuple(self.timers),
            "tweens": (serial, tuple(waiting), moving),
            "steering": tuple(self.orders),
            "joints": tuple(self.joints),
            "subscriptions": tuple(
                each._owner if each._marked else each
                for each in self.subscriptions
                if each._shared or not each._marked
            ),
            "scene": flat(self.scene),
            "entities": tuple(
                (entity, *flat(values)) for entity, values in self.entities if values
            ),
        }


def native_digests(world: "World") -> dict[str, int]:
    """Of each part that lies in native memory, by what a game's author would call it."""
    store = world._store
    names = np.array([digest_name(name) for name in store.names], np.uint64)
    tables = [
        word
        for table in store.tables
        for word in (
            digest_name(table.entity_class.__name__),
            native.digest_table(store, table, names),
        )
    ]
    tiles = [
        digest_name(repr((layer._digest(), layer._cells.shape, layer.tile_size, layer.position)))
        + (digest_name(repr((sorted(layer.solid), sorted(layer.one_way)))) << 32)
        for layer in world._tile_layers
    ]
    watches = [each.watch.checksum for each in world._listeners if each.watch.checksum]
    return {
        "the entities": native.combine([native.digest_free_ids(store), *tables]),
        "the tiles": native.combine(tiles),
        "what touches what": native.combine(watches),
        "the physics": 0 if world._solver is None else world._solver.digest(),
        "the tweened fields": 0 if world._tweens is None else world._tweens.tracks.digest(),
    }


def checksum(world: "World") -> int:
    held = world._store.hold()
    try:
        survey = Survey(world)
        digest = Digester(world, survey.anchors).digest(tuple(survey.parts().values()))
        return native.combine([digest, *native_digests(world).values()])
    finally:
        world._store.release(held)


class Moment(Survey):
    """The caller holds the store, or is the only thread."""

    def __init__(self, world: "World") -> None:
        super().__init__(world)
        self.writer = Writer(world, self.anchors)
        self.encoded = {name: self.writer.track(part) for name, part in self.parts().items()}
        self.shared = 0  # see Reader
        self.listeners, self.tile_layers = world._listeners, world._tile_layers
        self.layer_states = {name: LayerState.of(layer) for name, layer in self.layers.items()}
        self.classes: list[type[Entity]] = list(world._tables)
        owners = [entity for entity, _ in self.entities]
        if (stage := world._stage) is not None:
            self.view, self.order = stage._view_state(), dict(stage._layers)
            owners.append(stage)
        self.former = {id(owner): dict(vars(owner)) for owner in owners}
        # Tweens that the game holds where no snapshot looks.
        self.aside = Writer(world, {})
        if world._tweens is not None:
            self.aside.track(tuple(world._tweens.held))

        generations, free, self.handles, tables = dump_store(world._store)
        self.palettes = [palettes for *_, palettes in tables]
        parts: tuple[Any, ...] = (
            generations,
            free,
            [Table(*table[:2]) for table in tables],  # type: ignore[arg-type]
            _unless(IDLE_SOLVER, world._solver and solver_state.dump(world._solver)),
            _unless((b"", b"", []), world._tweens and world._tweens.tracks.dump()),
            [listener.watch.dump() for listener in world._listeners],
        )
        self.natives: Natives | None = Natives(*parts)

    def restore(self, natives: Natives | None = None, *, trusted: bool = True) -> None:
        world, store = self.world, self.world._store
        natives = natives or self.natives
        assert natives is not None
        draft = StoreLoader(store, natives.generations, natives.free, trusted)
        for cls, table, palettes in zip(self.classes, natives.tables, self.palettes, strict=True):
            cells = {
                name: b"".join(_cell(world, cls, name, each) for each in palette)
                for name, palette in palettes.items()
            }
            draft.add(world._new_table(cls), table.slots, table.columns, cells)
        draft.finish(self.handles)
        if natives.solver is not None and not trusted:
            solver_state.check(natives.solver, draft.slot_count)
        tracks = load_tracks(world, draft, natives)
        listeners = tuple(
            listener._replace(watch=listener.watch.loaded(data))
            for listener, data in zip(self.listeners, natives.watches, strict=True)
        )

        former = replace_entities(world, draft, natives, self.joints)
        for kind, thing, state in self.aside.states + self.writer.states:
            kind.write(thing, state)
        world._listeners, world._tile_layers = listeners, self.tile_layers
        resume(world, self, tracks)
        world._events._resume(world, self.subscriptions)
        for name, layer in self.layers.items():
            self.layer_states[name].apply(layer)
        kept = {id(entity) for entity, _ in self.entities}
        bare: list[Any] = [(each, {}) for each in store.attributed() if id(each) not in kept]
        if (stage := world._stage) is not None:
            stage._set_view(self.view)
            stage._layers.clear()
            stage._layers.update(self.order)
            bare.append((stage, self.scene))
        for owner, values in self.entities + bare:
            set_covered(owner, values, self.former.get(id(owner), {}))
        del former


def _unless(idle: object, dump: Any) -> Any:
    return None if dump == idle else dump


def _cell(world: "World", cls: type[Entity], column: str, value: Any) -> bytes:
    field = cls._schema.fields[column]
    if field.kind == "name":
        return (world._store.code_of(value) or 0).to_bytes(4, "little")
    return field.to_bytes(world._store, value)


def load_tracks(world: "World", draft: StoreLoader, natives: Natives) -> Tracks:
    tracks = Tracks(world._store)
    if natives.tracks is not None:
        tracks.load(draft, *natives.tracks)
    return tracks


def replace_entities(
    world: "World", draft: StoreLoader, natives: Natives, joints: list[Any]
) -> object:
    """The point of no return. It ends every timer, tween and joint, for the caller to bring back.

    Returns what the world had, which must outlive the restore.
    """
    former = draft.commit(), world._timers.heap[:], world._solver and world._solver.joints.listed()
    world._index_tables()
    world._timers.cancel_all()
    if world._tweens is not None:
        world._tweens.cancel_all()
    if natives.solver is not None or joints or world._solver is not None:
        solver = world._get_solver()
        solver_state.load(solver, natives.solver or IDLE_SOLVER)
        solver.joints.replace(joints)
    return former


def resume(world: "World", state: Any, tracks: Tracks) -> None:
    """`state` has the attributes of a Survey."""
    state.settings.apply(world)
    rng.set_state(world._random, state.generator)
    world._timers.resume(state.timers)
    world._environment.grids = ()
    if world._tweens is not None or state.tweens != NO_TWEENS or len(tracks):
        world._get_tweens().resume(state.tweens, tracks)
    if world._orders is not None or state.orders:
        world._get_orders().resume(state.orders)
