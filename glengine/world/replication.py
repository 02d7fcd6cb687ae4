"""Turns the game that a world holds into a template, and makes its copies."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from glengine._core.kinds import flat
from glengine._core.slips import warn_once
from glengine._core.validation import whole_number
from glengine._ext.ecs import field
from glengine._ext.ecs.store import MAX_ENTITIES
from glengine._ext.world.copies import MAX_COPIES
from glengine.ecs.defaults import COPIES
from glengine.ecs.entity import Entity, check_entity_class
from glengine.errors import Error
from glengine.world.copies import Copies, check_seeds
from glengine.world.references import with_numbers
from glengine.world.simulation import Simulation
from glengine.world.subsystems.copies import Model, Replicas, State
from glengine.world.subsystems.tables import Tables

Classes = type[Entity] | Iterable[type[Entity]]
# The modules whose objects work for one entity.
UNCOPIED = (
    "glengine.ai.states",
    "glengine.ai.pilot",
    "glengine.scripts",
    "glengine.physics",
    "glengine._ext.events",
)


def replicate(
    simulation: Simulation, count: int, shared: Classes, spawns: Classes, seed: Any
) -> Copies:
    world, store, replicas = simulation.store.world, simulation.store, simulation.get(Replicas)
    if replicas.state is not None:
        raise Error("this world has its copies already: reset them, or make another world")
    count = whole_number(count, "count", 1, MAX_COPIES)
    shared, spawns = _listed(shared), _listed(spawns)
    seeds = check_seeds(seed, np.arange(count))
    for entity in (each for cls in shared for each in world.all(cls)):
        if entity.body in ("dynamic", "character"):
            raise ValueError(f"{entity!r} cannot be shared, since one copy could push it")
    entities = [each for each in world.all(Entity) if not isinstance(each, shared)]
    if (len(store) - len(entities)) + count * len(entities) > MAX_ENTITIES:
        raise ValueError(
            f"{count:,} copies of {len(entities):,} entities are more than the {MAX_ENTITIES:,} "
            "that a world holds"
        )
    serials = {each: n for n, each in enumerate(sorted(entities, key=store.id_of))}
    models = tuple(_model_of(entity, serials) for entity in serials)
    joints = [each for each in world.joints if each.first in serials or each.second in serials]
    ends = [tuple(serials.get(end, end) for end in (each.first, each.second)) for each in joints]  # type: ignore[arg-type]
    state = State(
        models,
        spawns,
        tuple(zip(joints, ends, strict=True)),
        _blank_joints(joints, count, world),
        np.ones((count, 4), np.uint64),
        np.zeros(count, np.int64),
        np.zeros(count, np.int64),
    )
    for joint in joints:
        joint.destroy()
    for entity in entities:
        store.discard(entity)
    for cls in spawns:
        _add_table(simulation, cls)
    replicas.set_state(state)
    copies = Copies(replicas)
    copies.reset(seed=seeds)
    return copies


def _listed(classes: Classes) -> tuple[type[Entity], ...]:
    listed = tuple(classes) if isinstance(classes, Iterable) else (classes,)
    for cls in listed:
        check_entity_class(cls)
    return listed


def _model_of(entity: Entity, serials: dict[Entity, int]) -> Model:
    columns, others = field.own_values(entity), dict(vars(entity))
    others.pop(COPIES, None)
    if columns.pop("parent", None) is not None:
        others["parent"] = entity.parent
    for name, value in list(others.items()):
        if type(value).__module__.startswith(UNCOPIED):
            del others[name]
            label = f"{type(entity).__name__}.{name}"
            warn_once(
                ("uncopied", label), f"the copies do not get {label}, a {type(value).__name__}"
            )
    columns.pop("_floor", None)
    return Model(type(entity), flat(columns), flat(with_numbers(others, serials)))


def _add_table(simulation: Simulation, cls: type[Entity]) -> None:
    """The order of tables decides a solver's bits, so it must not depend on who spawns first."""
    tables, store = simulation.get(Tables), simulation.store
    if cls not in tables.by_class:
        store.discard(tables.spawn(cls, {}))


def _blank_joints(models: list[Any], count: int, world: object) -> tuple[Any, ...]:
    if not models:
        return ()
    from glengine.physics.joint import blank_joint

    return tuple(blank_joint(type(each), world) for _ in range(count) for each in models)
