"""The template of a world's copies, and each one's clock, generator and joints."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from glengine._core.kinds import expect, expect_number, pairs
from glengine._ext.world import copies as native
from glengine.ecs.defaults import copy_of
from glengine.ecs.entity import Entity, EntityType, schema_of
from glengine.world.references import with_entities
from glengine.world.simulation import Simulation
from glengine.world.subsystem import Commit, Document, Loading, Subsystem, Values
from glengine.world.subsystems.physics import Physics
from glengine.world.subsystems.tables import Tables

if TYPE_CHECKING:
    from numpy.typing import NDArray


class Model(NamedTuple):
    """An entity of the template. Its place among them all is its serial number."""

    cls: type[Entity]
    columns: Values  # names and values in turn, of those that are not at their defaults
    others: Values  # the same, for its attributes and its parent


class State(NamedTuple):
    models: tuple[Model, ...]
    spawns: tuple[type[Entity], ...]
    joint_models: Values  # each a destroyed joint, and its two ends as `reset_joints` takes them
    joints: Values  # copy by copy
    streams: NDArray[np.uint64]
    started: NDArray[np.int64]  # the world's tick
    serials: NDArray[np.int64]  # for the next entity that each spawns


class Replicas(Subsystem):
    name = "copies"

    def __init__(self, simulation: Simulation) -> None:
        super().__init__(simulation)
        self.state: State | None = None
        self._rows: dict[type[Entity], Values] = {}  # the models, as `reset_table` takes them

    def set_state(self, state: State | None) -> None:
        models = () if state is None else state.models
        if self.state is None or models is not self.state.models:
            self._rows = _rows_of(models)
        self.state = state

    def reset(self, state: State, which: NDArray[np.int64]) -> None:
        simulation, count = self.simulation, len(state.started)
        store, tables = simulation.store, simulation.get(Tables).by_class
        ids, former = np.zeros((len(which), len(state.models)), np.uint64), []
        rows = {table.entity_class: () for table in native.tables_with_copies(store)} | self._rows
        for cls, own in rows.items():
            former.append(native.reset_table(store, tables[cls], own, which, count, ids))
        if state.joints:
            from glengine._ext.physics.joint_copies import reset_joints

            owner = simulation.get(Physics).get_solver().joints
            reset_joints(owner, state.joints, state.joint_models, which, ids)
        state.started[which], state.serials[which] = simulation.clock.tick, len(state.models)
        for serial, model in enumerate(state.models):
            for own_ids in ids.tolist() if model.others else ():
                values = with_entities(copy_of(pairs(model.others)), partial(self._at, own_ids))
                entity = store.entity(own_ids[serial])
                if "parent" in values:
                    entity.parent = values.pop("parent")
                vars(entity).update(values)

    def save(self) -> Values:
        state = self.state
        return () if state is None else (tuple(map(tuple, state.models)), *state[1:])

    def validate(self, values: Values, document: Document) -> None:
        if not values:
            return
        from glengine.physics.joint import Joint

        state, classes = _state_of(values), document.part("classes")
        count = expect_number(len(state.started), 1, native.MAX_COPIES)
        arrays = (state.streams, "u8", (count, 4)), *((a, "i8", (count,)) for a in state[5:])
        for array, dtype, shape in arrays:
            if (expect(np.ndarray, array).dtype, array.shape) != (dtype, shape):
                raise ValueError("its copies have the wrong number of clocks or generators")
        if not state.streams.any(axis=1).all():
            raise ValueError("one of its copies has an impossible generator")
        for cls in (*(model.cls for model in state.models), *state.spawns):
            if expect(EntityType, cls) not in classes:
                raise ValueError(f"its copies have no table for {cls.__name__}")
        for rows in _rows_of(state.models).values():
            for field, value in (pair for _, own in rows for pair in own):
                field.to_bytes(self.simulation.store, value)
        for model in state.models:
            pairs(model.others)
        for joint in (*state.joints, *(model for model, (_, _) in state.joint_models)):
            expect(Joint, joint)
        if len(set(state.joints)) != count * len(state.joint_models):
            raise ValueError("its copies have the wrong number of joints")

    def rewind(self, saved: Any, loading: Loading) -> Commit:
        return partial(self.set_state, saved.references)

    def checkpoint(self) -> Any:
        return super().checkpoint()._replace(references=self.state)

    def restore(self, values: Values) -> None:
        self.set_state(_state_of(values) if values else None)

    def _at(self, ids: list[int], serial: int) -> Entity | None:
        entity: Entity | None = self.simulation.store.entity(ids[serial])
        return entity


def _state_of(values: Values) -> State:
    return State(tuple(Model(*each) for each in values[0]), *values[1:])


def _rows_of(models: tuple[Model, ...]) -> dict[type[Entity], Values]:
    rows: dict[type[Entity], list[Values]] = {}
    for serial, (cls, columns, _) in enumerate(models):
        fields = {field.name: field for field in schema_of(cls).columns}
        own = tuple((fields[name], each) for name, each in pairs(columns).items() if name in fields)
        rows.setdefault(cls, []).append((serial, own))
    return {cls: tuple(own) for cls, own in rows.items()}
