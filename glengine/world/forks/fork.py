"""Copies a world's native state, and finds what is left for `python_state`."""

from functools import cache
from types import FunctionType
from typing import Any

from glengine._ext.core.rng import get_state, set_state
from glengine._ext.ecs.field import check_columns
from glengine._ext.snapshots.store_clone import clone_store, is_alike
from glengine._ext.vec2 import Vec2
from glengine.world.forks.python_state import copy_python_state
from glengine.world.forks.twins import Twins
from glengine.world.simulation import Simulation
from glengine.world.snapshots.registry import import_subsystems, subsystems_of
from glengine.world.subsystem import REGISTRY, Subsystem

# Subsystems that are copied here. Each other one goes through `checkpoint` and `load`.
COPIED = frozenset({
    "tables", "settings", "generator", "layers", "joints", "platforms", "contacts", "scene",
    "entities",
})  # fmt: skip
WORLDS_OWN = frozenset({"_simulation", "_store", "_settings", "_tables", "_stepper", "_groups"})
IMMUTABLE = frozenset({type(None), bool, int, float, str, bytes, Vec2})


def can_reuse(source: Simulation, target: Simulation) -> bool:
    """Whether `fork` can overwrite all that the target has."""
    return (
        target.link is None
        and type(target.store.world) is type(source.store.world)
        and len(vars(target.store.world)) == len(WORLDS_OWN)
        and target.latest_snapshot is None
        and is_alike(source.store, target.store)
        and (
            target.subsystems["joints"].solver is None
            or source.subsystems["joints"].solver is not None
        )
        and not _busy(target)
    )


def fork(source: Simulation, target: Simulation) -> Twins:
    """`target` is new, or one that it `can_reuse`."""
    held = source.store.hold()
    try:
        check_columns(source.store)
        busy, is_new = _busy(source), not target.store.tables
        twins = Twins(source, target, clone_store(source.store, target.store))
        target.subsystems["settings"].restore(source.subsystems["settings"].save())
        set_state(target.random, get_state(source.random))
        if is_new:
            target.subsystems["tables"].index()
        if (layers := source.environment.tile_layers) or target.environment.tile_layers:
            target.environment.set_tile_layers(tuple(map(twins.layer, layers)))
        attributes = _copy_physics(source, target, twins) + _copy_attributes(source, twins)
        handlers = source.subsystems["contacts"].handlers
        calls = [each.call for each in handlers] if handlers else []
        if busy or attributes or source.link is not None or not all(map(_is_stateless, calls)):
            calls = copy_python_state(source, target, twins, busy, attributes, calls)
        if handlers or target.subsystems["contacts"].handlers:
            target.subsystems["contacts"].handlers = tuple(
                each.loaded(each.tracker.dump())._replace(call=call)
                for each, call in zip(handlers, calls, strict=True)
            )
        return twins
    finally:
        source.store.release(held)


def _busy(simulation: Simulation) -> list[Subsystem]:
    """Those that have something for `python_state`, in the order of a snapshot."""
    made = simulation.subsystems
    for name in _others(len(REGISTRY)):
        if name not in made or not made[name].is_idle():
            break
    else:
        return []
    others = (each for each in subsystems_of(simulation) if each.name not in COPIED)
    return [each for each in others if not each.is_idle()]


@cache
def _others(count: int) -> tuple[str, ...]:
    """`count` is there to renew the cache."""
    import_subsystems()
    return tuple(REGISTRY.keys() - COPIED)


def _is_stateless(call: Any) -> bool:
    return type(call) is FunctionType and not (
        call.__closure__ or call.__defaults__ or call.__kwdefaults__
    )


def _copy_physics(source: Simulation, target: Simulation, twins: Twins) -> list[Any]:
    """Returns each joint of a game's own class that has attributes, with those."""
    joints = target.subsystems["joints"].copy_from(source.subsystems["joints"])
    rest = []
    for joint, twin in joints:
        twins.add(joint, twin)
        if type(joint).__dictoffset__ and vars(joint):
            rest.append((joint, vars(joint)))
    return rest


def _copy_attributes(source: Simulation, twins: Twins) -> list[Any]:
    """Returns each entity that has more than numbers and the like, with those. So for the world."""
    rest: list[Any] = []
    if len(own := vars(world := source.store.world)) > len(WORLDS_OWN):
        rest.append((world, {name: each for name, each in own.items() if name not in WORLDS_OWN}))
    for entity in source.store.with_attributes():
        if IMMUTABLE.issuperset(map(type, vars(entity).values())):
            vars(twins.of(entity)).update(vars(entity))
        else:
            rest.append((entity, vars(entity)))
    return rest
