"""Brings the objects of a saved game's map up to the map as it is now."""

from glengine.ecs.entity import Entity, schema_of
from glengine.world import map_objects
from glengine.world.changes import Changes
from glengine.world.simulation import Simulation
from glengine.world.subsystems.maps import Maps


def follow_map(simulation: Simulation, changes: Changes) -> None:
    """After a restore. A value follows the map unless the game has changed it."""
    place, store, marks = simulation.place, simulation.store, simulation.get(Maps).loaded_marks
    if place is None or (not marks and place.entities):
        return
    kept: dict[str, Entity] = {}
    for key, entity in place.entities.items():
        if key in place.plans and (not entity.alive or type(entity) is place.plans[key].cls):
            kept[key] = entity
        else:
            store.discard(entity)
    new = {key: plan for key, plan in place.plans.items() if key not in kept}
    entities = map_objects.place(store, new, kept)
    simulation.place = place._replace(entities=entities)
    ids = {entity: key for key, entity in place.entities.items()}
    for key, entity in kept.items():
        cls, plan = type(entity), place.plans[key]
        then = {changes.member(cls, name)[0]: each for name, each in marks.get(key, {}).items()}
        now = map_objects.fingerprints(store, plan)
        if not entity.alive or then == now:
            continue
        values, schema = map_objects.values_of(plan, entities), schema_of(cls)
        for name in filter(None, then | now):
            if then.get(name) == now.get(name) or (not hasattr(entity, name) and name not in now):
                continue
            usual = (
                schema.fields[name].default if name in schema.fields else getattr(cls, name, None)
            )
            was = then.get(name, map_objects.fingerprint(store, cls, name, usual, ids))
            own = getattr(entity, name, usual)
            if map_objects.fingerprint(store, cls, name, own, ids) == was:
                _set(entity, name, values.get(name, usual))


def _set(entity: Entity, name: str, value: object) -> None:
    if name == "position":
        entity.teleport(value)  # type: ignore[arg-type]
    elif name == "parent" and isinstance(value, Entity):
        map_objects.adopt(value, entity)
    else:
        setattr(entity, name, value)
