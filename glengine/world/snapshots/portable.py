"""From a moment to a document that any process can read, and from that to a world."""

import copy
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import numpy as np

from glengine._ext.core.rng import Random, set_state
from glengine._ext.ecs.store_loader import StoreLoader
from glengine._ext.physics import solver_state
from glengine._ext.rect import Rect
from glengine.errors import Error, SnapshotError
from glengine.events.bus import Subscription
from glengine.maps.layers import Layer
from glengine.maps.tile_layer import TileLayer
from glengine.physics.joint import Joint
from glengine.world.collision_handlers import Listener
from glengine.world.entity import Entity, EntityType
from glengine.world.snapshots.checkpoint import Moment, load_tracks, replace_entities, resume
from glengine.world.snapshots.engine_kinds import read_goal, tweenable
from glengine.world.snapshots.envelope import Document
from glengine.world.snapshots.kind import Missing, number, of
from glengine.world.snapshots.python_kinds import flat, pairs
from glengine.world.snapshots.reader import Reader
from glengine.world.snapshots.state import (
    LOOKS,
    LayerState,
    Settings,
    anchors_of,
    covered,
    layers_of,
    set_covered,
)
from glengine.world.steering import Order
from glengine.world.timers import Timer
from glengine.world.tween_targets import AttributeGoal
from glengine.world.tweens import Step

if TYPE_CHECKING:
    from glengine.world.world import World

LONGEST_TICK = 101  # seconds, at the lowest tick rate and the highest time scale


def describe(moment: Moment) -> Document:
    writer, stage = moment.writer, moment.world._stage
    attributes = {} if stage is None else stage._own_attributes()
    palettes = tuple(
        flat({name: _decoded(cls, name, palette) for name, palette in palettes.items()})
        for cls, palettes in zip(moment.classes, moment.palettes, strict=True)
    )
    parts = {
        "classes": tuple(moment.classes),
        "palettes": palettes,
        "listeners": tuple(map(_key_of, moment.listeners)),
        "layers": tuple(_plain_layer(moment, name) for name in moment.layers),
        "view": None if stage is None else moment.view[:2],
    }
    encoded = moment.encoded | {name: writer.mention(part) for name, part in parts.items()}
    writer.describe_rest(attributes)
    moment.shared = len(writer.things)
    # Nothing runs `on_spawn` again, so an entity that is made anew needs these too.
    others = (
        (e, {k: v for k, v in vars(e).items() if k not in kept}) for e, kept in moment.entities
    )
    encoded["undeclared"] = writer.mention(tuple((e, *flat(rest)) for e, rest in others if rest))
    writer.describe_rest(attributes)
    assert moment.natives is not None
    return Document(moment.natives, encoded, writer.entries)


def prepare(world: "World", document: Document, moment: Moment | None) -> Callable[[], None]:
    """Check all of a document and make all that it needs. The result puts that in the world."""
    try:
        return Arrival(world, document, moment).commit
    except KeyError as error:
        raise SnapshotError(
            f"the snapshot cannot be restored: {error} is unknown or absent"
        ) from None
    except (
        ValueError, TypeError, IndexError, AttributeError, ArithmeticError, RecursionError, Error,
    ) as error:  # fmt: skip
        raise SnapshotError(f"the snapshot cannot be restored: {error}") from None


def _decoded(cls: type[Entity], column: str, palette: list[Any]) -> tuple[Any, ...]:
    field = cls._schema.fields[column]
    return tuple(map(field.codec.decode, palette) if field.kind == "name" else palette)


def _key_of(listener: Listener) -> tuple[str, str, str, bool]:
    name = getattr(listener.handler, "__name__", "")
    return name, listener.first.__name__, listener.second.__name__, listener.parting


def _plain_layer(moment: Moment, name: str) -> tuple[Any, ...]:
    layer, (looks, stops, changes) = moment.layers[name], moment.layer_states[name]
    if not isinstance(layer, TileLayer) or stops is None or changes is None:
        return name, flat(looks)
    ids = tuple(each is layer.tileset._ids or each for each in stops)
    # A level that the game made may come out otherwise next time, so it is kept whole.
    origin = layer._digest_as_made() if layer._from_file else None
    cells = changes if layer._from_file else layer._cells
    place = moment.tile_layers.index(layer) if layer in moment.tile_layers else None
    return name, flat(looks), place, layer._cells.shape, origin, cells.tobytes(), ids


class Arrival:
    """Until `commit`, the world is as it was."""

    def __init__(self, world: "World", document: Document, moment: Moment | None) -> None:
        self.world, self.natives, self.parts = world, document.natives, document.parts
        self.draft = StoreLoader(world._store, self.natives.generations, self.natives.free, False)
        self.layers = layers_of(world)
        originals, shared = (moment.writer.things, moment.shared) if moment else ([], 0)
        anchors = anchors_of(world, self.layers)
        self.reader = Reader(world, self.draft, document.things, anchors, originals, shared)
        self._read_entities()
        self._read_settings()
        self._read_listeners()
        self._read_layers()
        self.timers, self.orders = self._all("timers", Timer), self._all("steering", Order)
        self.joints = self._all("joints", Joint)
        self.subscriptions = self._all("subscriptions", Subscription | EntityType)
        self._read_tweens()
        self._read_attributes()
        self.reader.finish()
        if not all(timer._due() >= self.settings.now - LONGEST_TICK for timer in self.timers):
            raise ValueError("a timer is long overdue")

    def commit(self) -> None:
        world, stage = self.world, self.world._stage
        former = replace_entities(world, self.draft, self.natives, self.joints)
        resume(world, self, self.tracks)
        for tween in self.reader.tweens:
            tween._tweens.held.add(tween)
        world._listeners, world._tile_layers = self.listeners, self.tile_layers
        for layer, state in self.layer_states:
            state.apply(layer)
        self._subscribe()
        for entity in world._store.attributed():
            set_covered(entity, {}, {})
        for entity, values in self.attributes:
            vars(entity).update(values)
        if stage is not None:
            set_covered(
                stage, self.scene, dict.fromkeys(covered(stage).keys() - stage._declared_fields)
            )
            if self.view is not None:
                stage._set_view(self.view)
        del former

    def _part(self, name: str) -> Any:
        return self.reader.value(self.parts[name])

    def _all(self, name: str, kind: Any) -> list[Any]:
        found = [of(kind, each) for each in self._part(name)]
        things = [id(each) for each in found if not isinstance(each, type)]
        if len(set(things)) < len(things):
            raise ValueError(f"one of its {name} is there twice")
        return found

    def _read_entities(self) -> None:
        world, classes = self.world, self._all("classes", EntityType)
        if len(set(classes)) < len(classes):
            raise ValueError("a class is there twice")
        tables = zip(classes, self.natives.tables, self._part("palettes"), strict=True)
        for cls, table, palettes in tables:
            cells = {
                name: b"".join(cls._schema.fields[name].to_bytes(world._store, v) for v in palette)
                for name, palette in pairs(palettes).items()
            }
            self.draft.add(world._new_table(cls), table.slots, table.columns, cells)
        self.draft.finish([])
        self.tracks = load_tracks(world, self.draft, self.natives)
        if self.natives.solver is not None:
            solver_state.check(self.natives.solver, self.draft.slot_count)

    def _read_settings(self) -> None:
        self.settings = given = Settings(*self._part("settings"))
        if self.world._stage is not None and given.tick_rate != self.world._tick_rate:
            raise ValueError(f"its tick rate is {given.tick_rate}, and not this app's")
        trial = type(self.world)(
            gravity=given.gravity, bounds=of(Rect | None, given.bounds), tick_rate=given.tick_rate
        )
        trial.substeps, trial.time_scale = of(int, given.substeps), of(float, given.time_scale)
        since, then, scale = given.pace
        ticks = number(of(int, given.tick)) - number(of(int, since))
        expected = number(then) + ticks * number(scale, 0, 100) / given.tick_rate
        if abs(expected - number(given.now, 0, 1e11)) > 1 or trial.time_scale != given.time_scale:
            raise ValueError("its clock is impossible")
        number(given.tweened, given.now, given.now + LONGEST_TICK)
        self.generator = self._part("generator")
        set_state(Random(), self.generator)

    def _read_listeners(self) -> None:
        """Handlers are code, so the world keeps its own. Each takes up the pairs of its name."""
        dumps: dict[Any, list[Any]] = {}
        for key, data in zip(self._part("listeners"), self.natives.watches, strict=True):
            dumps.setdefault(key, []).append(data)
        self.listeners = tuple(
            each._replace(watch=each.watch.loaded((dumps.get(_key_of(each)) or [b""]).pop(0)))
            for each in self.world._listeners
        )

    def _read_layers(self) -> None:
        self.layer_states: list[tuple[Layer, LayerState]] = []
        places: dict[Any, Any] = {}
        for name, looks, *tiles in self._part("layers"):
            layer = self.layers.get(name)
            if layer is None and not tiles:
                continue
            if layer is None or isinstance(layer, TileLayer) != bool(tiles):
                raise ValueError(f"it needs the layer {name!r}: add it, or load its map, first")
            trial = copy.copy(layer)
            for look, value in pairs(looks).items():
                setattr(trial, LOOKS[LOOKS.index(look)], value)
            state = LayerState({look: getattr(trial, look) for look in LOOKS})
            if isinstance(layer, TileLayer):
                places[layer] = of(int | None, tiles[0])
                state = _with_tiles(state, layer, *tiles[1:])
            self.layer_states.append((layer, state))
        listed = sorted(
            (each for each in places if places[each] is not None), key=places.__getitem__
        )
        self.tile_layers = (
            *listed,
            *(each for each in self.world._tile_layers if each not in places),
        )
        view, stage = self._part("view"), self.world._stage
        self.view = None if stage is None or view is None else stage._check_view(view)

    def _read_tweens(self) -> None:
        _, serial, waiting, (_, *moving) = self.parts["tweens"]
        steps = [(number(of(int, age)), of(Step, step)) for age, step in self.reader.value(waiting)]
        if len(dict(steps)) < len(steps):
            raise ValueError("two tweens are of one age")
        going = []
        for _, step, encoded, start in moving:
            goal, begun = (
                of(AttributeGoal, read_goal(encoded, self.reader)),
                self.reader.value(start),
            )
            going.append(
                (of(Step, self.reader.value(step)), goal, of(type(goal.end), tweenable(begun)))
            )
        self.tweens = number(of(int, serial)), steps, going

    def _read_attributes(self) -> None:
        self.attributes: list[tuple[Entity, dict[str, Any]]] = []
        for part in ("undeclared", "entities"):
            for _, entity, *values in self.parts[part][1:]:
                self.attributes.append((of(Entity, self.reader.value(entity)), self._named(values)))
        stage, encoded = self.world._stage, self.parts["scene"][1:]
        if stage is None:
            return
        self.scene = self._named(encoded)
        # One that only its own process had, such as a sound, stays as `start` made it.
        absent = {self.reader.value(name) for name in encoded[::2]} - self.scene.keys()
        self.scene |= {name: value for name, value in vars(stage).items() if name in absent}
        for name in self.scene.keys() & vars(stage).keys() - stage._own_attributes().keys():
            raise ValueError(f"it would replace the scene's {name}")

    def _named(self, encoded: list[Any]) -> dict[str, Any]:
        values = {}
        for name, value in zip(encoded[::2], encoded[1::2], strict=True):
            with suppress(Missing):
                values[of(str, self.reader.value(name))] = self.reader.value(value)
        return values

    def _subscribe(self) -> None:
        world, bus = self.world, self.world._events
        bus._resume(world, [each for each in bus._at_home(world) if each._marked > each._shared])
        marked = set()
        for each in (*self.subscriptions, *world._tables):
            if isinstance(each, Subscription):
                bus._take_up(each)
            elif each in world._tables and each not in marked:
                marked.add(each)
                bus._add_marked(each, world, shared=True)


def _with_tiles(
    state: LayerState, layer: TileLayer, shape: Any, origin: int | None, data: bytes, ids: Any
) -> LayerState:
    if shape != layer._cells.shape or origin not in (None, layer._digest_as_made()):
        raise ValueError(f"its layer {layer.name!r} is from another map: load that one first")
    cells = np.frombuffer(data, np.uint32)
    if origin is None:
        made = layer._cells if layer._original is None else layer._original
        places = np.flatnonzero(cells.reshape(shape) != made)
        cells = np.column_stack([places.astype(np.uint32), cells[places]])
    changes = cells.reshape(-1, 2)
    if changes[:, 0].max(initial=0) >= layer._cells.size:
        raise ValueError(f"a tile lies outside the layer {layer.name!r}")
    solid, one_way = (layer._choose(each, "solid") for each in ids)
    return state._replace(stops=(solid, one_way), changes=changes)
