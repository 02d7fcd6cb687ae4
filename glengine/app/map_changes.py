"""Puts a map in a scene in place of the last one."""

from collections.abc import Callable, Iterable
from typing import Any

from glengine._core.kinds import pairs
from glengine.app.scene_runner import SceneRunner
from glengine.ecs.codecs import MAIN_LAYER
from glengine.ecs.entity import Entity, EntityType
from glengine.maps.layers import rename
from glengine.maps.map import Map
from glengine.maps.objects import ObjectLayer
from glengine.world import map_objects
from glengine.world.layer_states import edited_state
from glengine.world.place import Place
from glengine.world.subsystems.scripts import Scripts
from glengine.world.world import World, simulation_of

Classes = tuple[type[Entity], ...]


def load_map(runner: SceneRunner, tile_map: Map, classes: Classes) -> None:
    simulation = simulation_of(runner.scene.world)
    place, old = _plan(runner, tile_map, classes), simulation.place
    if old is not None:
        shown = (each for each in old.first_states if runner.layers.get(each.name) is each)
        names = {each.name for each in shown if isinstance(each, ObjectLayer)}
        own = {each for each in old.entities.values() if map_objects.is_on_own_layer(each)}
        for entity in runner.scene.world.all(Entity) if names else ():
            if entity.layer in names or entity in own:
                entity.destroy()
    _show(runner, place, lambda: map_objects.place(simulation.store, place.plans, {}))


def enter_map(runner: SceneRunner, tile_map: Map, classes: Classes, keep: Any) -> None:
    from glengine.world import left_entities
    from glengine.world.subsystems.maps import Maps, Visit, edits_of

    world, simulation = runner.scene.world, simulation_of(runner.scene.world)
    place, old = _plan(runner, tile_map, classes)._replace(is_entered=True), simulation.place
    if place.file is None:
        raise ValueError("enter_map needs a map from a file, so that it can read it again")
    maps, store, kept = simulation.get(Maps), simulation.store, _kept(world, keep)
    visits = dict(maps.left)
    if old is not None:
        # First, so that the map remembers what their `finally` blocks do, and no walk's velocity.
        simulation.get(Scripts).cancel_owned(lambda owner: not _comes_along(owner, kept))
        left = [each for each in world.all(Entity) if not _comes_along(each, kept)]
        placed = {key: each for key, each in old.entities.items() if key in old.plans}
        records = left_entities.leave(store, left, old.plans, placed)
        if old.file is not None:
            visits[old.file, old.level] = Visit(edits_of(old, runner.layers), records)
    edits, records = visits.pop((place.file, place.level), ((), ()))
    maps.left = visits

    def fill() -> dict[str, Entity]:
        edited = pairs(edits)
        for layer, first in place.first_states.items():
            if (own := edited.get(layer.name, ())) is None:
                runner.remove_layer(layer.name)
            elif own:
                edited_state(first, own).apply()
        return left_entities.come_back(store, records, place.plans, runner.layers)

    _show(runner, place, fill)


def _plan(runner: SceneRunner, tile_map: Map, classes: Classes) -> Place:
    plans = map_objects.plan(simulation_of(runner.scene.world).store, tile_map, classes)
    return Place.of(tile_map, runner.folders)._replace(classes=classes, plans=plans)


def _show(runner: SceneRunner, place: Place, fill: Callable[[], dict[str, Entity]]) -> None:
    scene: Any = runner.scene  # a game may have its own `add_layer`
    simulation = simulation_of(scene.world)
    for layer in () if simulation.place is None else simulation.place.first_states:
        if runner.layers.get(layer.name) is layer:
            scene.remove_layer(layer.name)
    simulation.place = place
    for layer in place.first_states:
        while layer.name in runner.layers:
            rename(layer, f"{layer.name} (map)")
        scene.add_layer(layer, below=MAIN_LAYER)
    if place.map.background is not None:
        scene.background = place.map.background
    entities = fill()
    if simulation.place is place:  # or else an `on_spawn` has gone on to another
        simulation.place = place._replace(entities=entities)


def _kept(world: World, keep: Any) -> set[Entity]:
    if isinstance(keep, Entity):
        return {keep}
    if isinstance(keep, EntityType):
        return set(world.all(keep))  # type: ignore[arg-type]
    if isinstance(keep, Iterable) and not isinstance(keep, str):
        return {entity for each in keep for entity in _kept(world, each)}
    raise TypeError(f"keep takes entities, their classes and groups, not {keep!r:.60}")


def _comes_along(entity: Entity | None, kept: set[Entity]) -> bool:
    while entity is not None and entity not in kept:
        entity = entity.parent
    return entity is not None
