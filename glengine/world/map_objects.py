"""Turns a map's objects into entities."""

from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from glengine._ext.ecs.store import Store
from glengine._ext.vec2 import Vec2
from glengine.ecs.codecs import digest_name
from glengine.ecs.entity import Entity, check_entity_class, schema_of
from glengine.errors import FileError
from glengine.maps.map import Map
from glengine.maps.objects import MapObject, ObjectLayer, Reference
from glengine.world.changes import is_removed

Placed = dict[str, Entity]


class Prop(Entity):
    """A map's object of no listed class. It shows only a tile, and blocks only if it is `solid`."""

    name: str = ""


class Plan(NamedTuple):
    item: MapObject
    layer: ObjectLayer
    cls: type[Entity]
    values: dict[str, Any]


def plan(store: Store, tile_map: Map, classes: Iterable[type[Entity]]) -> dict[str, Plan]:
    """What to spawn, by id. Raises FileError, before anything is, for a property that is wrong."""
    listed = {}
    for cls in classes:
        check_entity_class(cls)
        listed[cls.__name__] = cls
    own_layers = {cls: _own_layer(cls) for cls in listed.values()}
    plans: dict[str, Plan] = {}
    for layer in (each for each in tile_map.layers.values() if isinstance(each, ObjectLayer)):
        for item in layer.objects:
            cls = listed.get(item.kind, Prop)
            if cls is not Prop or item.shape is not None:
                values = _values(store, item, layer, cls)
                if (own := own_layers.get(cls)) is not None:
                    values.setdefault("layer", own)
                key = item.id if item.id not in plans else f"{item.id} {len(plans)}"
                plans[key] = Plan(item, layer, cls, values)
    return plans


def place(store: Store, plans: Mapping[str, Plan], others: Mapping[str, Entity]) -> Placed:
    """A property that refers to an object gets its entity, or None, once all are there.

    `others` are there already, and are returned with the new ones.
    """
    placed = dict(others)
    for key, each in plans.items():
        placed[key] = store.world.spawn(each.cls, **values_of(each, {}))
    for key, each in plans.items():
        entity = placed[key]
        for name, value in each.values.items() if entity.alive else ():
            if name == "parent":
                adopt(_resolved(value, placed), entity)
            elif _refers(value):
                setattr(entity, name, _resolved(value, placed))
    return placed


def values_of(plan: Plan, placed: Mapping[str, Entity]) -> dict[str, Any]:
    return {"layer": plan.layer.name} | _resolved(plan.values, placed)  # type: ignore[no-any-return]


def is_on_own_layer(entity: Entity) -> bool:
    return entity.alive and entity.layer == _own_layer(type(entity))


def classes_for(
    tile_map: Map, known: Iterable[type[Entity]], old_ids: Collection[str]
) -> tuple[type[Entity], ...]:
    """For a saved game, which cannot have listed the class of an object that is new to the map."""
    listed = {cls.__name__: cls for cls in known if not is_removed(cls)}
    wanted = {item.kind for item in tile_map.objects if item.id not in old_ids} - listed.keys()
    modules, waiting = {cls.__module__ for cls in listed.values()}, [Entity]
    while wanted and waiting:
        waiting += (cls := waiting.pop(0)).__subclasses__()
        if cls.__name__ in wanted and cls.__module__ in modules:
            listed[cls.__name__] = cls
    return tuple(listed.values())


def fingerprints(store: Store, plan: Plan) -> dict[str, object]:
    values = {"layer": plan.layer.name} | plan.values
    return {name: fingerprint(store, plan.cls, name, each, {}) for name, each in values.items()}


def fingerprint(
    store: Store, cls: type[Entity], name: str, value: Any, ids: Mapping[Entity, str]
) -> object:
    """It is equal for equal values in any process. An entity counts by its object's id."""
    field = schema_of(cls).fields.get(name)
    if field is None or name == "parent" or field.kind == "outline":
        return repr(_plain(value, ids))
    if field.kind == "name":
        return digest_name(field.codec.encode(value, field.label))
    return field.to_bytes(store, value)


def _plain(value: Any, ids: Mapping[Entity, str]) -> object:
    if isinstance(value, dict):
        return {name: _plain(each, ids) for name, each in value.items()}
    if isinstance(value, list):
        return [_plain(each, ids) for each in value]
    return ids.get(value, "\0") if isinstance(value, Entity) else value


def _own_layer(cls: type[Entity]) -> str | None:
    bodies = (schema_of(base).body for base in cls.__mro__ if issubclass(base, Entity))
    return next((body["layer"] for body in bodies if "layer" in body), None)


def adopt(parent: Entity | None, child: Entity) -> None:
    """It stays where the editor shows it. One that would close a loop stays free."""
    if parent is None or not parent.alive:
        return
    across, down = (
        parent.scale.x * (1 - 2 * parent.flip_x),
        parent.scale.y * (1 - 2 * parent.flip_y),
    )
    x, y = (child.position - parent.position).rotate(-parent.angle)
    with suppress(ValueError, ZeroDivisionError):
        child.local_position = x / across, y / down
        child.local_angle = (child.angle - parent.angle) * (-1 if across * down < 0 else 1)
        child.parent = parent


def _values(store: Store, item: MapObject, layer: ObjectLayer, cls: type[Entity]) -> dict[str, Any]:
    schema = schema_of(cls)
    values: dict[str, Any] = {"position": item.position, "angle": cls.angle + item.angle}
    if item.image is not None:
        values |= {"flip_x": item.flip_x, "flip_y": item.flip_y}
    if item.image is not None and cls.image is None:
        scale = (item.size.x / item.image.size[0], item.size.y / item.image.size[1])
        values |= {"image": item.animation or item.image, "scale": scale, "alpha": item.opacity}
    if cls.shape is None and item.shape is not None:
        values["shape"] = item.shape
    if (field := schema.fields.get("pivot")) and field.built_in and not field.opt_in_bit:
        values |= _about_pivot(item, values, Vec2(*field.default))
    if not item.visible or (item.image is None and cls.image is None and cls.shape is None):
        values["visible"] = False
    if "name" in schema.attributes:
        values["name"] = item.name
    properties = {**layer.properties, **item.properties}
    if cls is Prop:
        one_way, solid = (properties.get(name) is True for name in ("one_way", "solid"))
        return values | ({"body": "static", "one_way": one_way} if solid or one_way else {})
    for name, value in item.properties.items():
        if (field := schema.fields.get(name)) is not None and field.opt_in_bit:
            continue
        if field is not None and value is not None:
            if field.kind == "vector" and isinstance(value, dict):
                value = value.get("x", 0), value.get("y", 0)
            try:
                # These two may name what comes with this map, and so is not there yet.
                if name != "layer" and not (name == "parent" and isinstance(value, Reference)):
                    field.to_bytes(store, value)
            except (TypeError, ValueError, FileError) as error:
                raise FileError(f"{item.source}: the property {name!r}: {error}") from None
        if name in schema.attributes or (field is not None and value is not None):
            values[name] = value
    return values


def _about_pivot(item: MapObject, values: dict[str, Any], pivot: Vec2) -> dict[str, Any]:
    """For a class with a `pivot`, so that its picture and shape stay where the editor has them."""
    if item.pivot is not None and pivot == Vec2(0.5, 0.5):
        pivot = item.pivot
    way = Vec2(
        (pivot.x - 0.5) * item.size.x * (1 - 2 * item.flip_x),
        (pivot.y - 0.5) * item.size.y * (1 - 2 * item.flip_y),
    )
    moved = {"pivot": pivot, "position": item.position + way.rotate(values["angle"])}
    return moved | ({"shape": values["shape"].at(-way)} if "shape" in values and way else {})


def _refers(value: Any) -> bool:
    parts = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return isinstance(value, Reference) or any(map(_refers, parts))


def _resolved(value: Any, spawned: Mapping[str, Entity]) -> Any:
    if isinstance(value, dict):
        return {name: _resolved(each, spawned) for name, each in value.items()}
    if isinstance(value, list):
        return [_resolved(each, spawned) for each in value]
    return spawned.get(value) if isinstance(value, Reference) else value
